"""Which words a language has, as sorted checksums that load and answer at once."""

import io
import threading
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from importlib.metadata import version
from itertools import islice
from zlib import crc32

import numpy as np
import regex

from manyways import __version__
from manyways.storage import cache_folder, write_file

_ACCENTS = regex.compile("[\u0300-\u036f]+")
_PLAIN_LETTERS = {"ł": "l", "ø": "o", "đ": "d", "ı": "i", "ß": "ss", "œ": "oe", "æ": "ae"}
_SIMPLEMMA_CODES = {"no": "nb", "hr": "hbs", "sr": "hbs", "bs": "hbs", "fil": "tl"}
# A beginning or ending of three letters that this share of all words has may be an affix.
_AFFIX_SHARE = 1e-4
_WORDS_AT_ONCE = 50_000
_LEAST_COVERAGE, _LANGUAGES_TRIED = 0.8, 3
_LOADING = threading.Lock()


def without_accents(text: str) -> str:
    text = _ACCENTS.sub("", unicodedata.normalize("NFD", text))
    for letter, plain in _PLAIN_LETTERS.items():
        text = text.replace(letter, plain)
    return text


def _checksums(keys: Iterable[str]) -> np.ndarray:
    return np.fromiter(map(crc32, map(str.encode, keys)), np.uint32)


@dataclass(frozen=True)
class Dictionary:
    """Holds each `word` in lower case, each `~word` without its accents, and `beg-` and `-end`.

    `language` is simplemma's code, if the words are its own.
    """

    keys: np.ndarray
    language: str | None = None

    @classmethod
    def of(cls, words: Iterable[str]) -> "Dictionary":
        remaining, parts, size = iter(words), [], 0
        starts, ends = Counter[str](), Counter[str]()
        while text := "\n".join(islice(remaining, _WORDS_AT_ONCE)).lower():
            own, plain = text.split("\n"), without_accents(text).split("\n")
            parts += [_checksums(own), _checksums(f"~{word}" for word in set(plain) - set(own))]
            starts.update([word[:3] for word in plain])
            ends.update([word[-3:] for word in plain])
            size += len(own)
        for form, counts in (("{}-", starts), ("-{}", ends)):
            common = (letters for letters, count in counts.items() if count > _AFFIX_SHARE * size)
            parts.append(_checksums(map(form.format, common)))
        return cls(np.sort(np.concatenate(parts)))

    def __contains__(self, word: str) -> bool:
        key = np.uint32(crc32(word.encode()))
        return bool(key in self.keys[self.keys.searchsorted(key) :][:1])

    def has_beside(self, word: str, meant: str) -> bool:
        """Whether it has this word, and not just as a lax spelling of the one that was meant."""
        if word not in self or self.language is None or without_accents(meant) != word:
            return word in self
        with _LOADING:
            return _lemmas(self.language).get(word) != meant

    def has_with_any_accents(self, plain: str) -> bool:
        return plain in self or f"~{plain}" in self

    def has_beginning_of(self, plain: str) -> bool:
        return f"{plain[:3]}-" in self

    def has_ending_of(self, plain: str) -> bool:
        return f"-{plain[-3:]}" in self


@lru_cache(maxsize=4)
def _lemmas(code: str) -> Mapping[str, str]:
    from simplemma.strategies.dictionaries import StreamDictionaryFactory  # noqa: PLC0415 (slow)

    return StreamDictionaryFactory().get_dictionary(code)


def dictionary_of(language: str) -> Dictionary | None:
    """Load simplemma's words of a language. The first use takes seconds, so they are cached."""
    code = _SIMPLEMMA_CODES.get(language, language)
    if not (code.isascii() and code.isalpha()):
        return None
    path = cache_folder() / "dictionaries" / f"{code}-{version('simplemma')}-{__version__}.npy"
    with _LOADING:  # A server's threads would each make their own.
        with suppress(OSError, ValueError, EOFError):
            return Dictionary(np.load(path, mmap_mode="r"), code)
        try:
            keys = Dictionary.of(_lemmas(code)).keys
        except ValueError:
            return None
        with suppress(OSError):
            np.save(packed := io.BytesIO(), keys)
            path.parent.mkdir(parents=True, exist_ok=True)
            write_file(path, packed.getvalue())
    return Dictionary(keys, code)


def detected_dictionary(words: list[str]) -> Dictionary | None:
    """The dictionary of the language that these words seem to be in, if it has most of them."""
    import py3langid  # noqa: PLC0415 (slow)

    for language, _ in py3langid.rank(" ".join(words))[:_LANGUAGES_TRIED]:
        found = dictionary_of(language)
        if found and sum(word in found for word in words) >= _LEAST_COVERAGE * len(words):
            return found
    return None
