"""Counting rules, edits and n-grams in the sets, with any one fold of prompts left out."""

import math
from collections.abc import Iterable, Sequence
from typing import TypeVar

import numpy as np

from manyways.answers.edit_counts import EditCounts, cue_keys, group_keys
from manyways.answers.edit_features import (
    Edits,
    EditStatistics,
    by_sentence,
    prompt_cues,
    sentence_cues,
)
from manyways.answers.ngrams import NgramCounts, ngrams_in
from manyways.answers.rules import Evidence, Rules, chosen_rules, proposed_edits
from manyways.answers.sets import GoldSet, weighted_draw
from manyways.answers.tokens import Words, form_of, tokenize
from manyways.progress import progress

Item = TypeVar("Item")

FOLDS = 10
ANSWERS_TRIED = 8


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
