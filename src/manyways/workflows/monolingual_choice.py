"""Which monolingual sentences are worth back-translating, when there is no time for all."""

from collections import defaultdict
from itertools import chain, count, islice

import numpy as np
import regex

from manyways.corpus.pairs import Texts
from manyways.ragged import Ragged
from manyways.text.profile import Side
from manyways.translation.selection import by_worth

_WORD = regex.compile(r"[\p{L}\p{M}]+")
_MOST_CANDIDATES = 500_000
_MOST_REFERENCES = 100_000
# A sentence counts as this many words longer, or a short one would win by a single word.
_PRIOR_WORDS = 8
_NEAR_SHARE = 0.1
# Candidates for each sentence that is wanted.
_MOST_TO_CHOOSE_FROM = 10


def most_useful(sentences: Texts, references: Texts, wanted: int) -> Texts:
    """Choose, from the half nearest the domain, those that bring most new words, the best first.

    The nearest alone mostly repeat the references' words, and bring fewer than random sentences do.
    """
    size = min(max(len(sentences) // 2, wanted), _MOST_TO_CHOOSE_FROM * wanted, len(sentences))
    near = _nearest_first(sentences, references).take(np.arange(size))
    known = islice(references, _MOST_REFERENCES)
    order = by_worth(list(near), range(size), known, Side(), wanted)
    return near.take(np.fromiter(order, np.int64))


def _nearest_first(sentences: Texts, references: Texts) -> Texts:
    """Order shuffled sentences by how much likelier their words are in the references' domain.

    This is Moore and Lewis's (2010) criterion. The domain is first that of the references, and then
    that of the nearest sentences too, so that its words which the references lack also count.
    """
    numbers: dict[str, int] = defaultdict(count().__next__)

    def words(texts: Texts, most: int) -> Ragged:
        first = texts.take(np.arange(min(len(texts), most)))
        return Ragged.of([[numbers[w] for w in _WORD.findall(text.casefold())] for text in first])

    known, own = words(references, _MOST_REFERENCES), words(sentences, _MOST_CANDIDATES)

    def shares(texts: Ragged) -> np.ndarray:
        return np.bincount(texts.tokens, minlength=len(numbers)) / max(len(texts.tokens), 1)

    chances = shares(own)[own.tokens]

    def ranked(domain: np.ndarray) -> np.ndarray:
        gains = np.log((1 + domain[own.tokens] / chances) / 2)
        totals = np.bincount(own.rows, gains, len(own))
        return np.argsort(-totals / (own.lengths + _PRIOR_WORDS), kind="stable")

    near = own.take(ranked(shares(known))[: round(_NEAR_SHARE * len(own))])
    order = ranked((shares(known) + shares(near)) / 2)
    return sentences.take(np.fromiter(chain(order, range(len(own), len(sentences))), np.int64))
