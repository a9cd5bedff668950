"""Subword regularisation: now and then, a piece is shown as two smaller ones that spell it.

Most words of a small corpus are seen once. Their parts then learn what the words mean, and a word
that training never saw is made of those parts (compare Provilkov et al. 2020).
"""

import numpy as np

from manyways.models.vocabulary import SentencePieceVocabulary, Vocabulary
from manyways.ragged import Integers, Ragged


class PieceSplitter:
    """Splits only pieces that were learnt from the corpus, and only into such pieces."""

    def __init__(self, vocabulary: Vocabulary, rate: float) -> None:
        is_ours = isinstance(vocabulary, SentencePieceVocabulary)
        first = vocabulary.unknown or 0 if is_ours else len(vocabulary)
        own = {piece: number for number, piece in enumerate(vocabulary.pieces[first:], first)}

        def halves(piece: str) -> list[int]:
            cuts = [(piece[:cut], piece[cut:]) for cut in range(2, len(piece)) if piece in own]
            return [own[half] for cut in cuts if own.keys() >= set(cut) for half in cut]

        self.rate, self.halves = rate, Ragged.of(list(map(halves, vocabulary.pieces)))

    def split(self, sequences: Ragged, random: np.random.Generator) -> tuple[Ragged, Integers]:
        """Return the new sequences, and the old place of each of their pieces."""
        tokens, choices = sequences.tokens, self.halves.lengths[sequences.tokens] // 2
        chosen = (choices > 0) & (random.random(len(tokens)) < self.rate)
        picks = self.halves.starts[tokens[chosen]] + 2 * random.integers(choices[chosen])
        origins = np.repeat(np.arange(len(tokens)), 1 + chosen)
        new = tokens[origins]
        new[chosen[origins]] = self.halves.tokens[(picks[:, None] + [0, 1]).ravel()]
        return Ragged(new, np.bincount(sequences.rows[origins])), origins
