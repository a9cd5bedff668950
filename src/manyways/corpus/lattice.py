"""All the ways to link two rows of sentences in order, and how likely each link is among them.

A cell (i, j) is the state in which i source and j target sentences are dealt with. Only a band of
cells is kept, so that time and memory grow with the documents' length and not with its square.
"""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import log

import numpy as np

from manyways.ragged import Integers, spans

# The chances that a passage which the other side lacks begins at a sentence, and that it goes on.
PASSAGE_BEGINS, PASSAGE_GOES_ON = 0.003, 0.95
IMPOSSIBLE = -1e30


@dataclass(frozen=True)
class Band:
    """Row i has the cells from `first[i]` up to `end[i]`. Neither ever decreases."""

    first: Integers
    end: Integers

    @classmethod
    def through(cls, anchors: Integers, size: tuple[int, int], margin: int, widest: int) -> "Band":
        """The cells near some anchors and, between two, up to `widest` from a straight line."""
        rows, columns = np.concatenate([[(0, 0)], anchors.reshape(-1, 2), [size]]).T
        every = np.arange(size[0] + 1)
        before = columns[(rows.searchsorted(every - margin) - 1).clip(0)]
        after = columns[rows.searchsorted(every + margin, "right").clip(max=len(rows) - 1)]
        line, earlier, later = (np.interp(every + n, rows, columns) for n in (0, -widest, widest))
        first = np.maximum(before - margin, np.minimum(earlier, line - widest)) * (every > 0)
        end = np.minimum(after + margin, np.maximum(later, line + widest)) + 1
        return cls(first.astype(np.int64).clip(0), end.astype(np.int64).clip(max=size[1] + 1))

    @cached_property
    def starts(self) -> Integers:
        """The number of each row's first cell, and last the number of all."""
        return np.concatenate([[0], np.cumsum(self.end - self.first)])

    def cells(self) -> tuple[Integers, Integers]:
        widths = self.end - self.first
        return np.repeat(np.arange(len(widths)), widths), spans(self.first, widths)

    def reversed(self) -> "Band":
        return Band(self.end[-1] - self.end[::-1], self.end[-1] - self.first[::-1])

    def transposed(self) -> "Band":
        columns = np.arange(self.end[-1])
        return Band(*(own.searchsorted(columns, "right") for own in (self.end, self.first)))

    def origins(self, shapes: Integers) -> np.ndarray:
        """For each shape and cell, the cell from which such a link leads there, or else -1."""
        rows, columns = self.cells()
        found = np.empty((len(shapes), len(rows)), np.int32)
        for own, (sources, targets) in zip(found, shapes, strict=True):
            row, column = (rows - sources).clip(0), columns - targets
            is_inside = (rows >= sources) & (self.first[row] <= column) & (column < self.end[row])
            own[:] = np.where(is_inside, self.starts[row] + column - self.first[row], -1)
        return found


def link_chances(
    band: Band, shapes: Integers, scores: np.ndarray, skip: float, unrelated: float
) -> np.ndarray:
    """The posterior probability of each shape of link that ends at each cell.

    `scores` are their log weights, and `skip` is that of a target sentence alone. The first shape
    is that of a source sentence alone. `unrelated` is the log odds that nothing is linked.
    """
    origins = band.origins(shapes)
    forward = _sums_of_paths(band, origins, scores, skip)
    # The same links, each at the cell where it begins, for the paths from the end.
    mirrored = np.full((len(shapes), scores.shape[1] + 1), IMPOSSIBLE, np.float32)
    np.put_along_axis(mirrored, origins, scores, axis=1)
    back = band.reversed()
    backward = _sums_of_paths(back, back.origins(shapes), mirrored[:, -2::-1], skip)[-2::-1]
    sentences = len(band.first) + band.end[-1] - 2
    total = np.logaddexp(forward[-2], unrelated + sentences * log(PASSAGE_GOES_ON))
    for own, origin, score in zip(mirrored, origins, scores, strict=True):
        own[:-1] = np.exp(forward[origin] + score + backward - total)
    return mirrored[:, :-1]


def _sums_of_paths(band: Band, origins: np.ndarray, scores: np.ndarray, skip: float) -> np.ndarray:
    """The log weight of all paths to each cell. One more place at the end stands for no cell."""
    sums, in_passage = np.full((2, scores.shape[1] + 1), IMPOSSIBLE)
    begins, goes_on = log(PASSAGE_BEGINS), log(PASSAGE_GOES_ON)
    steps = np.array([[skip], [goes_on]]) * np.arange(np.diff(band.starts).max())
    starts = band.starts.tolist()
    for start, end in pairwise(starts):
        above = origins[0, start:end]
        arrivals = sums[origins[:, start:end]] + scores[:, start:end]
        in_passage[start:end] = np.logaddexp(in_passage[above], sums[above] + begins) + goes_on
        best = arrivals.max(0)
        row = np.logaddexp(np.log(np.exp(arrivals - best).sum(0)) + best, in_passage[start:end])
        if start == 0:
            row[0] = 0
        # Then a run of target sentences may be passed, one by one or as a passage.
        own = steps[:, : end - start]
        singly, together = np.logaddexp.accumulate(row - own, axis=1) + own
        singly[1:] = np.logaddexp(singly[1:], together[:-1] + begins + goes_on)
        sums[start:end] = singly
    return sums


def longest_chain(points: Integers) -> Integers:
    """The most (row, column) points that rise in both, in their order."""
    points = points[np.lexsort((-points[:, 1], points[:, 0]))]
    ends: list[int] = []
    lasts, previous = [-1], []
    for number, column in enumerate(points[:, 1].tolist()):
        length = bisect_left(ends, column)
        ends[length : length + 1], lasts[length + 1 : length + 2] = [column], [number]
        previous.append(lasts[length])
    chain = [lasts[-1]]
    while chain[-1] >= 0:
        chain.append(previous[chain[-1]])
    return points[chain[-2::-1]]
