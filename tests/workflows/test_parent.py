"""Starting from a parent. In most tests, one of our own small models is the parent."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch

import manyways
from manyways import InputError, Translator
from manyways.corpus.pairs import Corpus
from manyways.models.folder import ModelFolder
from manyways.models.parent_vocabulary import Material, knows, unigram_scores
from manyways.models.recipe import Recipe
from manyways.networks.storage import load_network
from manyways.networks.transfer import transferred
from manyways.ragged import Ragged
from manyways.text.languages import LanguagePair
from manyways.training.hardware import Hardware
from manyways.training.piece_splitting import PieceSplitter
from manyways.translation.drafts import Sentence
from manyways.translation.masking import MaskedSentence
from manyways.translation.model import Model
from manyways.workflows import parents
from manyways.workflows.request import Request
from manyways.workflows.starting_points import Parent, Scratch
from tests.hugging_face import load_or_skip, write_random_model
from tests.support import PAIRS, UNSEEN, interrupt_call, train_micro, write_pairs

# A language that no parent has seen: Spanish, in another script.
CIPHER = str.maketrans("abcdefghijlmnopqrstuvyz", "абцдефгхийлмнопщрстувыз")
NEW = [(source.lower().translate(CIPHER), target) for source, target in PAIRS[1200:1400]]
NEW_UNSEEN = [(source.lower().translate(CIPHER), target) for source, target in UNSEEN]
OPTIONS = {"source_language": "bzd", "target_language": "en", "threads": 1}


def chrf(model, pairs):
    sources, references = zip(*pairs, strict=True)
    return manyways.score(references, Translator(model).translate(sources)).systems[0].chrf


@pytest.fixture(scope="module")
def child(translator_folder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("child")
    parent = shutil.copytree(translator_folder, folder / "parent")
    corpus = write_pairs(folder / "pairs.tsv", NEW)
    model = manyways.train(corpus, **OPTIONS, parent=parent, epochs=8, out=folder / "model").model
    shutil.rmtree(parent)
    return model


def test_a_child_is_far_ahead_of_a_model_from_scratch(child, tmp_path):
    scratch = train_micro(child.with_name("pairs.tsv"), tmp_path / "scratch", **OPTIONS, epochs=8)
    assert chrf(child, NEW_UNSEEN) > chrf(scratch.model, NEW_UNSEEN) + 15


def test_the_parents_own_rows_stay_as_they_were(child, translator_folder):
    old, new = (load_network(ModelFolder(path)) for path in (translator_folder, child))
    pieces = new.vocabularies.target.pieces[: new.shape.inherited_pieces]
    assert len(pieces) > 100
    rows = old.output_embeddings.weight[[old.vocabularies.target.ids[piece] for piece in pieces]]
    assert torch.equal(new.output_embeddings.weight[: len(pieces)], rows)


def test_a_decoder_that_knows_the_target_language_learns_only_where_to_look(
    child, translator_folder
):
    old, new = (
        load_network(ModelFolder(path)).decoder.state_dict() for path in (translator_folder, child)
    )
    changed = {name.split(".")[1] for name in old if not torch.equal(old[name], new[name])}
    assert changed == {"cross_attention"}


def test_split_pieces_spell_the_same_text(child):
    vocabulary = ModelFolder(child).vocabularies.source
    whole = Ragged.of(vocabulary.encode([source for source, _ in NEW]))
    split, origins = PieceSplitter(vocabulary, 0.5).split(whole, np.random.default_rng(0))
    assert list(map(vocabulary.decode, split.lists())) == [source for source, _ in NEW]
    is_half = np.bincount(origins)[origins] > 1
    assert is_half.sum() > 50
    assert (split.tokens[is_half] > vocabulary.unknown).all()
    assert (split.tokens[~is_half] == whole.tokens[origins[~is_half]]).all()


def test_an_interrupted_run_ends_in_the_same_weights(
    child, translator_folder, tmp_path, monkeypatch
):
    options = OPTIONS | {"parent": translator_folder, "epochs": 8, "out": tmp_path}
    with monkeypatch.context() as patch:
        interrupt_call(patch, "manyways.training.optimiser.Optimiser.step", 65)
        with pytest.raises(KeyboardInterrupt):
            manyways.train(child.with_name("pairs.tsv"), **options)
    assert ModelFolder(tmp_path).checkpoint_folder.exists()
    manyways.train(child.with_name("pairs.tsv"), **options)
    assert ModelFolder(tmp_path).fingerprint == ModelFolder(child).fingerprint


def test_both_directions_start_from_the_parent(translator_folder, tmp_path):
    corpus = write_pairs(tmp_path / "pairs.tsv", NEW[:60])
    options = OPTIONS | {"parent": translator_folder, "epochs": 1, "both_directions": True}
    folder = ModelFolder(manyways.train(corpus, **options, out=tmp_path / "model").model)
    assert load_network(folder.other_direction).shape.inherited_pieces > 100


@pytest.mark.parametrize("mode", ["bank", "exact"])
def test_a_child_learns_from_a_paraphraser_and_back_translations(
    mode, translator_folder, paraphraser_folder, tmp_path
):
    mono = tmp_path / "mono.en"
    mono.write_text("".join(f"{target}\n" for _, target in PAIRS[1400:1500]), encoding="utf-8")
    options = OPTIONS | {"paraphraser": paraphraser_folder, "smrt": mode, "mono": mono, "epochs": 3}
    corpus = write_pairs(tmp_path / "pairs.tsv", NEW)
    result = manyways.train(corpus, **options, parent=translator_folder, out=tmp_path / "model")
    assert chrf(result.model, NEW_UNSEEN) > 50


def test_a_child_of_flan_t5_reads_a_first_word_in_the_case_that_it_knows(tmp_path):
    load_or_skip(parents.DEFAULT_PARENT)
    model = manyways.train(NEW[:80], **OPTIONS, epochs=1, out=tmp_path / "model").model
    model = Model(ModelFolder(model))

    def shown(text):
        return model.source.decode(MaskedSentence(Sentence(text, 0, [], False), model).pieces)

    assert shown("Тиенда ла цаса") == "тиенда ла цаса"
    for name in ("Тиенда Лопез ла цаса", "Марисол ла цаса"):
        assert shown(name) == name


def test_a_pretrained_child_learns_with_hierarchical_attention(tmp_path):
    corpus = Corpus.of(NEW[:100]).in_documents([number % 5 > 0 for number in range(100)])
    options = {"context": 1, "recipe": {"validate_every": 4}}
    parent = write_random_model("t5", tmp_path / "t5")
    result = manyways.train(
        corpus, **OPTIONS, **options, parent=parent, epochs=3, out=tmp_path / "m"
    )
    history = ModelFolder(result.model).manifest.outcome.history
    assert history[-1].loss < history[0].loss - 0.1
    assert ModelFolder(result.model).manifest.decoding.context_method == "hierarchical"
    assert len(Translator(result.model).translate([source for source, _ in NEW[:3]])) == 3


def test_every_kind_of_parent_gives_a_child_that_learns_corrections_and_exports(
    hugging_face_folder, tmp_path
):
    corpus = write_pairs(tmp_path / "pairs.tsv", NEW[:40])
    first = manyways.train(
        corpus, **OPTIONS, parent=hugging_face_folder, epochs=1, out=tmp_path / "1"
    )
    corpus = write_pairs(tmp_path / "corrections.tsv", NEW[40:50])
    second = manyways.train(corpus, **OPTIONS, init=first.model, epochs=2, out=tmp_path / "2")
    folder, texts = ModelFolder(second.model), [source for source, _ in NEW[:50]]
    source = folder.vocabularies.source
    assert list(map(source.decode, source.encode(texts))) == texts
    assert folder.manifest.decoding.placeholders
    assert (
        folder.manifest.outcome.validation_loss
        < ModelFolder(first.model).manifest.outcome.validation_loss
    )
    exported = manyways.export(second.model, format="ctranslate2", out=tmp_path / "export")
    assert (exported / "model.bin").exists()


@torch.no_grad()
def test_flan_t5_gets_pieces_that_start_at_their_translations():
    parent = load_or_skip(parents.DEFAULT_PARENT)
    pairs = [(f"{source} Kampala", f"{target} Kampala") for source, target in NEW]
    old = parent.vocabularies.target
    assert [knows(old, side) for side in zip(*pairs, strict=True)] == [False, True]
    network = transferred(parent, unigram_scores(parent.vocabularies), Material(pairs), Recipe())
    new, rows = network.vocabularies.source, network.source_embeddings.weight
    assert len(new) == Recipe().most_pieces
    for text in ("Kampala", "The government announced elections."):
        cuts = ([side.pieces[n] for n in side.encode([text])[0]] for side in (new, old))
        assert next(cuts) == next(cuts)
    (piece, _) = new.encode(["museo".translate(CIPHER)])[0]
    nearest = torch.cosine_similarity(rows[: network.shape.inherited_pieces], rows[piece]).argmax()
    assert new.pieces[nearest] == "▁museum"


def chosen(named=None, begun=None, **changes):
    request = replace(Request(LanguagePair("bzd", "en"), Corpus.of(NEW)), **changes)
    return parents.with_parent(request, named, Hardware(torch.device("cpu"), 1), begun).start


def test_the_default_parent_is_chosen_where_it_gains_and_says_why(
    tmp_path, monkeypatch, capsys, translator_folder
):
    monkeypatch.setattr(parents, "DEFAULT_PARENT", str(tmp_path))
    (tmp_path / "config.json").touch()
    assert chosen() == chosen(languages=LanguagePair("fr-CA", "bzd")) == Parent(str(tmp_path))
    assert "which knows French" in capsys.readouterr().err
    unknown = LanguagePair("bzd", "cjp")
    assert chosen(languages=unknown, corpus=Corpus.of(PAIRS[:200])) == Parent(str(tmp_path))
    assert chosen(languages=unknown) == Scratch()
    assert "only the Latin script" in capsys.readouterr().err
    assert chosen("none") == chosen(settings={"size": "tiny"}) == Scratch()
    assert chosen(begun=ModelFolder(translator_folder)) == Scratch()
    assert chosen(settings={"minutes": 0.1}) == Scratch()
    assert "needs more --minutes" in capsys.readouterr().err


def test_without_the_download_training_says_so_and_starts_from_scratch(monkeypatch, capsys):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr(parents, "DEFAULT_PARENT", "nobody/nothing")
    assert chosen() == Scratch()
    assert "could not be downloaded" in capsys.readouterr().err


def test_a_parent_rules_out_another_start_and_another_shape(
    translator_folder, small_corpus, tmp_path
):
    options = OPTIONS | {"parent": translator_folder, "out": tmp_path / "model"}
    with pytest.raises(InputError, match="one starting point"):
        manyways.train(small_corpus, **options, init=translator_folder)
    with pytest.raises(InputError, match="With --parent, size comes from that model"):
        manyways.train(small_corpus, **options, size="tiny")
