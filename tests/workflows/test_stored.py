"""What users stored with earlier releases goes on working. Never edit those files."""

import json
import shutil
from pathlib import Path

import pytest

import manyways
from manyways import Translator
from manyways.models.folder import ModelFolder
from tests.support import PAIRS

LANGUAGES = {"source_language": "es", "target_language": "en", "threads": 1}


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    copy = shutil.copytree(Path(__file__).parent / "stored" / "format-1", tmp_path / "copy")
    monkeypatch.chdir(copy)
    monkeypatch.setenv("MANYWAYS_CACHE", str(copy / "cache"))


def train_as_then(out):
    asked = json.loads(Path(out, "model.json").read_bytes())["request"]
    recipe = {key: asked[key] for key in asked.keys() & ModelFolder(out).recipe.model_dump().keys()}
    return manyways.train("pairs.tsv", out=out, paraphraser="teacher", recipe=recipe, **LANGUAGES)


def test_an_unfinished_run_goes_on_with_its_bank_to_the_losses_of_its_release(capsys):
    (positions,) = Path("cache").rglob("positions.bin")
    sampled = positions.read_bytes()
    train_as_then("unfinished")
    notices = capsys.readouterr().err
    assert "Going on from update 10" in notices
    assert "Using the paraphrases cached" in notices
    assert [each.read_bytes() for each in Path("cache").rglob("positions.bin")] == [sampled]
    now, then = (ModelFolder(name).manifest.outcome.history for name in ("unfinished", "finished"))
    assert [point.update for point in now] == [point.update for point in then]
    assert [point.loss for point in now] == pytest.approx([point.loss for point in then], abs=0.02)


def test_a_finished_run_is_recognised_and_shows_its_samples(capsys):
    stored = Path("finished/model.json").read_bytes()
    result, outcome = train_as_then("finished"), json.loads(stored)["outcome"]
    assert "already finished" in capsys.readouterr().err
    assert result.chrf == outcome["chrf"]
    assert all(sample["reference"] in result.summary for sample in outcome["samples"])
    assert Path("finished/model.json").read_bytes() == stored


def test_corrections_are_learnt_together_with_all_the_kept_pairs():
    manyways.train("corrections.jsonl", out="new", init="finished", epochs=1, **LANGUAGES)
    old, new = (ModelFolder(name).manifest.outcome for name in ("finished", "new"))
    assert new.training_pairs == old.training_pairs + 6
    assert new.change.pairs == old.validation_pairs


def test_corrections_serve_as_a_memory():
    sources, targets = map(list, zip(*PAIRS[40:46], strict=True))
    assert Translator("finished", memory="corrections.jsonl").translate(sources) == targets


def test_an_experiment_reports_its_result_without_training_again():
    (file,) = Path("experiment").rglob("result.json")
    stored, references = file.read_bytes(), [target for _, target in PAIRS[-10:]]
    (scores,) = manyways.score(references, json.loads(stored)["translations"]).systems
    assert f"{scores.chrf:.1f}" in manyways.experiment("plan.toml", out="experiment").markdown
    assert file.read_bytes() == stored
    assert not (file.parent / "model").exists()
