"""Plain text as a document, with a unit for each line."""

from manyways.formats.document import Document, Limits, Targets, Unit, changed
from manyways.formats.lines import TextFile, lines_and_ends
from manyways.text.languages import LanguagePair
from manyways.text.spans import joined


def open_document(file: TextFile, languages: LanguagePair, limits: Limits) -> Document:
    units = [Unit([line]) for line in file]
    return lines_document(units, lines_and_ends(file.text())[1][: len(units)], file.utf8_mark)


def lines_document(units: list[Unit], ends: list[str], mark: bytes = b"") -> Document:
    """A document with a line for each unit, which is followed by its end."""

    def write(targets: Targets) -> bytes:
        lines = (joined(changed(targets, unit) or unit.source) for unit in units)
        return mark + "".join(map("".join, zip(lines, ends, strict=True))).encode()

    return Document(units, write)
