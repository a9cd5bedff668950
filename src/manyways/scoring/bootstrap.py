"""sacreBLEU's paired bootstrap, with the same resamples, but never all of them in memory."""

import os
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from sacrebleu.significance import estimate_ci

from manyways.ragged import Integers
from manyways.scoring.statistics import Metric

RESAMPLES = 1000
_DRAWS_AT_ONCE = 1 << 20


class Estimate(NamedTuple):
    """A score, half of its 95% interval, and its p-value against the first output."""

    score: float
    margin: float
    p_value: float | None


def seed_setting() -> str:
    """Read the seed as sacreBLEU does: a number, or `none` for other resamples each time."""
    return os.environ.get("SACREBLEU_SEED", "12345").lower()


def estimates(metric: Metric, statistics: Integers) -> list[Estimate]:
    """Estimate each output's score from the statistics of its lines."""
    scores = [metric.score_of(own) for own in statistics.sum(axis=1).tolist()]
    # sacreBLEU scores its resamples in float32, which shows in the margin's last digits.
    sums = np.concatenate(list(_resampled_sums(statistics)), axis=1).astype(np.float32)
    samples = [np.array([metric.score_of(sample) for sample in own]) for own in sums]
    p_values = [
        _p_value(own - scores[0], drawn - samples[0])
        for own, drawn in zip(scores[1:], samples[1:], strict=True)
    ]
    margins = [float(estimate_ci(own)[1]) for own in samples]
    return list(map(Estimate, scores, margins, [None, *p_values]))


def _resampled_sums(statistics: Integers) -> Iterator[np.ndarray]:
    seed, lines, values = seed_setting(), statistics.shape[1], statistics.astype(float)
    chance = np.random.default_rng(None if seed == "none" else int(seed))
    step = _DRAWS_AT_ONCE // lines + 1
    for done in range(0, RESAMPLES, step):
        draws = chance.choice(lines, (min(step, RESAMPLES - done), lines))
        yield np.array([np.bincount(own, minlength=lines) for own in draws], float) @ values


def _p_value(difference: float, resampled: np.ndarray) -> float:
    # No resample is strictly above a difference of zero, which sacreBLEU reports as p = 0.001.
    if difference == 0:
        return 1.0
    sizes = abs(resampled)
    return (int((sizes - sizes.mean() > abs(difference)).sum()) + 1) / (RESAMPLES + 1)
