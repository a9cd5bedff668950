"""A catalogue's text, which is edited in place and written back as it was saved."""

import codecs
import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

from manyways.errors import InputError
from manyways.formats.lines import TextFile

_MARKED_ENCODINGS = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be", "utf-8")
_SURROGATE = re.compile("[\ud800-\udfff]")


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def edited(text: str, edits: Iterable[Edit]) -> str:
    """The text with edits that do not overlap. Those at one place keep their order."""
    parts, done = [], 0
    for start, end, new in sorted(edits, key=lambda edit: edit[:2]):
        parts += [text[done:start], new]
        done = max(done, end)
    return "".join([*parts, text[done:]])


def with_surrogates_joined(text: str) -> str:
    """Text in which each pair of UTF-16 escapes is one character, and half a pair none."""
    if not _SURROGATE.search(text):
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")


@dataclass(frozen=True)
class SourceText:
    """A file's text with LF for its line ends, if those are all of one kind."""

    name: str
    text: str
    newline: str = "\n"
    encoding: str = "utf-8"
    has_mark: bool = False

    @classmethod
    def read(cls, file: TextFile) -> Self:
        text = file.text()
        ends = set(re.findall(r"\r\n?|\n", text))
        newline = ends.pop() if len(ends) == 1 else "\n"
        marks = (e for e in _MARKED_ENCODINGS if file.first_bytes.startswith("\ufeff".encode(e)))
        marked = next(marks, None)
        encoding = marked or codecs.lookup(file.encoding or "utf-8").name.removesuffix("-sig")
        return cls(str(file), text.replace(newline, "\n"), newline, encoding, marked is not None)

    def translated(self, text: str) -> Self:
        """The same file with another text."""
        return replace(self, name=f"The translation of {self.name}", text=text)

    @property
    def is_legacy(self) -> bool:
        return not self.encoding.startswith("utf")

    def encoded(self, keeps_legacy: bool = False) -> bytes:
        """The bytes to save. A legacy encoding, which may lack the new letters, becomes UTF-8."""
        text = "\ufeff" * self.has_mark + self.text.replace("\n", self.newline)
        return text.encode("utf-8" if self.is_legacy and not keeps_legacy else self.encoding)

    def line_at(self, index: int) -> int:
        return bisect_right(self._line_starts, index)

    def error(self, index: int, problem: str, remedy: str = "Mend that place.") -> InputError:
        return InputError(f"{self.name}, line {self.line_at(index)}: {problem}. {remedy}")

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.text))]
