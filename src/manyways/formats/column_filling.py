"""A table as a document: which column is translated, and which one gets the translations."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from manyways.errors import InputError, nearest_name
from manyways.formats.column_kinds import column_of, is_identifier
from manyways.formats.column_roles import role_column
from manyways.formats.columns import HEADER_WITHIN_ROWS, SAMPLE_ROWS, Cells, ColumnFinder
from manyways.formats.document import Unit
from manyways.formats.lines import clean
from manyways.formats.rows import ReadOptions
from manyways.text.languages import LanguagePair, english_name, is_surely_a_language
from manyways.text.spans import Code, Segment

MOST_COLUMNS = 16_384
_MOST_NAMES_SHOWN = 30


class Filling(NamedTuple):
    """Two columns, from 0. `header` is the header row's number, or 0, and `label` is a new one."""

    source: int
    target: int
    header: int = 0
    label: str = ""

    def units(self, rows: list[Cells], key: str = "") -> Iterator[tuple[int, Unit]]:
        """The unit of each row below the header that has text, with the row's number."""
        for number, row in rows:
            text, old = (column_of([row], index)[0] for index in (self.source, self.target))
            if number > self.header and text.strip():
                kept = old if old.strip() and self.source != self.target else None
                yield number, Unit(_segment(text), f"{key}{number}", target=kept)


def _segment(text: str) -> Segment:
    parts = enumerate(re.split(r"(\r?\n)", text))
    return [Code("mark", part, gap="stop", is_text=True) if n % 2 else part for n, part in parts]


class FillingFinder:
    """Finds the two columns of one table. `columns` is what the user said of them."""

    def __init__(
        self, name: str, rows: list[Cells], languages: LanguagePair, columns: str | None
    ) -> None:
        self.name, self.rows, self.languages = name, rows, languages
        self.cells = [[clean(cell) for cell in row] for _, row in rows[:SAMPLE_ROWS]]
        self.source, _, self.target = (part.strip() for part in (columns or "").partition(","))
        self.finder = ColumnFinder(name, ReadOptions(languages))
        self.top = self._header_row()
        self.names = [] if self.top is None else self.cells[self.top]
        self.body = self.cells if self.top is None else self.cells[self.top + 1 :]

    @property
    def is_named(self) -> bool:
        """Whether its header has the column that is to be translated."""
        return self.top is not None and bool(self._sides(self.top)[0])

    def _sides(self, index: int) -> list[list[int]]:
        """The columns that a row would head as the source, and as the target."""
        row, body = self.cells[index], self.cells[index + 1 :]
        sides = []
        by_language = self.finder.language_columns(row, body)
        for side, chosen in enumerate((self.source, self.target)):
            if chosen and not chosen.isdecimal():
                found = [n for n, name in enumerate(row) if name.casefold() == chosen.casefold()]
            else:
                # A column that repeats a language's code states it, and is not in it.
                found = [n for n in by_language[side] if row[n] not in column_of(body[:1], n)]
                found = found or [n for n in [role_column(row, side)] if n is not None]
            sides.append(found)
        return sides

    def _header_row(self) -> int | None:
        """The row that names the source: the first, or the first wide one below a title."""
        top = self.cells[:HEADER_WITHIN_ROWS]
        wide = next((n for n, row in enumerate(top) if sum(map(bool, row)) > 1), 0)
        is_chosen = bool(self.source) and not self.source.isdecimal()
        for index in range(len(top)):
            sources, targets = self._sides(index)
            is_first = index == wide or (index == 0 and len(top[0]) >= len(top[wide]))
            if sources and (is_first or is_chosen or (targets and targets != sources)):
                return index
        return wide if top and any(self._sides(wide)) else None

    def filling(self) -> Filling:
        width = max((len(self._filled(row)) for _, row in self.rows), default=0)
        sources, targets = ([], []) if self.top is None else self._sides(self.top)
        source = self._numbered(self.source, width) if self.source.isdecimal() else None
        if source is None:
            source = self._source(sources, targets, width)
        header = 0 if self.top is None else self.rows[self.top][0]
        if self.target.isdecimal():
            target = self._numbered(self.target, width + 1)
        elif targets := [n for n in targets if n != source or self.target]:
            target = self._only(targets)
        else:
            target = width
        label = self.target if not self.target.isdecimal() else ""
        if target >= MOST_COLUMNS or (label and not header):
            raise InputError(f"{self.name} has no place for the column. Give its number.")
        if not header or column_of([self.names], target)[0]:
            return Filling(source, target, header)
        is_spelt_out = len(name := column_of([self.names], source)[0]) > 3 and name.isalpha()
        is_spelt_out = is_spelt_out and is_surely_a_language(name)
        own = english_name(self.languages.target) if is_spelt_out else self.languages.target
        return Filling(source, target, header, label or own)

    @staticmethod
    def _filled(row: list[str]) -> list[str]:
        return row[: max((n + 1 for n, cell in enumerate(row) if cell.strip()), default=0)]

    def _numbered(self, number: str, most: int) -> int:
        if not 1 <= int(number[:9]) <= most:
            raise InputError(f"{self.name} has no column {number}. Choose from 1 to {most}.")
        return int(number) - 1

    def _only(self, found: list[int]) -> int:
        if len(found) > 1:
            rivals = ", ".join(self.names[index] for index in found)
            raise InputError(f"{self.name} has several such columns: {rivals}. {_ADVICE}")
        return found[0]

    def _source(self, sources: list[int], targets: list[int], width: int) -> int:
        """The column that is headed as the source or, failing that, the only one with text."""
        if sources:
            return self._only(sources)
        first = next((row for row in self.cells if sum(map(bool, row)) > 1), [*self.cells, []][0])
        names = [name[:40] for name in first if name][:_MOST_NAMES_SHOWN]
        if self.source:
            raise InputError(
                f"{self.name} has no column '{self.source}'. {nearest_name(self.source, names)}"
            )
        columns = {n: list(filter(None, column_of(self.body, n))) for n in range(width)}
        texts = [
            n for n, own in columns.items() if own and not is_identifier(own) and n not in targets
        ]
        if len(texts) == 1 and not is_surely_a_language(column_of([first], texts[0])[0]):
            return texts[0]
        raise InputError(
            f"{self.name} does not say which column is in '{self.languages.source}'. Its first row "
            f"has: {', '.join(names)}. {_ADVICE} Or add --format text to translate whole lines."
        )


_ADVICE = "Name the one to translate, and any to fill, as in --columns 2 or --columns text,draft."
