import polib
import pytest

from manyways import InputError
from manyways.models.folder import ModelFolder
from tests.support import PAIRS, interrupt_call, train_micro


def write_po(path, pairs):
    catalogue = polib.POFile()
    catalogue.metadata = {"X-Source-Language": "es", "Language": "en"}
    catalogue.extend(polib.POEntry(msgid=source, msgstr=target) for source, target in pairs)
    catalogue.save(path)
    return path


def test_a_run_that_began_on_a_po_file_with_its_marks_goes_on(tmp_path, monkeypatch, capsys):
    # These are the pairs that release 0.1.0 read from such files.
    corpus = [*PAIRS[:40], ("_Abrir", "_Open"), ("translator-credits", "A model")]
    others = {"valid": [*PAIRS[40:50], ("_Cerrar", "_Close")], "words": [("_Ayuda", "_Help")]}
    options = {"out": tmp_path / "model", "epochs": 2, "recipe": {"validate_every": 1}}
    with monkeypatch.context() as patch:
        interrupt_call(patch, "manyways.training.optimiser.Optimiser.step", 2)
        with pytest.raises(KeyboardInterrupt):
            train_micro(corpus, **options, **others)
    options |= {role: write_po(tmp_path / f"{role}.po", own) for role, own in others.items()}
    with pytest.raises(InputError, match=r"\(other training data\)"):
        train_micro(write_po(tmp_path / "app.po", corpus[1:]), **options)
    train_micro(write_po(tmp_path / "app.po", corpus), **options)
    assert "Going on from update" in capsys.readouterr().err
    assert ModelFolder(tmp_path / "model").manifest.outcome
