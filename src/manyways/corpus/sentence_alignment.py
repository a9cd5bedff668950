"""Which sentences of two documents translate each other, with no pretrained model.

The first pass has lengths, punctuation, and the names and numbers that both sides share. Each later
pass adds a lexicon, and settings, that are learnt from the surest links of the pass before.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from manyways.corpus.lattice import IMPOSSIBLE, Band, link_chances, longest_chain
from manyways.corpus.link_model import SHAPES, LinkModel, Links, Sentence, Side
from manyways.corpus.pairs import Corpus
from manyways.corpus.subtitle_times import on_one_clock, time_scores
from manyways.corpus.translation_table import (
    MOST_LINKS,
    Expectations,
    grouped,
    learn_tables,
    learnable,
    stems_of,
)
from manyways.corpus.word_evidence import Concordance, batches, odds_in_order, odds_in_windows
from manyways.progress import progress
from manyways.ragged import Integers, Ragged, spans

PASSES = 4
# Words are not independent, and the two sides tell much the same.
WORD_WEIGHT = 0.35
# The chances from which a link anchors the band, is learnt from, is kept and is looked at again.
_SURE, _LEARNT, _KEPT, _CANDIDATE = 0.9, 0.5, 0.02, 1e-6
_LINKS_AT_ONCE = 2000
# The band's reach around an anchor, and from the line between two, in sentences.
_MARGIN, _WIDEST = 10, 100
# It reaches further while it has no more cells than this.
_AFFORDABLE_CELLS = 1_000_000
# The links of so many sentences on either side are not learnt from, in judging a sentence.
_NEIGHBOURS = 2
# Of so many sentences on either side of a link, this share should be linked too.
_COMPANY, _LEAST_COMPANY = 10, 0.35
# So should that share of the shorter document be, or else so many sentences.
_LEAST_LINKS = 25
# A word whose translation stands in no more places than this may anchor the band.
_RARE = 3
# The first pass tries only so many of the commonest shapes.
_FIRST_SHAPES = 5


def link_sentences(
    documents: Sequence[tuple[Sequence[Sentence], Sequence[Sentence]]], known: Corpus | None = None
) -> list[Links]:
    """The likely links of each pair of documents, in order. No document may be empty.

    All share one lexicon, which the `known` pairs of words or sentences add to.
    """
    search, links = _Search(documents, known or Corpus.of([])), None
    with progress("Aligning") as show:
        for number in range(PASSES):
            search.learn(links)
            found = []
            for place in range(len(documents)):
                found.append(search.links_of(place, links))
                show((number + (place + 1) / len(documents)) / PASSES, f"pass {number + 1}")
            links = Links.join(found)
    return [own.moved(-start) for own, start in zip(found, search.bounds, strict=False)]


class _Search:
    """All documents end to end. Document n has the sentences from `bounds[n]` to the next."""

    def __init__(
        self, documents: Sequence[tuple[Sequence[Sentence], Sequence[Sentence]]], known: Corpus
    ) -> None:
        sentences = [[own for both in documents for own in both[side]] for side in (0, 1)]
        self.bounds = np.cumsum([(0, 0), *((len(a), len(b)) for a, b in documents)], axis=0)
        self.sides = [Side(own) for own in sentences]
        self.stems = [stems_of(sentence.text for sentence in own) for own in sentences]
        self.concordances = [Concordance(own) for own in self.stems]
        stems = [stems_of(side) for side in (known.sources, known.targets)]
        # Only pairs with words of the documents can help.
        is_relevant = np.bincount(
            stems[0].rows, np.isin(stems[0].tokens, self.stems[0].tokens), len(known)
        )
        stems = [own.take(np.flatnonzero(is_relevant)) for own in stems]
        self.known = [own.take(learnable(stems[0], stems[1], MOST_LINKS // 2)) for own in stems]

    def learn(self, links: Links | None) -> None:
        self.model = LinkModel(self.sides, links)
        sure = links.take(links.chances > _LEARNT) if links else Links.join([])
        pairs = [grouped(self.stems[n], sure.starts[:, n], sure.counts[:, n]) for n in (0, 1)]
        room = MOST_LINKS - int(self.known[0].lengths @ self.known[1].lengths)
        chosen = learnable(pairs[0], pairs[1], room)
        self.learnt = sure.take(chosen)
        pairs = [Ragged.join([pairs[n].take(chosen), self.known[n]]) for n in (0, 1)]
        self.tables = learn_tables(pairs, self.stems)

    def links_of(self, place: int, earlier: Links | None) -> Links:
        start, end = self.bounds[place : place + 2]
        shapes, skip = SHAPES if earlier else SHAPES[:_FIRST_SHAPES], np.log(self.model.skip)
        sure = np.zeros((0, 2), np.int64)
        if earlier:
            sure = earlier.starts[earlier.chances > _SURE]
            sure = sure[(start[0] <= sure[:, 0]) & (sure[:, 0] < end[0])] - start
        own, other = (self.sides[n].times[start[n] : end[n]] for n in (0, 1))
        clock = on_one_clock(own, other, sure) if earlier else None
        if clock is not None:
            sure = longest_chain(np.stack([np.arange(len(own)), _nearest(clock, other)], axis=1))
        anchors = self._anchors(start, end, sure) if max(end - start) > _WIDEST else sure
        bands = (
            Band.through(anchors, tuple(end - start), _MARGIN, _WIDEST << n) for n in (3, 2, 1, 0)
        )
        for band in bands:
            if band.starts[-1] <= _AFFORDABLE_CELLS:
                break
        rows, columns = band.cells()
        wordless = self.model.scores((rows + start[0], columns + start[1]), shapes)
        if clock is not None:
            for score, counts in zip(wordless[1:], shapes[1:], strict=True):
                score[:] += time_scores((clock, other), (rows, columns), counts)

        def likely(scores: np.ndarray, least: float) -> tuple[tuple[Integers, Integers], Links]:
            chances = link_chances(band, shapes, scores, skip)
            chances[0] = 0
            cells, kinds = np.nonzero(least < chances.T)
            ends = np.stack([rows[cells], columns[cells]], axis=1) + start
            return (kinds, cells), Links(ends, shapes[kinds], chances[kinds, cells].clip(max=1))

        scores = wordless.copy()
        for side in (0, 1):
            self._add_word_scores(scores, shapes, band, start, side)
        if earlier:
            # The order of words tells where a link begins and ends, but is too slow for all links.
            places, candidates = likely(scores, _CANDIDATE)
            scores[1:] = IMPOSSIBLE
            scores[places] = wordless[places] + self._ordered_word_scores(candidates)
        return _with_company(likely(scores, _KEPT)[1], start, end)

    def _ordered_word_scores(self, links: Links) -> np.ndarray:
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
        return WORD_WEIGHT * scores

    def _expectations(self, side: int, sentences: Integers) -> Expectations:
        first = self.learnt.ends[:, side].searchsorted(sentences - _NEIGHBOURS, "right")
        end = self.learnt.starts[:, side].searchsorted(sentences + _NEIGHBOURS, "right")
        return self.tables[side].expectations(self.stems[side].take(sentences), first, end)

    def _anchors(self, start: Integers, end: Integers, sure: Integers) -> Integers:
        """The sure links and, for other sentences, where rare words find their translations."""
        open_rows = np.setdiff1d(np.arange(end[0] - start[0]), sure[:, 0])
        expected = self._expectations(0, open_rows + start[0])
        is_rare = expected.lifts * 3 * _RARE > len(self.stems[1].tokens)
        stems = expected.translations[is_rare]
        hits, places = self.concordances[1].find(stems, start[1], end[1])
        columns = self.concordances[1].sentences[places]
        rows = np.repeat(np.repeat(open_rows, expected.lengths)[expected.words[is_rare]], hits)
        points = np.stack([rows, columns - start[1]], axis=1)[np.repeat(hits <= _RARE, hits)]
        chain = longest_chain(np.concatenate([sure, points]))
        # Chance makes chains too, but their steps are long and uneven.
        steps = np.diff(chain, axis=0)
        is_even = (steps.max(1) < _WIDEST / 2) & (np.ptp(steps, axis=1) <= 2 + steps.min(1) / 4)
        return chain[1:-1][is_even[:-1] & is_even[1:]]

    def _add_word_scores(
        self, scores: np.ndarray, shapes: Integers, band: Band, start: Integers, side: int
    ) -> None:
        """Add what the words of one side say for each link, in whatever order they stand."""
        longest, cells = int(shapes.max()), band.cells()
        first, end = band.first, band.end
        if side:
            columns = np.arange(band.end[-1])
            first, end = end.searchsorted(columns, "right"), first.searchsorted(columns, "right")
        # Each sentence against all of the other side that can be in a link with it.
        sentences = np.arange(len(first) - 1)
        first = (first[1:] - longest).clip(0)
        widths = (end[(sentences + longest).clip(max=len(sentences))] - 1 - first).clip(1)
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
            table[:, places[own[rows]] + steps] = WORD_WEIGHT * odds[:, rows, steps]
        for back in range(longest):
            entries = (places - first)[(cells[side] - 1 - back).clip(0)] + cells[1 - side] - 1
            for score, counts in zip(scores[1:], shapes[1:], strict=True):
                if counts[side] > back:
                    score[:] += table[counts[1 - side] - 1].take(entries, mode="clip")


def _with_company(links: Links, start: Integers, end: Integers) -> Links:
    """Doubt links that are few or stand alone, as unrelated texts have where they share a name."""
    shares = np.zeros(len(links.chances))
    for side, size in enumerate(end - start):
        first, counts = links.starts[:, side] - start[side], links.counts[:, side]
        linked = np.bincount(spans(first, counts), np.repeat(links.chances, counts), size)
        sums = np.concatenate([[0], np.cumsum(linked)])
        low, high = (first - _COMPANY).clip(0), (first + counts + _COMPANY).clip(max=size)
        around = sums[high] - sums[low] - (sums[first + counts] - sums[first])
        shares = np.maximum(shares, (around + 0.5) / (high - low - counts + 0.5))
    in_all = links.chances.sum() / min(_LEAST_LINKS, _LEAST_COMPANY * min(end - start))
    trust = np.minimum(shares / _LEAST_COMPANY, in_all).clip(max=1)
    return replace(links, chances=links.chances * trust**2)


def _nearest(source: np.ndarray, target: np.ndarray) -> Integers:
    return np.sort(target[:, 0]).searchsorted(source[:, 0]).clip(max=len(target) - 1)
