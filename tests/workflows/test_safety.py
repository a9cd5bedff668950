"""No failure loses a model, and nobody but its owner reads the user's text."""

import errno
import gzip
import itertools
import os
import shutil
import sys
from pathlib import Path

import pytest

import manyways
from manyways import InputError, Translator
from manyways.models.folder import ModelFolder
from manyways.models.sharing import copy_to_share
from tests.support import PAIRS, UNSEEN, interrupt_call, train_micro, write_pairs

STORED = Path(__file__).parent / "stored" / "format-1"
SMALLEST = {"width": 8, "feed_forward_width": 8, "decoder_layers": 1, "beam": 1}
CHANGES = "replace", "rename", "link", "unlink", "rmdir"


def train_new(out, **options):
    return train_micro(PAIRS[50:80], out, recipe=SMALLEST, **{"overwrite": True} | options)


def model_files(path):
    """What a reader gets, apart from the files that record times."""
    root = ModelFolder.open(path).path
    files = (file.relative_to(root) for file in root.rglob("*") if file.is_file())
    kept = [name for name in files if not any(part[0] == "." for part in name.parts)]
    timed = "model.json", "README.md", "learning-curve.svg"
    return {str(n): n.name in timed or (root / n).read_bytes() for n in kept if n.name != "mine"}


@pytest.fixture
def old(tmp_path):
    out = shutil.copytree(STORED / "finished", tmp_path / "model")
    (out / "mine").write_text("notes")
    return out


def test_killed_at_any_write_an_overwrite_leaves_the_old_model_or_the_new(
    old, tmp_path, monkeypatch
):
    before, moments = model_files(old), []

    def with_a_copy_first(change):
        def changed(*arguments, **options):
            moments.append(shutil.copytree(old, tmp_path / str(len(moments))))
            return change(*arguments, **options)

        return changed

    with monkeypatch.context() as patch:
        for name in CHANGES:
            patch.setattr(os, name, with_a_copy_first(getattr(os, name)))
        train_new(old, both_directions=True)
    after, found = model_files(old), list(map(model_files, moments))
    assert "reverse/weights.safetensors" in after
    assert [files for files, _ in itertools.groupby(found)] == [before, after]
    assert [path.name for path in old.glob(".*") if path.name != ".lock"] == []

    turn = found.index(after)
    for moment in (*moments[: turn - 1 : turn // 4], moments[turn - 1]):
        train_new(moment, both_directions=True)
        assert model_files(moment) == after
    for moment in moments[turn::12]:
        train_new(moment, both_directions=True, overwrite=False)
        assert (ModelFolder.open(moment).path, model_files(moment)) == (moment, after)
        assert (moment / "mine").read_text() == "notes"


def test_a_disk_that_fills_at_any_write_leaves_the_old_model_or_the_new(old, tmp_path, monkeypatch):
    before, after = model_files(old), model_files(train_new(tmp_path / "whole").model)
    for room in itertools.count():
        out, writes = shutil.copytree(old, tmp_path / str(room)), itertools.count()

        def flush(_, room=room, writes=writes):
            if next(writes) >= room:
                raise OSError(errno.ENOSPC, "No space left on device")

        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", flush)
            try:
                train_new(out)
                break
            except OSError:
                assert model_files(out) in (before, after)
    assert room > 15
    assert model_files(out) == after


def test_a_refused_overwrite_changes_nothing(old, tmp_path):
    before = model_files(old)
    with pytest.raises(InputError, match="only 2 pairs"):
        train_micro(write_pairs(tmp_path / "two.tsv", PAIRS[:2]), old, overwrite=True)
    assert model_files(old) == before
    assert not ModelFolder(old).staging_folder.exists()


def test_a_student_replaces_a_model_only_once_it_is_whole(old, tmp_path, monkeypatch):
    (text := tmp_path / "text").write_text("".join(f"{s}\n" for s, _ in PAIRS[:40]), "utf-8")
    options = {"source_language": "es", "target_language": "en", "epochs": 1, "threads": 1}
    options |= {"out": old, "overwrite": True}
    before = model_files(old)
    with monkeypatch.context() as patch:
        interrupt_call(patch, "manyways.distillation.distill.shortlist_by_alignment", 1)
        with pytest.raises(KeyboardInterrupt):
            manyways.distill(STORED / "finished", text, **options)
    assert model_files(old) == before
    trained = (old / ".training/weights.safetensors").stat().st_mtime_ns
    manyways.distill(STORED / "finished", text, **options)
    assert (old / "weights.safetensors").stat().st_mtime_ns == trained
    assert not (old / "pairs").exists()
    assert "Agreement with its teacher" in (old / "README.md").read_text(encoding="utf-8")


def files_that_quote(folder, pairs):
    def quotes(file):
        content = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
        return any(text.encode() in content for pair in pairs for text in pair)

    return [file for file in folder.rglob("*") if file.is_file() and quotes(file)]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")
def test_only_its_owner_can_read_the_users_text_while_and_after_training(
    small_corpus, reverse_folder, tmp_path, monkeypatch, empty_cache
):
    (mono := tmp_path / "mono").write_text("".join(f"{t}\n" for _, t in PAIRS[150:200]), "utf-8")
    options = {"mono": mono, "back_translator": reverse_folder, "paraphraser": STORED / "teacher"}
    options |= {"recipe": {"smrt_paths": 1}, "events": tmp_path / "events"}

    def check_private(folder):
        files = files_that_quote(out, PAIRS[:200])
        assert {file.parent for file in files} == {folder}
        for path in (folder, *files, tmp_path / "events", *empty_cache.glob("banks/*")):
            assert path.stat().st_mode & 0o077 == 0

    out = tmp_path / "model"
    with monkeypatch.context() as patch:
        interrupt_call(patch, "manyways.workflows.report.finish", 1)
        with pytest.raises(KeyboardInterrupt):
            train_micro(small_corpus, out, **options)
    check_private(out / "checkpoint")
    assert "--format manyways" in train_micro(small_corpus, out, **options).summary
    check_private(out / "pairs")
    assert (out / "weights.safetensors").stat().st_mode == mono.stat().st_mode


@pytest.mark.parametrize("is_released", [False, True], ids=["today's", "format 1"])
def test_a_copy_to_share_quotes_nothing_and_is_the_same_model(tmp_path, is_released):
    out = STORED / "finished" if is_released else train_new(tmp_path, both_directions=True).model
    copy_to_share(ModelFolder.open(out), copy := tmp_path / "copy")
    assert files_that_quote(out, PAIRS[:80])
    assert files_that_quote(copy, PAIRS[:80]) == []
    assert ModelFolder(copy).fingerprint == ModelFolder(out).fingerprint
    for side, language in enumerate(["es"] if is_released else ["es", "en"]):
        text = UNSEEN[0][side]
        there, here = (Translator(each, source_language=language) for each in (out, copy))
        assert there.translate(text) == here.translate(text)
