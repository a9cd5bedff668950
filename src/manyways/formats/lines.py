"""Bytes to lines of text. Every reader of users' files starts here."""

import codecs
import gzip
import io
import os
import re
import stat
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from pathlib import Path

from manyways.errors import InputError
from manyways.storage import PathLike
from manyways.text.typography import clean as clean  # noqa: PLC0414 (readers take it from here)

MAX_LINE_CHARACTERS = 10_000_000
CHUNK_BYTES = 1 << 18

ZIP_MARK = b"PK\x03\x04"
_GZIP_MARK = b"\x1f\x8b"
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_NOT_LEGACY = ("utf", "unicode", "raw", "idna")


@dataclass(frozen=True)
class TextFile:
    """A plain or gzipped text file, `data` in memory, or else standard input.

    It is decoded as its byte order mark says, or else as `encoding`, or else as UTF-8.
    """

    path: Path | None
    encoding: str | None = None
    shown_as: str | None = None
    data: bytes | None = field(default=None, repr=False)

    @classmethod
    def named(cls, name: PathLike, encoding: str | None = None) -> "TextFile":
        """The file that a user named, with `-` for standard input."""
        return cls(None if str(name) == "-" else Path(name), encoding)

    @property
    def can_be_reread(self) -> bool:
        return self.data is not None or (self.path is not None and self.path.is_file())

    @property
    def status(self) -> os.stat_result | None:
        with suppress(OSError):
            return self.path.stat() if self.path else os.fstat(sys.stdin.fileno())
        return None

    @property
    def size(self) -> int | None:
        """Its size in bytes, where that is known before it is read: not for a pipe or gzip."""
        status, is_packed = self.status, str(self).endswith(".gz")
        return status.st_size if status and stat.S_ISREG(status.st_mode) and not is_packed else None

    @cached_property
    def first_bytes(self) -> bytes:
        return next(self._chunks(), b"")

    def head(self) -> str:
        """The start, decoded well enough to tell a format by."""
        return self.first_bytes.decode(self._encoding(self.first_bytes), errors="replace")

    def declaring(self, declaration: re.Pattern[str]) -> "TextFile":
        """The file in the legacy encoding that it names itself, unless the user named one."""
        if not self.encoding and (found := declaration.match(self.head()[:8192])):
            with suppress(LookupError, ValueError):
                name = codecs.lookup(found[1]).name
                if "<a b>".encode(name) == b"<a b>" and not name.startswith(_NOT_LEGACY):
                    # Files that claim Latin-1 nearly always mean this superset of it.
                    is_western = name in ("ascii", "iso8859-1")
                    return replace(self, encoding="windows-1252" if is_western else name)
        return self

    @property
    def utf8_mark(self) -> bytes:
        """What a UTF-8 copy should start with: a byte order mark if this file has one."""
        return codecs.BOM_UTF8 if _marked(self.first_bytes) else b""

    def text(self) -> str:
        """The whole text, with its line ends as they are."""
        text = "".join(self.texts())
        if "\x00" in text:
            raise self._not_text(text.count("\n", 0, text.index("\x00")) + 1)
        return text

    def rereadable(self, most_bytes: int) -> "TextFile":
        """The file itself, or what a pipe holds, in memory."""
        if self.can_be_reread:
            return self
        return replace(self, data=b"".join(self.chunks_within(most_bytes)))

    def chunks_within(self, most_bytes: int) -> Iterator[bytes]:
        total = 0
        for chunk in self._chunks():
            if (total := total + len(chunk)) > most_bytes:
                raise InputError(f"{self} is over the limit of {most_bytes >> 20} MB. Divide it.")
            yield chunk

    def __str__(self) -> str:
        return self.shown_as or str(self.path or "standard input")

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(self.batches())

    def batches(self) -> Iterator[list[str]]:
        """The lines without their ends, as they arrive, so that a pipe is never waited on."""
        pending, count, line_end = "", 0, None
        for text in self.texts():
            pending += text
            if line_end is None and "\n" in text:
                line_end = "\n"
            elif line_end is None and len(pending) > MAX_LINE_CHARACTERS:
                line_end = "\r"
            lines: list[str] = []
            if line_end and (line_end in text or len(pending) > MAX_LINE_CHARACTERS):
                *lines, pending = pending.split(line_end)
            yield from self._checked(lines, count)
            count += len(lines)
            self._check_length(pending, count + 1)
        if pending:
            last = [pending] if line_end else pending.removesuffix("\r").split("\r")
            yield from self._checked(last, count)

    def _checked(self, lines: list[str], before: int) -> Iterator[list[str]]:
        for number, line in enumerate(lines, before + 1):
            self._check_length(line, number)
            if "\x00" in line:
                raise self._not_text(number)
        if lines:
            yield [line.rstrip("\r").replace("\r", " ") for line in lines]

    def _not_text(self, line: int) -> InputError:
        return InputError(
            f"{self}, line {line}: this holds NUL bytes, so it is not plain text. "
            "Save it as UTF-8 text, or name its encoding, as in --encoding utf-16-le."
        )

    def _check_length(self, line: str, number: int) -> None:
        if len(line) > MAX_LINE_CHARACTERS:
            raise InputError(
                f"{self}, line {number}: longer than the limit of {MAX_LINE_CHARACTERS:,} "
                "characters. Put each sentence or paragraph on a line of its own."
            )

    def texts(self) -> Iterator[str]:
        """The decoded text, in chunks."""
        chunks = self._chunks()
        first = next(chunks, b"")
        if first.startswith(ZIP_MARK):
            raise InputError(
                f"{self} is a zip archive or an Office file, not text. "
                "Unpack it, or save it as CSV or plain text."
            )
        encoding, line = self._encoding(first), 1
        try:
            for text in codecs.iterdecode(chain([first], chunks), encoding):
                line += text.count("\n")
                yield text
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                line += error.object[: error.start].count(b"\n")
            raise InputError(
                f"{self}, line {line}: this is not valid {encoding.upper()} text. Save the file "
                "as UTF-8, or name its encoding, as in --encoding windows-1252."
            ) from None

    def _encoding(self, start: bytes) -> str:
        encoding = _marked(start) or self.encoding or "utf-8"
        try:
            b"a".decode(encoding, errors="replace")
        except (LookupError, UnicodeError):
            raise InputError(
                f"'{encoding}' is not a known encoding. "
                "Try a name such as utf-8, windows-1252 or shift_jis."
            ) from None
        return encoding

    def _chunks(self) -> Iterator[bytes]:
        with self.opened() as stream:
            yield from iter(lambda: stream.read1(CHUNK_BYTES), b"")

    @contextmanager
    def opened(self) -> Iterator[io.BufferedIOBase]:
        """Its bytes, unpacked if they are gzipped."""
        try:
            with ExitStack() as stack:
                stream: io.BufferedIOBase
                if self.data is not None:
                    stream = io.BufferedReader(io.BytesIO(self.data))
                elif self.path is None:
                    stream = sys.stdin.buffer  # type: ignore[assignment]
                else:
                    stream = stack.enter_context(self.path.open("rb"))
                if isinstance(stream, io.BufferedReader) and stream.peek(2)[:2] == _GZIP_MARK:
                    stream = stack.enter_context(gzip.GzipFile(fileobj=stream))
                yield stream
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError(f"{self} is a damaged gzip file ({error}). Copy it again.") from None
        except OSError as error:
            raise InputError(
                f"Cannot read {self}: {error.strerror or error}. Check the path."
            ) from None


def lines_and_ends(text: str) -> tuple[list[str], list[str]]:
    """The lines of a whole text, and what ends each. The last has no end, and may be empty."""
    parts = re.split(r"((?<!\r)\r*+\n)" if "\n" in text else "(\r)", text)
    return parts[::2], [*parts[1::2], ""]


def _marked(head: bytes) -> str | None:
    return next((encoding for mark, encoding in _BYTE_ORDER_MARKS if head.startswith(mark)), None)
