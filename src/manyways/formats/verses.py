"""Pairing the verses of one book in two Bibles, which may join, lack or number them differently."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from manyways.formats.rows import Row
from manyways.formats.versification import Reference, same_verses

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
    source, target = _by_chapter(sources), _by_chapter(targets)
    lengths = [{number: _lengths(own) for number, own in side.items()} for side in (source, target)]
    numbers = same_verses(book, *lengths)
    taken, renumbered, alone = set(numbers.values()), [], []
    for verse in targets:
        if moved := _renumbered(verse, numbers):
            renumbered.append(moved)
        elif not _has_number(lengths[0], verse):  # Or else the source's verse is reported.
            alone.append(Row(verse.line, "", verse.text))
    partners = _by_chapter(renumbered)
    for number in sorted(source.keys() | partners.keys()):
        own = [
            verse._replace(fault=_RENUMBERED)
            if (number, verse.first) not in taken and _has_number(lengths[1], verse)
            else verse
            for verse in source.get(number, [])
        ]
        for group in _overlapping(own, partners.get(number, [])):
            yield _row(*group)._replace(document=f"{book} {number}")
    yield from alone


def _by_chapter(verses: Sequence[Verse]) -> dict[int, list[Verse]]:
    chapters = defaultdict(list)
    for verse in verses:
        chapters[verse.chapter].append(verse)
    return dict(chapters)


def _has_number(chapters: dict[int, np.ndarray], verse: Verse) -> bool:
    return verse.first <= len(chapters.get(verse.chapter, ()))


def _lengths(verses: list[Verse]) -> np.ndarray:
    """The length of each verse of a chapter by its number, and NaN where that is not known."""
    lengths = np.full(max(verse.last for verse in verses) + 1, np.nan)
    for verse in verses:
        if verse.text and verse.first == verse.last and not verse.is_part:
            lengths[verse.first] = len(verse.text)
    return lengths[1:]


def _renumbered(verse: Verse, numbers: dict[Reference, Reference]) -> Verse | None:
    """The verse under the source's numbers, if all of its own have some, and those are in a row."""
    own = [numbers.get((verse.chapter, n)) for n in range(verse.first, verse.last + 1)]
    chapter, first = own[0] or (0, 0)
    if own != [(chapter, first + n) for n in range(len(own))]:
        return None
    return verse._replace(chapter=chapter, first=first, last=first + len(own) - 1)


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
