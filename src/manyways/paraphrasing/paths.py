"""Paths: paraphrases in the teacher's pieces, with the teacher's distribution at each piece."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from manyways.models.vocabulary import Vocabulary
from manyways.ragged import Integers, Ragged
from manyways.training.objective import Targets


@dataclass(frozen=True)
class Paths:
    """A path that was stopped at its length limit has no end-of-sentence piece."""

    tokens: Ragged
    distributions: Targets


class PathSource(Protocol):
    @property
    def available(self) -> NDArray[np.bool_]:
        """Which references have paths."""

    def draw(self, indices: Integers, random: np.random.Generator) -> Paths: ...


def path_limit(reference: list[int]) -> int:
    """2L + 3, as in the authors' code."""
    return 2 * len(reference) + 3


def can_paraphrase(teacher: Vocabulary, text: str, pieces: list[int], most_pieces: int) -> bool:
    """A teacher that cannot spell a reference would teach the student to lose those letters."""
    return len(pieces) <= most_pieces and teacher.decode(pieces) == text
