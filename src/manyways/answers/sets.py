"""Weighted sets as training sees them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from manyways.answers.tokens import Words, form_of, tokenize
from manyways.corpus.pairs import Corpus
from manyways.corpus.report import MAX_SIDE_CHARACTERS, Findings
from manyways.formats.lines import TextFile, clean
from manyways.formats.staple import read_blocks, uses_in_an_epoch, weighted_lines
from manyways.progress import counted, log
from manyways.text.sentences import has_letters

_LEAST_WEIGHT = 1e-6
Key = TypeVar("Key")


@dataclass(frozen=True)
class GoldSet:
    """A prompt and its answers, the heaviest first, whose weights sum to 1."""

    prompt: str
    answers: dict[str, float]

    @classmethod
    def of(cls, prompt: str, answers: dict[str, float]) -> "GoldSet":
        total = sum(answers.values()) or 1.0
        ranked = sorted(answers.items(), key=lambda answer: -answer[1])
        return cls(prompt, {text: max(weight / total, _LEAST_WEIGHT) for text, weight in ranked})

    @cached_property
    def wordings(self) -> dict[Words, float]:
        return _summed((tokenize(text), weight) for text, weight in self.answers.items())

    @cached_property
    def forms(self) -> dict[str, float]:
        return _summed((form_of(words), weight) for words, weight in self.wordings.items())

    def without_weights(self, random: np.random.Generator) -> "GoldSet":
        """The set with equal weights, and shuffled, since the order tells the weights."""
        texts = list(self.answers)
        return GoldSet.of(self.prompt, {texts[n]: 1.0 for n in random.permutation(len(texts))})


def weighted_draw(
    weights: Mapping[Key, float], count: int, power: float, random: np.random.Generator
) -> list[Key]:
    """Up to `count` different keys, drawn by their weights to this power."""
    keys, chances = list(weights), np.array(list(weights.values())) ** power
    chosen = random.choice(len(keys), min(count, len(keys)), False, chances / chances.sum())
    return [keys[number] for number in chosen]


def _summed(weights: Iterable[tuple[Key, float]]) -> dict[Key, float]:
    sums: dict[Key, float] = {}
    for key, weight in weights:
        sums[key] = sums.get(key, 0.0) + weight
    return sums


def read_sets(files: Sequence[TextFile]) -> list[GoldSet]:
    """Read STAPLE files. A prompt that comes again, in any file, is one set."""
    found: dict[str, list[tuple[str, float]]] = {}
    for file in files:
        report, count = Findings(), 0
        for block in read_blocks(file):
            prompt, answers = clean(block.prompt), []
            for number, text, weight in weighted_lines(file, block):
                if has_letters(text) and len(text) <= MAX_SIDE_CHARACTERS:
                    answers.append((clean(text), weight))
                else:
                    report.note("dropped, the answer has no letters or is too long", number)
            if not (answers and 0 < len(prompt) <= MAX_SIDE_CHARACTERS):
                report.note(
                    "dropped, no answers, or a prompt that is empty or too long", block.line
                )
                continue
            if prompt in found:
                report.note("repeated prompt, merged", block.line)
            found.setdefault(prompt, []).extend(answers)
            count += 1
        log.info("%s: %s%s", file, counted(count, "set"), report)
    return [GoldSet.of(prompt, _summed(answers)) for prompt, answers in found.items()]


def as_corpus(sets: Sequence[GoldSet]) -> Corpus:
    pairs = Corpus.of((each.prompt, answer) for each in sets for answer in each.answers)
    uses = [use for each in sets for use in uses_in_an_epoch(list(each.answers.values()))]
    return pairs.weighted(uses)
