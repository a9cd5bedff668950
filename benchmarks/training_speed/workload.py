"""The work that every tool is given."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

import manyways
from manyways.corpus.pairs import Corpus
from manyways.models.vocabulary import Vocabularies, learn_vocabulary
from manyways.training.examples import piece_counts

PAIRS = 8000
LAYERS, WIDTH, FEED_FORWARD_WIDTH, HEADS = 3, 256, 1024, 4
VOCABULARY_SIZE = 4000
DROPOUT = 0.3
TARGET_TOKENS_IN_A_BATCH = 2000
LONGEST_SENTENCE = 128


@dataclass(frozen=True)
class Workload:
    corpus: Corpus
    vocabularies: Vocabularies

    @classmethod
    def read(cls, prefix: Path) -> "Workload":
        corpus = manyways.read_corpus(prefix, source_language="sw", target_language="en")
        corpus = corpus.take(np.arange(PAIRS))
        sides = (corpus.sources, corpus.targets)
        source, target = (learn_vocabulary(list(side), VOCABULARY_SIZE) for side in sides)
        longer = np.maximum(piece_counts(sides[0], source), piece_counts(sides[1], target))
        fitting = corpus.take(np.flatnonzero(longer <= LONGEST_SENTENCE))
        return cls(fitting, Vocabularies(source, target))

    def write_pieces(self, folder: Path) -> None:
        """`source` and `target`, cut into pieces, so that all tools count the same tokens."""
        for name, texts, vocabulary in (
            ("source", self.corpus.sources, self.vocabularies.source),
            ("target", self.corpus.targets, self.vocabularies.target),
        ):
            encoded = vocabulary.encode(list(texts))
            lines = (" ".join(vocabulary.pieces[piece] for piece in ids[:-1]) for ids in encoded)
            (folder / name).write_text("\n".join(lines) + "\n", encoding="utf-8")

    def token_counts(self) -> tuple[np.ndarray, np.ndarray]:
        return (
            piece_counts(self.corpus.sources, self.vocabularies.source),
            piece_counts(self.corpus.targets, self.vocabularies.target),
        )

    def operations_per_target_token(self) -> float:
        """In the linear layers, forward and backward, with no padding."""
        sources, targets = self.token_counts()
        feed_forward = 2 * WIDTH * FEED_FORWARD_WIDTH
        per_source = LAYERS * (6 * WIDTH**2 + feed_forward)
        per_target = LAYERS * (6 * WIDTH**2 + feed_forward) + WIDTH * VOCABULARY_SIZE
        return 6 * (per_source * sources.sum() / targets.sum() + per_target)
