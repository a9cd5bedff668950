"""A zip archive as a corpus: the pairs of each file in it."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from manyways.errors import InputError
from manyways.formats.archives import opened_archive
from manyways.formats.lines import TextFile
from manyways.formats.rows import ReadOptions, Row
from manyways.formats.table import by_content, by_ending
from manyways.progress import log


def read_pairs(file: TextFile, options: ReadOptions) -> Iterator[Row]:
    with opened_archive(file) as archive, tempfile.TemporaryDirectory() as folder:
        has_pairs, copy = False, Path(folder) / "member"
        for name in archive.namelist():
            if name.endswith("/") or PurePosixPath(name).name.startswith("."):
                continue
            with archive.open(name) as packed, copy.open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
            inner = TextFile(copy, file.encoding, shown_as=f"{name} in {file}")
            found = by_content(inner) or by_ending(inner)
            if found and found.pairs and found.name != "zip":
                has_pairs = True
                for row in found.code.read_pairs(inner, options):
                    yield row._replace(part=row.part or str(inner))
            else:
                log.info("%s is not a file of pairs, and is left out.", inner)
    if not has_pairs:
        raise InputError(
            f"{file} is a zip archive or an Office file with no file of pairs in it. "
            "Unpack it, or save its pairs as xlsx or CSV."
        )
