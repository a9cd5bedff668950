"""A sentence of a segment, and a translation of it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from manyways.text.layout import SLOT
from manyways.text.sentences import token_spans
from manyways.text.spans import Code, joined
from manyways.translation.spacing import Token
from manyways.translation.warnings import TranslationWarning


@dataclass(frozen=True)
class Draft:
    """A sentence's translation. One without fields or marks counts as one token.

    `alignment` is `[tokens, source tokens]`. `warnings` are those that decoding gave rise to.
    """

    tokens: list[Token]
    alignment: np.ndarray | None
    confidence: float
    is_remembered: bool = False
    warnings: tuple[TranslationWarning, ...] = ()

    @property
    def text(self) -> str:
        """The translation, without a document's own codes."""
        parts = (part for token in self.tokens for part in token.parts())
        return joined([part for part in parts if isinstance(part, str) or part.is_text])

    @property
    def without_fields(self) -> str:
        """The translation with a slot for each field, as a sentence's text has."""
        parts = (part for token in self.tokens for part in token.parts())
        return "".join(
            part
            if isinstance(part, str)
            else part.content
            if part.name in ("term", "copy")
            else SLOT
            for part in parts
        )

    def is_copy_of(self, sentence: "Sentence") -> bool:
        parts = [part for token in self.tokens for part in token.parts()]
        text = "".join(part if isinstance(part, str) else SLOT for part in parts)
        return text == sentence.text and sentence.fields == [
            part for part in parts if isinstance(part, Code)
        ]


@dataclass(frozen=True)
class Sentence:
    """A stretch of a layout, with the `fields` at its slots. If it `has_marks`, it is aligned."""

    text: str
    start: int
    fields: list[Code]
    has_marks: bool

    @cached_property
    def spans(self) -> list[tuple[int, int]]:
        return token_spans(self.text)

    def unchanged(self, confidence: float) -> Draft:
        fields = iter(self.fields)
        tokens = [
            Token(next(fields) if token.content == SLOT else token.content, token.spaced)
            for token in tokens_of(self.text)
        ]
        return Draft(tokens, np.eye(len(tokens)) if self.has_marks else None, confidence)


def tokens_of(text: str) -> list[Token]:
    return [
        Token(text[start:end], text[start - 1 : start] == " ") for start, end in token_spans(text)
    ]
