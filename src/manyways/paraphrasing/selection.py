"""The paraphrase pairs that teach most, for a budget too small to read them all."""

import numpy as np

from manyways.corpus.pairs import Corpus
from manyways.paraphrasing.fidelity import Facts

# Lengths are compared loosely, so that some long sentences get in too.
LENGTH_NOISE = 0.35
_PIECES_IN_A_WORD = 1.5


def most_instructive(corpus: Corpus, language: str, pieces: int) -> Corpus:
    """About `pieces` worth of short pairs whose sides differ in words but agree in facts.

    A pair that adds or loses a fact teaches the paraphraser to make things up.
    """
    words = np.array([max(len(side.split()) for side in pair) for pair in corpus])
    costs = 1 + _PIECES_IN_A_WORD * words
    if costs.sum() <= pieces:
        return corpus
    keys = words * np.exp(np.random.default_rng(0).normal(0, LENGTH_NOISE, len(words)))
    chosen, left = [], float(pieces)
    for index in np.argsort(keys, kind="stable"):
        source, target = (
            Facts.of(side[index], language) for side in (corpus.sources, corpus.targets)
        )
        if source.words != target.words and source.agree_with(target):
            chosen.append(index)
            if (left := left - costs[index]) <= 0:
                break
    return corpus.take(np.sort(chosen)) if left < pieces / 2 else corpus
