"""Excel workbooks."""

import warnings
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from manyways.errors import InputError
from manyways.formats.columns import SAMPLE_ROWS, Cells, ColumnFinder
from manyways.formats.lines import TextFile
from manyways.formats.rows import ReadOptions, Row
from manyways.progress import log

_MOST_ROWS = 1 << 20


def read_pairs(file: TextFile, options: ReadOptions) -> Iterator[Row]:
    """Read the sheets whose header names both languages or, if none does, the first table."""
    finder = ColumnFinder(str(file), options)
    with file.opened() as stream, warnings.catch_warnings(action="ignore"):
        try:
            workbook = openpyxl.load_workbook(stream, read_only=True, data_only=True)
        except Exception as error:  # It raises many kinds for a damaged file.
            raise _damaged(file, error) from None
        samples = {sheet: list(islice(_cells(file, sheet), SAMPLE_ROWS)) for sheet in workbook}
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


def _cells(file: TextFile, sheet: Any) -> Iterator[Cells]:
    try:
        sheet.reset_dimensions()  # Some programs state them wrongly.
        for number, row in enumerate(islice(sheet.iter_rows(), _MOST_ROWS), 1):
            cells = ["" if cell.data_type == "e" else _text(cell.value) for cell in row]
            while cells and not cells[-1].strip():
                cells.pop()
            if cells:
                yield number, cells
    except Exception as error:
        raise _damaged(file, error) from None


def _text(value: object) -> str:
    text = "" if value is None else unescape(str(value))
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")


def _padded(table: Iterator[Cells]) -> Iterator[Cells]:
    """A cell keeps its column whatever its neighbours hold, so no row is wider than another."""
    sample = list(islice(table, SAMPLE_ROWS))
    width = max(len(cells) for _, cells in sample)
    return ((number, (cells + [""] * width)[:width]) for number, cells in chain(sample, table))


def _damaged(file: TextFile, error: Exception) -> InputError:
    return InputError(f"{file} is a damaged workbook ({error}). Save it again, as xlsx or CSV.")
