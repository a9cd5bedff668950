"""Excel workbooks, read as a corpus or a document, and written with every cell as text."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, islice
from typing import Any, BinaryIO

import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter
from openpyxl.utils.escape import unescape

from manyways.errors import InputError
from manyways.formats.archives import opened_archive
from manyways.formats.cell_formats import shown_text
from manyways.formats.column_filling import FillingFinder
from manyways.formats.columns import SAMPLE_ROWS, Cells, ColumnFinder
from manyways.formats.document import Document, Limits
from manyways.formats.lines import TextFile
from manyways.formats.rows import ReadOptions, Row
from manyways.formats.workbook_filling import Sheet, cell_text, filled_workbook
from manyways.progress import log
from manyways.text.languages import LanguagePair

_MOST_ROWS = 1 << 20
_MOST_CHARACTERS = 32_767


@contextmanager
def _visible_sheets(file: TextFile) -> Iterator[list[Any]]:
    with file.opened() as stream, warnings.catch_warnings(action="ignore"):
        try:
            workbook = openpyxl.load_workbook(stream, read_only=True, data_only=True)
        except Exception as error:  # It raises many kinds for a damaged file.
            raise _damaged(file, error) from None
        shown = [sheet for sheet in workbook if sheet.sheet_state == "visible"]
        if hidden := [sheet.title for sheet in workbook if sheet not in shown]:
            log.warning(
                "%s: these sheets are hidden, and are left out: %s.", file, ", ".join(hidden)
            )
        yield shown


def read_pairs(file: TextFile, options: ReadOptions) -> Iterator[Row]:
    """Read the sheets whose header names both languages or, if none does, the first table."""
    finder = ColumnFinder(str(file), options)
    with _visible_sheets(file) as shown:
        samples = {sheet: list(islice(_cells(file, sheet), SAMPLE_ROWS)) for sheet in shown}
        filled = [sheet for sheet, rows in samples.items() if any(len(row) > 1 for _, row in rows)]
        chosen = [sheet for sheet in filled if finder.has_header(samples[sheet])] or filled[:1]
        if not chosen:
            raise InputError(f"{file} has no sheet with two columns. Put each pair in one row.")
        if others := [sheet.title for sheet in filled if sheet not in chosen]:
            log.warning(
                "%s: these sheets have no header that names both languages, and are left out: %s.",
                *(file, ", ".join(others)),
            )
        for sheet in chosen:
            name = f"{file}, sheet {sheet.title}"
            rows = ColumnFinder(name, options).rows(_padded(_cells(file, sheet)))
            yield from (row._replace(part=name) for row in rows)


def open_document(
    file: TextFile, languages: LanguagePair, limits: Limits, columns: str | None = None
) -> Document:
    """Fill a column of the sheets whose header names the source or, if none does, of the first."""
    with opened_archive(file, limits.most_bytes) as archive:
        limits.check(file, (archive.read(name) for name in archive.namelist() if ".xml" in name))
    with _visible_sheets(file) as shown:
        finders = {
            sheet: FillingFinder(f"{file}, sheet {sheet.title},", rows, languages, columns)
            for sheet in shown
            if (rows := list(_cells(file, sheet)))
        }
    chosen = [sheet for sheet, finder in finders.items() if finder.is_named] or list(finders)[:1]
    if not chosen:
        raise InputError(f"{file} has no sheet with text. Choose another file.")
    sheets = [
        Sheet(sheet.title, sheet._worksheet_path, finders[sheet].rows, finders[sheet].filling())
        for sheet in chosen
    ]
    others = ", ".join(sheet.title for sheet in finders if sheet not in chosen)
    notice = f"{file}: these sheets have no header for that column, and stay as they are: {others}."
    return replace(filled_workbook(file, sheets, limits), notices=[notice] if others else [])


def _cells(file: TextFile, sheet: Any) -> Iterator[Cells]:
    try:
        sheet.reset_dimensions()  # Some programs state them wrongly.
        for number, row in enumerate(islice(sheet.iter_rows(), _MOST_ROWS), 1):
            cells = list(map(_text, row))
            while cells and not cells[-1].strip():
                cells.pop()
            if cells:
                yield number, cells
    except Exception as error:
        raise _damaged(file, error) from None


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    text = unescape(value) if isinstance(value, str) else shown_text(value, cell.number_format)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")


def _padded(table: Iterator[Cells]) -> Iterator[Cells]:
    """Make all rows equally wide, since a cell keeps its column whatever its neighbours hold."""
    sample = list(islice(table, SAMPLE_ROWS))
    width = max(len(cells) for _, cells in sample)
    return ((number, (cells + [""] * width)[:width]) for number, cells in chain(sample, table))


def _damaged(file: TextFile, error: Exception) -> InputError:
    return InputError(f"{file} is a damaged workbook ({error}). Save it again, as xlsx or CSV.")


def write_sheet(
    stream: BinaryIO,
    columns: Sequence[tuple[str, int]],
    rows: Iterable[Sequence[str | float]],
    title: str = "Pairs",
) -> None:
    """Write a workbook of one sheet, whose `columns` are headers with their widths."""
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet(title)
    sheet.freeze_panes = "A2"
    for number, (_, width) in enumerate(columns, 1):
        sheet.column_dimensions[get_column_letter(number)].width = width
    wrapped, bold = Alignment(wrap_text=True, vertical="top"), Font(bold=True)

    def cell(text: str | float, row: int) -> Any:
        if not isinstance(text, str):
            return text
        if row > _MOST_ROWS or len(text) > _MOST_CHARACTERS:
            raise InputError(
                f"A sheet holds {_MOST_ROWS:,} rows, and a cell {_MOST_CHARACTERS:,} characters. "
                "Divide the text, or write another format."
            )
        own = WriteOnlyCell(sheet, cell_text(text))
        # What starts with = or - is no formula, now or when someone corrects it.
        own.data_type, own.number_format, own.alignment = "s", "@", wrapped
        if row == 1:
            own.font = bold
        return own

    try:
        sheet.append([cell(name, 1) for name, _ in columns])
        for number, row in enumerate(rows, 2):
            sheet.append([cell(text, number) for text in row])
    finally:
        workbook.save(stream)  # It also removes the library's temporary file.
