"""What a format must say about its files, where each file holds one language."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cached_property
from typing import ClassVar, NamedTuple, Self

from manyways.formats import icu
from manyways.formats.accelerators import Accelerators
from manyways.formats.catalogues.source_text import SourceText
from manyways.formats.catalogues.tree import Node
from manyways.formats.lines import TextFile
from manyways.formats.messages import with_fields
from manyways.formats.variants import Choice, Part
from manyways.text.languages import LanguagePair
from manyways.text.spans import Segment

_KEY_OF_KEYBOARD = re.compile(r"(?i)(?:access|command|_|\.)key\d*$|mnemonic$|keycode$")
_SETTING = re.compile(r"true|false|ltr|rtl")


class Label(NamedTuple):
    """The language that a file states, and where."""

    language: str
    start: int
    end: int


class Catalogue(ABC):
    """A parsed file. A format gives `parse`, `literal` and its `fields`, and may refine the rest.

    `languages` are those asked for, in which a file may be although they have no code.
    """

    fields: ClassVar[re.Pattern[str]]
    has_accelerators: ClassVar[bool] = False
    # Whether a `zero` form serves for 0 in every language, and not only where CLDR has one.
    has_own_zero: ClassVar[bool] = False
    reindents: ClassVar[bool] = False

    def __init__(self, source: SourceText, languages: LanguagePair) -> None:
        self.source, self.text, self.languages = source, source.text, languages
        self.label: Label | None = None
        self.root = self.parse() if self.text.strip() else Node("", 0, 0, "")

    @classmethod
    def read(cls, file: TextFile, languages: LanguagePair) -> Self:
        return cls(SourceText.read(file), languages)

    def with_text(self, text: str) -> Self:
        return type(self)(self.source.translated(text), self.languages)

    @abstractmethod
    def parse(self) -> Node:
        """The tree of entries. It sets `label`, if the file states its language."""

    @abstractmethod
    def literal(self, node: Node, segment: Segment) -> str:
        """A message as it is written in the place of the node's value."""

    def label_for(self, language: str) -> str:
        """A language as it is written in the place of the `label`."""
        return language

    def parts(self, node: Node) -> list[Part]:
        """A message's text, fields and choices. A malformed one raises a ValueError."""
        text = node.text or ""
        return icu.parse_icu(text) if icu.has_choice(text) else list(with_fields(text, self.fields))

    def escaped(self, node: Node, text: str) -> str:
        """Text between a message's fields, in a form that its program shows as it is."""
        return icu.quoted(text) if icu.has_choice(node.text or "") else text

    def write_choice(self, choice: Choice, branches: dict[str, Segment]) -> Segment:
        return icu.write_choice(choice, branches)

    def completed(self, text: str, source: Self) -> str:
        """This file's text, with the declarations that entries copied from `source` need."""
        return text

    def notices(self) -> list[str]:
        """What a user should know before the file is translated."""
        return []

    def encoded(self) -> bytes:
        return self.source.encoded()

    def is_locked(self, node: Node) -> bool:
        """Whether a message is marked so, or is a setting or a key of the keyboard."""
        text = node.text or ""
        is_key = _KEY_OF_KEYBOARD.search(node.key) and (len(text) == 1 or text.startswith("VK_"))
        return node.is_locked or bool(is_key or _SETTING.fullmatch(text))

    def texts(self) -> Iterable[str]:
        return (node.text for _, node in self.root.walk() if node.text)

    @cached_property
    def accelerators(self) -> Accelerators | None:
        return Accelerators(self.texts()) if self.has_accelerators else None
