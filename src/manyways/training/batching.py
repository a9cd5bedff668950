"""Which examples go together in each update."""

import math

import numpy as np

from manyways.ragged import Integers

# A larger update is summed over several batches, which bounds memory.
MOST_TOKENS_IN_A_BATCH = 4096
# Sorting by slightly noisy lengths keeps attention's rectangles full, yet varies the batches.
LENGTH_NOISE = 0.08
# As a multiple of a mean batch's.
_MOST_ROWS_IN_CONTEXT = 1.25


def cut_by_length(lengths: Integers, keys: np.ndarray, batch_tokens: int) -> list[Integers]:
    """Cut all indices, ordered by `keys`, into batches of about `batch_tokens` each."""
    order = np.argsort(keys, kind="stable")
    ends = np.cumsum(lengths[order])
    batch_numbers = (ends - 1) * math.ceil(ends[-1] / batch_tokens) // ends[-1]
    return np.split(order, np.flatnonzero(np.diff(batch_numbers)) + 1)


def plan_epoch(
    lengths: Integers, update_tokens: int, random: np.random.Generator, context: int = 0
) -> list[list[Integers]]:
    """Every example once: a list of updates, each a list of batches.

    Each example comes with `context` earlier sentences, which are as long for a short one as for
    any. So a batch of short examples is divided, or it would need many times the usual memory.
    """
    per_update = math.ceil(update_tokens / MOST_TOKENS_IN_A_BATCH)
    keys = lengths * np.exp(random.normal(0, LENGTH_NOISE, len(lengths)))
    batches = cut_by_length(lengths, keys, update_tokens // per_update)
    shuffled = [batches[index] for index in random.permutation(len(batches))]
    updates = [
        shuffled[start : start + per_update] for start in range(0, len(shuffled), per_update)
    ]
    if not context:
        return updates
    most = math.ceil(_MOST_ROWS_IN_CONTEXT * len(lengths) / len(batches))
    return [
        [part for batch in update for part in np.array_split(batch, math.ceil(len(batch) / most))]
        for update in updates
    ]
