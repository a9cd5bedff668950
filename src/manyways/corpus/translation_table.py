"""The translations of words, as learnt from sentence pairs, for judging those very pairs.

Any of the pairs can be left out of a word's counts again. Without that, each would confirm itself.
"""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from zlib import crc32

import numpy as np
import regex

from manyways.ragged import Integers, Ragged, spans
from manyways.text.alignment import agreed_shares
from manyways.text.lexicon import words_of

_STEM = 5
# Links between words that are weighed in learning. They take about 100 bytes each.
MOST_LINKS = 2_000_000
_MOST_WORDS = 150
_MOST_TRANSLATIONS = 6
_LEAST_SHARE = 0.05
# Uses that each word starts with: some untranslated, and some copied if the other side has it.
UNSEEN_USES, COPIED_USES = 1.0, 3.0
# The most that a word is relied on to be translated.
_MOST_RELIABLE = 0.9
_MARK = regex.compile(r"([?!:(%&/])")
_SAME_SOUNDS = str.maketrans("cqzyj", "kksii")
_DOUBLED = regex.compile(r"(\D)\1+|(?<=[a-z])h|[\u0300-\u036f]")


def _stem(word: str) -> int:
    """A checksum of a word's start, spelt so that names and loans agree across languages."""
    if word.isdecimal():
        return crc32("".join(str(unicodedata.decimal(digit)) for digit in word).encode())
    plain = unicodedata.normalize("NFKD", word.casefold()).translate(_SAME_SOUNDS)
    return crc32(_DOUBLED.sub(r"\1", plain)[:_STEM].encode(errors="replace"))


@lru_cache(maxsize=1 << 17)
def _stems(chunk: str) -> list[int]:
    parts = enumerate(_MARK.split(chunk))
    return [_stem(word) for n, part in parts for word in ([part] if n % 2 else words_of(part))]


def stems_of(texts: Iterable[str]) -> Ragged:
    """The stems of each text's words and numbers, and its telling punctuation."""
    return Ragged.of([[*chain(*map(_stems, text.split()))][:_MOST_WORDS] for text in texts])


def grouped(sentences: Ragged, starts: Integers, counts: Integers) -> Ragged:
    """Runs of sentences, each joined into one."""
    bounds = np.concatenate([[0], np.cumsum(sentences.lengths)])
    lengths = bounds[starts + counts] - bounds[starts]
    return Ragged(sentences.tokens[spans(bounds[starts], lengths)], lengths)


def learnable(sources: Ragged, targets: Ragged, most_links: int = MOST_LINKS) -> Integers:
    """An even sample of the pairs that have words, small enough to learn from."""
    links = sources.lengths * targets.lengths
    usable = np.flatnonzero(links)
    share = min(1, most_links / max(1, links.sum()))
    return usable[np.diff((np.arange(len(usable) + 1) * share).astype(int)) > 0]


def ranges_in(keys: Integers, first: Integers, end: Integers) -> tuple[Integers, Integers]:
    """Where some sorted `keys` reach each `first`, and each `end`."""
    order = np.argsort(first)  # They are found faster in order.
    starts, ends = np.empty((2, len(first)), np.int64)
    starts[order], ends[order] = keys.searchsorted(first[order]), keys.searchsorted(end[order])
    return starts, ends


class _Tally:
    """Sums of amounts by key, from which those of a range of pairs can be left out."""

    def __init__(self, keys: Integers, pairs: Integers, amounts: np.ndarray, size: int) -> None:
        self.keys, numbers = np.unique(keys, return_inverse=True)
        self.totals = np.bincount(numbers, amounts, len(self.keys)).astype(float)
        order = np.argsort(places := numbers * (size + 1) + pairs, kind="stable")
        self._places, self._size = places[order], size + 1
        self._sums = np.concatenate([[0], np.cumsum(amounts[order])])

    def without(self, numbers: Integers, first: Integers, end: Integers) -> np.ndarray:
        """The totals of the keys with these numbers, less the pairs from `first` to `end`."""
        totals, own = self.totals[numbers], np.flatnonzero(first < end)
        base = numbers[own] * self._size
        starts, ends = ranges_in(self._places, base + first[own], base + end[own])
        totals[own] -= self._sums[ends] - self._sums[starts]
        return totals


@dataclass(frozen=True)
class Expectations:
    """What some sentences' words expect of the other side.

    Word `words[n]` has the translation `translations[n]`, which makes it `lifts[n]` times as likely
    as its frequency says. `unexplained` is the share of each word's uses that have no translation.
    """

    lengths: Integers
    unexplained: np.ndarray
    words: Integers
    translations: Integers
    lifts: np.ndarray


class TranslationTable:
    """The translations of one side's words."""

    def __init__(
        self,
        own: Ragged,
        other: Ragged,
        links: tuple[Integers, Integers, np.ndarray],
        vocabulary: Integers,
        other_uses: Integers,
        own_uses: Integers,
    ) -> None:
        in_own, in_other, shares = links
        shares = shares / np.bincount(in_own, shares).clip(1)[in_own]
        self.vocabulary, size = vocabulary, len(vocabulary)
        self.frequencies = (other_uses + 0.5) / (other_uses.sum() + 1)
        ratio = (other_uses + 1) / (own_uses + 1)
        self.copies = COPIED_USES * (other_uses > 0) * np.minimum(ratio, 1 / ratio)
        self._links = _Tally(
            own.tokens[in_own] * size + other.tokens[in_other], own.rows[in_own], shares, len(own)
        )
        everything = np.concatenate([own.tokens, np.arange(size)])
        amounts = (np.arange(len(everything)) < len(own.tokens)).astype(float)
        self._uses = _Tally(everything, np.pad(own.rows, (0, size)), amounts, len(own))
        words = self._links.keys // size
        order = np.lexsort((-self._links.totals, words))
        ranks = np.arange(len(order)) - words.searchsorted(words)
        self._best = order[ranks < _MOST_TRANSLATIONS]
        self._counts = np.bincount(words[self._best], minlength=size)

    def expectations(self, sentences: Ragged, first: Integers, end: Integers) -> Expectations:
        """What each sentence expects, unaided by the pairs from its `first` to its `end`."""
        size, rows = len(self.vocabulary), sentences.rows
        numbers = self.vocabulary.searchsorted(sentences.tokens).clip(max=size - 1)
        is_known = self.vocabulary[numbers] == sentences.tokens
        counts = self._counts[numbers] * is_known
        entries = self._best[spans((np.cumsum(self._counts) - self._counts)[numbers], counts)]
        words = np.repeat(np.arange(len(numbers)), counts)
        found = self._links.without(entries, first[rows[words]], end[rows[words]])
        copies = np.where(is_known, self.copies[numbers], 0)
        uses = self._uses.without(numbers, first[rows], end[rows]) + UNSEEN_USES + copies
        translations = np.concatenate([self._links.keys[entries] % size, numbers])
        words = np.concatenate([words, np.arange(len(numbers))])
        shares = _MOST_RELIABLE * np.concatenate([found, copies]) / uses[words]
        kept = np.flatnonzero(shares > 0.01)
        words, translations, shares = words[kept], translations[kept], shares[kept]
        return Expectations(
            sentences.lengths,
            1 - np.bincount(words, shares, len(numbers)),
            words,
            self.vocabulary[translations],
            shares / self.frequencies[translations],
        )


def learn_tables(pairs: Sequence[Ragged], texts: Sequence[Ragged]) -> list[TranslationTable]:
    """A table for each side of the `pairs`. Frequencies are those of the two `texts`."""
    vocabulary = np.unique(np.concatenate([[0], *(side.tokens for side in (*pairs, *texts))]))
    source, target = (Ragged(vocabulary.searchsorted(s.tokens), s.lengths) for s in pairs)
    uses = [np.bincount(vocabulary.searchsorted(s.tokens), None, len(vocabulary)) for s in texts]
    in_source = in_target = np.zeros(0, np.int64)
    shares = np.zeros(0)
    if len(source):
        in_source, in_target, shares = agreed_shares(source, target)
        kept = shares > _LEAST_SHARE
        in_source, in_target, shares = in_source[kept], in_target[kept], shares[kept]
    return [
        TranslationTable(
            source, target, (in_source, in_target, shares), vocabulary, uses[1], uses[0]
        ),
        TranslationTable(
            target, source, (in_target, in_source, shares), vocabulary, uses[0], uses[1]
        ),
    ]
