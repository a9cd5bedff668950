"""Which sentences of two documents translate each other, with no pretrained model.

The first pass has lengths, punctuation, and the names and numbers that both sides share. Each later
pass adds a lexicon, and settings, that are learnt from the surest links of the pass before.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from manyways.corpus.lattice import IMPOSSIBLE, Band, link_chances, longest_chain
from manyways.corpus.link_model import SHAPES, LinkModel, Links, Sentence, Side
from manyways.corpus.link_words import LinkWords
from manyways.corpus.pairs import Corpus
from manyways.corpus.subtitle_times import on_one_clock, time_scores
from manyways.progress import progress
from manyways.ragged import Integers, spans

PASSES = 4
# The chances from which a link anchors the band, is learnt from, is kept and is looked at again.
_SURE, _LEARNT, _KEPT, _CANDIDATE = 0.9, 0.5, 0.02, 1e-6
# Where nothing fits, all links are about as likely, and only so many are looked at again.
_CANDIDATES_A_SENTENCE = 10
# The band's reach around an anchor, and from the line between two, in sentences.
_MARGIN, _WIDEST = 10, 100
# It reaches further while it has no more cells than this.
_AFFORDABLE_CELLS = 1_000_000
# Of so many sentences on either side of a link, this share should be linked too.
_COMPANY, _LEAST_COMPANY = 10, 0.35
# So should that share of the shorter document be, or else so many sentences.
_LEAST_LINKS = 25
# The log odds that two documents have nothing in common. The scores are fitted to the documents
# that they judge, which flatters each sentence. So the last pass raises the odds, up to a limit.
_UNRELATED, _FLATTERY, _MOST_UNRELATED = -3.9, 1.3, 6.0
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
                found.append(search.links_of(place, links, is_last=number == PASSES - 1))
                show((number + (place + 1) / len(documents)) / PASSES, f"pass {number + 1}")
            links = Links.join(found)
            if number and not (links.chances > _LEARNT).any():  # There is nothing to learn from.
                break
    return [own.moved(-start) for own, start in zip(found, search.bounds, strict=False)]


class _Search:
    """All documents end to end. Document n has the sentences from `bounds[n]` to the next."""

    def __init__(
        self, documents: Sequence[tuple[Sequence[Sentence], Sequence[Sentence]]], known: Corpus
    ) -> None:
        sentences = [[own for both in documents for own in both[side]] for side in (0, 1)]
        self.bounds = np.cumsum([(0, 0), *((len(a), len(b)) for a, b in documents)], axis=0)
        self.sides = [Side(own) for own in sentences]
        texts = [[sentence.text for sentence in own] for own in sentences]
        read = [[sentence.translation or sentence.text for sentence in own] for own in sentences]
        # A model's translations are compared with the other side as a second pair of documents.
        self.words = [LinkWords(texts, known)]
        if read != texts:
            self.words.append(LinkWords(read, Corpus.of([])))

    def learn(self, links: Links | None) -> None:
        self.model = LinkModel(self.sides, links)
        for words in self.words:
            words.learn(links.take(links.chances > _LEARNT) if links else Links.join([]))

    def links_of(self, place: int, earlier: Links | None, is_last: bool) -> Links:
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
        band = self._band(start, end, sure)
        rows, columns = band.cells()
        wordless = self.model.scores((rows + start[0], columns + start[1]), shapes)
        if clock is not None:
            for score, counts in zip(wordless[1:], shapes[1:], strict=True):
                score[:] += time_scores((clock, other), (rows, columns), counts)
        unrelated = _UNRELATED
        if is_last:
            unrelated = min(_UNRELATED + _FLATTERY * int(sum(end - start)), _MOST_UNRELATED)

        def likely(scores: np.ndarray, least: float) -> tuple[tuple[Integers, Integers], Links]:
            chances = link_chances(band, shapes, scores, skip, unrelated)
            chances[0] = 0
            most = _CANDIDATES_A_SENTENCE * int(sum(end - start))
            if len(over := chances[chances > least]) > most:
                least = np.partition(over, -most)[-most]
            cells, kinds = np.nonzero(least < chances.T)
            ends = np.stack([rows[cells], columns[cells]], axis=1) + start
            return (kinds, cells), Links(ends, shapes[kinds], chances[kinds, cells].clip(max=1))

        scores = wordless.copy()
        for words in self.words:
            words.add_scores(scores, shapes, band, start)
        if earlier:
            # The order of words tells where a link begins and ends, but is too slow for all links.
            places, candidates = likely(scores, _CANDIDATE)
            scores[1:] = IMPOSSIBLE
            scores[places] = wordless[places] + sum(
                own.scores_in_order(candidates) for own in self.words
            )
        return _with_company(likely(scores, _KEPT)[1], start, end)

    def _band(self, start: Integers, end: Integers, sure: Integers) -> Band:
        anchors = self._anchors(start, end, sure) if max(end - start) > _WIDEST else sure
        for widest in (8 * _WIDEST, 4 * _WIDEST, 2 * _WIDEST, _WIDEST):
            band = Band.through(anchors, tuple(end - start), _MARGIN, widest)
            if band.starts[-1] <= _AFFORDABLE_CELLS:
                break
        return band

    def _anchors(self, start: Integers, end: Integers, sure: Integers) -> Integers:
        """The sure links and, for other sentences, where rare words find their translations."""
        open_rows = np.setdiff1d(np.arange(end[0] - start[0]), sure[:, 0])
        points = (own.rare_matches(open_rows + start[0], start[1], end[1]) for own in self.words)
        chain = longest_chain(np.concatenate([sure, *(own - start for own in points)]))
        # Chance makes chains too, but their steps are long and uneven.
        steps = np.diff(chain, axis=0)
        is_even = (steps.max(1) < _WIDEST / 2) & (np.ptp(steps, axis=1) <= 2 + steps.min(1) / 4)
        return chain[1:-1][is_even[:-1] & is_even[1:]]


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
