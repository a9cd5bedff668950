"""The work that every tool is given."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

import manyways
from benchmarks.peers import LONGEST_SENTENCE, write_pieces
from manyways.corpus.pairs import Corpus
from manyways.models.recipe import Recipe
from manyways.models.vocabulary import Vocabularies, learn_vocabulary
from manyways.training.examples import piece_counts

PAIRS = 8000
# For the peers, `batch_tokens` counts real target tokens.
RECIPE = Recipe(
    encoder_layers=3,
    decoder_layers=3,
    width=256,
    feed_forward_width=1024,
    heads=4,
    vocabulary_size=4000,
    joint_vocabulary=False,
    dropout=0.3,
    name_swapping=0.0,
    word_swapping=0.0,
    placeholders=0.0,
    guided_alignment=0.0,
    optimiser="adamw",
    learning_rate=5e-4,
    batch_tokens=2000,
)


@dataclass(frozen=True)
class Workload:
    corpus: Corpus
    vocabularies: Vocabularies

    @classmethod
    def read(cls, prefix: Path) -> "Workload":
        corpus = manyways.read_corpus(prefix, source_language="sw", target_language="en")
        corpus = corpus.take(np.arange(PAIRS))
        sides = (corpus.sources, corpus.targets)
        source, target = (learn_vocabulary(list(side), RECIPE.vocabulary_size) for side in sides)
        longer = np.maximum(piece_counts(sides[0], source), piece_counts(sides[1], target))
        fitting = corpus.take(np.flatnonzero(longer <= LONGEST_SENTENCE))
        return cls(fitting, Vocabularies(source, target))

    def write_pieces(self, folder: Path) -> None:
        """`source` and `target`, cut into pieces, so that all tools count the same tokens."""
        write_pieces(folder / "source", self.corpus.sources, self.vocabularies.source)
        write_pieces(folder / "target", self.corpus.targets, self.vocabularies.target)

    def token_counts(self) -> tuple[np.ndarray, np.ndarray]:
        return (
            piece_counts(self.corpus.sources, self.vocabularies.source),
            piece_counts(self.corpus.targets, self.vocabularies.target),
        )

    def operations_per_target_token(self) -> float:
        """In the linear layers, forward and backward, with no padding."""
        sources, targets = self.token_counts()
        # A decoder layer's keys and values for the source count with the encoder's.
        layer = 6 * RECIPE.width**2 + 2 * RECIPE.width * RECIPE.feed_forward_width
        per_source = RECIPE.encoder_layers * layer
        per_target = RECIPE.decoder_layers * layer + RECIPE.width * RECIPE.vocabulary_size
        return 6 * (per_source * sources.sum() / targets.sum() + per_target)
