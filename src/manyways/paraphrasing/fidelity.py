"""Cheap signs that a paraphrase has changed the meaning: names, numbers, negation and length."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import regex

from manyways.text.languages import base_language, capitalises_nouns
from manyways.text.negation import NEVER, Negation
from manyways.text.sentences import count_words

_WORD = regex.compile(r"\p{L}+")
# A capital that follows a word is a name; one that opens a sentence or a quotation may not be.
_NAME = regex.compile(r"(?<=[\p{L}\p{N},;] )\p{Lu}\p{L}+")
_NUMBER = regex.compile(r"\p{Nd}+(?:[.,]\p{Nd}+)*")
MOST_LENGTH_RATIO = 1.4
SPARE_WORDS = 2


@lru_cache
def _negation(language: str) -> Negation:
    return Negation(language, {})


@dataclass(frozen=True)
class Facts:
    """What a paraphrase must keep of a sentence.

    `negated` is None in a language whose negations are not known here.
    """

    words: frozenset[str]
    names: frozenset[str]
    numbers: frozenset[str]
    negated: bool | None
    length: int

    @classmethod
    def of(cls, text: str, language: str) -> Self:
        language = base_language(language)
        negation = _negation(language)
        names = [] if capitalises_nouns(language) else _NAME.findall(text)
        return cls(
            words=frozenset(_WORD.findall(text.casefold())),
            names=frozenset(name.casefold() for name in names),
            numbers=frozenset(regex.sub("[.,]", "", number) for number in _NUMBER.findall(text)),
            negated=negation.find(text.replace("’", "'"))[0] > NEVER if negation.is_known else None,
            length=count_words(text),
        )

    def names_survive(self, paraphrase: "Facts") -> bool:
        return self.names <= paraphrase.words

    def numbers_survive(self, paraphrase: "Facts") -> bool:
        return self.numbers <= paraphrase.numbers

    def negation_survives(self, paraphrase: "Facts") -> bool:
        return self.negated == paraphrase.negated

    def agree_with(self, paraphrase: "Facts") -> bool:
        """Whether the paraphrase loses nothing, and makes nothing up."""
        shorter, longer = sorted((self.length, paraphrase.length))
        return (
            self.names_survive(paraphrase)
            and paraphrase.names_survive(self)
            and self.numbers == paraphrase.numbers
            and self.negation_survives(paraphrase)
            and longer <= max(MOST_LENGTH_RATIO * shorter, shorter + SPARE_WORDS)
        )
