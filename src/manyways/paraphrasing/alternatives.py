"""Which pieces a teacher may offer in place of a reference's own.

Along a reference, no path shows what follows another piece, so no check of a whole paraphrase can
catch one that changes the meaning. These rules keep such pieces out beforehand.
"""

from collections.abc import Iterable, Iterator

import numpy as np
import torch
from torch import Tensor

from manyways.models.vocabulary import Vocabulary
from manyways.ragged import Integers, Ragged

# Finite, so that the likeliest few are still pieces, and not padding, where hardly any is allowed.
_BARRED = -1e4


class Alternatives:
    """Rules for logits whose columns stand for `pieces`, among which are all the references'."""

    def __init__(self, vocabulary: Vocabulary, pieces: Integers) -> None:
        self.columns = np.zeros(len(vocabulary), np.int64)
        self.columns[pieces] = np.arange(len(pieces))
        spellings = [vocabulary.spellings[piece].decode(errors="replace") for piece in pieces]
        self.is_word = np.array([text[:1] == " " and text[1:].isalpha() for text in spellings])
        self.is_small = np.array([text.islower() for text in spellings])
        self.goes_on = np.array([text[:1].isalnum() for text in spellings])

    def restricted(self, blocks: Iterable[Tensor], references: Ragged) -> Iterator[Tensor]:
        """Yield each block of the references' logits, with only the allowed pieces left.

        A whole word may give way to another in the same case, but no name or figure. The other must
        not come later in the sentence, since it would teach leaving out what lies between.
        """
        own = self.columns[references.tokens]
        places, ends = np.arange(len(own)), references.lengths.cumsum()[references.rows] - 1
        is_first = references.positions == 0
        is_whole = self.is_word[own] & ~self.goes_on[own[np.minimum(places + 1, ends)]]
        is_open = is_whole & (self.is_small[own] | is_first)
        later = np.minimum(places[:, None] + np.arange(references.lengths.max()), ends[:, None])
        start = 0
        for logits in blocks:
            rows = places[start : (start := start + len(logits))]
            allowed = self.is_word & (self.is_small != is_first[rows, None]) & is_open[rows, None]
            np.put_along_axis(allowed, own[later[rows]], False, 1)
            np.put_along_axis(allowed, own[rows, None], True, 1)
            yield logits.masked_fill_(torch.from_numpy(~allowed).to(logits.device), _BARRED)
