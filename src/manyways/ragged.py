"""Token sequences of different lengths, stored end to end."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]


def spans(starts: Integers, lengths: Integers) -> Integers:
    """The indices of all the ranges `start .. start + length`, one range after another."""
    first_of_own_range = np.cumsum(lengths) - lengths
    return np.repeat(starts - first_of_own_range, lengths) + np.arange(lengths.sum())


@dataclass(frozen=True)
class Ragged:
    tokens: Integers
    lengths: Integers

    @classmethod
    def of(cls, sequences: Sequence[Sequence[int]]) -> Self:
        return cls(
            np.fromiter(chain.from_iterable(sequences), np.int64),
            np.fromiter(map(len, sequences), np.int64),
        )

    @classmethod
    def join(cls, parts: Sequence["Ragged"]) -> Self:
        return cls(
            np.concatenate([part.tokens for part in parts]),
            np.concatenate([part.lengths for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.lengths)

    @property
    def starts(self) -> Integers:
        return np.cumsum(self.lengths) - self.lengths

    @property
    def rows(self) -> Integers:
        """For each token, the sequence that it belongs to."""
        return np.repeat(np.arange(len(self)), self.lengths)

    @property
    def positions(self) -> Integers:
        """For each token, its place in its sequence."""
        return spans(np.zeros_like(self.lengths), self.lengths)

    def take(self, rows: Iterable[int] | Integers) -> "Ragged":
        chosen = np.fromiter(rows, np.int64)
        lengths = self.lengths[chosen]
        return Ragged(self.tokens[spans(self.starts[chosen], lengths)], lengths)

    def shifted(self, first: int) -> "Ragged":
        """What a decoder reads to predict these sequences: `first`, then all but the last."""
        tokens = np.roll(self.tokens, 1)
        tokens[self.starts] = first
        return Ragged(tokens, self.lengths)

    def lists(self) -> list[list[int]]:
        tokens = self.tokens.tolist()
        bounds = zip(self.starts.tolist(), self.lengths.tolist(), strict=True)
        return [tokens[start : start + length] for start, length in bounds]
