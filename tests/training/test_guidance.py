"""Word alignments, and what is done with them, on a made-up language whose truth is known."""

import random
from dataclasses import replace

import numpy as np
import pytest
import torch

from manyways.corpus.pairs import Corpus
from manyways.models.recipe import Recipe
from manyways.ragged import Ragged
from manyways.text.spans import PLACEHOLDERS
from manyways.training.distributed import SINGLE_PROCESS
from manyways.training.examples import Batch
from manyways.training.guidance import with_guidance
from manyways.training.learner import Learner
from manyways.training.objective import Targets
from manyways.training.optimiser import Optimiser
from manyways.workflows.preparation import new_network, references_of
from tests.support import MICRO, dense

CHANCE = random.Random(0)
LEXICON = {
    "".join(CHANCE.choices("bdgaeo", k=7)): "".join(CHANCE.choices("ptkiuy", k=7))
    for _ in range(900)
}
SENTENCES = [CHANCE.sample(sorted(LEXICON), 3) for _ in range(2000)]
# The first two words change places, and "the" translates nothing.
CORPUS = Corpus.of(
    (f"{a} {b} {c}", f"{LEXICON[b]} {LEXICON[a]} the {LEXICON[c]}") for a, b, c in SENTENCES
)
RECIPE = Recipe(**MICRO, head_start=False, dropout=0.0, placeholders=0.0)
SOME = np.arange(100)


@pytest.fixture(scope="module")
def references():
    return references_of(CORPUS, new_network(CORPUS, RECIPE, None).vocabularies, RECIPE)


def guided(references, examples=None, **settings):
    return with_guidance(examples or references, references, RECIPE.model_copy(update=settings))


def test_the_guide_points_at_each_words_translation(references):
    batch = guided(references, word_swapping=0, guided_alignment=1).batch(SOME, None)
    vocabulary, right = references.vocabularies.target, []
    for source, prefix, guide in zip(
        batch.source.lists(), batch.prefix.lists(), batch.guide, strict=True
    ):
        source_words, target_words = (
            np.cumsum([vocabulary.spellings[piece][:1] == b" " for piece in pieces]) - 1
            for pieces in (source, prefix[1:])
        )
        found = source_words[guide.argmax(1)[: len(target_words)]]
        right += (found == np.array([1, 0, -1, 2])[target_words])[target_words != 2].tolist()
        assert not guide[len(prefix) :].any()
        assert not guide[:, len(source) :].any()
    assert np.mean(right) > 0.9
    assert batch.guide.sum(2).max() <= 1


def test_attention_learns_to_follow_the_guide_without_a_change_in_the_reported_loss(references):
    examples = guided(references, word_swapping=0)
    batch, losses, agreement = examples.batch(SOME, None), [], []
    for source in (references, examples):
        network = new_network(CORPUS, RECIPE, None)
        learner, optimiser = (
            Learner(network, SINGLE_PROCESS),
            Optimiser(network, RECIPE, torch.float32),
        )
        for update in range(25):
            loss, tokens = learner.backward(source, [SOME], np.random.default_rng(0))
            optimiser.step(0.01, tokens)
            losses += [loss] * (update == 0)
        _, attention = network.with_alignment(batch.source, batch.prefix)
        agreement.append((attention * batch.guide).sum().item())
    assert losses[0] == pytest.approx(losses[1])
    assert agreement[1] > 1.5 * agreement[0]


def test_swapped_pairs_are_new_and_still_translate_each_other(references):
    batch = guided(references, word_swapping=0.5).batch(SOME, np.random.default_rng(0))
    vocabulary, (targets,) = references.vocabularies.target, batch.targets
    written = Ragged(targets.pieces[:, 0].numpy(), batch.prefix.lengths)
    assert written.shifted(vocabulary.start).lists() == batch.prefix.lists()
    sources = [vocabulary.decode(pieces).split() for pieces in batch.source.lists()]
    assert sum(source not in SENTENCES for source in sources) > 50
    right = [
        vocabulary.decode(pieces) == f"{LEXICON[b]} {LEXICON[a]} the {LEXICON[c]}"
        for (a, b, c), pieces in zip(sources, written.lists(), strict=True)
    ]
    assert np.mean(right) > 0.9


def test_a_placeholder_stands_for_the_same_word_on_both_sides(references):
    examples = guided(replace(references, masks_spans=True), placeholders=1.0, word_swapping=0)
    batch = examples.batch(SOME, np.random.default_rng(0))
    vocabulary, replaced, right = references.vocabularies.target, 0, []
    for rows in zip(batch.source.lists(), batch.prefix.lists(), strict=True):
        source, target = (vocabulary.decode(row).split() for row in rows)
        assert sorted(set(source) - set(LEXICON)) == sorted(set(target) & set(PLACEHOLDERS))
        right.append({LEXICON.get(word, word) for word in source} == set(target) - {"the"})
        replaced += len(set(source) & set(LEXICON)) < 3
    assert 30 < replaced < 90
    assert np.mean(right) > 0.9


@pytest.mark.parametrize("whole", [False, True])
def test_soft_targets_stay_with_their_pieces_and_new_words_are_certain(references, whole):
    size = len(references.vocabularies.target)

    class Soft:
        lengths = references.lengths

        def batch(self, indices, random):
            first, second = (references.batch(half, random) for half in np.split(indices, 2))
            pieces = torch.nn.functional.pad(first.targets[0].pieces, (0, 1))
            soft = Targets(pieces, torch.tensor([0.75, 0.25]).repeat(len(pieces), 1))
            if whole:
                soft = Targets(None, torch.from_numpy(dense(soft, size)))
            return Batch.join([Batch(first.source, first.prefix, [soft]), second])

    hard = guided(references).batch(SOME, np.random.default_rng(0))
    mixed = guided(references, Soft()).batch(SOME, np.random.default_rng(0))
    rows = np.concatenate([dense(part, size) for part in mixed.targets])
    assert rows.argmax(1).tolist() == hard.targets[0].pieces[:, 0].tolist()
    np.testing.assert_allclose(rows.sum(1), 1)
    assert set(rows[: len(mixed.targets[0])].max(1)) == {0.75, 1}
