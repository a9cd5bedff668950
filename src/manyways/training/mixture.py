"""How much of each source of examples an epoch holds."""

import numpy as np

from manyways.corpus.stratified import stratified_draw
from manyways.ragged import Integers
from manyways.training.examples import Batch, Examples


class Both:
    """An epoch holds every example of each."""

    def __init__(self, first: Examples, second: Examples) -> None:
        self.first, self.second, self.count = first, second, len(first.lengths)
        self.lengths = np.concatenate([first.lengths, second.lengths])

    def batch(self, indices: Integers, random: np.random.Generator) -> Batch:
        is_first = indices < self.count
        parts = (self.first, indices[is_first]), (self.second, indices[~is_first] - self.count)
        return Batch.join([part.batch(chosen, random) for part, chosen in parts if len(chosen)])


class Weighted:
    """An epoch uses each example as often as its weight says, on average.

    The weights are laid end to end, by length, and each place in the epoch draws from one equal
    stretch. So a place has about one length, and whole weights are met exactly.
    """

    def __init__(self, examples: Examples, weights: np.ndarray) -> None:
        self.examples, self.by_length = examples, np.argsort(examples.lengths, kind="stable")
        self.ends = np.cumsum(weights[self.by_length])
        self.count = max(1, round(self.ends[-1]))
        self.lengths = examples.lengths[self._at(np.arange(self.count) + 0.5)]

    def _at(self, places: np.ndarray) -> Integers:
        return self.by_length[stratified_draw(self.ends, self.count, places)]

    def batch(self, indices: Integers, random: np.random.Generator) -> Batch:
        return self.examples.batch(self._at(indices + random.random(len(indices))), random)


def drawn(examples: Examples, count: int) -> Weighted:
    """An epoch holds `count` of the examples, drawn afresh."""
    size = len(examples.lengths)
    return Weighted(examples, np.full(size, count / size))
