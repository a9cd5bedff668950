import json
import shutil
from pathlib import Path

import pytest

import manyways
from manyways import InputError, Translator
from manyways.models.folder import ModelFolder
from tests.support import UNSEEN, train_micro

STORED = Path(__file__).parent / "stored"


@pytest.fixture
def copy(translator_folder, tmp_path):
    return shutil.copytree(translator_folder, tmp_path / "módel with spaces")


def test_a_copied_folder_is_the_same_model(translator_folder, copy):
    sources = [source for source, _ in UNSEEN]
    assert Translator(copy).translate(sources) == Translator(translator_folder).translate(sources)
    assert ModelFolder(copy).fingerprint == ModelFolder(translator_folder).fingerprint
    assert str(translator_folder.parent) not in (copy / "model.json").read_text(encoding="utf-8")


def test_a_later_format_asks_for_an_upgrade(copy):
    (copy / "model.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(InputError, match="Upgrade manyways"):
        Translator(copy)


RUNTIME = [f"runtime/{name}" for name in ("model.bin", "config.json", "shared_vocabulary.json")]


def check_refused(folder, tmp_path):
    with pytest.raises(InputError, match="is damaged"):
        Translator(folder)
    with pytest.raises(InputError, match="is damaged"):
        manyways.export(folder, format="ctranslate2", out=tmp_path / "export")
    assert not (tmp_path / "export").exists()


@pytest.mark.parametrize("name", ["model.json", "vocabulary.model", *RUNTIME])
def test_a_half_copied_file_is_reported(copy, tmp_path, name):
    content = (copy / name).read_bytes()
    for size in (0, 3, len(content) // 2, len(content) - 2):
        (copy / name).write_bytes(content[:size])
        check_refused(copy, tmp_path)


@pytest.mark.parametrize("name", ["vocabulary.model", RUNTIME[0], RUNTIME[2]])
def test_another_models_file_is_reported(copy, paraphraser_folder, tmp_path, name):
    shutil.copy(paraphraser_folder / name, copy / name)
    check_refused(copy, tmp_path)


def test_kept_pairs_of_a_later_format_ask_for_an_upgrade(copy, small_corpus, tmp_path):
    (copy / "pairs/index.json").write_text(json.dumps({"format_version": 99}))
    assert Translator(copy).translate(UNSEEN[0][0]) == UNSEEN[0][1]
    with pytest.raises(InputError, match="Upgrade manyways"):
        train_micro(small_corpus, tmp_path / "new", init=copy)


def test_any_other_path_is_not_a_model(tmp_path):
    with pytest.raises(InputError, match="not a model folder"):
        Translator(tmp_path / "nowhere")


@pytest.mark.parametrize("stored", sorted(STORED.iterdir()), ids=lambda path: path.name)
def test_a_folder_of_each_format_version_translates_and_trains_on(stored, small_corpus, tmp_path):
    """Each was trained on the synthetic phrasebook when its format was current. Never edit one."""
    source, target = "Mi madre busca un mapa.", "My mother is looking for a map."
    assert Translator(stored).translate(source) == target
    tuned = manyways.train(
        small_corpus,
        source_language="es",
        target_language="en",
        out=tmp_path,
        init=stored,
        epochs=1,
    )
    assert Translator(tuned.model).translate(source) == target
