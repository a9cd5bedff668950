"""Whether a misspelt word can only be the word that was meant.

A slip must not hide another meaning, so every doubt counts against it.
"""

import threading
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property, lru_cache

import regex
from rapidfuzz.distance import OSA

from manyways.text.languages import base_language

# In other scripts, one character or mark is a syllable, a vowel or an affix.
_ALPHABET = r"\p{Latin}\p{Greek}\p{Cyrillic}\p{Armenian}\p{Georgian}"
_IS_ALPHABETIC = regex.compile(rf"[{_ALPHABET}\p{{Inherited}}']+").fullmatch
_ACCENTS = regex.compile("[\u0300-\u036f]+")
_PLAIN_LETTERS = {"ł": "l", "ø": "o", "đ": "d", "ı": "i", "ß": "ss", "œ": "oe", "æ": "ae"}
_SIMPLEMMA_CODES = {"no": "nb", "hr": "hbs", "sr": "hbs", "bs": "hbs", "fil": "tl"}
_SHORTEST_WITH_A_TYPO = 4
# Without a dictionary, only a word this long is unlikely to have a near neighbour.
_SHORTEST_UNLISTED = 6
# A beginning or ending of three letters that this share of all words has may be an affix.
_AFFIX_SHARE = 1e-4
_LEAST_COVERAGE, _LANGUAGES_TRIED, _WORDS_TO_JUDGE_BY = 0.8, 3, 300
_LOADING = threading.Lock()


def without_accents(text: str) -> str:
    text = _ACCENTS.sub("", unicodedata.normalize("NFD", text))
    for letter, plain in _PLAIN_LETTERS.items():
        text = text.replace(letter, plain)
    return text


class Dictionary:
    """The word forms of a language, as one text, which takes a tenth of a set's memory."""

    def __init__(self, words: Iterable[str], lemmas: Mapping[str, str] | None = None) -> None:
        self._text, self._lemmas = "\n".join(["", *words, ""]).lower(), lemmas
        self._size = self._text.count("\n")

    @cached_property
    def _plain_text(self) -> str:
        return without_accents(self._text)

    def __contains__(self, word: str) -> bool:
        return f"\n{word}\n" in self._text

    def has_beside(self, word: str, meant: str) -> bool:
        """Whether it has this word, and not just as a lax spelling of the one that was meant."""
        if self._lemmas is not None and without_accents(meant) == word:
            return word in self and self._lemmas.get(word) != meant
        return word in self

    def has_with_any_accents(self, plain: str) -> bool:
        return f"\n{plain}\n" in self._plain_text

    def has_affix(self, letters: str) -> bool:
        """Whether many words have these letters, whose line end marks the edge of a word."""
        return self._plain_text.count(letters) > _AFFIX_SHARE * self._size


def _dictionary_of(language: str) -> Dictionary | None:
    with _LOADING:  # A server's threads would each load their own.
        return _loaded(language)


@lru_cache(maxsize=4)
def _loaded(language: str) -> Dictionary | None:
    from simplemma.strategies.dictionaries import StreamDictionaryFactory  # noqa: PLC0415 (slow)

    try:
        lemmas = StreamDictionaryFactory().get_dictionary(_SIMPLEMMA_CODES.get(language, language))
    except ValueError:
        return None
    return Dictionary(lemmas, lemmas)


def _detected_dictionary(words: list[str]) -> Dictionary | None:
    """The dictionary of the language that these words seem to be in, if it has most of them."""
    import py3langid  # noqa: PLC0415 (slow)

    for language, _ in py3langid.rank(" ".join(words))[:_LANGUAGES_TRIED]:
        found = _dictionary_of(language)
        if found and sum(word in found for word in words) >= _LEAST_COVERAGE * len(words):
            return found
    return None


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
            return self._listed or _dictionary_of(base_language(self._language or ""))
        words = filter(str.isalpha, self._words)
        return _detected_dictionary(list(words)[:_WORDS_TO_JUDGE_BY])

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
    if typed[-2:] != meant[-2:] and dictionary.has_affix(f"{typed[-3:]}\n"):
        return False
    return typed[0] == meant[0] or not dictionary.has_affix(f"\n{typed[:3]}")


def _is_safe_in_any_language(typed: str, meant: str) -> bool:
    """Whether a long word keeps its edges, and only lacks accents or has two letters swapped."""
    plain = without_accents(meant)
    if len(plain) < _SHORTEST_UNLISTED or typed[0] != meant[0] or typed[-1] != meant[-1]:
        return False
    is_swap = _is_swap(typed, meant) and without_accents(typed) != plain
    return typed == plain or (is_swap and typed[-2] == meant[-2])
