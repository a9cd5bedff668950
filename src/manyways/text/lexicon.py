"""The words that training saw, and those that it saw translated reliably.

Words are kept as checksums, each once and in no order, and translations only for words of several
pairs, so no sentence can be read out of a lexicon.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from zlib import crc32

import numpy as np
import regex

from manyways.ragged import Ragged
from manyways.text.alignment import Aligner
from manyways.text.sentences import UNSPACED

_WORD = regex.compile(
    rf"[{UNSPACED}]\p{{M}}*+|\d++|(?:(?![{UNSPACED}])[\p{{L}}\p{{M}}\u200c\u200d])++"
)
_ASCII_WORD = regex.compile(r"[0-9]++|[A-Za-z]++")
# So many letters stand for a word in all its forms, and so many for a prefix such as Czech "ne".
STEM, PREFIX = 5, 2
_MOST_LINKS = 3_000_000
# A word is reliable if this share of its pairs, of at least so many, has a usual translation.
RELIABLE_SHARE, LEAST_PAIRS = 0.9, 4
# A usual translation is aligned with the word at least this often, and in this share of its pairs.
_LEAST_LINKS, _LEAST_SHARE = 1.2, 0.01


def words_of(text: str) -> list[str]:
    """The words and numbers. In scripts without spaces, each character counts as a word."""
    return (_ASCII_WORD if text.isascii() else _WORD).findall(text)


@lru_cache(maxsize=1 << 16)
def keys_of(word: str) -> tuple[int, ...]:
    """The checksums of a word, of its stem and, if it is long, of its prefix."""
    word = word.casefold()
    forms = [word, word if word.isdigit() else word[:STEM] + "-"]
    if len(word) >= STEM and not word.isdigit():
        forms.append(word[:PREFIX] + "+")
    return tuple(crc32(form.encode()) for form in forms)


def features_of(words: Iterable[str]) -> list[int]:
    """The stems and prefixes, which are what is aligned."""
    return [key for word in words for key in keys_of(word)[1:]]


@dataclass(frozen=True)
class Lexicon:
    """One language's `known` words and stems, and `links` from its reliable ones to the other's."""

    known: np.ndarray
    links: np.ndarray

    @cached_property
    def _known(self) -> frozenset[int]:
        return frozenset(self.known.tolist())

    @cached_property
    def _translations(self) -> dict[int, set[int]]:
        table = defaultdict(set)
        for key, translation in self.links.tolist():
            table[key].add(translation)
        return dict(table)

    def knows(self, word: str) -> bool:
        return keys_of(word)[0] in self._known

    def knows_stem(self, word: str) -> bool:
        return keys_of(word)[1] in self._known

    def translates(self, word: str, others: Iterable[str]) -> bool:
        """Whether the word is reliable, and one of its translations is among the `others`."""
        return not self._translations.get(keys_of(word)[1], set()).isdisjoint(features_of(others))

    def unmatched(self, words: Iterable[str], others: Iterable[str]) -> list[str]:
        """The reliable words that have none of their translations among the `others`."""
        table, features = self._translations, set(features_of(others))
        return [
            word
            for word in dict.fromkeys(words)
            for key in keys_of(word)[1:]
            if key in table and key not in features and table[key].isdisjoint(features)
        ]

    def merged(self, later: "Lexicon") -> "Lexicon":
        """The words of both. A word's translations are those that either has for it."""
        links = np.unique(np.concatenate([self.links, later.links]), axis=0)
        return Lexicon(np.union1d(self.known, later.known), links)


def learn_lexicons(pairs: Iterable[tuple[str, str]], count: int) -> tuple[Lexicon, Lexicon]:
    """The lexicon of each side of `count` pairs. Links come from an even sample of them."""
    known: tuple[set[str], set[str]] = set(), set()
    sample, links = [], 0
    for number, pair in enumerate(pairs):
        words = words_of(pair[0]), words_of(pair[1])
        known[0].update(words[0])
        known[1].update(words[1])
        if links <= _MOST_LINKS * (number + 1) / count and all(words):
            sample.append((features_of(words[0]), features_of(words[1])))
            links += len(sample[-1][0]) * len(sample[-1][1])
    sides = [Ragged.of([pair[side] for pair in sample]) for side in (0, 1)]

    def lexicon(words: set[str], own: Ragged, other: Ragged) -> Lexicon:
        keys = {key for word in words if not word.isdigit() for key in keys_of(word)[:2]}
        table = _reliable_links(own, other) if sample else []
        return Lexicon(np.array(sorted(keys), np.uint32), np.array(table, np.uint32).reshape(-1, 2))

    return lexicon(known[0], *sides), lexicon(known[1], *sides[::-1])


def _numbered(side: Ragged) -> tuple[Ragged, list[int]]:
    keys, numbers = np.unique(side.tokens, return_inverse=True)
    return Ragged(numbers, side.lengths), keys.tolist()


def _reliable_links(own: Ragged, other: Ragged) -> Sequence[tuple[int, int]]:
    (own, keys), (other, other_keys) = _numbered(own), _numbered(other)
    aligner = Aligner(other, own, list(map(str, other_keys)), list(map(str, keys)))
    in_other, in_own, shares = aligner.align(other, own)
    links, entries = np.unique(
        own.tokens[in_own] * len(other_keys) + other.tokens[in_other], return_inverse=True
    )
    words, translations = np.divmod(links, len(other_keys))
    uses, weights = np.bincount(own.tokens), np.bincount(entries, shares)
    is_usual = weights >= np.maximum(_LEAST_LINKS, _LEAST_SHARE * uses[words])
    is_matched = np.bincount(in_own, is_usual[entries], len(own.tokens)) > 0
    in_pairs = np.bincount(np.unique(own.rows * len(keys) + own.tokens) % len(keys))
    is_reliable = (in_pairs >= LEAST_PAIRS) & (
        np.bincount(own.tokens, is_matched) >= RELIABLE_SHARE * uses
    )
    kept = is_usual & is_reliable[words]
    return sorted(
        (keys[a], other_keys[b]) for a, b in zip(words[kept], translations[kept], strict=True)
    )
