"""Pairing the verses of one book in two Bibles, which may join, lack or number them differently."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from manyways.formats.rows import Row

# A misfit is the absolute logarithm of the ratio of two verses' lengths. These are sums of them.
_MARGIN, _HEAD_START = 0.75, 1.25
# Chapters are unrelated if their verses fit no better than these: alone, and beside chance.
_POOR_FIT, _SHARE_OF_CHANCE = 0.12, 0.65
_FEWEST_TO_JUDGE = 5
# Its chapters are the same in all traditions, but for a verse or two.
_NEW_TESTAMENT = """MAT MRK LUK JHN ACT ROM 1CO 2CO GAL EPH PHP COL 1TH 2TH 1TI 2TI TIT PHM HEB JAS
    1PE 2PE 1JN 2JN 3JN JUD REV"""
_RENUMBERED = "the two Bibles number the verses of this chapter differently"


class Verse(NamedTuple):
    """A verse, or a range from `first` to `last`. One like 3a `is_part` of its number."""

    chapter: int
    first: int
    last: int
    text: str
    line: int
    is_part: bool = False
    fault: str | None = None


def paired_verses(book: str, sources: Sequence[Verse], targets: Sequence[Verse]) -> Iterator[Row]:
    """A row for each verse, or for all those that a range on either side holds together."""
    chapters: dict[int, tuple[list[Verse], list[Verse]]] = defaultdict(lambda: ([], []))
    for side, verses in enumerate((sources, targets)):
        for verse in verses:
            chapters[verse.chapter][side].append(verse)
    scale = _usual_length(sources) / _usual_length(targets)
    lengths = {
        number: (_lengths(source), _lengths(target) * scale)
        for number, (source, target) in chapters.items()
        if source and target
    }
    # Where most chapters differ, as the Greek Psalms do, the others agree only by chance.
    is_suspect = sum(len(a) != len(b) for a, b in lengths.values()) * 2 > max(len(lengths), 10)
    for number in sorted(chapters):
        source, target = chapters[number]
        own = lengths.get(number)
        if own and (is_suspect or len(own[0]) != len(own[1])):
            offsets = _offsets(*own, book)
            if len(own[0]) < len(own[1]):
                source = _renumbered(source, offsets)
            else:
                target = _renumbered(target, offsets)
        for group in _overlapping(source, target):
            yield _row(*group)._replace(document=f"{book} {number}")


def _usual_length(verses: Sequence[Verse]) -> float:
    lengths = [len(verse.text) / (verse.last - verse.first + 1) for verse in verses if verse.text]
    return float(np.mean(lengths)) if lengths else 1.0


def _lengths(verses: list[Verse]) -> np.ndarray:
    """The length of each verse of a chapter by its number, and NaN where that is not known."""
    lengths = np.full(max(verse.last for verse in verses) + 1, np.nan)
    for verse in verses:
        if verse.text and verse.first == verse.last and not verse.is_part:
            lengths[verse.first] = len(verse.text)
    return lengths[1:]


def _offsets(one: np.ndarray, other: np.ndarray, book: str) -> list[int | None]:
    """What to add to each number of the shorter chapter to get the longer's, or None if unsure.

    The extra verses are taken to stand together. They are mostly at the end, but a psalm's title
    is its first verse or two in some traditions, and a chapter may start earlier.
    """
    short, long = sorted((one, other), key=len)
    count, extra = len(short), len(long) - len(short)
    misfits = np.abs(np.log((short[:, None] + 10) / (long + 10))).clip(max=1)
    same, moved = (np.diagonal(misfits, offset) for offset in (0, extra))
    gains = np.nan_to_num(same - moved)
    # The total misfit, but for a constant, if the extra verses come after so many others.
    totals = np.concatenate([[0], np.cumsum(gains)])
    totals[0 if book == "PSA" and extra <= 2 else -1] -= _HEAD_START
    place = int(totals.argmin())
    best = np.concatenate([same[:place], moved[place:]])
    best = best[~np.isnan(best)]
    may_be_unrelated = len(best) >= _FEWEST_TO_JUDGE and book not in _NEW_TESTAMENT.split()
    if may_be_unrelated and best.mean() > max(_POOR_FIT, _SHARE_OF_CHANCE * np.nanmean(misfits)):
        return [None] * count
    if not extra:
        return [0] * count
    likely = np.flatnonzero(totals < totals[place] + _MARGIN)
    first, last = int(likely[0]), int(likely[-1])
    # Inside a chapter, they were cut from the verse before or after them.
    first, last = first - (0 < first < count), last + (0 < last < count)
    return [0 if n < first else extra if n >= last else None for n in range(count)]


def _renumbered(verses: list[Verse], offsets: list[int | None]) -> list[Verse]:
    def moved(verse: Verse) -> Verse:
        offset, *others = set(offsets[max(verse.first - 1, 0) : verse.last]) or {0}
        if offset is None or others:
            return verse._replace(fault=_RENUMBERED)
        return verse._replace(first=verse.first + offset, last=verse.last + offset)

    return list(map(moved, verses))


def _overlapping(
    source: list[Verse], target: list[Verse]
) -> Iterator[tuple[list[Verse], list[Verse]]]:
    """The smallest groups of verses in which no range is cut."""
    verses = [(verse, side) for side, own in enumerate((source, target)) for verse in own]
    group: tuple[list[Verse], list[Verse]] = ([], [])
    last = -1
    for verse, side in sorted(verses, key=lambda each: each[0].first):
        if verse.first > last >= 0:
            yield group
            group = ([], [])
        group[side].append(verse)
        last = max(last, verse.last)
    yield group


def _row(source: list[Verse], target: list[Verse]) -> Row:
    sides = source, target
    texts = [" ".join(verse.text for verse in side if verse.text) for side in sides]
    fault = next((verse.fault for verse in source + target if verse.fault), None)
    if all(texts):
        numbers = [
            [n for v in side if v.text for n in range(v.first, v.last + 1)] for side in sides
        ]
        if set(numbers[0]) != set(numbers[1]):
            fault = fault or "one side lacks a verse of this range"
        for side, own in zip(sides, numbers, strict=True):
            if len(set(own)) < len(own) and not any(verse.is_part for verse in side):
                fault = fault or "a verse's number is used twice"
    return Row((source or target)[0].line, texts[0], texts[1], fault)
