import gzip
import io
import os
import re
import shutil
import subprocess
import sys
import types
import zipfile
from pathlib import Path

import ctranslate2
import pytest
import sentencepiece

import manyways
from manyways import InputError, Translator
from manyways.corpus.pairs import Corpus
from manyways.distillation.student import Limits, first_student
from manyways.models.export import FORMATS
from manyways.models.folder import ModelFolder
from manyways.models.kept_pairs import read_pairs
from manyways.models.sentencepiece_form import as_sentencepiece
from manyways.networks.hugging_face import load_hugging_face
from manyways.text.languages import LanguagePair
from tests.hugging_face import write_random_model
from tests.server.conftest import relabelled
from tests.support import PAIRS, UNSEEN, run, train_micro

LANGUAGES = {"source_language": "es", "target_language": "en"}
SPANISH, ENGLISH = "Mi madre busca un mapa.", "My mother is looking for a map."
RELEASED = Path(__file__).parents[1] / "workflows" / "stored" / "format-1" / "finished"


def follow_the_readme(path, monkeypatch, text):
    (code,) = re.findall(r"```python\n(.*?)```", (path / "README.md").read_text("utf-8"), re.DOTALL)
    monkeypatch.chdir(path)
    monkeypatch.setattr("sys.stdin", io.StringIO(text))
    names = {}
    exec(code, names)
    return names


def test_a_plain_folder_works_as_its_readme_says(translator_folder, tmp_path, monkeypatch, capsys):
    done = run("export", translator_folder, "--format", "ctranslate2", "-o", tmp_path / "plain")
    follow_the_readme(tmp_path / "plain", monkeypatch, SPANISH)
    assert done.returncode == 0
    assert capsys.readouterr().out.endswith(f"{ENGLISH}\n")


@pytest.mark.parametrize("kind", ["manyways", "ctranslate2"])
def test_a_copy_to_share_translates_as_the_model_does(translator_folder, tmp_path, kind):
    done = run("export", translator_folder, "--format", kind, "-o", tmp_path / "shared")
    texts = [SPANISH, "Mi madre busca un destornillador."]
    assert done.returncode == 0
    assert Translator(tmp_path / "shared").review(texts) == Translator(translator_folder).review(
        texts
    )


def test_a_plain_folder_says_what_it_cannot_do(translator_folder, small_corpus, tmp_path):
    plain = manyways.export(translator_folder, format="ctranslate2", out=tmp_path / "plain")
    with pytest.raises(InputError, match="only translates"):
        manyways.train(small_corpus, **LANGUAGES, init=plain, out=tmp_path / "model")
    with pytest.raises(InputError, match="an export already"):
        manyways.export(plain, format="manyways", out=tmp_path / "copy")
    shutil.rmtree(plain / "manyways")
    with pytest.raises(InputError, match="export that again"):
        Translator(plain)


def test_a_copy_to_share_leaves_the_counts_of_answers_behind(translator_folder, tmp_path):
    folder = ModelFolder(shutil.copytree(translator_folder, tmp_path / "model"))
    shutil.copytree(Path(__file__).parents[1] / "answers/stored/format-1", folder.path / "answers")
    folder.add_part("answers")
    copy = ModelFolder.open(manyways.export(folder.path, format="manyways", out=tmp_path / "copy"))
    assert (copy.manifest.parts, list(copy.path.rglob("*.gz"))) == ({}, [])


def test_an_exported_tokenizer_reads_typography_as_training_did(reverse_folder, tmp_path):
    plain = manyways.export(reverse_folder, format="ctranslate2", out=tmp_path / "plain")
    cut = sentencepiece.SentencePieceProcessor(str(plain / "source.spm")).encode
    (ours,) = ModelFolder(reverse_folder).vocabularies.source.encode(["I can't find a map."])
    assert cut("I can’t\xa0ﬁnd a m\xadap.") == cut("I can't find a map.") == ours[:-1]


def test_an_exported_pretrained_model_scores_as_ours(hugging_face_folder, tmp_path, monkeypatch):
    folder = ModelFolder(
        manyways.import_model(hugging_face_folder, **LANGUAGES, out=tmp_path / "m")
    )
    plain = manyways.export(folder.path, format="ctranslate2", out=tmp_path / "plain")
    source, target = folder.vocabularies.source, folder.vocabularies.target
    ours = [source.pieces[piece] for piece in source.encode([SPANISH])[0]]
    written = [[target.pieces[piece] for piece in target.encode([ENGLISH])[0][:-1]]]
    scores = [
        ctranslate2.Translator(str(path)).score_batch([pieces], written)[0].log_probs
        for path, pieces in (
            (folder.runtime_folder, ours),
            (plain, follow_the_readme(plain, monkeypatch, SPANISH)["pieces"]),
        )
    ]
    assert scores[0] == scores[1]
    assert Translator(plain).review(SPANISH) == Translator(folder.path).review(SPANISH)


def test_a_students_sentencepiece_model_cuts_into_its_own_pieces(tmp_path):
    teacher = load_hugging_face(
        str(write_random_model("t5", tmp_path / "t5")), LanguagePair("es", "en")
    )
    few = Corpus.of(PAIRS[:5])
    vocabulary = first_student(
        teacher, Limits(1, 1, 999, 99, 400), few, few.sources
    ).vocabularies.source
    model = sentencepiece.SentencePieceProcessor(model_proto=as_sentencepiece(vocabulary))
    for source, _ in [*PAIRS[:5], *UNSEEN]:
        assert model.decode(model.encode(source)) == vocabulary.decode(
            vocabulary.encode([source])[0]
        )
        assert set(model.encode(source, out_type=str)) <= set(vocabulary.pieces)


@pytest.fixture(scope="module")
def argos(tmp_path_factory):
    """Argos itself, but for its sentence splitter, which it would download."""
    with pytest.MonkeyPatch.context() as patch:
        for kind in ("DATA", "CACHE", "CONFIG"):
            patch.setenv(f"XDG_{kind}_HOME", str(tmp_path_factory.mktemp("argos")))
        from argostranslate import package, translate  # noqa: PLC0415 (reads those at import)

        whole = types.SimpleNamespace(split_sentences=lambda text: [text])
        patch.setattr(translate, "MiniSBDSentencizer", lambda _: whole)

        def translate_with(path, text, source, target):
            package.install_from_path(path)
            return translate.translate(text, source, target)

        yield translate_with


def test_argos_installs_and_runs_a_package(argos, translator_folder, tmp_path):
    path = manyways.export(translator_folder, format="argos", out=tmp_path / "a.argosmodel")
    assert argos(path, SPANISH, "es", "en") == ENGLISH
    with pytest.raises(InputError, match="already exists"):
        manyways.export(translator_folder, format="argos", out=path)


def test_argos_spells_a_separate_target_vocabulary(argos, tmp_path):
    pairs = Corpus.of((source, "Ωμέγα ζ.") for source, _ in PAIRS[:150])
    options = {
        "target_language": "el",
        "epochs": 8,
        "valid": Corpus.of([("Hola.", "Ωμέγα.")]),
        "recipe": {"joint_vocabulary": False},
    }
    model = train_micro(pairs, tmp_path / "model", **options).model
    path = manyways.export(model, format="argos", out=tmp_path / "a.argosmodel")
    assert argos(path, SPANISH, "es", "el") == Translator(model).translate(SPANISH) == "Ωμέγα ζ."


def test_argos_gets_its_own_language_codes(argos, translator_folder, tmp_path):
    model = relabelled(translator_folder, tmp_path / "model", "pt-BR", "zh-Hant")
    path = manyways.export(model, format="argos", out=tmp_path / "a.argosmodel")
    assert argos(path, SPANISH, "pb", "zt") == ENGLISH


def contents(path):
    if path.is_dir():
        files = [file.read_bytes() for file in path.rglob("*") if file.is_file()]
    else:
        with zipfile.ZipFile(path) as archive:
            files = [archive.read(name) for name in archive.namelist()]
    return [gzip.decompress(each) if each[:2] == b"\x1f\x8b" else each for each in files]


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("is_released", [False, True])
def test_no_export_holds_a_sentence_of_the_users(translator_folder, tmp_path, kind, is_released):
    model = RELEASED if is_released else translator_folder  # That quotes samples in its manifest.
    exported = b"".join(contents(manyways.export(model, format=kind, out=tmp_path / "x")))
    parts = (read_pairs(ModelFolder(model), part) for part in ("training", "validation"))
    sentences = {text for part in parts for pair in part for text in pair}
    assert len(sentences) > 50
    assert not [text for text in sentences if text.encode() in exported]


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("damage", ["truncated", "another vocabulary"])
def test_a_damaged_model_is_not_exported(translator_folder, reverse_folder, tmp_path, kind, damage):
    model = shutil.copytree(translator_folder, tmp_path / "model")
    if damage == "truncated":
        os.truncate(runtime := model / "runtime" / "model.bin", runtime.stat().st_size // 2)
    else:
        shutil.copy(reverse_folder / "vocabulary.model", model)
    with pytest.raises(InputError, match="damaged"):
        manyways.export(model, format=kind, out=tmp_path / "out")
    assert [each.name for each in tmp_path.iterdir()] == ["model"]


# The real command, killed as it is about to open its nth file under the given folder.
KILLED = """
import os, sys
left, folder = int(sys.argv.pop(1)), sys.argv.pop(1)
def hook(event, arguments):
    global left
    if event in ("open", "os.rename") and str(arguments[0]).startswith(folder):
        if not (left := left - 1):
            os._exit(9)
sys.addaudithook(hook)
from manyways.cli.main import main
main()
"""


# transformers is slow to import, and its folder is staged as the other two are.
@pytest.mark.parametrize("kind", [kind for kind in FORMATS if kind != "transformers"])
def test_a_killed_export_leaves_nothing_and_can_be_run_again(translator_folder, tmp_path, kind):
    out, arguments = tmp_path / "out", ["export", translator_folder, "--format", kind]
    for fatal in (1, 2, 3, 6, 12, 999):
        command = [sys.executable, "-c", KILLED, str(fatal), tmp_path, *arguments, "-o", out]
        if (status := subprocess.run(command, check=False).returncode) != 9:
            break
        assert not out.exists()
    assert (status, fatal > 2, list(tmp_path.iterdir())) == (0, True, [out])
    unbroken = manyways.export(translator_folder, format=kind, out=tmp_path / "unbroken")
    assert sorted(contents(out)) == sorted(contents(unbroken))


def test_argos_cannot_send_a_prompt(tmp_path):
    model = manyways.import_model(
        write_random_model("t5", tmp_path / "t5"), **LANGUAGES, out=tmp_path / "m"
    )
    with pytest.raises(InputError, match="needs a prompt"):
        manyways.export(model, format="argos", out=tmp_path / "a.argosmodel")
