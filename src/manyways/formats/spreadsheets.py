"""Excel workbooks, read as a corpus or a document, and written with every cell as text."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, islice
from typing import Any, BinaryIO
from zipfile import ZipFile

import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter

from manyways.errors import InputError
from manyways.formats.archives import opened_archive
from manyways.formats.column_filling import FillingFinder
from manyways.formats.columns import SAMPLE_ROWS, Cells, ColumnFinder
from manyways.formats.document import Document, Limits
from manyways.formats.lines import TextFile
from manyways.formats.rows import ReadOptions, Row
from manyways.formats.workbook_filling import Sheet, cell_text, filled_workbook
from manyways.formats.workbook_reading import Workbook, Worksheet
from manyways.progress import log
from manyways.text.languages import LanguagePair

_MOST_ROWS = 1 << 20
_MOST_CHARACTERS = 32_767


def _visible_sheets(file: TextFile, workbook: Workbook) -> list[Worksheet]:
    if hidden := [sheet.title for sheet in workbook.sheets if not sheet.is_visible]:
        log.warning("%s: these sheets are hidden, and are left out: %s.", file, ", ".join(hidden))
    return [sheet for sheet in workbook.sheets if sheet.is_visible]


def _filled_sheets(file: TextFile, archive: ZipFile) -> dict[Worksheet, list[Cells]]:
    workbook = Workbook(file, archive)
    shown = _visible_sheets(file, workbook)
    return {sheet: rows for sheet in shown if (rows := list(workbook.rows(sheet)))}


def read_sheets(file: TextFile) -> list[tuple[str, list[Cells]]]:
    """Read the title and the rows of each visible sheet that has text."""
    with opened_archive(file) as archive:
        return [(sheet.title, rows) for sheet, rows in _filled_sheets(file, archive).items()]


def read_pairs(file: TextFile, options: ReadOptions) -> Iterator[Row]:
    """Read the sheets whose header names both languages or, if none does, the first table."""
    finder = ColumnFinder(str(file), options)
    with opened_archive(file) as archive:
        workbook = Workbook(file, archive)
        shown = _visible_sheets(file, workbook)
        samples = {sheet: list(islice(workbook.rows(sheet), SAMPLE_ROWS)) for sheet in shown}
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
            rows = ColumnFinder(name, options).rows(_padded(workbook.rows(sheet)))
            yield from (row._replace(part=name) for row in rows)


def open_document(
    file: TextFile, languages: LanguagePair, limits: Limits, columns: str | None = None
) -> Document:
    """Fill a column of the sheets whose header names the source or, if none does, of the first."""
    with opened_archive(file, limits.most_bytes) as archive:
        limits.check(file, (archive.read(name) for name in archive.namelist() if ".xml" in name))
        finders = {
            sheet: FillingFinder(f"{file}, sheet {sheet.title},", rows, languages, columns)
            for sheet, rows in _filled_sheets(file, archive).items()
        }
    chosen = [sheet for sheet, finder in finders.items() if finder.is_named] or list(finders)[:1]
    if not chosen:
        raise InputError(f"{file} has no sheet with text. Choose another file.")
    sheets = [
        Sheet(sheet.title, sheet.member, finders[sheet].rows, finders[sheet].filling())
        for sheet in chosen
    ]
    others = ", ".join(sheet.title for sheet in finders if sheet not in chosen)
    notice = f"{file}: these sheets have no header for that column, and stay as they are: {others}."
    return replace(filled_workbook(file, sheets, limits), notices=[notice] if others else [])


def _padded(table: Iterator[Cells]) -> Iterator[Cells]:
    """Make all rows equally wide, since a cell keeps its column whatever its neighbours hold."""
    sample = list(islice(table, SAMPLE_ROWS))
    width = max(len(cells) for _, cells in sample)
    return ((number, (cells + [""] * width)[:width]) for number, cells in chain(sample, table))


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

    # Styling a cell is slow, and a row is written at once, so each column uses one cell again.
    @cache
    def styled(_column: int, is_header: bool) -> Any:
        own = WriteOnlyCell(sheet)
        own.number_format, own.alignment = "@", Alignment(wrap_text=True, vertical="top")
        if is_header:
            own.font = Font(bold=True)
        return own

    def cell(text: str | float, row: int, column: int) -> Any:
        if not isinstance(text, str):
            return text
        if row > _MOST_ROWS or len(text) > _MOST_CHARACTERS:
            raise InputError(
                f"A sheet holds {_MOST_ROWS:,} rows, and a cell {_MOST_CHARACTERS:,} characters. "
                "Divide the text, or write another format."
            )
        own = styled(column, row == 1)
        # What starts with = or - is no formula, now or when someone corrects it.
        own.value, own.data_type = cell_text(text), "s"
        return own

    try:
        for number, row in enumerate(chain([[name for name, _ in columns]], rows), 1):
            sheet.append([cell(text, number, column) for column, text in enumerate(row)])
    finally:
        workbook.save(stream)  # It also removes the library's temporary file.
