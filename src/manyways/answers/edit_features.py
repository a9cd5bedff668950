"""Counts over the training sets, with any one fold left out, and edits' features from them."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TypeVar

import numpy as np

from manyways.answers.edit_counts import EditCounts, cue_keys, group_keys
from manyways.answers.ngrams import NgramCounts, ngrams_in
from manyways.answers.rules import KINDS, Edit, Evidence, Rules, chosen_rules, proposed_edits
from manyways.answers.sets import GoldSet, weighted_draw
from manyways.answers.tokens import Words, form_of, tokenize
from manyways.progress import progress

FOLDS, ANSWERS_TRIED = 10, 8
# Edits are tried only if some narrow group of theirs has done this well.
_LEAST_RATE = 0.04
_NARROW_GROUPS = 18
_ONE_HOT_KINDS = np.eye(len(KINDS)).tolist()

Edits = list[tuple[Words, Edit]]
Item = TypeVar("Item")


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


def answers_to_edit(gold: GoldSet, random: np.random.Generator) -> list[Words]:
    """A few of its answers. Rare ones have the rare words, so the weights are flattened."""
    return weighted_draw(gold.wordings, ANSWERS_TRIED, 0.5, random)


def outcomes(edits: Edits, gold: GoldSet) -> tuple[np.ndarray, np.ndarray]:
    """Whether each edit gives a right answer and, if so, the log of its weight over the first's."""
    right, ratios = np.zeros(len(edits), np.float32), np.zeros(len(edits), np.float32)
    for number, (words, edit) in enumerate(edits):
        if weight := gold.forms.get(form_of(edit.applied(words))):
            right[number], ratios[number] = 1, math.log(weight / gold.wordings[words])
    return right, ratios


class FoldCounts:
    """Counts by fold, where set `n` is in fold `n % FOLDS`. `sentences` add n-grams."""

    def __init__(
        self, sets: Sequence[GoldSet], sentences: Iterable[str], random: np.random.Generator
    ) -> None:
        self.ngrams = [ngrams_in(gold.wordings) for gold in sets]
        self.other_ngrams = [ngrams_in([tokenize(sentence)]) for sentence in sentences]
        self.evidence, edit_counts = [], []
        with progress("Finding rewrites") as show:
            for number, gold in enumerate(sets):
                self.evidence.append(Evidence.of(gold))
                show(number / len(sets) / 2, f"{number:,} sets")
            rules = chosen_rules(self.evidence)
            for number, gold in enumerate(sets):
                edit_counts.append(_counts_for(gold, rules, random))
                show(0.5 + number / len(sets) / 2, f"tried on {number:,} sets")
        self.edit_counts = [
            [EditCounts.added(kind) for kind in zip(*edit_counts[fold::FOLDS], strict=True)]
            for fold in range(FOLDS)
        ]

    def statistics(self, without_fold: int | None = None) -> EditStatistics:
        def kept(items: Sequence[Item]) -> list[Item]:
            return [item for number, item in enumerate(items) if number % FOLDS != without_fold]

        groups, cues = map(EditCounts.added, zip(*kept(self.edit_counts), strict=True))
        ngrams = NgramCounts.counted(kept(self.ngrams) + self.other_ngrams)
        rules = chosen_rules(kept(self.evidence))
        return EditStatistics(rules, groups.pruned(), cues.pruned(), ngrams)


def _counts_for(gold: GoldSet, rules: Rules, random: np.random.Generator) -> list[EditCounts]:
    """Try the rules on some of its answers, and count their successes by group and by cue."""
    sentences = answers_to_edit(gold, random)
    edits = [(words, edit) for words in sentences for edit in proposed_edits(words, rules)]
    keys, (right, ratios) = group_keys(edits), outcomes(edits, gold)

    def counted(parts: list[tuple[np.ndarray, slice]]) -> EditCounts:
        numbers = [np.arange(len(edits))[rows].repeat(part.shape[1]) for part, rows in parts]
        flat, rows = np.concatenate([part.ravel() for part, _ in parts]), np.concatenate(numbers)
        return EditCounts.of_one_prompt(flat, right[rows], ratios[rows])

    in_prompt = cue_keys(keys[:, 0], prompt_cues(gold.prompt)), slice(None)
    in_sentences = [
        (cue_keys(keys[rows, 0], sentence_cues(words)), rows) for words, rows in by_sentence(edits)
    ]
    return [counted([(keys, slice(None))]), counted([in_prompt, *in_sentences])]
