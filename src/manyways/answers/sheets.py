"""Choosing an output's format, and writing the spreadsheets that an author reviews."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from typing import BinaryIO

from manyways.errors import InputError, nearest_name
from manyways.formats.answer_sets import FORMULA
from manyways.formats.recognition import ending_of
from manyways.formats.table import TEXT, by_ending

_BY_ENDING = {".jsonl": "jsonl", ".json": "jsonl", ".xlsx": "xlsx", ".csv": "csv"}
_WIDTH_OF_A_NOTE = 20


def format_for(name: str | None, wanted: str | None, formats: Sequence[str]) -> str:
    """The `wanted` format, or that of the name's ending, or else the first of the `formats`."""
    kind = wanted or _BY_ENDING.get(ending_of(name or ""))
    if kind is None and by_ending(name or "") not in (None, TEXT):
        raise InputError(f"Cannot write {name}. End its name in .xlsx, .csv, .jsonl or .txt.")
    if kind and kind not in formats:
        raise InputError(f"'{kind}' is not a format for answers. {nearest_name(kind, formats)}")
    if kind == "xlsx" and name is None:
        raise InputError("A workbook needs a file. Add -o FILE.xlsx.")
    return kind or formats[0]


def write_table(
    stream: BinaryIO,
    kind: str,
    columns: Mapping[str, int],
    rows: Iterable[Mapping[str, str | float]],
) -> None:
    """Write xlsx or CSV. `columns` map to their widths, and any other keys of the rows follow."""
    records = list(rows)
    notes = dict.fromkeys((key for row in records for key in row), _WIDTH_OF_A_NOTE)
    widths = {**columns, **{key: width for key, width in notes.items() if key not in columns}}
    cells = [[row.get(key, "") for key in widths] for row in records]
    if kind == "xlsx":
        from manyways.formats.spreadsheets import write_sheet  # noqa: PLC0415 (slow to import)

        write_sheet(stream, list(widths.items()), cells, title="answers")
        return
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_guarded, widths))
    writer.writerows(map(_guarded, row) for row in cells)
    # Excel needs the byte order mark to read UTF-8.
    stream.write(text.getvalue().encode("utf-8-sig", errors="backslashreplace"))


def _guarded(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell
