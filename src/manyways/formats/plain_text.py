"""Plain text as a document, with a unit for each line."""

from manyways.formats.document import Document, Limits, Targets, Unit, changed
from manyways.formats.lines import TextFile
from manyways.text.languages import LanguagePair
from manyways.text.spans import joined


def open_document(file: TextFile, languages: LanguagePair, limits: Limits) -> Document:
    return lines_document([Unit([line]) for line in file])


def lines_document(units: list[Unit]) -> Document:
    def write(targets: Targets) -> bytes:
        lines = (joined(changed(targets, unit) or unit.source) for unit in units)
        return "".join(f"{line}\n" for line in lines).encode()

    return Document(units, write)
