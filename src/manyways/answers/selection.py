"""How many answers to keep."""

import numpy as np

from manyways.answers.judge import Verdicts
from manyways.ragged import Integers

COVERAGES = tuple(np.geomspace(0.1, 10, 21).round(3).tolist())


def kept_answers(verdicts: Verdicts, coverage: float) -> Integers:
    """The set with the best expected weighted F1.

    `coverage` scales the expected recall. The lower it is, the more answers are kept.
    """
    # Candidates stand or fall together, so chances are those given that the best is right.
    chances = np.exp(verdicts.log_chance - verdicts.log_chance.max())
    recalls = coverage * np.exp(verdicts.log_chance + verdicts.log_weight)
    best, kept = -1.0, np.zeros(0, np.int64)
    for power in (0.0, 0.25, 0.5):
        order = np.argsort(-verdicts.log_chance - power * verdicts.log_weight, kind="stable")
        precision = np.cumsum(chances[order]) / np.arange(1, len(order) + 1)
        recall = np.cumsum(recalls[order])
        scores = precision * recall / (precision + recall + 1e-30)
        if scores.max() > best:
            best, kept = scores.max(), order[: scores.argmax() + 1]
    return kept
