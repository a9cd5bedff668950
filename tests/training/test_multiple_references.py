import numpy as np
import pytest

from manyways.corpus.pairs import Corpus
from manyways.models.recipe import Recipe
from manyways.models.vocabulary import Vocabularies, learn_vocabulary
from manyways.training.multiple_references import MultipleReferences
from manyways.workflows.preparation import references_of
from tests.support import dense

ANSWERS = {"I see": 0.5, "I look": 0.3, "we see": 0.2}


def test_the_distributions_along_each_reference_multiply_to_its_weight():
    pairs = [*(("veo", answer) for answer in ANSWERS), ("miro", "I look")]
    corpus = Corpus.of(pairs).weighted([*ANSWERS.values(), 1])
    vocabulary = learn_vocabulary([text for pair in pairs for text in pair], 400)
    references = references_of(corpus, Vocabularies(vocabulary, vocabulary), Recipe())
    batch = MultipleReferences(references).batch(np.arange(4), np.random.default_rng(0))
    rows = dense(batch.targets[0], len(vocabulary))
    written = np.concatenate(vocabulary.encode([answer for _, answer in pairs]))
    chances = np.multiply.reduceat(rows[np.arange(len(rows)), written], batch.prefix.starts)
    assert chances == pytest.approx([*ANSWERS.values(), 1])
    assert rows.sum(1) == pytest.approx(1)
