"""Which verses of two Bibles are the same, where the Bibles number them differently.

Tables of the traditions exist, but a USFM book does not say which one it follows, and real Bibles
depart from theirs. So the verses' lengths decide, and their numbers only say what is likely.
All scores and costs are logs of odds.
"""

from collections.abc import Iterator, Mapping

import numpy as np

# A chapter and a verse.
Reference = tuple[int, int]
# The length of each verse of each chapter, or NaN where that is not known.
Chapters = Mapping[int, np.ndarray]

# A verse is paired only if every other reading of it is worse by this much.
_MARGIN = 3.0
# The cost of two verses that are one in the other Bible, and of a chapter without a partner.
_JOINED, _ALONE = 4.0, 7.0
# The cost of each verse of a psalm's title, which only some Bibles count.
_TITLE = 0.5
# The cost of ending a run of pairs where both chapters end, one does, or neither, and that of a
# chapter that starts at another verse. An unfinished translation may stop anywhere.
_WHOLE, _UNFINISHED = ((0.0, 6.0, 8.0), 2.5), ((0.0, 0.7, 8.0), 7.0)
# The cost of starting a run under two numbers where both chapters start, one does, or neither.
_STARTS = np.array([10.0, 13.0, 16.0])
# The cost is lower inside a chapter under one number, at a start in chapters of one number, and at
# the start of the next psalm, as between the Greek and the Hebrew numbering.
_SAME_VERSE, _SAME_CHAPTER, _NEXT_PSALM = 2.0, 5.0, 3.0
# How far the log lengths of a verse and its translation differ, and the worst that one can score.
_SPREAD, _LEAST_SPREAD, _MOST_SPREAD, _WORST = 0.13, 0.1, 0.2, -3.5
# Each pair earns this much, and each length counts as longer by so many characters.
_BONUS, _SMOOTHING = 0.2, 10
# Psalms, the longest book, has about 2,500. The search takes time and memory by the square.
MOST_VERSES = 4000
# Its chapters are the same in all traditions, but for a verse or two.
_NEW_TESTAMENT = """MAT MRK LUK JHN ACT ROM 1CO 2CO GAL EPH PHP COL 1TH 2TH 1TI 2TI TIT PHM HEB JAS
    1PE 2PE 1JN 2JN 3JN JUD REV"""


def same_verses(book: str, source: Chapters, target: Chapters) -> dict[Reference, Reference]:
    """For each verse of the target whose partner is sure, the number that the source gives it."""
    counts = {n: (len(source[n]), len(target[n])) for n in source.keys() & target.keys()}
    differing = {number for number, (one, other) in counts.items() if one != other}
    if book == "PSA" and (differing or len(counts) < 3):
        # Under the Greek numbering, two psalms of one number are equally long only by chance.
        settled = set[int]()
    else:
        reach = (0,) if book in _NEW_TESTAMENT.split() else (-1, 0, 1)
        settled = counts.keys() - {number + step for number in differing for step in reach}
    found = {(n, verse): (n, verse) for n in settled for verse in range(len(source[n]) + 1)}
    rests = [{n: side[n] for n in sorted(side) if n not in settled} for side in (source, target)]
    if not all(0 < sum(map(len, rest.values())) <= MOST_VERSES for rest in rests):
        return found
    scale, spread = _proportions(source, target)
    one, other = _Verses(rests[0], 1), _Verses(rests[1], scale)
    forth, back = (_Search(book, *both, spread).partners() for both in ((one, other), (other, one)))
    found |= {other.numbers[j]: one.numbers[i] for i, j in forth.items() if back.get(j) == i}
    if book == "PSA" and any(own != number for own, number in found.items()):
        # A Bible that counts long titles as verses has the short ones inside verse 1.
        return {own: number for own, number in found.items() if (own[1], number[1]) != (1, 1)}
    return found


def _proportions(source: Chapters, target: Chapters) -> tuple[float, float]:
    """How much longer the source's verses are, and how closely the lengths agree after that."""
    sides = [np.concatenate(list(side.values())) for side in (source, target)]
    shared = [(own, target[n]) for n, own in source.items() if n in target]
    if shared:  # Other parts of a book may have longer verses.
        sides = list(np.hstack([[a[: len(b)], b[: len(a)]] for a, b in shared]))
    means = [np.nansum(side) / max(np.isfinite(side).sum(), 1) or 1 for side in sides]
    scale = means[0] / means[1]
    alike = [_log(a) - _log(b * scale) for a, b in shared if len(a) == len(b)]
    misfits = np.abs(np.concatenate([[_SPREAD] * 10, *alike]))
    return scale, float(np.clip(np.nanmedian(misfits) / np.log(2), _LEAST_SPREAD, _MOST_SPREAD))


def _log(lengths: np.ndarray) -> np.ndarray:
    return np.log(lengths + _SMOOTHING)


class _Verses:
    """Some chapters end to end. `chapter` and `verse` have one more place, for the very end."""

    def __init__(self, chapters: Chapters, scale: float) -> None:
        self.numbers = [(n, k + 1) for n, own in chapters.items() for k in range(len(own))]
        self.chapter, self.verse = np.array([*self.numbers, (-9, 1)]).T
        lengths = np.concatenate(list(chapters.values())) * scale
        # Of each verse alone, and with the next.
        self.lengths = _log(lengths), _log(lengths[:-1] + lengths[1:])
        self.surprises = [_surprise(own) for own in self.lengths]


def _surprise(lengths: np.ndarray) -> np.ndarray:
    """How unlikely it is that just any verse has these log lengths."""
    known = lengths[np.isfinite(lengths)]
    if not len(known):
        return lengths
    deviation = np.sqrt((known.var() * len(known) + 0.4**2 * 10) / (len(known) + 10))
    distances = np.abs(lengths - known.mean()) / deviation
    return distances.clip(max=2.5) ** 2 / 2 + np.log(deviation * np.sqrt(2 * np.pi))


def _are_whole(source: _Verses, target: _Verses) -> bool:
    """Whether each side has numbers that the other lacks. An unfinished one has hardly any."""
    one, other = set(source.numbers), set(target.numbers)
    fewer, more = sorted((len(one - other), len(other - one)))
    return fewer * 10 >= more


class _Search:
    """The best paths through the source's verses, in runs of pairs that may start anywhere.

    Place (i, j) is before source verse i and target verse j. Between runs, verses have no partner.
    """

    def __init__(self, book: str, source: _Verses, target: _Verses, spread: float) -> None:
        self.source, self.target, self.spread = source, target, spread
        self.is_psalms = book == "PSA"
        ends, self.moved_start = (
            _WHOLE if self.is_psalms or _are_whole(source, target) else _UNFINISHED
        )
        self.ends = np.array(ends)
        self.is_inside = (target.verse > 1).astype(int)
        has_namesake = np.isin(source.chapter, target.chapter) & (source.verse == 1)
        self.alone = np.where(has_namesake, np.inf if book in _NEW_TESTAMENT.split() else _ALONE, 0)
        # Only a psalm's title is counted differently at no cost.
        self.head = 3 if self.is_psalms else 1

    def partners(self) -> dict[int, int]:
        """The target verse of each source verse, where one reading is clearly the best."""
        size, width = len(self.source.numbers), len(self.target.verse)
        # The best scores up to each place, and up to each source verse between two runs.
        before, idle_before = np.full((size + 1, width), -np.inf, np.float32), np.zeros(size + 1)
        for i, row in enumerate(before):
            idle = idle_before[i - 1] - self.alone[i - 1] if i else 0.0
            idle_before[i] = max(idle, (row - self._ends(i)).max())
            np.maximum(row, idle_before[i] - self._starts(i), out=row)
            for rows, columns, scores in self._steps(i):
                ahead = before[i + rows, columns:]
                np.maximum(ahead, row[: width - columns] + scores, out=ahead)

        after, idle = {size: -self._ends(size)}, 0.0
        best, rivals, found = np.zeros(size), np.full(size, -np.inf), {}
        for i in reversed(range(size)):
            row, idle = np.full(width, -np.inf), idle - self.alone[i]
            rivals[i] = idle_before[i] + idle
            after[i] = row
            for rows, columns, scores in reversed(list(self._steps(i))):
                rest = scores + after[i + rows][columns:]
                totals = before[i, : width - columns] + rest
                if (rows, columns) == (1, 1):
                    found[i] = j = int(totals.argmax())
                    best[i], totals[j] = totals[j], -np.inf
                own = rivals[i : i + rows]
                np.maximum(own, totals.max(initial=-np.inf), out=own)
                np.maximum(row[: width - columns], rest, out=row[: width - columns])
            idle = max(idle, (row - self._starts(i)).max())
            np.maximum(row, idle - self._ends(i), out=row)
            after.pop(i + 2, None)
        return {i: j for i, j in found.items() if best[i] - rivals[i] >= _MARGIN}

    def _ends(self, i: int) -> np.ndarray:
        return self.ends[self.is_inside + (self.source.verse[i] > 1)]

    def _starts(self, i: int) -> np.ndarray:
        chapter, verse, target = self.source.chapter[i], self.source.verse[i], self.target
        costs = _STARTS[self.is_inside + (verse > 1)]
        is_namesake = target.chapter == chapter
        costs[is_namesake & ((target.verse == 1) | (verse == 1))] = _SAME_CHAPTER
        if self.is_psalms and verse == 1:
            costs[(np.abs(target.chapter - chapter) == 1) & (target.verse == 1)] = _NEXT_PSALM
        costs[is_namesake & (target.verse == verse)] = _SAME_VERSE * (verse > 1)
        return costs

    def _steps(self, i: int) -> Iterator[tuple[int, int, np.ndarray]]:
        """How many verses of each side a step from row i takes, and its score at each place."""
        source, target, verse = self.source, self.target, self.source.verse[i]
        left, has_title = len(source.numbers) - i, self.is_psalms and verse == 1
        for count in (1, 2) if has_title else ():
            is_start = self.is_inside[:-count] == 0
            yield 0, count, np.where(is_start, -_TITLE * count, -np.inf)
            if count < left:
                yield count, 0, np.where(self.is_inside, -np.inf, -_TITLE * count)
        verses = target.verse[:-1]
        is_moved = ((verses == 1) != (verse == 1)) & (np.maximum(verses, verse) > self.head)
        for rows, columns, cost in ((1, 1, 0.0), (1, 2, _JOINED), (2, 1, _JOINED)):
            if rows <= left:
                scores = (source.surprises[rows - 1][i] + target.surprises[columns - 1]) / 2
                misfits = np.abs(source.lengths[rows - 1][i] - target.lengths[columns - 1])
                scores -= misfits / self.spread + np.log(2 * self.spread)
                scores = np.where(np.isnan(scores), 0, np.maximum(scores + _BONUS, _WORST))
                yield rows, columns, scores - cost - self.moved_start * is_moved[: len(scores)]
