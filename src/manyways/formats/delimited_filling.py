"""Filling a column of a TSV or CSV file. All other cells keep their bytes."""

import re
from collections.abc import Iterator

from manyways.formats.column_filling import Filling
from manyways.formats.columns import Cells
from manyways.formats.document import Document, Targets
from manyways.formats.lines import TextFile
from manyways.text.spans import joined

_FORMULA_STARTS = ("=", "+", "-", "@")


def filled_table(
    file: TextFile, rows: list[Cells], filling: Filling, delimiter: str, is_quoted: bool
) -> Document:
    text, units = file.text(), dict(filling.units(rows))
    # In a TSV without quoted cells, quotation marks are text, and no cell has a line break.
    may_quote = is_quoted or delimiter != "\t"

    def cell(new: str, old: str) -> str:
        if new.startswith(_FORMULA_STARTS) and not old.lstrip(' "').startswith(new[0]):
            new = "'" + new  # A spreadsheet would run it.
        if not may_quote:
            return re.sub(r"[\t\r\n]", " ", new)
        needs_quotes = old.startswith('"') or re.search(rf'["\r\n{delimiter}]|^ ', new)
        return '"' + new.replace('"', '""') + '"' if needs_quotes else new

    def write(targets: Targets) -> bytes:
        written = []
        for number, cells, end in _records(text, delimiter, is_quoted):
            unit = units.get(number)
            if unit or (any(cells) and number >= filling.header):
                cells.extend([""] * (max(filling.source, filling.target) + 1 - len(cells)))
            if number == filling.header and filling.label:
                cells[filling.target] = cell(filling.label, cells[filling.source])
            elif unit and unit in targets:
                old, new = cells[filling.source], targets[unit].segment
                cells[filling.target] = old if new == unit.source else cell(joined(new), old)
            written.append(delimiter.join(cells) + end)
        # Without the mark, Excel would go on reading it in the legacy encoding.
        mark = "\ufeff".encode() if file.encoding else file.utf8_mark
        return mark + "".join(written).encode()

    return Document(list(units.values()), write, in_a_row=False)


def _records(text: str, delimiter: str, is_quoted: bool) -> Iterator[tuple[int, list[str], str]]:
    """Each row's first line, its cells as they are written, and its line end."""
    end = "\n" if "\n" in text else "\r"
    space = "" if delimiter == "\t" else " *+"
    quoted = rf'(?:{space}"(?:[^"]++|"")*+")?' if is_quoted else ""
    field = re.compile(rf"({quoted}[^{delimiter}{end}]*+)([{delimiter}{end}]|\Z)")
    number, cells = 1, []
    for found in field.finditer(text):
        if found[2] == delimiter:
            cells.append(found[1])
            continue
        cells.append(found[1].rstrip("\r"))
        ending, lines = found[0][len(cells[-1]) :], 1 + sum(cell.count(end) for cell in cells)
        yield number, cells, ending
        number, cells = number + lines, []
        if not found[2]:
            break
