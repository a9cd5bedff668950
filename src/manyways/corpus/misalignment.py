"""Pairs whose sides probably do not translate each other.

The corpus is compared with a copy of itself whose targets are moved. That shows what a wrong pair
looks like in these two languages, and so what share of the corpus looks like one. A clean corpus
gives a share near none, and then only overwhelming evidence counts. A pair is never doubted for
a mere lack of evidence, which is all that rare words give.
"""

import numpy as np

from manyways.corpus.pairs import Corpus
from manyways.corpus.translation_table import learn_tables, learnable, stems_of
from manyways.corpus.word_evidence import Concordance, odds_in_order
from manyways.ragged import Integers

MISALIGNED = "probably misaligned"
FEWEST_PAIRS, FEWEST_WORDS = 200, 3
_SAMPLE, _PAIRS_AT_ONCE = 10_000, 10_000
# So many free translations, as a share of all pairs, are expected to look like wrong ones.
_FREE_TRANSLATIONS = 0.005
ROUNDS = 2
_LEAST_ODDS = 1.0
_LEAST_EVIDENCE = -1.0


def probably_misaligned(corpus: Corpus) -> np.ndarray:
    """For each pair, whether it is likelier to be two unrelated sentences than a translation."""
    found = np.zeros(len(corpus), bool)
    drawn = np.sort(np.random.default_rng(0).permutation(len(corpus))[:_SAMPLE])
    sample = _Pairs(corpus, drawn)
    if len(sample.places) < FEWEST_PAIRS:
        return found
    judge = _Judge(sample)
    found[sample.places] = judge.doubts(judge.of_sample)
    rest = np.setdiff1d(np.arange(len(corpus)), drawn)
    for start in range(0, len(rest), _PAIRS_AT_ONCE):
        pairs = _Pairs(corpus, rest[start : start + _PAIRS_AT_ONCE])
        found[pairs.places] = judge.doubts(judge.evidence(pairs))
    return found


class _Pairs:
    """Those of some pairs that are long enough to judge. `places` are theirs in the corpus."""

    def __init__(self, corpus: Corpus, places: Integers) -> None:
        texts = list(corpus.sources.take(places)), list(corpus.targets.take(places))
        stems = [stems_of(side) for side in texts]
        kept = np.flatnonzero(np.minimum(stems[0].lengths, stems[1].lengths) >= FEWEST_WORDS)
        self.places, self.stems = places[kept], [side.take(kept) for side in stems]
        self.lengths = np.log([np.fromiter(map(len, side), float)[kept] + 5 for side in texts])


class _Judge:
    def __init__(self, sample: _Pairs) -> None:
        count, self.sample = len(sample.places), sample
        self.ratio = np.median(sample.lengths[1] - sample.lengths[0])
        trusted = np.arange(count)
        # Wrong pairs that were learnt from look less wrong, so the second table is without them.
        for _ in range(ROUNDS):
            self.learnt = trusted[learnable(*(own.take(trusted) for own in sample.stems))]
            self.tables = learn_tables([own.take(self.learnt) for own in sample.stems], sample.stems)
            self.of_sample = self.evidence(sample)
            moved = self.evidence(sample, np.roll(np.arange(count), count // 3))
            self.weights, self.wrong_share = _fit(self.of_sample, moved)
            trusted = np.flatnonzero(self.of_sample @ self.weights > 0)

    def evidence(self, pairs: _Pairs, targets: Integers | None = None) -> np.ndarray:
        """A row of features for each pair, or for each source with one of the `targets`."""
        every = np.arange(len(pairs.places))
        orders = every, every if targets is None else targets
        stems = [own.take(order) for own, order in zip(pairs.stems, orders, strict=True)]
        words = np.zeros(len(every))
        for side, order in enumerate(orders):
            first, end = (
                self.learnt.searchsorted(order + n) * (pairs is self.sample) for n in (0, 1)
            )
            expected = self.tables[side].expectations(stems[side], first, end)
            words += odds_in_order(expected, Concordance(stems[1 - side]), every, every + 1) / 2
        source, target = pairs.lengths[0], pairs.lengths[1][orders[1]]
        misfit = np.abs(target - source - self.ratio) / np.sqrt(
            0.5 + 40 * np.exp(-(source + target) / 2)
        )
        size = np.sqrt(stems[0].lengths + stems[1].lengths)
        return np.stack([words, words / size, np.minimum(misfit, 1), size, 1 + 0 * size], axis=1)

    def doubts(self, evidence: np.ndarray) -> np.ndarray:
        share = max(self.wrong_share - _FREE_TRANSLATIONS, self.wrong_share / 10)
        odds = np.log(share / (1 - share)) - evidence @ self.weights
        return (odds > np.log(_LEAST_ODDS)) & (evidence[:, 0] < _LEAST_EVIDENCE)


def _fit(given: np.ndarray, wrong: np.ndarray) -> tuple[np.ndarray, float]:
    """The weights of a logistic regression of right pairs against wrong ones, and the share of the
    `given` ones that are wrong, by expectation maximisation.
    """
    rows, weights, share = np.concatenate([given, wrong]), np.zeros(given.shape[1]), 0.05
    labels, is_right = np.arange(len(rows)) < len(given), np.ones(len(given))
    for turn in range(40):
        counts = np.concatenate([is_right / is_right.mean(), np.ones(len(wrong))])
        chances = _logistic(rows @ weights)
        curvature = (rows.T * counts * chances * (1 - chances)) @ rows + np.eye(len(weights))
        weights += np.linalg.solve(curvature, rows.T @ (counts * (labels - chances)) - weights)
        if turn >= 8:
            is_right = _logistic(given @ weights - np.log(share / (1 - share)))
            share = float(np.clip(1 - is_right.mean(), 1e-4, 0.5))
    return weights, share


def _logistic(odds: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(odds / 2)) / 2
