"""Guided alignment (Garg et al. 2019): telling attention which source piece to look at.

Word-based statistics find a rare word's translation from one or two sentences, where a network
would rather learn those sentences by heart. The guide is IBM Model 1, drawn to the diagonal.
"""

from dataclasses import dataclass, replace

import numpy as np
import torch

from manyways.ragged import Integers, Ragged, spans
from manyways.training.examples import Batch, Examples, References

ITERATIONS = 5
DIAGONAL_PULL = 3.0
# How much a piece may be explained by its frequency alone, as articles and the like must be.
UNALIGNED_WEIGHT = 0.1
# Counts that each source piece starts with: on itself, and spread over all other pieces.
COPY_COUNT, SPREAD_COUNT = 1.0, 3.0
MOST_LINKS = 10_000_000
_LEAST_COUNT = 0.01


@dataclass(frozen=True)
class _Links:
    """Every target piece of some pairs with every source piece of its own pair."""

    keys: Integers
    targets: Integers
    source_positions: Integers
    priors: np.ndarray


class Aligner:
    def __init__(self, references: References) -> None:
        sides = references.vocabularies
        self.source_size, self.target_size = len(sides.source), len(sides.target)
        most_pairs = int(MOST_LINKS / np.mean(references.lengths**2.0)) + 1
        corpus = references.corpus.sample(most_pairs)
        sources = Ragged.of(sides.source.encode(list(corpus.sources)))
        targets = Ragged.of(sides.target.encode(list(corpus.targets)))
        frequencies = np.bincount(targets.tokens, minlength=self.target_size) + 0.1
        self.unaligned = UNALIGNED_WEIGHT * frequencies / frequencies.sum()
        same = np.array([sides.target.ids.get(piece, -1) for piece in sides.source.pieces])
        copy_keys = (same * self.source_size + np.arange(len(same)))[same >= 0]

        links = self._links(sources, targets)
        keys, entries = np.unique(np.concatenate([links.keys, copy_keys]), return_inverse=True)
        entries, copies = np.split(entries, [len(links.keys)])
        source_of = keys % self.source_size
        probabilities = np.full(len(keys), 1 / self.target_size, np.float32)
        probabilities[copies] += 0.01
        for _ in range(ITERATIONS):
            shares = self._shares(links, probabilities[entries], targets)
            counts = np.bincount(entries, shares, len(keys))
            counts[copies] += COPY_COUNT
            totals = np.bincount(source_of, counts, self.source_size) + SPREAD_COUNT
            self.floors = SPREAD_COUNT / self.target_size / totals
            probabilities = (counts / totals[source_of] + self.floors[source_of]).astype(np.float32)
        kept = counts >= min(_LEAST_COUNT, counts.max())
        self.keys, self.probabilities = keys[kept], probabilities[kept]

    def guide(self, sources: Ragged, targets: Ragged) -> np.ndarray:
        """`[pairs, target position, source position]`. A row sums to at most 1."""
        links = self._links(sources, targets)
        entries = np.searchsorted(self.keys, links.keys).clip(max=len(self.keys) - 1)
        floors = self.floors[links.keys % self.source_size]
        found = np.where(self.keys[entries] == links.keys, self.probabilities[entries], floors)
        guide = np.zeros((len(sources), targets.lengths.max(), sources.lengths.max()), np.float32)
        places = targets.rows[links.targets], targets.positions[links.targets]
        guide[*places, links.source_positions] = self._shares(links, found, targets)
        return guide

    def _links(self, sources: Ragged, targets: Ragged) -> _Links:
        widths = sources.lengths[targets.rows]
        in_source = spans(sources.starts[targets.rows], widths)
        in_target = np.repeat(np.arange(len(widths)), widths)
        distances = _relative_places(sources)[in_source] - _relative_places(targets)[in_target]
        priors = np.exp(-DIAGONAL_PULL * np.abs(distances))
        priors /= np.bincount(in_target, priors)[in_target]
        keys = targets.tokens[in_target] * self.source_size + sources.tokens[in_source]
        return _Links(keys, in_target, sources.positions[in_source], priors)

    def _shares(self, links: _Links, probabilities: np.ndarray, targets: Ragged) -> np.ndarray:
        joint = probabilities * links.priors
        totals = np.bincount(links.targets, joint) + self.unaligned[targets.tokens]
        return joint / totals[links.targets]


def _relative_places(sequences: Ragged) -> np.ndarray:
    return ((sequences.positions + 0.5) / sequences.lengths[sequences.rows]).astype(np.float32)


class Guided:
    """Any examples, with a guide of this weight for attention."""

    def __init__(self, examples: Examples, references: References, weight: float) -> None:
        self.examples, self.lengths, self.weight = examples, examples.lengths, weight
        self.aligner, self.end = Aligner(references), references.vocabularies.target.end

    def batch(self, indices: Integers, random: np.random.Generator) -> Batch:
        batch = self.examples.batch(indices, random)
        following = np.roll(batch.prefix.tokens, -1)
        following[batch.prefix.starts - 1] = self.end
        guide = self.aligner.guide(batch.source, Ragged(following, batch.prefix.lengths))
        return replace(batch, guide=torch.from_numpy(guide * self.weight))
