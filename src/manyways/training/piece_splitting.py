"""Subword sampling: a piece is sometimes read as two shorter ones.

A frequent word is one piece, so a model never sees its stem or its ending, which are all that it
has to go on when it meets another form of that word.
"""

import numpy as np

from manyways.models.vocabulary import Vocabulary, is_byte_piece
from manyways.ragged import Ragged

_ROUNDS = 2


class PieceSplitter:
    def __init__(self, vocabulary: Vocabulary, rate: float) -> None:
        spellings = vocabulary.spellings
        pieces = {
            spelling: piece
            for piece, spelling in enumerate(spellings)
            if spelling and not is_byte_piece(vocabulary.pieces[piece])
        }
        cuts = [
            [
                (pieces[spelling[:cut]], pieces[spelling[cut:]])
                for cut in range(1, len(spelling))
                if spelling[:cut] in pieces and spelling[cut:] in pieces
            ]
            for spelling in spellings
        ]
        self.rate = rate
        self.cut_counts = np.array([len(own) for own in cuts])
        self.first_cuts = np.cumsum(self.cut_counts) - self.cut_counts
        self.halves = np.array([cut for own in cuts for cut in own], np.int64).reshape(-1, 2)

    def split(self, sequences: Ragged, random: np.random.Generator) -> Ragged:
        """The same text in more pieces."""
        for _ in range(_ROUNDS):
            tokens = sequences.tokens
            chosen = random.random(len(tokens)) < self.rate / _ROUNDS
            chosen &= self.cut_counts[tokens] > 0
            whole = tokens[chosen]
            pairs = np.stack([tokens, np.full_like(tokens, -1)], axis=1)
            pairs[chosen] = self.halves[
                self.first_cuts[whole] + random.integers(self.cut_counts[whole])
            ]
            added = np.bincount(sequences.rows[chosen], minlength=len(sequences))
            sequences = Ragged(pairs[pairs >= 0], sequences.lengths + added)
        return sequences
