"""A sheet's rows as records: with a row for each table, or a row for each cell."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import median
from typing import Any

import regex

from manyways.errors import InputError
from manyways.formats.columns import Cells
from manyways.formats.lines import clean
from manyways.progress import log
from manyways.summaries.margins import BLANKS, are_totals, are_units, column_of
from manyways.summaries.values import amount_in
from manyways.text.languages import known_tag
from manyways.text.sentences import count_words
from manyways.text.typography import without_invisibles

COLUMNS = ("id", "entity", "field", "value")
# Headers of a column that says whom a row is about. The first that a sheet has counts.
_NAMES = ["entity", "name", "player", "athlete", "student", "pupil", "candidate", "employee"]
_NAMES += ["person", "team", "club", "town", "city"]
_WORD = regex.compile(r"\p{Lu}+(?!\p{Ll})|\p{Lu}?[^\W\d_\p{Lu}]+|\d+|[%\p{Sc}]")
HEADER_WITHIN_ROWS, _FEWEST_WORDS = 10, 5
_WHOLE = regex.compile(r"-?\d+\.0")
_JOINERS = "\u200c\u200d"

Record = dict[str, Any]
Row = tuple[int, dict[str, str]]


def header_key(cell: str) -> str:
    """Return a header's words in lower case, so that `HomeGoals` and `Home goals` are one."""
    return "_".join(_WORD.findall(without_invisibles(clean(cell)))).lower()


def _text_field(key: str) -> str | None:
    """Return `summary`, with any language, for the header of a column of summaries."""
    name, _, label = key.partition("_")
    label = label.replace("_", "-")
    if name != "summary" or (label and not known_tag(label)):
        return None
    return f"summary_{label}" if label else name


class Sheet:
    """The `rows` below a header, each with its line and its cells by header."""

    def __init__(self, name: str, cells: Sequence[Cells]) -> None:
        self.name, first = name, _header_row(name, cells)
        self.header = list(map(header_key, cells[first][1]))
        if twice := [key for key, count in Counter(self.header).items() if key and count > 1]:
            raise InputError(f"{name} has two columns named '{twice[0]}'. Rename one.")
        self.rows = list[Row]()
        for line, own in cells[first + 1 :]:
            if any(map(str.strip, own[len(self.header) :])):
                raise InputError(
                    f"{name}, line {line}: more cells than columns. Name the column, or quote a "
                    "value that holds the separator."
                )
            is_header = all(a == header_key(b) for a, b in zip(self.header, own, strict=False))
            if not is_header and any(map(header_key, own)):  # A row of bare marks is a rule.
                named = zip(self.header, map(clean, own), strict=False)
                self.rows.append((line, {key: cell for key, cell in named if key}))
        if not self.has_a_row_for_each_cell:
            self._drop_margins()

    def _drop_margins(self) -> None:
        for place, kind, test in ((-1, "totals", are_totals), (0, "units", are_units)):
            others = [row for _, row in self.rows]
            if others and test(others.pop(place), others):
                line, _ = self.rows.pop(place)
                log.info("%s, line %d: left out as a row of %s.", self.name, line, kind)

    @property
    def has_a_row_for_each_cell(self) -> bool:
        return set(COLUMNS) <= set(self.header)

    def _column(self, key: str) -> list[str]:
        return column_of(key, (row for _, row in self.rows))

    def _has_names(self, key: str) -> bool:
        return key in self.header and not any(amount_in(cell, "en") for cell in self._column(key))

    def tables(self, needs_text: bool) -> Iterator[tuple[str, Record]]:
        """Yield each row as a table, after its place. Rows of one id and several names are one."""
        texts = {key: field for key in self.header if (field := _text_field(key))}
        texts = texts or (self._prose() if needs_text else {})
        fields = [key for key in self.header if key and key != "id" and key not in texts]
        sides = self._sides(fields)
        name = "" if sides else next(filter(self._has_names, _NAMES), "")
        pairs = {(row.get("id"), row.get(name)) for _, row in self.rows}
        are_entities = name and len(pairs) == len(self.rows) == len(self._column("id"))
        tables: dict[object, tuple[str, Record]] = {}
        for line, row in self._plain_rows():
            new: Record = {"records": []} | ({"id": row["id"]} if row.get("id") else {})
            _, table = tables.setdefault(row["id"] if are_entities else line, (f"line {line}", new))
            table |= {field: row[key] for key, field in texts.items() if row.get(key)}
            cells = {key: row[key] for key in fields if row.get(key, "") not in BLANKS}
            table["records"] += _records(cells, sides, name)
        return iter(tables.values())

    def _plain_rows(self) -> Iterator[Row]:
        """Yield the rows with plain spaces, and without the `.0` of columns of whole numbers."""
        whole = {key for key in self.header if all(map(_WHOLE.fullmatch, self._column(key)))}
        for line, row in self.rows:
            cells = {key: without_invisibles(cell, _JOINERS) for key, cell in row.items()}
            yield (
                line,
                {k: cell.removesuffix(".0") if k in whole else cell for k, cell in cells.items()},
            )

    def _prose(self) -> dict[str, str]:
        """Find the column of summaries by its sentences, where no header names it."""
        lengths = {key: list(map(count_words, self._column(key))) for key in self.header if key}
        found = [key for key, own in lengths.items() if median(own or [0]) >= _FEWEST_WORDS]
        if len(found) > 1:
            raise InputError(
                f"{self.name} has sentences under {' and '.join(found)}. Name the column of the "
                "texts `summary`."
            )
        for key in found:
            log.info("%s: taking the column '%s' for the summaries.", self.name, key)
        return dict.fromkeys(found, "summary")

    def _sides(self, keys: list[str]) -> dict[str, tuple[str, dict[str, str]]]:
        """Find columns of names that have like columns of their own: `home`, `home_goals`.

        Each is returned with its side, and the field that each of its columns gives.
        """
        sides = {}
        for key in filter(self._has_names, keys):
            side = "_".join(word for word in key.split("_") if word not in _NAMES) or key
            affixed = regex.compile(
                r"(?:{0}|{1})_(.+)|(.+?)_(?:{0}|{1})".format(*map(regex.escape, (key, side)))
            )
            found = (affixed.fullmatch(other) for other in keys if other != key)
            sides[key] = side, {each[0]: each[1] or each[2] for each in found if each}
        uses = Counter(field for _, own in sides.values() for field in set(own.values()))
        return {key: own for key, own in sides.items() if any(uses[f] > 1 for f in own[1].values())}


def _records(
    cells: dict[str, str], sides: dict[str, tuple[str, dict[str, str]]], name: str
) -> Iterator[tuple[str, str, str]]:
    """Give a row's cells to its sides, and the rest to the one that it names, or to the whole."""
    for key, (side, fields) in sides.items():
        if entity := cells.pop(key, ""):
            own = {field: cells.pop(each) for each, field in fields.items() if each in cells}
            yield from ((entity, *each) for each in ({"side": side} | own).items())
    entity = cells.pop(name, "")
    yield from ((entity, *each) for each in cells.items())


def _header_row(name: str, cells: Sequence[Cells]) -> int:
    """Find the first row that has about as many labels as any row has cells."""
    keys = [set(map(header_key, own)) - {""} for _, own in cells[:HEADER_WITHIN_ROWS]]
    widths = [sum(bool(cell.strip()) for cell in own) for _, own in cells[:HEADER_WITHIN_ROWS]]
    if listing := [number for number, own in enumerate(keys) if {"field", "value"} <= own]:
        if lacking := [key for key in COLUMNS if key not in keys[listing[0]]]:
            raise InputError(f"{name} has no column `{lacking[0]}`. It needs {', '.join(COLUMNS)}.")
        return listing[0]
    full = [number for number, width in enumerate(widths) if width > max(1, max(widths) * 0.6)]
    named = [number for number in full if any(map(_text_field, keys[number]))]
    for number in named[:1] or full[:1]:
        labels = [cell.strip() for cell in cells[number][1] if cell.strip()]
        figures = [label for label in labels if amount_in(label, "en")]
        if named or all(regex.fullmatch(r"(19|20)\d\d", each) for each in figures):
            return number
    raise InputError(
        f"{name} has no header. Add a first row that names each column, with `summary` for the "
        "texts. Each row below it is then a table."
    )
