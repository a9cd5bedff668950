"""Paths: paraphrases in the teacher's pieces, with the teacher's distribution at each piece."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from manyways.models.vocabulary import Vocabulary
from manyways.paraphrasing.fidelity import Facts
from manyways.ragged import Integers, Ragged, spans
from manyways.training.objective import Targets

Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Paths:
    """Sampled paraphrases, with their distributions.

    A path that was stopped at its length limit has no end-of-sentence piece.
    """

    tokens: Ragged
    distributions: Targets

    def take(self, rows: Integers) -> "Paths":
        places = spans(self.tokens.starts[rows], self.tokens.lengths[rows])
        return Paths(self.tokens.take(rows), self.distributions.take(places))

    def texts(self, vocabulary: Vocabulary) -> list[str]:
        return [vocabulary.decode(path) for path in self.tokens.lists()]


class PathSource(Protocol):
    @property
    def available(self) -> Flags:
        """Which references can have paths."""

    def draw(self, indices: Integers, random: np.random.Generator) -> tuple[Flags, Paths]:
        """Which of these available references got a path this time, and those paths."""


def faithful(references: list[str], paraphrases: list[str], language: str) -> Flags:
    facts = {text: Facts.of(text, language) for text in {*references, *paraphrases}}
    pairs = zip(references, paraphrases, strict=True)
    return np.array([facts[one].agree_with(facts[other]) for one, other in pairs], bool)
