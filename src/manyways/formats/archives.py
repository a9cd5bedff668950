"""Zip archives, which Office files are too."""

import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from manyways.errors import InputError
from manyways.formats.lines import ZIP_MARK, TextFile

MOST_UNPACKED_TIMES = 200
# A small archive of very regular content may pack better than that.
ALWAYS_ALLOWED_BYTES = 50 << 20
MAX_MEMBERS = 10_000
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError)


def is_archive(file: TextFile) -> bool:
    return file.first_bytes.startswith(ZIP_MARK)


@contextmanager
def opened_archive(file: TextFile, most_bytes: int | None = None) -> Iterator[zipfile.ZipFile]:
    """Open an archive within the limits. No member unpacks to more than its stated size."""
    with file.opened() as stream:
        try:
            with zipfile.ZipFile(stream) as archive:
                members = archive.infolist()
                packed = stream.seek(0, 2)
                limit = most_bytes or max(ALWAYS_ALLOWED_BYTES, MOST_UNPACKED_TIMES * packed)
                if sum(each.file_size for each in members) > limit or len(members) > MAX_MEMBERS:
                    raise InputError(
                        f"{file} unpacks to more than the limit of {limit >> 20:,} MB or "
                        f"{MAX_MEMBERS:,} files. Unpack it yourself, or divide it."
                    )
                if any(each.flag_bits & 1 for each in members):
                    raise InputError(f"{file} has a password. Save it without one.")
                if any(each.header_offset < 0 for each in members):
                    raise zipfile.BadZipFile("a member lies outside it")
                yield archive
        except (*_DAMAGE, ValueError) as error:
            raise InputError(
                f"{file} is a damaged zip archive ({error}). Copy or save it again."
            ) from None
