"""Whether a misspelt word can only be the word that was meant.

A slip must not hide another meaning, so every doubt counts against it.
"""

from collections.abc import Collection
from functools import cached_property

import regex
from rapidfuzz.distance import OSA

from manyways.answers.dictionary import (
    Dictionary,
    detected_dictionary,
    dictionary_of,
    without_accents,
)
from manyways.text.languages import base_language

# In other scripts, one character or mark is a syllable, a vowel or an affix.
_ALPHABET = r"\p{Latin}\p{Greek}\p{Cyrillic}\p{Armenian}\p{Georgian}"
_IS_ALPHABETIC = regex.compile(rf"[{_ALPHABET}\p{{Inherited}}']+").fullmatch
_SHORTEST_WITH_A_TYPO = 4
# Without a dictionary, only a word this long is unlikely to have a near neighbour.
_SHORTEST_UNLISTED = 6
_WORDS_TO_DETECT_BY = 300


class Spelling:
    """Judges words in lower case, by a course's own `words` and by a dictionary.

    That is `listed`, or else the one of the `language`, which is detected unless it is given.
    """

    def __init__(
        self, words: Collection[str], language: str | None, listed: Dictionary | None = None
    ) -> None:
        self._words, self._language, self._listed = words, language, listed
        self._by_plain: dict[str, set[str]] = {}
        for word in words:
            self._by_plain.setdefault(without_accents(word), set()).add(word)

    @cached_property
    def dictionary(self) -> Dictionary | None:
        if self._listed or self._language:
            return self._listed or dictionary_of(base_language(self._language or ""))
        words = filter(str.isalpha, self._words)
        return detected_dictionary(list(words)[:_WORDS_TO_DETECT_BY])

    def difference(self, typed: str, meant: str) -> str:
        """Name the difference of two words: `accent`, `typo`, `another word` or `word`."""
        plain, plain_meant = without_accents(typed), without_accents(meant)
        if not _IS_ALPHABETIC(typed + meant) or OSA.distance(plain, plain_meant) > 1:
            return "word"
        dictionary, is_accent = self.dictionary, plain == plain_meant
        if self._by_plain.get(plain, set()) - {meant}:
            return "another word"
        if dictionary and dictionary.has_beside(typed, meant):
            return "another word"
        if not (dictionary and meant in dictionary):
            is_slip = _is_safe_in_any_language(typed, meant)
        elif is_accent:
            is_slip = True
        elif dictionary.has_with_any_accents(plain):
            return "another word"
        else:
            is_slip = _is_typo(plain, plain_meant, dictionary)
        return "word" if not is_slip else "accent" if is_accent else "typo"

    def is_only_spacing(self, typed: list[str], meant: list[str]) -> bool:
        """Whether a space or apostrophe is missing or extra, and that makes no other words."""
        typed_letters, letters = ("".join(words).replace("'", "") for words in (typed, meant))
        if typed_letters != letters or not _IS_ALPHABETIC(letters):
            return False
        if not (dictionary := self.dictionary):
            return False
        return not all(word in self._words or word.strip("'") in dictionary for word in typed)


def _is_swap(typed: str, meant: str) -> bool:
    return sorted(typed) == sorted(meant)


def _is_typo(typed: str, meant: str, dictionary: Dictionary) -> bool:
    """Whether an unlisted word, one letter away, is not just a form that the dictionary lacks."""
    if len(meant) < _SHORTEST_WITH_A_TYPO - _is_swap(typed, meant):
        return False
    if typed[-2:] != meant[-2:] and dictionary.has_ending_of(typed):
        return False
    return typed[0] == meant[0] or not dictionary.has_beginning_of(typed)


def _is_safe_in_any_language(typed: str, meant: str) -> bool:
    """Whether a long word keeps its edges, and only lacks accents or has two letters swapped."""
    plain = without_accents(meant)
    if len(plain) < _SHORTEST_UNLISTED or typed[0] != meant[0] or typed[-1] != meant[-1]:
        return False
    is_swap = _is_swap(typed, meant) and without_accents(typed) != plain
    return typed == plain or (is_swap and typed[-2] == meant[-2])
