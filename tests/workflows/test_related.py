"""Learning from related corpora and word lists, for the sake of a small main corpus."""

import pytest

import manyways
from manyways import InputError, Translator
from manyways.corpus.pairs import Corpus
from manyways.models.folder import ModelFolder
from manyways.models.kept_pairs import read_pairs
from manyways.networks.storage import load_network
from manyways.training.learner import Learner
from manyways.workflows.related import read_related
from tests.support import PAIRS, UNSEEN, interrupt_call, run, train_micro, write_pairs

MAIN = PAIRS[:60]


def respelt(text):
    return text.replace("qu", "k").replace("ll", "lh").replace("ñ", "nh")


NEIGHBOUR = [(respelt(source), target) for source, target in PAIRS[60:660]]


def chrf(model):
    sources, references = zip(*UNSEEN, strict=True)
    return manyways.score(references, Translator(model).translate(sources)).systems[0].chrf


def languages_of(name, main=MAIN, languages=("es", "en")):
    (related,) = read_related(name, Corpus.of(main), languages, manyways.read_corpus)
    return related.languages.source, related.languages.target


def test_a_neighbours_pairs_help_and_are_not_kept(tmp_path):
    options = {"epochs": 12, "recipe": {"related_ratio": 8.0, "batch_tokens": 200}}
    alone = train_micro(MAIN, tmp_path / "alone", **options).model
    helped = train_micro(MAIN, tmp_path / "helped", also=[(NEIGHBOUR, "gl")], **options).model
    assert chrf(helped) > chrf(alone) + 10
    assert set(read_pairs(ModelFolder(helped))) <= set(MAIN)


def test_the_last_stretch_is_the_main_corpus_alone_and_resumes_exactly(tmp_path, monkeypatch):
    options = {"also": [(NEIGHBOUR, "gl")], "epochs": 4, "recipe": {"validate_every": 1}}
    sizes, backward = [], Learner.backward

    def noting(learner, examples, *rest):
        sizes.append(len(examples.lengths))
        return backward(learner, examples, *rest)

    with monkeypatch.context() as patch:
        patch.setattr(Learner, "backward", noting)
        whole = ModelFolder(train_micro(MAIN, tmp_path / "whole", **options).model)
    main = whole.manifest.outcome.training_pairs
    assert sizes == sorted(sizes, reverse=True)
    assert (sizes[0], sizes[-1]) == (3 * main, main)
    for update in (sizes.index(main) + 1, len(sizes)):
        with monkeypatch.context() as patch:
            interrupt_call(patch, "manyways.training.optimiser.Optimiser.step", update)
            with pytest.raises(KeyboardInterrupt):
                train_micro(MAIN, tmp_path / str(update), **options)
        resumed = train_micro(MAIN, tmp_path / str(update), **options).model
        assert ModelFolder(resumed).fingerprint == whole.fingerprint


def test_a_language_stands_in_for_the_side_that_it_resembles(tmp_path):
    table = write_pairs(tmp_path / "pairs.tsv", [(s[::-1], t) for s, t in NEIGHBOUR])
    assert languages_of(table) == ("es", "en")
    assert languages_of(f"{table}:gl") == ("gl", "en")
    for language, side in (("gl", 0), ("en", 1)):
        lines = "".join(f"{pair[side]}\n" for pair in NEIGHBOUR)
        (tmp_path / f"train.{language}").write_text(lines, encoding="utf-8")
    assert languages_of(f"{tmp_path}/train:gl") == ("gl", "en")
    backwards = [pair[::-1] for pair in MAIN]
    assert languages_of(f"{tmp_path}/train:gl", backwards, ("en", "es")) == ("en", "gl")
    with pytest.raises(InputError, match="train:LANGUAGE"):
        languages_of(f"{tmp_path}/train")


def test_pairs_that_give_a_held_out_answer_away_are_left_out():
    (related,) = read_related(
        [(NEIGHBOUR, "gl")], Corpus.of(MAIN), ("es", "en"), manyways.read_corpus
    )
    held_out = Corpus.of(PAIRS[60:70])
    kept = related.without(held_out).corpus
    assert not set(kept.targets) & set(held_out.targets)
    assert len(kept) > len(NEIGHBOUR) - 30


def test_the_command_takes_relatives_on_a_parent_in_both_directions(translator_folder, tmp_path):
    main = write_pairs(tmp_path / "main.tsv", [(s[::-1], t) for s, t in MAIN])
    other = write_pairs(tmp_path / "other.tsv", [(f"ʘ{s[::-1]}", t) for s, t in NEIGHBOUR[:100]])
    options = ["--from", "bzd", "--to", "en", "--parent", translator_folder, "--epochs", 1]
    out = tmp_path / "model"
    done = run("train", main, "--also", f"{other}:gl", *options, "--both-directions", "--out", out)
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("until the last stretch") == 2
    assert "ʘ" in ModelFolder(out).vocabularies.source.ids
    assert "other.tsv" in (out / "README.md").read_text(encoding="utf-8")


def test_a_headword_starts_at_its_translation(translator_folder, tmp_path):
    parent = ModelFolder(translator_folder).vocabularies.target
    meanings = [piece[1:] for piece in parent.pieces if piece[0] == "▁" and len(piece) > 5][:8]
    words = [
        (f"zuʘ{letter}", meaning) for letter, meaning in zip("bcdfghjk", meanings, strict=True)
    ]
    model = manyways.train(
        [(s[::-1], t) for s, t in MAIN],
        source_language="bzd",
        target_language="en",
        words=words,
        parent=translator_folder,
        recipe={"learning_rate": 1e-9, "epochs": 1},
        out=tmp_path,
    ).model
    network = load_network(ModelFolder(model))
    ids, rows = network.vocabularies.source.ids, network.source_embeddings.weight
    new, known = (rows[[ids[f"▁{pair[side]}"] for pair in words]] for side in (0, 1))
    assert (new @ (known / known.norm(dim=1, keepdim=True)).T).argmax(1).tolist() == list(range(8))
