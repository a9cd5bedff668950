"""The features of an edit, from counts over the training sets."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from manyways.answers.edit_counts import EditCounts, cue_keys, group_keys
from manyways.answers.ngrams import NgramCounts
from manyways.answers.rules import KINDS, Edit, Rules, proposed_edits
from manyways.answers.tokens import Words, tokenize

# Edits are tried only if some narrow group of theirs has done this well.
_LEAST_RATE = 0.04
_NARROW_GROUPS = 18
_ONE_HOT_KINDS = np.eye(len(KINDS)).tolist()

Edits = list[tuple[Words, Edit]]


def prompt_cues(prompt: str | None) -> list[str]:
    """The words and endings of a prompt, by which a rule's successes are counted too."""
    words = tokenize(prompt)[1:-1] if prompt else ()
    endings = (f"-{word[-3:]}" for word in words if len(word) > 4)
    return [f"prompt {cue}" for cue in dict.fromkeys((*words, *endings))]


def sentence_cues(words: Words) -> list[str]:
    return list(dict.fromkeys((*words[1:], *(f"-{word[-2:]}" for word in words[1:-1]))))


def by_sentence(edits: Edits) -> Iterator[tuple[Words, slice]]:
    start = 0
    for words, group in groupby(edits, lambda each: each[0]):
        count = len(list(group))
        yield words, slice(start, start + count)
        start += count


@dataclass(frozen=True)
class EditStatistics:
    rules: Rules
    groups: EditCounts
    cues: EditCounts
    ngrams: NgramCounts

    def edits_with_features(
        self, sentences: Mapping[Words, float], prompt: str | None
    ) -> tuple[Edits, np.ndarray]:
        """The promising edits, and their features. `sentences` maps each to its chance."""
        edits = [(words, edit) for words in sentences for edit in proposed_edits(words, self.rules)]
        keys = group_keys(edits)
        sums = self.groups[keys]
        tried, right, ratios = np.moveaxis(sums, 2, 0)
        rates = (right + 0.02) / (tried + 1)
        chances = np.array([min(2 * sentences[words], 1) for words, _ in edits])
        best_rates = chances * rates[:, :_NARROW_GROUPS].max(1, initial=0)
        kept = np.flatnonzero(best_rates > _LEAST_RATE)
        edits = [edits[number] for number in kept]
        if not edits:
            return edits, np.zeros((0, 0), np.float32)
        rule_keys, rule_rates = keys[kept, 0], rates[kept, :1]
        in_sentence = [
            self._cue_features(rule_keys[rows], rule_rates[rows], sentence_cues(words))
            for words, rows in by_sentence(edits)
        ]
        columns = [
            np.log1p(tried[kept]),
            np.log(rates[kept]),
            rates[kept],
            ratios[kept] / (right[kept] + 0.5),
            np.concatenate(in_sentence),
            self._cue_features(rule_keys, rule_rates, prompt_cues(prompt)),
            np.full((len(edits), 1), prompt is not None),
            np.array([self._own_features(words, edit) for words, edit in edits]),
        ]
        return edits, np.column_stack(columns).astype(np.float32)

    def _cue_features(self, keys: np.ndarray, rates: np.ndarray, cues: list[str]) -> np.ndarray:
        """How much better and worse each rule has done where these cues stood."""
        if not cues:
            return np.zeros((len(keys), 6))
        tried, right, _ = np.moveaxis(self.cues[cue_keys(keys, cues)], 2, 0)
        with_cue = (right + 2 * rates) / (tried + 2)
        gains = np.log(with_cue / rates)
        z_scores = (right - rates * tried) / np.sqrt(rates * (1 - rates) * tried + 0.5)
        extremes = (pick(each, 1) for each in (gains, z_scores) for pick in (np.max, np.min))
        return np.column_stack([*extremes, gains.sum(1), with_cue.max(1)])

    def _own_features(self, words: Words, edit: Edit) -> tuple[float, ...]:
        start, end, new = edit[:3]
        before, after = words[max(start - 2, 0) : start], words[end : end + 2]
        old = words[start:end]
        repeats = sum(word in words and word not in old for word in new)
        return (
            *self.ngrams.features(before + new + after),
            *self.ngrams.features(before + old + after),
            *_ONE_HOT_KINDS[edit.kind],
            *(min(len(old), 6), min(len(new), 6), math.log(len(words)), repeats),
            *(start <= 1, end >= len(words) - 1, min(len(edit.first), 10)),
        )
