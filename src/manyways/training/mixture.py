"""Two sources of examples, one to one."""

import numpy as np

from manyways.ragged import Integers
from manyways.training.examples import Batch, Examples


class Mixture:
    """An epoch holds every example of `main`, and as many drawn afresh from `extra`.

    Batches are planned by length, so each place for an extra example stands for a group of about
    one length.
    """

    def __init__(self, main: Examples, extra: Examples) -> None:
        self.main, self.extra, self.count = main, extra, len(main.lengths)
        self.by_length = np.argsort(extra.lengths, kind="stable")
        bounds = np.arange(self.count + 1) * len(extra.lengths) // self.count
        self.group_starts, self.group_sizes = bounds[:-1], np.diff(bounds).clip(1)
        middles = self.by_length[self.group_starts + self.group_sizes // 2]
        self.lengths = np.concatenate([main.lengths, extra.lengths[middles]])

    def batch(self, indices: Integers, random: np.random.Generator) -> Batch:
        own, groups = indices[indices < self.count], indices[indices >= self.count] - self.count
        drawn = self.by_length[
            self.group_starts[groups] + random.integers(self.group_sizes[groups])
        ]
        parts = ((self.main, own), (self.extra, drawn))
        return Batch.join([part.batch(chosen, random) for part, chosen in parts if len(chosen)])
