"""gettext's compiled catalogues, which are what installed programs have."""

import struct
import tempfile
from collections.abc import Iterator
from pathlib import Path

import polib

from manyways.errors import InputError
from manyways.formats.document import Limits
from manyways.formats.lines import TextFile
from manyways.formats.po import rows_of
from manyways.formats.rows import ReadOptions, Row


def read_pairs(file: TextFile, options: ReadOptions) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "messages.mo"
        path.write_bytes(b"".join(file.chunks_within(Limits().most_bytes)))
        try:
            catalogue = polib.mofile(str(path))
        except (OSError, ValueError, LookupError, struct.error):
            raise InputError(f"{file} is a damaged MO file. Name its PO file instead.") from None
    return rows_of([(0, catalogue)], str(file), options)
