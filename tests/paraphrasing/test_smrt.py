"""The exact mode is held to the published method, and the bank to the exact mode."""

from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from manyways import paraphrase
from manyways.corpus.pairs import Corpus
from manyways.models.folder import ModelFolder
from manyways.models.recipe import Recipe
from manyways.models.vocabulary import Vocabularies
from manyways.networks.storage import load_network
from manyways.paraphrasing import bank, sampling
from manyways.paraphrasing.bank import open_bank
from manyways.paraphrasing.exact import ExactPaths
from manyways.paraphrasing.paths import Paths, faithful
from manyways.paraphrasing.sampling import PathSampler, SamplingSettings
from manyways.paraphrasing.smrt import SimulatedReferences
from manyways.paraphrasing.sparse import LIKELIEST, sparsify_
from manyways.paraphrasing.teacher import Teacher, open_teacher
from manyways.ragged import Ragged
from manyways.training.hardware import Hardware
from manyways.training.name_swapping import NameSwapper
from manyways.training.objective import Targets, cross_entropy
from manyways.workflows.preparation import new_network, references_of
from manyways.workflows.presets import PUBLISHED_SAMPLING
from tests.support import MICRO, PAIRS, PHRASES, dense

CORPUS = Corpus.of(PAIRS[:40])
ALL = np.arange(len(CORPUS))
PUBLISHED = Recipe(**MICRO, **PUBLISHED_SAMPLING, smrt_paths=48)
FEW = Recipe(smrt_paths=2)
CPU = Hardware.choose("cpu", 1)


@pytest.fixture(scope="module")
def teacher(paraphraser_folder):
    return open_teacher(paraphraser_folder, "en")


@pytest.fixture(scope="module")
def exact(teacher):
    return ExactPaths(teacher, CORPUS.targets, PUBLISHED, CPU)


@pytest.fixture(scope="module")
def full_bank(teacher):
    return open_bank(teacher, CORPUS.targets, PUBLISHED, CPU)


@torch.no_grad()
def teacher_distributions(teacher, paths):
    network, vocabulary = load_network(teacher.writer).eval(), teacher.vocabulary
    references = Ragged.of(vocabulary.encode(list(CORPUS.targets)))
    return network.logits(network(references, paths.shifted(vocabulary.start))).softmax(1).numpy()


def test_exact_targets_are_the_teachers_whole_softmax_on_the_same_prefix(teacher, exact):
    _, paths = exact.draw(ALL, np.random.default_rng(0))
    expected = teacher_distributions(teacher, paths.tokens)
    np.testing.assert_allclose(paths.distributions.mass, expected, atol=1e-5)


def test_exact_paths_are_fresh_seeded_and_within_the_published_limits(teacher):
    recipe = PUBLISHED.model_copy(update={"smrt_temperature": 50.0})
    wild, vocabulary = (
        ExactPaths(teacher, CORPUS.targets, recipe, CPU),
        teacher.vocabulary,
    )
    first, again, other = (wild.draw(ALL, np.random.default_rng(seed))[1] for seed in (0, 0, 1))
    assert first.tokens.lists() == again.tokens.lists() != other.tokens.lists()

    mass = first.distributions.mass.numpy()
    ranks = (mass > mass[np.arange(len(mass)), first.tokens.tokens][:, None]).sum(1)
    assert 50 < ranks.max() < 100 + 2  # Two banned pieces may be ahead.
    for path, reference in zip(
        first.tokens.lists(), vocabulary.encode(list(CORPUS.targets)), strict=True
    ):
        assert vocabulary.end not in [path[0], *path[:-1]]
        assert len(path) <= 2 * len(reference) + 3
        assert path[-1] == vocabulary.end or len(path) == 2 * len(reference) + 3


def test_the_bank_holds_the_teachers_probabilities(teacher, full_bank):
    _, paths = full_bank.draw(ALL, np.random.default_rng(0))
    expected = teacher_distributions(teacher, paths.tokens)
    difference = np.abs(dense(paths.distributions, expected.shape[1]) - expected)
    assert difference[expected > 0.05].max() < 0.01


def test_the_bank_gives_the_exact_modes_loss_and_gradient(teacher, exact, full_bank):
    recipe = PUBLISHED.model_copy(update={"share_teacher_vocabulary": True, "smrt_probability": 1})
    student = new_network(CORPUS, recipe, teacher).eval()
    references = references_of(CORPUS, student.vocabularies, recipe)
    assert student.vocabularies.target is teacher.vocabulary

    def expectation(paths):
        examples = SimulatedReferences(references, paths, teacher.vocabulary, recipe)
        batch = examples.batch(ALL.repeat(48), np.random.default_rng(0))
        states = student(batch.source, batch.prefix)
        loss = cross_entropy(states, *student.output_layer(), batch.targets) / len(states)
        gradients = torch.autograd.grad(loss, list(student.parameters()))
        return loss.item(), torch.cat([gradient.flatten() for gradient in gradients])

    (loss, gradient), (exact_loss, exact_gradient) = expectation(full_bank), expectation(exact)
    assert loss == pytest.approx(exact_loss, rel=0.02)
    assert (gradient - exact_gradient).norm() < 0.1 * exact_gradient.norm()


@pytest.mark.parametrize("pieces", [300, 1600, 1650])
def test_a_sparse_distribution_keeps_the_top_and_is_unbiased(pieces):
    torch.manual_seed(0)
    logits = 1.5 * torch.randn(pieces)
    kept, mass = sparsify_(logits.repeat(8000, 1), torch.Generator().manual_seed(0))
    assert kept[0, :LIKELIEST].tolist() == logits.topk(LIKELIEST).indices.tolist()
    mean = dense(Targets(kept, mass), pieces).mean(0)
    assert np.abs(mean - logits.softmax(0).numpy()).sum() < 0.15
    assert mass[0, :LIKELIEST].sum() < 0.5  # So the top alone would have been far off.


@pytest.mark.parametrize("coin", ["sentence", "batch"])
def test_the_coin_mixes_true_and_simulated_references(teacher, full_bank, coin):
    recipe, vocabulary = Recipe(smrt_coin=coin, smrt_probability=0.25), teacher.vocabulary
    references = references_of(CORPUS, Vocabularies(vocabulary, vocabulary), recipe)
    examples, random = (
        SimulatedReferences(references, full_bank, vocabulary, recipe),
        np.random.default_rng(0),
    )
    batches = [examples.batch(ALL, random) for _ in range(300)]
    positions = Counter()
    for part in (part for batch in batches for part in batch.targets):
        positions["true" if part.mass.shape[1] == 1 else "simulated"] += len(part)
    assert positions["simulated"] / positions.total() == pytest.approx(0.25, abs=0.08)
    assert {len(batch.targets) for batch in batches} == {2 if coin == "sentence" else 1}


def test_an_interrupted_bank_goes_on_to_the_same_bytes(teacher, tmp_path, monkeypatch):
    monkeypatch.setattr(bank, "BLOCK_REFERENCES", 8)
    monkeypatch.setenv("MANYWAYS_CACHE", str(tmp_path / "unbroken"))
    unbroken = open_bank(teacher, CORPUS.targets, FEW, CPU)
    monkeypatch.setenv("MANYWAYS_CACHE", str(tmp_path / "broken"))
    assert open_bank(teacher, CORPUS.targets, FEW, CPU, deadline=0).available.sum() == 8
    (positions,) = (tmp_path / "broken").rglob("positions.bin")
    with positions.open("ab") as file:
        file.write(b"half of a block, left by a killed process")
    resumed = open_bank(teacher, CORPUS.targets, FEW, CPU)
    assert resumed.available.all()
    assert isinstance(resumed.positions, np.memmap)
    assert resumed.positions.tobytes() == unbroken.positions.tobytes()


def test_a_bank_is_cached_by_teacher_text_and_settings(
    teacher, translator_folder, empty_cache, capsys
):
    for _ in range(2):
        open_bank(teacher, CORPUS.targets, FEW, CPU)
    assert capsys.readouterr().err.count("Sampling 2 paraphrases") == 1
    open_bank(Teacher(ModelFolder.open(translator_folder)), CORPUS.targets, FEW, CPU)
    open_bank(teacher, CORPUS.targets.take(ALL[1:]), FEW, CPU)
    open_bank(teacher, CORPUS.targets, Recipe(smrt_paths=2, smrt_temperature=0.5), CPU)
    assert len(list((empty_cache / "banks").iterdir())) == 4


def test_paths_that_share_a_prefix_are_as_varied_as_paths_drawn_apart(teacher):
    def distinct(copies, paths):
        settings = SamplingSettings(paths, top_k=10, temperature=1.0, known_pieces_only=False)
        texts = [text for text in CORPUS.targets for _ in range(copies)]
        drawn = PathSampler(teacher, CORPUS.targets, settings).sample(texts, texts, 0, whole=False)
        assert len(drawn.tokens) == 24 * len(CORPUS)
        return len(set(drawn.texts(teacher.vocabulary)))

    assert distinct(1, 24) == pytest.approx(distinct(24, 1), rel=0.1)


@pytest.mark.parametrize("mode", ["bank", "exact"])
def test_paths_that_change_the_facts_give_way_to_the_true_reference(teacher, mode):
    settings = {"smrt_temperature": 2.5, "smrt_paths": 1, "smrt_probability": 1.0}
    source = open_bank if mode == "bank" else ExactPaths
    kept = {}
    for only in (False, True):
        recipe = Recipe(**settings, smrt_faithful_only=only)
        paths = source(teacher, CORPUS.targets, recipe, CPU)
        found, drawn = paths.draw(ALL, np.random.default_rng(0))
        references = list(CORPUS.targets.take(ALL[found]))
        kept[only] = faithful(references, drawn.texts(teacher.vocabulary), "en")
    assert len(kept[False]) > kept[False].sum() == len(kept[True]) == kept[True].sum()

    references = references_of(CORPUS, teacher.writer.vocabularies, recipe)
    examples = SimulatedReferences(references, paths, teacher.vocabulary, recipe)
    batch = examples.batch(ALL, np.random.default_rng(0))
    assert (len(batch.source), len(batch.targets)) == (len(CORPUS), 2)


@pytest.mark.parametrize("mode", ["bank", "exact"])
def test_known_pieces_share_the_teachers_probability_in_proportion(teacher, mode, monkeypatch):
    monkeypatch.setattr(sampling, "FEWEST_TO_KNOW_PIECES", 1)
    recipe = Recipe(smrt_paths=1, smrt_faithful_only=False, smrt_temperature=1.5)
    source = open_bank if mode == "bank" else ExactPaths
    _, paths = source(teacher, CORPUS.targets, recipe, CPU).draw(ALL, np.random.default_rng(0))
    expected = teacher_distributions(teacher, paths.tokens)
    known = Ragged.of(teacher.vocabulary.encode(list(CORPUS.targets))).tokens
    unknown = np.setdiff1d(np.arange(expected.shape[1]), known)
    assert expected[:, unknown].max() > 0.2
    expected[:, unknown] = 0
    expected /= expected.sum(1, keepdims=True)
    actual = dense(paths.distributions, expected.shape[1])
    assert not actual[:, unknown].any()
    assert np.abs(actual - expected)[expected > 0.1].max() < 0.01


def test_sampled_targets_are_the_path_itself(teacher, full_bank):
    recipe = Recipe(smrt_targets="sampled", smrt_probability=1.0)
    references = references_of(CORPUS, teacher.writer.vocabularies, recipe)
    examples = SimulatedReferences(references, full_bank, teacher.vocabulary, recipe)
    batch = examples.batch(ALL, np.random.default_rng(0))
    (targets,) = batch.targets
    path = Ragged(targets.pieces[:, 0].numpy(), batch.prefix.lengths)
    assert targets.pieces.shape[1] == 1
    assert path.shifted(teacher.vocabulary.start).lists() == batch.prefix.lists()
    assert path.lists() != teacher.vocabulary.encode(list(CORPUS.targets))


def test_paraphrases_are_seeded_varied_and_mostly_right(paraphraser_folder):
    phrases = [phrase for phrase in PHRASES if len(phrase.english) > 3][:20]
    lines = [phrase.english[0] for phrase in phrases]
    samples = paraphrase(paraphraser_folder, [*lines, ""], samples=6)
    assert samples == paraphrase(paraphraser_folder, [*lines, ""], samples=6)
    assert samples != paraphrase(paraphraser_folder, [*lines, ""], samples=6, seed=2)
    assert samples.pop() == [""] * 6
    right = [
        set(drawn) & set(phrase.english) for drawn, phrase in zip(samples, phrases, strict=True)
    ]
    assert np.mean([len(wordings) for wordings in right]) > 1.5


def test_simulated_examples_get_other_names_and_keep_their_other_distributions(teacher):
    vocabulary, recipe = teacher.vocabulary, Recipe(smrt_probability=1.0, name_swapping=1.0)
    pairs = Corpus.of((f"Okonkwo {number}: {s}", t) for number, (s, t) in enumerate(CORPUS, 100))
    written = [f"Okonkwo {number}: {target}" for number, target in enumerate(CORPUS.targets, 100)]
    tokens = Ragged.of(vocabulary.encode(written))
    pieces = torch.from_numpy(np.stack([tokens.tokens, np.full_like(tokens.tokens, 50)], 1))
    paths = Paths(tokens, Targets(pieces, torch.tensor([0.75, 0.25]).repeat(len(pieces), 1)))
    source = SimpleNamespace(available=ALL >= 0, draw=lambda *_: (ALL >= 0, paths))
    references = references_of(pairs, Vocabularies(vocabulary, vocabulary), recipe)
    references = replace(references, swapper=NameSwapper(pairs, 1.0))
    examples = SimulatedReferences(references, source, vocabulary, recipe)
    batch = examples.batch(ALL, np.random.default_rng(0))
    (targets,) = batch.targets
    taught = Ragged(targets.pieces[:, 0].numpy(), batch.prefix.lengths)
    sources, texts = (list(map(vocabulary.decode, own.lists())) for own in (batch.source, taught))
    assert [text.split(": ")[0] for text in texts] == [text.split(": ")[0] for text in sources]
    assert [text.split(": ")[1] for text in texts] == list(CORPUS.targets)
    assert sum(new != old for new, old in zip(texts, written, strict=True)) > 35
    assert (taught.shifted(vocabulary.start).tokens == batch.prefix.tokens).all()
    assert 0.6 < (targets.mass[:, 0] == 0.75).float().mean() < 1
