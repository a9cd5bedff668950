"""Mixing sources of examples."""

import numpy as np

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


class Drawn:
    """An epoch holds `count` of the examples, drawn afresh.

    Batches are planned by length, so each place in an epoch stands for a group of about one length.
    """

    def __init__(self, examples: Examples, count: int) -> None:
        self.examples, self.by_length = examples, np.argsort(examples.lengths, kind="stable")
        bounds = np.arange(count + 1) * len(examples.lengths) // count
        self.group_starts, self.group_sizes = bounds[:-1], np.diff(bounds).clip(1)
        self.lengths = examples.lengths[self.by_length[self.group_starts + self.group_sizes // 2]]

    def batch(self, indices: Integers, random: np.random.Generator) -> Batch:
        places = self.group_starts[indices] + random.integers(self.group_sizes[indices])
        return self.examples.batch(self.by_length[places], random)
