"""The n-grams that outputs share with their references, counted for many lines at once."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from manyways.ragged import Integers, Ragged


def matches(
    references: Sequence[Ragged], outputs: Sequence[Ragged], orders: int, *, pooled: bool
) -> Integers:
    """Count the clipped matches, with an axis each for output, reference, line and order.

    `pooled` makes one reference of all, which has each n-gram as often as any of them.
    """
    lines = len(references[0])
    found = np.zeros((len(outputs), 1 if pooled else len(references), lines, orders), np.int64)
    for order, (owners, allowed, written) in enumerate(_counts(references, outputs, orders)):
        limits = allowed.max(axis=0, keepdims=True) if pooled else allowed
        for output, reference in product(*map(range, found.shape[:2])):
            clipped = np.minimum(written[output], limits[reference])
            found[output, reference, :, order] = np.bincount(owners, clipped, lines)
    return found


def totals(lengths: Integers, orders: int) -> Integers:
    """Count the n-grams in lines of these lengths, with a further axis for the order."""
    return np.maximum(lengths[..., None] - np.arange(orders), 0)


def _counts(
    references: Sequence[Ragged], outputs: Sequence[Ragged], orders: int
) -> Iterator[tuple[Integers, Integers, Integers]]:
    """Yield for each order the n-grams' lines, and their counts in each reference and output.

    An n-gram is numbered by its last token and the number of what precedes that, which for a
    single token is its line. Nothing is hashed, so two n-grams are never confused.
    """
    whole, lines = Ragged.join([*references, *outputs]), len(references[0])
    sides, numbers = np.divmod(whole.rows, lines)
    ends = np.repeat(np.cumsum(whole.lengths), whole.lengths)
    starts, owners = np.arange(len(whole.tokens)), np.arange(lines)
    base = whole.tokens.max(initial=0) + 1
    for order in range(orders):
        keys = numbers * base + whole.tokens[starts + order]
        distinct, numbers = np.unique(keys, return_inverse=True)
        owners, shape = owners[distinct // base], (len(whole) // lines, len(distinct))
        counts = np.bincount(sides[starts] * shape[1] + numbers, minlength=shape[0] * shape[1])
        allowed, written = np.split(counts.reshape(shape), [len(references)])
        yield owners, allowed, written
        # A longer n-gram can match only where its start did.
        is_shared = np.minimum(allowed.max(axis=0), written.max(axis=0)) > 0
        kept = np.flatnonzero(is_shared[numbers] & (starts + order + 1 < ends[starts]))
        starts, numbers = starts[kept], numbers[kept]
