"""The words that training saw, and those that it saw translated reliably.

Words are kept as checksums, each once and in no order, and translations only for words of dozens of
pairs, so no sentence can be read out of a lexicon.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from zlib import crc32

import numpy as np
import regex

from manyways.ragged import Ragged
from manyways.text.alignment import Aligner
from manyways.text.languages import LanguagePair
from manyways.text.negation import learn_cues
from manyways.text.sentences import UNSPACED

_WORD = regex.compile(
    rf"[{UNSPACED}]\p{{M}}*+|\d++|(?:(?![{UNSPACED}])[\p{{L}}\p{{M}}\u200c\u200d])++"
)
# The same, but faster, for Latin letters without loose accents, and common punctuation.
_LATIN_WORD = re.compile(r"[0-9]+|[A-Za-zªµºÀ-ÖØ-öø-ɏ]+")
_NOT_LATIN = re.compile(r"[^\0-ɏ\u2010-\u2027]")
# So many letters stand for a word in all its forms.
STEM = 5
_MOST_LINKS, _PAIRS_FOR_NEGATION = 3_000_000, 30_000
# A word is reliable if this share of its uses, and one more, has a usual translation, and if its
# usual translations are in no more than this share of the other pairs.
_RELIABLE_SHARE, _CHANCE_SHARE = 0.96, 0.1
# A usual translation owes this share of its uses to the word.
_LEAST_SHARE = 0.02


def words_of(text: str) -> list[str]:
    """The words and numbers. In scripts without spaces, each character counts as a word."""
    return (_LATIN_WORD if text.isascii() or not _NOT_LATIN.search(text) else _WORD).findall(text)


@lru_cache(maxsize=1 << 16)
def keys_of(word: str) -> tuple[int, int]:
    """The checksums of a word and of its stem."""
    word = word.casefold()
    return crc32(word.encode()), crc32((word if word.isdigit() else word[:STEM] + "-").encode())


def stems_of(words: Iterable[str]) -> list[int]:
    return [keys_of(word)[1] for word in words]


@dataclass(frozen=True)
class Lexicon:
    """One language's `known` words and stems, and `links` from its reliable stems to the other's.

    `negations` has a row for each cue of a `Negation`.
    """

    known: np.ndarray
    links: np.ndarray
    negations: np.ndarray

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
        return not self._translations.get(keys_of(word)[1], set()).isdisjoint(stems_of(others))

    def unmatched(self, words: Sequence[str], stems: list[int], others: list[int]) -> list[str]:
        """The reliable words that have none of their translations among the `others`' stems."""
        table = self._translations
        lacking = {key for key in table.keys() & stems if table[key].isdisjoint(others)}
        lacking.difference_update(others)
        return (
            [word for word, key in zip(words, stems, strict=True) if key in lacking]
            if lacking
            else []
        )

    def merged(self, later: "Lexicon") -> "Lexicon":
        """The words of both. A word's translations are those that either has for it."""
        links = np.unique(np.concatenate([self.links, later.links]), axis=0)
        cues = dict(later.negations.tolist()) | dict(self.negations.tolist())
        return Lexicon(np.union1d(self.known, later.known), links, _table(cues.items()))


def _table(rows: Iterable[tuple[int, int]]) -> np.ndarray:
    return np.array(sorted(rows), np.uint32).reshape(-1, 2)


def learn_lexicons(
    pairs: Iterable[tuple[str, str]], count: int, languages: LanguagePair
) -> tuple[Lexicon, Lexicon]:
    """The lexicon of each side of `count` pairs. Links come from an even sample of them."""
    known: tuple[set[str], set[str]] = set(), set()
    sample, texts, links = [], list[tuple[str, str]](), 0
    for number, pair in enumerate(pairs):
        words = words_of(pair[0]), words_of(pair[1])
        known[0].update(words[0])
        known[1].update(words[1])
        if len(texts) <= _PAIRS_FOR_NEGATION * number / count:
            texts.append(pair)
        if links <= _MOST_LINKS * (number + 1) / count and all(words):
            sample.append((stems_of(words[0]), stems_of(words[1])))
            links += len(sample[-1][0]) * len(sample[-1][1])
    sides = [Ragged.of([pair[side] for pair in sample]) for side in (0, 1)]
    cues = learn_cues(texts, (languages.source, languages.target))

    def lexicon(side: int) -> Lexicon:
        keys = {key for word in known[side] if not word.isdigit() for key in keys_of(word)}
        links = _reliable_links(sides[side], sides[1 - side]) if sample else []
        return Lexicon(np.array(sorted(keys), np.uint32), _table(links), _table(cues[side].items()))

    return lexicon(0), lexicon(1)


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
    uses, other_uses = np.bincount(own.tokens), np.bincount(other.tokens)[translations]
    weights, meetings = np.bincount(entries, shares), np.bincount(entries)
    is_usual = (weights >= np.maximum(1, _LEAST_SHARE * other_uses)) & (meetings > 1)
    matches = np.bincount(own.tokens, np.bincount(in_own, is_usual[entries], len(own.tokens)) > 0)
    by_chance = np.bincount(words, is_usual * (other_uses - meetings).clip(0)) / len(own)
    is_reliable = (matches >= _RELIABLE_SHARE * (uses + 1)) & (by_chance < _CHANCE_SHARE)
    kept = is_usual & is_reliable[words]
    return [(keys[a], other_keys[b]) for a, b in zip(words[kept], translations[kept], strict=True)]
