import json

import pytest

from manyways import InputError, Translator
from manyways.corpus.pairs import Texts
from manyways.corpus.splitting import sentence_keys
from manyways.models.folder import ModelFolder
from manyways.workflows import machine_translations
from tests.support import PAIRS, UNSEEN, interrupt_call, train_micro, write_pairs

WANTED = {"back_translate_paraphrases": True, "smrt_paths": 2}


def test_new_wordings_are_translated_back_and_a_stopped_run_keeps_to_them(
    paraphraser_folder, tmp_path, monkeypatch
):
    monkeypatch.setattr(machine_translations, "BLOCK_SENTENCES", 20)
    corpus, valid = (
        write_pairs(tmp_path / name, pairs)
        for name, pairs in (("t.tsv", PAIRS[:100]), ("v.tsv", UNSEEN))
    )
    options = {"paraphraser": paraphraser_folder, "valid": valid, "recipe": WANTED}
    for name in ("stopped", "damaged"):
        with monkeypatch.context() as patch:
            interrupt_call(patch, "manyways.workflows.machine_translations.write_file", 2)
            with pytest.raises(KeyboardInterrupt):
                train_micro(corpus, tmp_path / name, **options)
    file = ModelFolder(tmp_path / "damaged").checkpoint_folder / "paraphrases.json"
    keys = sentence_keys(Texts.of(json.loads(file.read_bytes())))
    known = sentence_keys(Texts.of(english for _, english in [*PAIRS[:100], *UNSEEN]))
    assert len(set(keys) - set(known)) == len(keys) > 20
    file.write_text("[")
    (file.parent / "translations-0.json").write_text('{"translations": ["no"], "seconds": 0}')

    names = "stopped", "damaged", "whole"
    models = [ModelFolder(train_micro(corpus, tmp_path / name, **options).model) for name in names]
    options["recipe"] = WANTED | {"back_translate_paraphrases": False}
    alone = ModelFolder(train_micro(corpus, tmp_path / "alone", **options).model)
    assert len({model.weights_file.read_bytes() for model in models}) == 1
    assert alone.weights_file.read_bytes() != models[0].weights_file.read_bytes()
    assert Translator(models[0].other_direction.path).target_language == "es"
    assert alone.other_direction is None


def test_a_teacher_that_only_copies_is_reported_and_the_run_ends(
    small_corpus, paraphraser_folder, tmp_path, monkeypatch, caplog
):
    monkeypatch.setattr(
        "manyways.workflows.back_translation._wordings", lambda _, __, corpus: corpus.targets
    )
    result = train_micro(
        small_corpus, tmp_path / "m", paraphraser=paraphraser_folder, recipe=WANTED
    )
    assert "wrote nothing new" in caplog.text
    assert ModelFolder(result.model).manifest.outcome.stage_seconds.keys() == {
        "sampling",
        "training",
    }


def test_it_is_refused_where_it_could_do_nothing(small_corpus, paraphraser_folder, tmp_path):
    for options in ({}, {"paraphraser": paraphraser_folder, "both_directions": True}):
        with pytest.raises(InputError, match="back_translate_paraphrases needs"):
            train_micro(small_corpus, tmp_path / "model", recipe=WANTED, **options)
    assert not (tmp_path / "model").exists()
