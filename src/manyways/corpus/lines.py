"""Bytes to lines of text. Every reader of users' files starts here."""

import codecs
import gzip
import io
import re
import sys
import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from manyways.errors import InputError

MAX_LINE_CHARACTERS = 10_000_000
CHUNK_BYTES = 1 << 16

_GZIP_MARK = b"\x1f\x8b"
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_SPACES_AND_CONTROLS = re.compile("[\x00-\x20\x7f-\x9f\u2028\u2029]+")


def clean(text: str) -> str:
    """NFC on one line, with single spaces. Joiners, `m²` and no-break spaces stay as they are."""
    if "  " in text or not text.isprintable():
        text = _SPACES_AND_CONTROLS.sub(" ", text.replace("\ufeff", ""))
    return unicodedata.normalize("NFC", text.strip())


@dataclass(frozen=True)
class TextFile:
    """A plain or gzipped text file, or standard input when `path` is None.

    `encoding` is for files that are not in a Unicode encoding, so one value serves a mixed set.
    """

    path: Path | None
    encoding: str | None = None
    shown_as: str | None = None

    def __str__(self) -> str:
        return self.shown_as or str(self.path or "standard input")

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(self.batches())

    def batches(self) -> Iterator[list[str]]:
        """The lines without their ends, as they arrive, so that a pipe is never waited on."""
        pending, count, line_end = "", 0, None
        for text in self._texts():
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
                raise InputError(
                    f"{self}, line {number}: this holds NUL bytes, so it is not plain text. "
                    "Save it as UTF-8 text, or name its encoding with --encoding."
                )
        if lines:
            yield [line.rstrip("\r").replace("\r", " ") for line in lines]

    def _check_length(self, line: str, number: int) -> None:
        if len(line) > MAX_LINE_CHARACTERS:
            raise InputError(
                f"{self}, line {number}: longer than the limit of {MAX_LINE_CHARACTERS:,} "
                "characters. Put each sentence or paragraph on a line of its own."
            )

    def _texts(self) -> Iterator[str]:
        chunks = self._chunks()
        first = next(chunks, b"")
        encoding = self._choose_encoding(first)
        decoder = codecs.getincrementaldecoder(encoding)()
        line = 1
        try:
            for chunk in chain([first], chunks):
                text = decoder.decode(chunk)
                line += text.count("\n")
                yield text
            yield decoder.decode(b"", final=True)
        except UnicodeDecodeError as error:
            line += error.object[: error.start].count(b"\n")
            raise InputError(
                f"{self}, line {line}: this is not valid {encoding.upper()} text. Save the file "
                "as UTF-8, or name its encoding, as in --encoding windows-1252."
            ) from None

    def _choose_encoding(self, head: bytes) -> str:
        if head.startswith(b"PK\x03\x04"):
            raise InputError(
                f"{self} is a zip archive or an Office file, not text. "
                "Unpack it, or save it as CSV or plain text."
            )
        for mark, encoding in _BYTE_ORDER_MARKS:
            if head.startswith(mark):
                return encoding
        if self.encoding is None:
            return _unmarked_utf16(head) or "utf-8"
        try:
            b"a".decode(self.encoding, errors="ignore")
        except LookupError:
            raise InputError(
                f"'{self.encoding}' is not a known encoding. "
                "Try a name such as utf-8, windows-1252 or shift_jis."
            ) from None
        can_reread = self.path is not None and self.path.is_file()
        return "utf-8" if _is_utf8(self._chunks() if can_reread else [head]) else self.encoding

    def _chunks(self) -> Iterator[bytes]:
        try:
            with ExitStack() as stack:
                stream: io.BufferedIOBase
                if self.path is None:
                    stream = sys.stdin.buffer  # type: ignore[assignment]
                else:
                    stream = stack.enter_context(self.path.open("rb"))
                if isinstance(stream, io.BufferedReader) and stream.peek(2)[:2] == _GZIP_MARK:
                    stream = stack.enter_context(gzip.GzipFile(fileobj=stream))
                yield from iter(lambda: stream.read1(CHUNK_BYTES), b"")
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError(f"{self} is a damaged gzip file ({error}). Copy it again.") from None
        except OSError as error:
            raise InputError(f"Cannot read {self}: {error.strerror}. Check the path.") from None


def _unmarked_utf16(head: bytes) -> str | None:
    """Spaces and line ends give UTF-16 a zero in every other byte, whatever the script."""
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > max(len(head) // 50, 4 * min(even, odd), 1):
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _is_utf8(chunks: Iterable[bytes]) -> bool:
    """Whether the text is UTF-8 beyond ASCII, which other encodings practically never mimic."""
    decoder, beyond_ascii = codecs.getincrementaldecoder("utf-8")(), False
    try:
        for chunk in chunks:
            beyond_ascii |= not decoder.decode(chunk).isascii()
    except UnicodeDecodeError:
        return False
    return beyond_ascii
