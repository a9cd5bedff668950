"""Learning from all the weighted translations of a source at once.

It is SMRT with the true references as the teacher: the decoder reads one of them, and at each
position learns how all those that began the same way go on.
"""

from collections import Counter
from dataclasses import replace

import numpy as np
import torch

from manyways.corpus.pairs import stable_hash
from manyways.ragged import Integers
from manyways.training.examples import Batch, References
from manyways.training.objective import Targets

MOST_CONTINUATIONS = 8


class MultipleReferences:
    """The references of a weighted corpus, where the pairs that share a source are one set."""

    def __init__(self, references: References) -> None:
        self.references, self.lengths = references, references.lengths
        self.keys = np.fromiter(map(stable_hash, references.corpus.sources), np.int64)
        self.order = np.argsort(self.keys, kind="stable")

    def batch(self, indices: Integers, random: np.random.Generator) -> Batch:
        batch, smoothing = self.references.batch(indices, random), self.references.smoothing
        (plain,) = batch.targets
        written = replace(batch.prefix, tokens=np.asarray(plain.pieces)[:, 0])
        pieces = written.tokens[:, None].repeat(MOST_CONTINUATIONS, 1)
        mass = np.zeros(pieces.shape, np.float32)
        mass[:, 0] = 1
        for index, path, start in zip(indices, written.lists(), written.starts, strict=True):
            for row, weights in enumerate(self._continuations(index, path), start):
                likeliest = dict(weights.most_common(MOST_CONTINUATIONS))
                pieces[row, : len(likeliest)] = list(likeliest)
                mass[row, : len(likeliest)] = list(likeliest.values())
        mass *= (1 - smoothing) / mass.sum(1, keepdims=True)
        targets = Targets(torch.from_numpy(pieces), torch.from_numpy(mass), smoothing)
        return replace(batch, targets=[targets])

    def _continuations(self, index: int, path: list[int]) -> list[Counter[int]]:
        """The weight of each next piece along a path. One with a swapped name is in no set."""
        corpus, vocabulary = self.references.corpus, self.references.vocabularies.target
        key = self.keys[index]
        first = self.keys.searchsorted(key, "left", self.order)
        end = self.keys.searchsorted(key, "right", self.order)
        numbers = self.order[first:end]
        answers = vocabulary.encode(list(corpus.targets.take(numbers))) if end > first + 1 else []
        if path not in answers:
            return []
        found: list[Counter[int]] = [Counter() for _ in path]
        for answer, weight in zip(answers, corpus.uses[numbers].tolist(), strict=True):
            for weights, piece, read in zip(found, answer, path, strict=False):
                weights[piece] += weight
                if piece != read:
                    break
        return found
