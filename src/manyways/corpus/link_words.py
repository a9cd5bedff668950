"""What the words of two documents say for each link, by a lexicon that is learnt from the links."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from manyways.corpus.lattice import Band
from manyways.corpus.link_model import Links
from manyways.corpus.pairs import Corpus
from manyways.corpus.translation_table import (
    MOST_LINKS,
    Expectations,
    grouped,
    learn_tables,
    learnable,
    stems_of,
)
from manyways.corpus.word_evidence import Concordance, batches, odds_in_order, odds_in_windows
from manyways.ragged import Integers, Ragged, spans

# Words are not independent, and the two sides tell much the same.
_WEIGHT = 0.35
_LINKS_AT_ONCE = 2000
# The links of so many sentences on either side are not learnt from, in judging a sentence.
_NEIGHBOURS = 2
# A word is rare if its translation stands in no more places than this.
_RARE = 3


class LinkWords:
    """The sentences of two sides, and `known` pairs that add to the lexicon."""

    def __init__(self, texts: Sequence[Iterable[str]], known: Corpus) -> None:
        self.stems = [stems_of(side) for side in texts]
        self.concordances = [Concordance(side) for side in self.stems]
        sources, targets = stems_of(known.sources), stems_of(known.targets)
        # Only pairs with words of the documents can help.
        is_used = np.isin(sources.tokens, self.stems[0].tokens)
        relevant = np.unique(sources.rows[is_used])
        chosen = relevant[
            learnable(sources.take(relevant), targets.take(relevant), MOST_LINKS // 2)
        ]
        self.known = sources.take(chosen), targets.take(chosen)

    def learn(self, links: Links) -> None:
        """Learn the lexicon afresh, from links that are in order and share no sentence."""
        pairs = [grouped(self.stems[n], links.starts[:, n], links.counts[:, n]) for n in (0, 1)]
        room = MOST_LINKS - int(self.known[0].lengths @ self.known[1].lengths)
        chosen = learnable(pairs[0], pairs[1], room)
        self.learnt = links.take(chosen)
        pairs = [Ragged.join([pairs[n].take(chosen), self.known[n]]) for n in (0, 1)]
        self.tables = learn_tables(pairs, self.stems)

    def rare_matches(self, sources: Integers, first: int, end: int) -> Integers:
        """These sources with each target, from `first` to `end`, that has a rare word of theirs."""
        expected = self._expectations(0, sources)
        is_rare = expected.lifts * 3 * _RARE > len(self.stems[1].tokens)
        hits, places = self.concordances[1].find(expected.translations[is_rare], first, end)
        rows = np.repeat(np.repeat(sources, expected.lengths)[expected.words[is_rare]], hits)
        points = np.stack([rows, self.concordances[1].sentences[places]], axis=1)
        return points[np.repeat(hits <= _RARE, hits)]

    def scores_in_order(self, links: Links) -> np.ndarray:
        """The score of each link, with regard to where its words stand."""
        scores = np.zeros(len(links.chances))
        for first, side in product(range(0, len(scores), _LINKS_AT_ONCE), (0, 1)):
            chunk = np.arange(first, min(first + _LINKS_AT_ONCE, len(scores)))
            own, bounds = links.take(chunk), self.concordances[side].bounds
            expected = self._expectations(side, spans(own.starts[:, side], own.counts[:, side]))
            scores[chunk] += odds_in_order(
                replace(expected, lengths=bounds[own.ends[:, side]] - bounds[own.starts[:, side]]),
                self.concordances[1 - side],
                own.starts[:, 1 - side],
                own.ends[:, 1 - side],
            )
        return _WEIGHT * scores

    def add_scores(self, scores: np.ndarray, shapes: Integers, band: Band, start: Integers) -> None:
        """Add to the score of each shape at each cell of a band, whatever the order of words."""
        longest, cells = int(shapes.max()), band.cells()
        for side in (0, 1):
            table, places = self._table(side, band.transposed() if side else band, start, longest)
            for back in range(longest):
                entries = places[(cells[side] - 1 - back).clip(0)] + cells[1 - side] - 1
                for score, counts in zip(scores, shapes, strict=True):
                    if counts.all() and counts[side] > back:
                        score[:] += table[counts[1 - side] - 1].take(entries, mode="clip")

    def _table(
        self, side: int, band: Band, start: Integers, longest: int
    ) -> tuple[np.ndarray, Integers]:
        """The score of each sentence with each run of the other side that it may be linked to.

        That of sentence n with the `count` others up to k is at `[count - 1, places[n] + k]`.
        """
        sentences = np.arange(len(band.first) - 1)
        first = (band.first[1:] - longest).clip(0)
        widths = (band.end[(sentences + longest).clip(max=len(sentences))] - 1 - first).clip(1)
        places = np.cumsum(widths) - widths
        table = np.zeros((longest, widths.sum()), np.float32)
        for own in batches(self.stems[side].lengths[sentences + start[side]], widths):
            odds = odds_in_windows(
                self._expectations(side, own + start[side]),
                self.concordances[1 - side],
                first[own] + start[1 - side],
                int(widths[own].max()),
                longest,
            )
            rows, steps = np.nonzero(np.arange(odds.shape[2]) < widths[own, None])
            table[:, places[own[rows]] + steps] = _WEIGHT * odds[:, rows, steps]
        return table, places - first

    def _expectations(self, side: int, sentences: Integers) -> Expectations:
        first = self.learnt.ends[:, side].searchsorted(sentences - _NEIGHBOURS, "right")
        end = self.learnt.starts[:, side].searchsorted(sentences + _NEIGHBOURS, "right")
        return self.tables[side].expectations(self.stems[side].take(sentences), first, end)
