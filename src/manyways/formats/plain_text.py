"""Plain text as a document, with a unit for each line."""

from manyways.formats.document import Document, Limits, Targets, Unit, changed
from manyways.formats.lines import TextFile, clean
from manyways.text.languages import LanguagePair
from manyways.text.spans import joined


def open_document(file: TextFile, languages: LanguagePair, limits: Limits) -> Document:
    units = [Unit([clean(line)]) for line in file]

    def write(targets: Targets) -> bytes:
        return "".join(f"{joined(changed(targets, u) or u.source)}\n" for u in units).encode()

    return Document(units, write)
