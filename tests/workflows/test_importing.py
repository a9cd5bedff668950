import argparse
import json
import shutil
from pathlib import Path

import ctranslate2
import numpy as np
import pytest
import torch

import manyways
from manyways import InputError, Translator
from manyways.models.folder import ModelFolder
from manyways.networks.conversion import write_runtime
from manyways.networks.storage import load_network
from manyways.ragged import Ragged
from tests.hugging_face import write_random_model
from tests.networks.test_networks import check_cached_decoding
from tests.support import run

FAIRSEQ = Path(__file__).parents[1] / "networks" / "fairseq"
LANGUAGES = {"source_language": "es", "target_language": "en"}


@pytest.fixture
def checkpoint(tmp_path):
    return shutil.copytree(FAIRSEQ / "0.9.0-shared", tmp_path / "fairseq") / "checkpoint_best.pt"


@pytest.mark.parametrize("written", sorted(FAIRSEQ.glob("0.*")), ids=lambda path: path.name)
def test_a_fairseq_checkpoint_gives_fairseqs_log_probabilities(written, small_corpus, tmp_path):
    folder = ModelFolder.open(manyways.import_model(written, **LANGUAGES, out=tmp_path / "model"))
    cases = json.loads((written / "expected.json").read_bytes())
    expected = np.concatenate([case["log_probabilities"] for case in cases])
    network, sides = load_network(folder).eval(), folder.vocabularies
    source = Ragged.of(sides.source.encode([case["pair"][0] for case in cases]))
    target = Ragged.of(sides.target.encode([case["pair"][1] for case in cases]))
    with torch.no_grad():
        ours = network.logits(network(source, target.shifted(sides.target.start))).log_softmax(1)
    np.testing.assert_allclose(ours[np.arange(len(ours)), target.tokens], expected, atol=1e-4)
    check_cached_decoding(network, sides)

    write_runtime(network, folder.runtime_folder, "float32")
    results = ctranslate2.Translator(str(folder.runtime_folder)).score_batch(
        [[sides.source.pieces[piece] for piece in row] for row in source.lists()],
        [[sides.target.pieces[piece] for piece in row[:-1]] for row in target.lists()],
    )
    np.testing.assert_allclose(np.concatenate([r.log_probs for r in results]), expected, atol=2e-3)
    tuned = manyways.train(
        small_corpus, **LANGUAGES, init=folder.path, epochs=1, out=tmp_path / "t"
    )
    assert Translator(tuned.model).translate("hola")


def test_the_authors_layout_of_a_paraphraser_imports_and_teaches(
    checkpoint, small_corpus, tmp_path
):
    (checkpoint.parent / "dict.es.txt").unlink()
    checkpoint.rename(checkpoint.with_name("paraphraser.pt"))
    teacher = tmp_path / "teacher"
    done = run("import", checkpoint.parent, "--from", "en", "--to", "en", "--out", teacher)
    assert (done.returncode, done.stdout) == (0, f"{teacher}\n")
    recipe = {"share_teacher_vocabulary": True}
    student = manyways.train(
        small_corpus, **LANGUAGES, paraphraser=teacher, epochs=1, recipe=recipe, out=tmp_path / "s"
    )
    pieces = [ModelFolder(model).vocabularies.target.pieces for model in (student.model, teacher)]
    assert pieces[0] == pieces[1]


@pytest.mark.parametrize("zipped", [False, True])
def test_nothing_that_a_checkpoint_names_is_run(tmp_path, zipped):
    class Maker:
        def __reduce__(self):
            return Path.touch, (tmp_path / "made",)

    content = {"args": argparse.Namespace(), "model": {}, "extra_state": Maker()}
    torch.save(content, tmp_path / "model.pt", _use_new_zipfile_serialization=zipped)
    with pytest.raises(InputError, match=r"model\.pt is not"):
        manyways.import_model(tmp_path, **LANGUAGES, out=tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["model.pt"]


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("checkpoint_best.pt", lambda old: old[: len(old) // 2], "Check that it is whole"),
        ("checkpoint_best.pt", lambda _: b"plain text", "not a fairseq checkpoint"),
        ("dict.en.txt", lambda old: old + b"more 1\n", "dictionaries that it was trained with"),
        ("spm.model", lambda old: old[:99], "is damaged"),
        ("spm.model", None, "needs a SentencePiece model"),
    ],
)
def test_a_broken_fairseq_folder_is_refused(checkpoint, tmp_path, file, content, message):
    path = checkpoint.with_name(file)
    path.write_bytes(content(path.read_bytes())) if content else path.unlink()
    with pytest.raises(InputError, match=message):
        manyways.import_model(checkpoint, **LANGUAGES, out=tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["fairseq"]


def test_an_existing_folder_is_left_alone(checkpoint):
    with pytest.raises(InputError, match="already exists"):
        manyways.import_model(checkpoint, **LANGUAGES, out=checkpoint.parent)


def test_an_imported_folder_keeps_its_tags_and_prompt(hugging_face_folder, tmp_path):
    folder = ModelFolder.open(manyways.import_model(hugging_face_folder, **LANGUAGES, out=tmp_path))
    sides, kind = folder.vocabularies, hugging_face_folder.name
    leads = [[side.pieces[piece] for piece in side.lead] for side in (sides.source, sides.target)]
    assert leads == {
        "bart": [["<s>"], ["<s>"]],
        "marian": [[">>eng<<"], []],
        "m2m100": [["__es__"], ["__en__"]],
        "nllb": [["spa_Latn"], ["eng_Latn"]],
    }.get(kind, [[], []])
    assert sides.source.prompt == ("translate Spanish to English: " if "t5" in kind else "")
    assert Translator(folder.path).translate(["hola", ""])[1] == ""


def test_a_language_that_the_model_lacks_gets_the_list_of_those_it_has(tmp_path):
    hub = write_random_model("marian", tmp_path / "hub")
    with pytest.raises(InputError, match=r"does not know 'fi'\. It has: eng, deu, spa"):
        Translator(hub, source_language="es", target_language="fi")
    with pytest.raises(InputError, match="--from and --to"):
        Translator(hub)


def test_t5_translates_by_its_name():
    done = run("translate", "google-t5/t5-small", "--from=en", "--to=de", stdin=b"Thank you.")
    if "could not be loaded from Hugging Face" in done.stderr:
        pytest.skip("google-t5/t5-small cannot be downloaded")
    assert "Dank" in done.stdout
