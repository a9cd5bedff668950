"""What the trainer learns from. Each way of training is another source of `Examples`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from manyways.corpus.pairs import Corpus, Texts
from manyways.models.vocabulary import Vocabularies, Vocabulary
from manyways.networks.hierarchical import ContextBatch
from manyways.ragged import Integers, Ragged
from manyways.text.alignment import Aligner
from manyways.text.spans import masked_pair
from manyways.training.name_swapping import NameSwapper
from manyways.training.objective import Targets

MOST_LINKS = 10_000_000
Pairs = list[tuple[str, str]]


@dataclass(frozen=True)
class Batch:
    """The decoder reads `prefix`, and `targets` say what should follow each of its tokens.

    `guide` says where attention should look, as `[pairs, target position, source position]`.
    `context` holds the pairs before each row's, and `earlier` the same for hierarchical attention.
    """

    source: Ragged
    prefix: Ragged
    targets: list[Targets]
    guide: Tensor | None = None
    context: Sequence[list[tuple[str, str]]] = ()
    earlier: ContextBatch | None = None

    @classmethod
    def join(cls, batches: list["Batch"]) -> "Batch":
        guides = [batch.guide for batch in batches if batch.guide is not None]
        return cls(
            Ragged.join([batch.source for batch in batches]),
            Ragged.join([batch.prefix for batch in batches]),
            [part for batch in batches for part in batch.targets],
            guide=_stacked(guides) if guides else None,
            context=[pairs for batch in batches for pairs in batch.context],
        )

    def rewritten(
        self, source: Ragged, target: Ragged, origins: Integers, is_new: np.ndarray
    ) -> "Batch":
        """Return the batch with other pieces. `origins` are the old places of the target's.

        A piece that `is_new` is certain, and the others keep their distributions.
        """
        parts, first = [], 0
        for part in self.targets:
            own = (origins >= first) & (origins < first + len(part))
            rows = np.flatnonzero(is_new[own])
            parts.append(part.take(origins[own] - first).certain_(rows, target.tokens[own][rows]))
            first += len(part)
        return Batch(source, target.shifted(self.prefix.tokens[0]), parts, context=self.context)


def _stacked(guides: list[Tensor]) -> Tensor:
    rows, columns = (max(guide.shape[axis] for guide in guides) for axis in (1, 2))
    return torch.cat([pad(g, (0, columns - g.shape[2], 0, rows - g.shape[1])) for g in guides])


class Examples(Protocol):
    @property
    def lengths(self) -> Integers:
        """For each example, the pieces in its longer side."""

    def batch(self, indices: Integers, random: np.random.Generator) -> Batch:
        """Make a batch, with no randomness but `random`, so that a resumed run gets the same."""


@dataclass(frozen=True)
class References:
    """Sentence pairs as they are. Text is cut into pieces a batch at a time, to spare memory."""

    corpus: Corpus
    vocabularies: Vocabularies
    lengths: Integers
    smoothing: float = 0.0
    swapper: NameSwapper | None = None
    masks_spans: bool = False
    context: int = 0

    def aligner(self, most_links: int = MOST_LINKS) -> Aligner:
        """Learn word alignments from as many pairs as have `most_links` possible links."""
        source, target = self.vocabularies.source, self.vocabularies.target
        sample = self.corpus.sample(int(most_links / np.mean(self.lengths**2.0)) + 1)
        sources = Ragged.of(source.encode(list(sample.sources)))
        targets = Ragged.of(target.encode(list(sample.targets)))
        return Aligner(sources, targets, source.pieces, target.pieces)

    def context_of(self, indices: Integers) -> list[list[tuple[str, str]]]:
        return self.corpus.context(indices, self.context) if self.context else []

    def varied(self, pairs: Pairs, random: np.random.Generator) -> Pairs:
        """Return the pairs with placeholders for their protected spans, and some names swapped."""
        if self.masks_spans:
            pairs = [masked_pair(source, target) for source, target in pairs]
        if self.swapper:
            pairs = [self.swapper.swap(source, target, random) for source, target in pairs]
        return pairs

    def batch(self, indices: Integers, random: np.random.Generator) -> Batch:
        pairs = self.varied(list(self.corpus.take(indices)), random)
        source = Ragged.of(self.vocabularies.source.encode([source for source, _ in pairs]))
        target = Ragged.of(self.vocabularies.target.encode([target for _, target in pairs]))
        prefix = target.shifted(self.vocabularies.target.start)
        targets = [Targets.smoothed(target.tokens, self.smoothing)]
        return Batch(source, prefix, targets, context=self.context_of(indices))


def piece_counts(texts: Texts, vocabulary: Vocabulary) -> Integers:
    encoded = (ids for chunk in texts.chunks() for ids in vocabulary.encode(chunk))
    return np.fromiter(map(len, encoded), np.int64, len(texts))
