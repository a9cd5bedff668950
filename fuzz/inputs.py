"""The fuzzer's inputs: a file's name, a line feed, its content, and maybe that of a second file.

`python -m fuzz.inputs FOLDER SAMPLE...` makes such inputs of sample files.
"""

import io
import sys
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

import openpyxl

from manyways.errors import InputError
from manyways.formats.document import Target
from manyways.formats.lines import ZIP_MARK, TextFile
from manyways.formats.table import open_document
from manyways.text.languages import LanguagePair
from manyways.text.spans import Segment

LANGUAGES = LanguagePair("en", "es")
SEPARATOR = b"\n\x1c\n"
WORD_TYPES = '<Types><Override PartName="/word/d.xml" ContentType="word.main+xml"/></Types>'
SHEET = "xl/worksheets/sheet1.xml"


@cache
def _empty_workbook() -> dict[str, bytes]:
    content = io.BytesIO()
    openpyxl.Workbook().save(content)
    with zipfile.ZipFile(content) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def _packed(part: bytes) -> bytes:
    """A mutated archive fails its checksums, so Office's XML is fuzzed before it is packed."""
    if b"<w:" in part[:99]:
        members = {"[Content_Types].xml": WORD_TYPES.encode(), "word/d.xml": part}
    elif b"<worksheet" in part[:99]:
        members = _empty_workbook() | {SHEET: part}
    else:
        return part
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def files_of(data: bytes) -> tuple[TextFile, TextFile]:
    """A file, and its partner or its existing translation."""
    name, _, contents = data.partition(b"\n")
    first, _, second = contents.partition(SEPARATOR)
    shown = name[:40].decode("ascii", "ignore").replace("\0", "") or "input"
    one, other = (TextFile(None, None, shown, _packed(own)) for own in (first, second or first))
    return one, other


def swapped_case(segments: Sequence[Segment], in_a_row: bool = False) -> list[Target]:
    """A translation that changes every word, and takes no time."""
    return [Target([p.swapcase() if isinstance(p, str) else p for p in own]) for own in segments]


def _translated(data: bytes) -> bytes | None:
    with suppress(InputError):
        written = open_document(files_of(data)[0], LANGUAGES).translated(swapped_case)
        return None if written.startswith(ZIP_MARK) else written
    return None


def write_inputs(folder: Path, samples: list[Path]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for number, sample in enumerate(samples):
        content = sample.read_bytes()
        if sample.suffix in (".xlsx", ".docx"):
            member = SHEET if sample.suffix == ".xlsx" else "word/document.xml"
            content = zipfile.Path(sample, member).read_bytes()
        alone = sample.name.encode() + b"\n" + content
        (folder / f"{number}-alone").write_bytes(alone)
        translation = _translated(alone) or content
        (folder / f"{number}-both").write_bytes(alone + SEPARATOR + translation)
        (folder / f"{number}-translated").write_bytes(sample.name.encode() + b"\n" + translation)


if __name__ == "__main__":
    write_inputs(Path(sys.argv[1]), list(map(Path, sys.argv[2:])))
