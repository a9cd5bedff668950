"""Training a `Classifier`."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from manyways.answers.classifier import CLIP, LAYERS, Classifier
from manyways.training.one_cycle import train_one_cycle

WIDTH, BATCH_ROWS, EPOCHS, FEWEST_UPDATES = 96, 512, 3, 300


class Examples(NamedTuple):
    """Rows of features with their labels. `log_weight` counts only where `right` is 1."""

    features: np.ndarray
    right: np.ndarray
    log_weight: np.ndarray


def train_classifier(examples: Sequence[Examples], seed: int) -> Classifier:
    features, right, log_weight = (
        torch.from_numpy(np.concatenate(part)).float() for part in zip(*examples, strict=True)
    )
    mean, spread = features.mean(0), features.std(0, correction=0) + 0.01
    features = features.sub_(mean).div_(spread).clamp_(-CLIP, CLIP)
    torch.manual_seed(seed)
    widths = [features.shape[1], *[WIDTH] * (LAYERS - 1), 2]
    layers = nn.ModuleList(nn.Linear(*shape) for shape in pairwise(widths))
    updates = max(FEWEST_UPDATES, EPOCHS * len(features) // BATCH_ROWS)

    def loss_at(_: int) -> torch.Tensor:
        rows = torch.randint(len(features), (BATCH_ROWS,))
        states = features[rows]
        for number, layer in enumerate(layers):
            states = layer(functional.dropout(states.relu(), 0.1) if number else states)
        loss = functional.binary_cross_entropy_with_logits(states[:, 0], right[rows])
        errors = functional.smooth_l1_loss(states[:, 1], log_weight[rows], reduction="none")
        return loss + 0.5 * (errors * right[rows]).mean()

    train_one_cycle(layers, loss_at, updates, peak_rate=4e-3, weight_decay=0.3)
    weights = layers.state_dict() | {"mean": mean, "spread": spread}
    return Classifier({name: weight.numpy() for name, weight in weights.items()})
