"""How well the words of a sentence are accounted for by those of its supposed translation.

Each word looks for its translations on the other side. Finding one counts for the pair by how rare
it is, and finding none counts against it by how dependably the word is translated. An unknown word
counts for nothing. Results are logs of how much likelier the words are than by chance.
"""

from collections.abc import Iterator

import numpy as np

from manyways.corpus.translation_table import Expectations, ranges_in
from manyways.ragged import Integers, Ragged, spans

_CELLS_AT_ONCE = 500_000
# The share of words that stay near their place in the sentence, and how near.
_IN_ORDER, _DIAGONAL_PULL = 0.8, 1.1


class Concordance:
    """Where each stem stands in some sentences. Sentence n begins at place `bounds[n]`."""

    def __init__(self, sentences: Ragged) -> None:
        self.lengths, self.sentences = sentences.lengths, sentences.rows
        self.bounds = np.concatenate([[0], np.cumsum(self.lengths)])
        self._size = len(sentences.tokens) + 1
        self._keys = np.sort(sentences.tokens * self._size + np.arange(self._size - 1))

    def find(
        self, stems: Integers, first: Integers | int, end: Integers | int
    ) -> tuple[Integers, Integers]:
        """How often each stem stands from its `first` sentence to its `end`, and those places."""
        base = stems * self._size
        starts, ends = ranges_in(self._keys, base + self.bounds[first], base + self.bounds[end])
        return ends - starts, self._keys[spans(starts, ends - starts)] % self._size


def odds_in_order(
    expected: Expectations, others: Concordance, first: Integers, end: Integers
) -> np.ndarray:
    """The odds of each text, given the `others` from its `first` to its `end`.

    A translation counts for more where it stands at about the same place as its word.
    """
    own = Ragged(expected.unexplained, expected.lengths)
    rows = own.rows
    hits, places = others.find(
        expected.translations, first[rows[expected.words]], end[rows[expected.words]]
    )
    words = np.repeat(expected.words, hits)
    starts, sizes = others.bounds[first], others.bounds[end] - others.bounds[first]
    start, size = starts[rows[words]], sizes[rows[words]]
    here = (own.positions[words] + 0.5) / own.lengths[rows[words]]
    there, pull = (places - start + 0.5) / size, _DIAGONAL_PULL * np.sqrt(size)
    nearness = pull * np.exp(-pull * np.abs(here - there))
    nearness /= 2 - np.exp(-pull * here) - np.exp(-pull * (1 - here))
    lifts = np.repeat(expected.lifts, hits) * (1 - _IN_ORDER + _IN_ORDER * nearness) / size
    ratios = expected.unexplained + np.bincount(words, lifts, len(rows))
    return np.bincount(rows, np.log(ratios), len(own))


def odds_in_windows(
    expected: Expectations, others: Concordance, first: Integers, width: int, longest: int
) -> np.ndarray:
    """The odds of each sentence, given each run of `others` in a window, in whatever word order.

    The result's `[count - 1, n, k]` is for sentence n and the `count` others up to `first[n] + k`.
    """
    own = Ragged(expected.unexplained, expected.lengths)
    starts = first[own.rows[expected.words]]
    hits, places = others.find(
        expected.translations, starts, np.minimum(starts + width, len(others.lengths))
    )
    cells = np.repeat(expected.words * width - starts, hits) + others.sentences[places]
    lifts = np.bincount(cells, np.repeat(expected.lifts, hits), len(own.tokens) * width)
    lifts = lifts.reshape(-1, width).astype(np.float32)
    lengths = others.lengths[(first[:, None] + np.arange(width)).clip(max=len(others.lengths) - 1)]
    unexplained = expected.unexplained.astype(np.float32)[:, None]
    odds = np.zeros((longest, len(own), width), np.float32)
    lift, length = np.zeros_like(lifts), np.zeros(lengths.shape, np.float32)
    has_words = own.lengths > 0
    for back in range(min(longest, width) if has_words.any() else 0):
        lift[:, back:] += lifts[:, : width - back]
        length[:, back:] += lengths[:, : width - back]
        ratios = unexplained + lift / np.repeat(length.clip(1), own.lengths, axis=0)
        odds[back, has_words] = np.add.reduceat(np.log(ratios), own.starts[has_words])
    return odds


def batches(lengths: Integers, widths: Integers) -> Iterator[Integers]:
    """Sentences of like `widths`, so few at a time that their windows take little memory."""
    order = np.argsort(widths, kind="stable")
    sizes = np.cumsum((lengths[order] + 1) * (widths[order] + 10))
    keys = np.stack([sizes // _CELLS_AT_ONCE, np.log2(widths[order].clip(1)).astype(int)])
    yield from np.split(order, np.flatnonzero(np.diff(keys).any(0)) + 1)
