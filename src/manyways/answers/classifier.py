"""The edit network, which predicts whether an edit gives a right answer, and its weight."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

LAYERS = 3
# In standard deviations. A feature far outside training's range must not decide alone.
CLIP = 6.0


class Predictions(NamedTuple):
    """For each row, the natural logarithms of its chance of being right and its weight if so."""

    log_chance: np.ndarray
    log_weight: np.ndarray


@dataclass(frozen=True)
class Classifier:
    """A multilayer perceptron over standardised features, which runs without PyTorch."""

    weights: Mapping[str, np.ndarray]

    def __call__(self, features: np.ndarray) -> Predictions:
        weights = self.weights
        states = ((features - weights["mean"]) / weights["spread"]).clip(-CLIP, CLIP)
        for layer in range(LAYERS):
            states = states.clip(min=0) if layer else states
            states = states @ weights[f"{layer}.weight"].T + weights[f"{layer}.bias"]
        return Predictions(-np.logaddexp(0, -states[:, 0]), states[:, 1])
