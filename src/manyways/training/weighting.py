"""Examples that an epoch uses more or less often than once."""

import numpy as np

from manyways.ragged import Integers
from manyways.training.examples import Batch, Examples


class Weighted:
    """An epoch uses each example as often as its weight says, on average.

    The weights are laid end to end, by length, and each place in the epoch draws from one equal
    stretch. So a place has about one length, and whole weights are met exactly.
    """

    def __init__(self, examples: Examples, weights: np.ndarray) -> None:
        self.examples, self.by_length = examples, np.argsort(examples.lengths, kind="stable")
        self.ends = np.cumsum(weights[self.by_length])
        places = max(1, round(self.ends[-1]))
        self.stretch = self.ends[-1] / places
        self.lengths = examples.lengths[self._at(np.arange(places) + 0.5)]

    def _at(self, places: np.ndarray) -> Integers:
        found = np.searchsorted(self.ends, places * self.stretch, side="right")
        return self.by_length[found.clip(max=len(self.ends) - 1)]

    def batch(self, indices: Integers, random: np.random.Generator) -> Batch:
        return self.examples.batch(self._at(indices + random.random(len(indices))), random)
