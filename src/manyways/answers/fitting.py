"""Training a `Judge`."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from manyways.answers.judge import FARTHEST, LAYERS, Judge

WIDTH, BATCH_ROWS, EPOCHS, FEWEST_UPDATES = 96, 512, 3, 300


class Lessons(NamedTuple):
    """`log_weight` counts only where `right` is 1."""

    features: np.ndarray
    right: np.ndarray
    log_weight: np.ndarray


def fit_judge(lessons: Sequence[Lessons], seed: int) -> Judge:
    features, right, log_weight = (
        torch.from_numpy(np.concatenate(part)).float() for part in zip(*lessons, strict=True)
    )
    mean, spread = features.mean(0), features.std(0, correction=0) + 0.01
    features = features.sub_(mean).div_(spread).clamp_(-FARTHEST, FARTHEST)
    torch.manual_seed(seed)
    widths = [features.shape[1], *[WIDTH] * (LAYERS - 1), 2]
    layers = nn.ModuleList(nn.Linear(*shape) for shape in pairwise(widths))
    updates = max(FEWEST_UPDATES, EPOCHS * len(features) // BATCH_ROWS)
    optimiser = torch.optim.AdamW(layers.parameters(), weight_decay=0.3)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, updates, pct_start=0.1)
    for _ in range(updates):
        rows = torch.randint(len(features), (BATCH_ROWS,))
        states = features[rows]
        for number, layer in enumerate(layers):
            states = layer(functional.dropout(states.relu(), 0.1) if number else states)
        loss = functional.binary_cross_entropy_with_logits(states[:, 0], right[rows])
        misses = functional.smooth_l1_loss(states[:, 1], log_weight[rows], reduction="none")
        optimiser.zero_grad()
        (loss + 0.5 * (misses * right[rows]).mean()).backward()
        optimiser.step()
        schedule.step()
    weights = layers.state_dict() | {"mean": mean, "spread": spread}
    return Judge({name: weight.numpy() for name, weight in weights.items()})
