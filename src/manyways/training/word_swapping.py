"""Teaching a model that words translate one by one, not only in the sentences that it has seen.

A word and its translation are sometimes replaced, together, by another such pair from the corpus.
The new word is one that has followed the same piece somewhere, so the sentence often stays
grammatical (compare Fadaee et al. 2017).
"""

from collections import defaultdict

import numpy as np

from manyways.training.word_matches import Changes, Context, Match, Pieces, WordMatcher

_PAIRS_AT_ONCE = 500


class WordSwapper:
    def __init__(self, matcher: WordMatcher, rate: float) -> None:
        self.rate, aligner = rate, matcher.aligner
        found: dict[Context, dict[tuple[Pieces, Pieces], None]] = defaultdict(dict)
        for start in range(0, len(aligner.sources), _PAIRS_AT_ONCE):
            rows = range(start, min(start + _PAIRS_AT_ONCE, len(aligner.sources)))
            sources, targets = aligner.sources.take(rows), aligner.targets.take(rows)
            for match in matcher.matches(sources, targets):
                if not match.is_common:
                    found[match.context][match.pieces(sources, targets)] = None
        self.word_pairs = {context: list(pairs) for context, pairs in found.items()}

    def changes(self, matches: list[Match], random: np.random.Generator) -> Changes:
        return {
            match: pairs[random.integers(len(pairs))]
            for match in matches
            if not match.is_common
            and random.random() < self.rate
            and (pairs := self.word_pairs.get(match.context))
        }
