"""Paraphrases of the source as further inputs, where the teacher knows only that language."""

import numpy as np

from manyways.models.vocabulary import Vocabulary
from manyways.paraphrasing.paths import PathSource
from manyways.ragged import Integers


class SourceParaphrases:
    def __init__(self, paths: PathSource, teacher: Vocabulary, probability: float) -> None:
        self.paths, self.teacher, self.probability = paths, teacher, probability

    def __call__(self, indices: Integers, random: np.random.Generator) -> dict[int, str]:
        """New sources, by their places among `indices`."""
        coins = random.random(len(indices)) < self.probability
        places = np.flatnonzero(coins & self.paths.available[indices])
        if not len(places):
            return {}
        found, paths = self.paths.draw(indices[places], random)
        return dict(zip(places[found].tolist(), paths.texts(self.teacher), strict=True))
