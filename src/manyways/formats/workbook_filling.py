"""Filling a column of an Excel workbook, in its own XML.

Saving it through openpyxl would lose its charts, its pictures and the values of its formulas.
"""

import copy
import io
import re
import zipfile
from dataclasses import replace
from typing import NamedTuple

from openpyxl.utils import column_index_from_string, get_column_letter

from manyways.errors import InputError
from manyways.formats.archives import opened_archive
from manyways.formats.column_filling import Filling
from manyways.formats.columns import Cells
from manyways.formats.document import Document, Limits, Targets, Unit
from manyways.formats.lines import TextFile
from manyways.formats.xml_files import Element, child, name_of, parse, serialised, writable
from manyways.text.sentences import has_letters
from manyways.text.spans import joined

_XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_LOOKS_ESCAPED = re.compile("_(?=x[0-9A-Fa-f]{4}_)")


def cell_text(text: str) -> str:
    """A text as a workbook's XML must spell it."""
    return _LOOKS_ESCAPED.sub("_x005F_", writable(text))


class Sheet(NamedTuple):
    """A sheet to fill. `member` is its name in the archive."""

    title: str
    member: str
    rows: list[Cells]
    filling: Filling


class _Grid:
    """A sheet's XML, with the number of every row and cell stated."""

    def __init__(self, part: TextFile) -> None:
        self.root = parse(part)
        self.cells: dict[int, dict[int, Element]] = {}
        number = 0
        for row in self.root.iterfind("{*}sheetData/{*}row"):
            number, column = int(float(row.get("r", number + 1))), 0
            self.cells[number] = {}
            for cell in row.iterfind("{*}c"):
                letters = cell.get("r", "").rstrip("0123456789")
                column = column_index_from_string(letters) if letters else column + 1
                cell.set("r", f"{get_column_letter(column)}{number}")
                self.cells[number][column - 1] = cell

    def has_formula(self, row: int, column: int) -> bool:
        cell = self.cells.get(row, {}).get(column)
        return cell is not None and child(cell, "f") is not None

    def set_text(self, row: int, filling: Filling, text: str) -> None:
        """Write text, which is never a formula. A new cell looks like its source."""
        cells, column = self.cells[row], filling.target
        source = cells[filling.source if filling.source in cells else max(cells)]
        if column not in cells:
            reference = {"r": f"{get_column_letter(column + 1)}{row}", "s": source.get("s", "0")}
            new = source.makeelement(source.tag, reference)
            later = [own for number, own in cells.items() if number > column]
            later[0].addprevious(new) if later else cells[max(cells)].addnext(new)
            cells[column] = new
            source.getparent().attrib.pop("spans", None)
        cell, prefix = cells[column], source.tag.removesuffix(name_of(source))
        cell.set("t", "inlineStr")
        cell[:] = [cell.makeelement(prefix + "is")]
        cell[0].append(cell.makeelement(prefix + "t", {_XML_SPACE: "preserve"}))
        cell[0][0].text = text

    def make_room(self, filling: Filling) -> None:
        """Take the column into the stated size, and make a new one as wide as its source."""
        last = max((column for cells in self.cells.values() for column in cells), default=0)
        for size in self.root.iterfind("{*}dimension"):
            size.set("ref", f"A1:{get_column_letter(last + 1)}{max(self.cells, default=1)}")
        spans = {
            range(int(own.get("min", 0)) - 1, int(own.get("max", 0))): own
            for own in self.root.iterfind("{*}cols/{*}col")
        }
        model = next((own for span, own in spans.items() if filling.source in span), None)
        if model is not None and all(span.stop <= filling.target for span in spans):
            model.getparent().append(new := copy.copy(model))
            new.attrib.update(dict.fromkeys(("min", "max"), str(filling.target + 1)))


def filled_workbook(file: TextFile, sheets: list[Sheet], limits: Limits) -> Document:
    with opened_archive(file, limits.most_bytes) as archive:
        contents = {member.filename: archive.read(member) for member in archive.infolist()}
    limits.check(file, (contents[sheet.member] for sheet in sheets))
    grids, places = {}, dict[Unit, tuple[Sheet, int]]()
    for sheet in sheets:
        part = TextFile(None, shown_as=f"{sheet.title} in {file}", data=contents[sheet.member])
        grid = grids[sheet.member] = _Grid(part)
        for row, unit in sheet.filling.units(sheet.rows, f"{sheet.title} "):
            if sheet.filling.source not in grid.cells.get(row, {}):
                raise InputError(f"{part} has its rows out of order. Save the workbook again.")
            if has_letters(unit.text):
                is_locked = grid.has_formula(row, sheet.filling.target)
                places[replace(unit, is_locked=is_locked)] = sheet, row

    def write(targets: Targets) -> bytes:
        for unit, target in targets.items():
            sheet, row = places[unit]
            if target.segment != unit.source or sheet.filling.source != sheet.filling.target:
                grids[sheet.member].set_text(row, sheet.filling, cell_text(joined(target.segment)))
        for _, member, _, filling in sheets:
            if filling.label:
                grids[member].set_text(filling.header, filling, cell_text(filling.label))
            grids[member].make_room(filling)
        written = io.BytesIO()
        with zipfile.ZipFile(written, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in contents.items():
                archive.writestr(name, serialised(grids[name].root) if name in grids else content)
        return written.getvalue()

    return Document(list(places), write, in_a_row=False)
