"""A small network that tells from a row of features whether an answer is right, and its weight."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

LAYERS = 3
# In standard deviations. A feature far outside training's range must not decide alone.
FARTHEST = 6.0


class Verdicts(NamedTuple):
    """Natural logarithms: of the chance of being right, and of the weight if right."""

    log_chance: np.ndarray
    log_weight: np.ndarray


@dataclass(frozen=True)
class Judge:
    weights: Mapping[str, np.ndarray]

    def __call__(self, features: np.ndarray) -> Verdicts:
        weights = self.weights
        states = ((features - weights["mean"]) / weights["spread"]).clip(-FARTHEST, FARTHEST)
        for layer in range(LAYERS):
            states = states.clip(min=0) if layer else states
            states = states @ weights[f"{layer}.weight"].T + weights[f"{layer}.bias"]
        return Verdicts(-np.logaddexp(0, -states[:, 0]), states[:, 1])
