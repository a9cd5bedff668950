"""Pairs whose sides probably do not translate each other.

The corpus is compared with a copy of itself whose targets are moved. That shows what a wrong pair
looks like in these two languages, and so what share of the corpus is wrong. In a clean corpus or
file that share is near none, and then only overwhelming evidence counts, which idioms do not give.
A pair is never doubted for a mere lack of evidence, which is all that rare words give.
"""

import numpy as np

from manyways.corpus.link_model import leeway
from manyways.corpus.pairs import Corpus
from manyways.corpus.translation_table import learn_tables, learnable, stems_of
from manyways.corpus.word_evidence import Concordance, odds_in_order
from manyways.progress import log
from manyways.ragged import Integers

MISALIGNED = "probably misaligned"
FEWEST_PAIRS, FEWEST_WORDS = 200, 3
_SAMPLE, _PAIRS_AT_ONCE = 10_000, 5000
# The share of wrong pairs is estimated for so many at a time, helped by the whole corpus's.
_STRETCH, _PRIOR_PAIRS = 500, 5
# So many free translations, as a share of all pairs, are expected to look like wrong ones.
_FREE_TRANSLATIONS = 0.005
# The log odds of a pair's words below which it may be doubted, and below which it always is.
_SOME_EVIDENCE, _OVERWHELMING = -1.5, -12.0
# How often a given pair must beat a wrong one, for any judgement to be trusted.
_LEAST_SEPARATION = 0.7
_NEWTON_STEPS, _MIXTURE_STEPS = 8, 30


def probably_misaligned(corpus: Corpus) -> np.ndarray:
    """For each pair, whether it is likelier to be two unrelated sentences than a translation."""
    drawn = np.sort(np.random.default_rng(0).permutation(len(corpus))[:_SAMPLE])
    sample = _Pairs(corpus, drawn)
    if len(sample.places) < FEWEST_PAIRS:
        return np.zeros(len(corpus), bool)
    judge, rest = _Judge(sample), np.delete(np.arange(len(corpus)), drawn)
    if judge.separation < _LEAST_SEPARATION:
        log.warning(
            "These pairs agree in their words and lengths hardly better than unrelated sentences "
            "do, so the wrong ones cannot be told. Check that the two sides are in step."
        )
        return np.zeros(len(corpus), bool)
    # A pair that is too short to judge has no odds either way.
    words, odds = np.zeros((2, len(corpus)))
    words[sample.places], odds[sample.places] = judge.odds(judge.of_sample)
    for start in range(0, len(rest), _PAIRS_AT_ONCE):
        pairs = _Pairs(corpus, rest[start : start + _PAIRS_AT_ONCE])
        words[pairs.places], odds[pairs.places] = judge.odds(judge.evidence(pairs))
    # A clean file, or a clean stretch of one, is not made suspect by the others.
    files = corpus.origins.places if corpus.origins else np.zeros(len(corpus), np.int64)
    places = np.arange(len(corpus))
    firsts = np.maximum.accumulate(places * (np.diff(files, prepend=0) != 0))
    stretches = np.cumsum((places - firsts) % _STRETCH == 0) - 1
    sizes = np.bincount(stretches) + _PRIOR_PAIRS
    shares = np.full(len(sizes), judge.wrong_share)
    for _ in range(_MIXTURE_STEPS):
        wrong = np.bincount(stretches, _chances_of_wrong(odds, shares[stretches]))
        shares = np.minimum((wrong + _PRIOR_PAIRS * judge.wrong_share) / sizes, judge.wrong_share)
    shares = np.maximum(shares - _FREE_TRANSLATIONS, shares / 10)
    is_likely = (_chances_of_wrong(odds, shares[stretches]) > 0.5) & (words < _SOME_EVIDENCE)
    return is_likely | ((words < _OVERWHELMING) & (_chances_of_wrong(odds, 0.01) > 0.5))


class _Pairs:
    """Those of some pairs that are long enough to judge. `places` are theirs in the corpus."""

    def __init__(self, corpus: Corpus, places: Integers) -> None:
        texts = list(corpus.sources.take(places)), list(corpus.targets.take(places))
        stems = [stems_of(side) for side in texts]
        kept = np.flatnonzero(np.minimum(stems[0].lengths, stems[1].lengths) >= FEWEST_WORDS)
        self.places, self.stems = places[kept], [side.take(kept) for side in stems]
        self.lengths = np.log([np.fromiter(map(len, side), float)[kept] + 5 for side in texts])


class _Judge:
    """Tells right pairs from wrong ones, as a sample of the corpus shows them."""

    def __init__(self, sample: _Pairs) -> None:
        self.sample, every = sample, np.arange(len(sample.places))
        self.ratio, trusted = np.median(sample.lengths[1] - sample.lengths[0]), every
        # Wrong pairs that were learnt from look less wrong, so the second tables are without them.
        for _ in range(2):
            sources, targets = (own.take(trusted) for own in sample.stems)
            self.learnt = trusted[learnable(sources, targets)]
            self.tables = learn_tables(
                [own.take(self.learnt) for own in sample.stems], sample.stems
            )
            self.of_sample = self.evidence(sample)
            moved = self.evidence(sample, np.roll(every, len(every) // 3))
            self.weights, self.wrong_share = _fit(self.of_sample, moved)
            odds = self.of_sample @ self.weights
            trusted = np.flatnonzero(odds > 0)
        self.separation = np.sort(moved @ self.weights).searchsorted(odds).mean() / len(odds)

    def evidence(self, pairs: _Pairs, targets: Integers | None = None) -> np.ndarray:
        """A row of features for each pair, or for each source with one of the `targets`."""
        every = np.arange(len(pairs.places))
        orders = every, every if targets is None else targets
        stems = [own.take(order) for own, order in zip(pairs.stems, orders, strict=True)]
        words = np.zeros(len(every))
        for side, order in enumerate(orders):
            first = self.learnt.searchsorted(order)
            end = self.learnt.searchsorted(order + 1) if pairs is self.sample else first
            expected = self.tables[side].expectations(stems[side], first, end)
            words += odds_in_order(expected, Concordance(stems[1 - side]), every, every + 1) / 2
        source, target = pairs.lengths[0], pairs.lengths[1][orders[1]]
        misfit = np.abs(target - source - self.ratio) / leeway((source + target) / 2)
        size = np.sqrt(stems[0].lengths + stems[1].lengths)
        return np.stack([words, words / size, misfit.clip(max=1), size, np.ones(len(size))], axis=1)

    def odds(self, evidence: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The log odds that each pair is right: by its words alone, and by all its features."""
        return evidence[:, 0], evidence @ self.weights


def _fit(given: np.ndarray, wrong: np.ndarray) -> tuple[np.ndarray, float]:
    """Fit a logistic regression of right pairs against wrong ones, and the share that is wrong.

    Which of the given pairs are right is not known, so this is expectation maximisation.
    """
    rows, weights, share = np.concatenate([given, wrong]), np.zeros(given.shape[1]), 0.05
    labels, is_right = np.arange(len(rows)) < len(given), np.ones(len(given))
    for step in range(_NEWTON_STEPS + _MIXTURE_STEPS):
        counts = np.concatenate([is_right / is_right.mean(), np.ones(len(wrong))])
        chances = _logistic(rows @ weights)
        curvature = (rows.T * counts * chances * (1 - chances)) @ rows + np.eye(len(weights))
        weights += np.linalg.solve(curvature, rows.T @ (counts * (labels - chances)) - weights)
        if step >= _NEWTON_STEPS:
            is_right = 1 - _chances_of_wrong(given @ weights, share)
            share = float(np.clip(1 - is_right.mean(), 1e-4, 0.5))
    return weights, share


def _chances_of_wrong(odds: np.ndarray, share: np.ndarray | float) -> np.ndarray:
    return _logistic(np.log(share / (1 - share)) - odds)


def _logistic(odds: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(odds / 2)) / 2
