"""Weighted sets as training sees them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from manyways.answers.tokens import Words, form_of, tokenize
from manyways.corpus.pairs import Corpus
from manyways.corpus.report import MAX_SIDE_CHARACTERS, Findings
from manyways.formats.answer_sets import WrittenSet, prompt_key, read_sets, warn_of_unreviewed
from manyways.formats.lines import TextFile
from manyways.formats.staple import uses_in_an_epoch
from manyways.progress import counted, log
from manyways.text.languages import LanguagePair
from manyways.text.sentences import has_letters

_LEAST_WEIGHT = 1e-6
_NO_SET = "dropped, no answers, or a prompt that is empty or too long"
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


def read_gold(files: Sequence[TextFile], languages: LanguagePair | None = None) -> list[GoldSet]:
    """Read the accepted answers of STAPLE files and tables.

    A prompt that comes again, in any file, is one set, without the answers that any file rejects.
    """
    found: dict[str, WrittenSet] = {}
    for file in files:
        report, sets = Findings(), read_sets(file, languages)
        warn_of_unreviewed(sets)
        for each in sets:
            answers = [answer for answer in each.answers if answer.keep is False]
            for answer, weight in each.accepted():
                if has_letters(answer.text) and len(answer.text) <= MAX_SIDE_CHARACTERS:
                    answers.append(answer._replace(weight=weight))
                else:
                    report.note("dropped, the answer has no letters or is too long", answer.line)
            if not (answers and 0 < len(each.prompt) <= MAX_SIDE_CHARACTERS):
                report.note(_NO_SET, each.line)
                continue
            if (key := prompt_key(each.prompt)) in found:
                report.note("repeated prompt, merged", each.line)
            found.setdefault(key, replace(each, answers=[])).answers.extend(answers)
        count = len(sets) - len(report.lines.get(_NO_SET, ()))
        log.info("%s: %s%s", file, counted(count, "set"), report)
    return [
        GoldSet.of(each.prompt, _summed((answer.text, weight) for answer, weight in accepted))
        for each in found.values()
        if (accepted := each.accepted())
    ]


def as_corpus(sets: Sequence[GoldSet]) -> Corpus:
    pairs = Corpus.of((each.prompt, answer) for each in sets for answer in each.answers)
    uses = [use for each in sets for use in uses_in_an_epoch(list(each.answers.values()))]
    return pairs.weighted(uses)
