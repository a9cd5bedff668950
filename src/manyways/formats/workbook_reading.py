"""The sheets of an Excel workbook, and the text that their cells show, streamed from its XML.

openpyxl builds several objects for each cell, which is most of a corpus's reading time.
python-calamine gives neither number formats nor error values.
"""

import posixpath
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, fromstring, iterparse
from zipfile import ZipFile

from openpyxl.styles import numbers
from openpyxl.utils import column_index_from_string
from openpyxl.utils import datetime as dates
from openpyxl.utils.escape import unescape

from manyways.errors import InputError
from manyways.formats.cell_formats import shown_text
from manyways.formats.columns import Cells
from manyways.formats.lines import TextFile

_GENERAL = "General"
_DIGITS_SHOWN = 15


class Worksheet(NamedTuple):
    """A sheet of cells. `member` is its name in the archive."""

    title: str
    member: str
    is_visible: bool


class Workbook:
    def __init__(self, file: TextFile, archive: ZipFile) -> None:
        self._file, self._archive = file, archive
        with self._damage_reported():
            (main,) = self._related("", "officeDocument").values()
            root, members = fromstring(archive.read(main)), self._related(main, "worksheet")
            self.sheets = [
                Worksheet(
                    own.attrib["name"], members[key], own.get("state", "visible") == "visible"
                )
                for own in root.iterfind("{*}sheets/{*}sheet")
                for name, key in own.items()
                if name.endswith("}id") and key in members
            ]
            settings = root.iterfind("{*}workbookPr")
            is_from_1904 = any(own.get("date1904") in ("1", "true") for own in settings)
            self._epoch = dates.MAC_EPOCH if is_from_1904 else dates.WINDOWS_EPOCH
            self._strings = [
                _rich_text(item, namespace)
                for member in self._related(main, "sharedStrings").values()
                if member in archive.namelist()
                for item, namespace in self._elements(member, "si")
            ]
            self._formats = {}
            for member in set(self._related(main, "styles").values()) & set(archive.namelist()):
                self._formats = _number_formats(fromstring(archive.read(member)))

    def rows(self, sheet: Worksheet) -> Iterator[Cells]:
        """Yield the rows that show any text, each up to its last cell that does."""
        number = 0
        with self._damage_reported():
            for row, namespace in self._elements(sheet.member, "row"):
                before, number = number, int(float(row.get("r", number + 1)))
                if number <= before:
                    raise ValueError(f"row {number} of {sheet.title} is out of order")
                column, cells = 0, list[str]()
                for cell in row:
                    letters = cell.get("r", "").rstrip("0123456789")
                    column = column_index_from_string(letters) if letters else column + 1
                    if text := self._text(cell, namespace):
                        cells += [""] * (column - len(cells))
                        cells[column - 1] = text
                while cells and not cells[-1].strip():
                    cells.pop()
                if cells:
                    yield number, cells

    def _text(self, cell: Element, namespace: str) -> str:
        kind = cell.get("t", "n")
        if kind == "inlineStr":
            item = cell.find(namespace + "is")
            return "" if item is None else _rich_text(item, namespace)
        if not (value := cell.findtext(namespace + "v")):
            return ""
        if kind == "s":
            return self._strings[int(value)]
        if kind == "b":
            return "TRUE" if int(value) else "FALSE"
        if kind not in ("n", "d"):  # An error, or the text that a formula gave.
            return _unescaped(value)
        pattern = self._formats.get(cell.get("s", "0"), _GENERAL)
        if kind == "d":
            return shown_text(dates.from_ISO8601(value), pattern)
        return self._number(value, pattern)

    def _number(self, value: str, pattern: str) -> str:
        if pattern == _GENERAL and value.isdigit() and len(value) <= _DIGITS_SHOWN:
            return str(int(value))
        if not numbers.is_date_format(pattern):
            return shown_text(float(value), pattern)
        try:
            moment = dates.from_excel(
                float(value), self._epoch, numbers.is_timedelta_format(pattern)
            )
        except (OverflowError, ValueError):
            return "#VALUE!"
        return shown_text(moment, pattern)

    def _related(self, member: str, kind: str) -> dict[str, str]:
        """Find the members of this kind that a member refers to, by the id of each reference."""
        folder, name = posixpath.split(member)
        links = fromstring(self._archive.read(posixpath.join(folder, "_rels", f"{name}.rels")))
        return {
            own.attrib["Id"]: posixpath.normpath(posixpath.join("/", folder, own.attrib["Target"]))[
                1:
            ]
            for own in links
            if own.attrib["Type"].endswith(f"/{kind}")
        }

    def _elements(self, member: str, name: str) -> Iterator[tuple[Element, str]]:
        """Stream the elements of this name, each with its namespace."""
        ending = "}" + name
        with self._archive.open(member) as stream:
            for _, element in iterparse(stream):
                if element.tag.endswith(ending):
                    yield element, element.tag.removesuffix(name)
                    element.clear()

    @contextmanager
    def _damage_reported(self) -> Iterator[None]:
        try:
            yield
        except (ParseError, LookupError, ValueError, ArithmeticError) as error:
            raise InputError(
                f"{self._file} is a damaged workbook ({error}). Save it again, as xlsx or CSV."
            ) from None


def _number_formats(styles: Element) -> dict[str, str]:
    """Give the number format of each style, by the style's number as a cell spells it."""
    codes = {str(key): code for key, code in numbers.BUILTIN_FORMATS.items()}
    for own in styles.iterfind("{*}numFmts/{*}numFmt"):
        codes[own.attrib["numFmtId"]] = own.get("formatCode") or _GENERAL
    return {
        str(number): codes.get(style.get("numFmtId", "0"), _GENERAL)
        for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
    }


def _rich_text(item: Element, namespace: str) -> str:
    """Join a string's runs of formatting. Its phonetic guide is no part of the text."""
    tag = namespace + "t"
    text = item.findtext(tag, "")
    for run in item.findall(namespace + "r"):
        text += run.findtext(tag, "")
    return _unescaped(text)


def _unescaped(text: str) -> str:
    if "_x" not in text:
        return text
    # A character beyond U+FFFF may be escaped as two halves, and a lone half is no text.
    return unescape(text).encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
