"""Counting: from sets to `Knowledge`, whole and with each fold of prompts left out."""

import math
from collections.abc import Iterable, Sequence
from typing import TypeVar

import numpy as np

from manyways.answers.knowledge import Edits, Knowledge, by_sentence, prompt_cues, sentence_cues
from manyways.answers.rules import Evidence, Rules, chosen_rules, proposed_edits
from manyways.answers.sets import GoldSet, weighted_draw
from manyways.answers.tallies import Tallies, cue_keys, group_keys
from manyways.answers.usage import Usage, phrases_in
from manyways.answers.wording import Words, form_of, words_of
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


class Study:
    """Set `n` is in fold `n % FOLDS`. `sentences` is further text in the answers' language."""

    def __init__(
        self, sets: Sequence[GoldSet], sentences: Iterable[str], random: np.random.Generator
    ) -> None:
        self.phrases = [phrases_in(gold.wordings) for gold in sets]
        self.other_phrases = [phrases_in([words_of(sentence)]) for sentence in sentences]
        self.evidence, tallies = [], []
        with progress("Finding rewrites") as show:
            for number, gold in enumerate(sets):
                self.evidence.append(Evidence.of(gold))
                show(number / len(sets) / 2, f"{number:,} sets")
            rules = chosen_rules(self.evidence)
            for number, gold in enumerate(sets):
                tallies.append(_tried(gold, rules, random))
                show(0.5 + number / len(sets) / 2, f"tried on {number:,} sets")
        self.tallies = [
            [Tallies.added(kind) for kind in zip(*tallies[fold::FOLDS], strict=True)]
            for fold in range(FOLDS)
        ]

    def knowledge(self, without_fold: int | None = None) -> Knowledge:
        def kept(items: Sequence[Item]) -> list[Item]:
            return [item for number, item in enumerate(items) if number % FOLDS != without_fold]

        groups, cues = map(Tallies.added, zip(*kept(self.tallies), strict=True))
        usage = Usage.counted(kept(self.phrases) + self.other_phrases)
        return Knowledge(chosen_rules(kept(self.evidence)), groups.pruned(), cues.pruned(), usage)


def _tried(gold: GoldSet, rules: Rules, random: np.random.Generator) -> tuple[Tallies, Tallies]:
    sentences = answers_to_edit(gold, random)
    edits = [(words, edit) for words in sentences for edit in proposed_edits(words, rules)]
    keys, (right, ratios) = group_keys(edits), outcomes(edits, gold)

    def tallied(parts: list[tuple[np.ndarray, slice]]) -> Tallies:
        numbers = [np.arange(len(edits))[rows].repeat(part.shape[1]) for part, rows in parts]
        flat, rows = np.concatenate([part.ravel() for part, _ in parts]), np.concatenate(numbers)
        return Tallies.of_one_prompt(flat, right[rows], ratios[rows])

    in_prompt = cue_keys(keys[:, 0], prompt_cues(gold.prompt)), slice(None)
    in_sentences = [
        (cue_keys(keys[rows, 0], sentence_cues(words)), rows) for words, rows in by_sentence(edits)
    ]
    return tallied([(keys, slice(None))]), tallied([in_prompt, *in_sentences])
