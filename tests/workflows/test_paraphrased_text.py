import json
from dataclasses import replace

import pytest

from manyways import InputError, Translator
from manyways.corpus.pairs import Corpus, Texts
from manyways.corpus.splitting import sentence_keys
from manyways.models.folder import ModelFolder
from manyways.paraphrasing.teacher import open_teacher
from manyways.text.languages import LanguagePair
from manyways.training.distributed import SINGLE_PROCESS
from manyways.training.hardware import Hardware
from manyways.workflows import machine_translations
from manyways.workflows.back_translation import reverse_run
from manyways.workflows.defaults import choose_recipe
from manyways.workflows.run import Run
from tests.support import PAIRS, UNSEEN, interrupt_call, train_micro, write_pairs

WANTED = {"back_translate_paraphrases": True, "smrt_paths": 2}


def test_it_is_the_default_for_enough_short_sentences_and_time(paraphraser_folder):
    corpus, teacher = Corpus.of(PAIRS[:1500]), open_teacher(paraphraser_folder, "en")
    given = LanguagePair("es", "en"), corpus, {}, {}, Hardware.choose("cpu", 1), SINGLE_PROCESS
    run = Run(*given, teacher=teacher)
    alone = replace(run, settings={"back_translate_paraphrases": False})
    assert choose_recipe(run).back_translate_paraphrases
    assert 2 * choose_recipe(run).epochs == pytest.approx(choose_recipe(alone).epochs, abs=1)
    others = {
        "no teacher": replace(run, teacher=None),
        "few pairs": replace(run, corpus=Corpus.of(PAIRS[:500])),
        "long sentences": replace(run, corpus=Corpus.of((a * 5, b * 5) for a, b in corpus)),
        "little time": replace(run, settings={"minutes": 0.5}),
        "published": replace(run, settings={"size": "paper"}),
        "exact": replace(run, settings={"smrt": "exact"}),
        "real text": replace(run, monolingual=corpus.targets),
        "both directions": replace(run, both_directions=True),
        "pretrained": replace(run, hugging_face_name="owner/model"),
        "a back-translator": reverse_run(
            replace(run, languages=run.languages.reversed(), origins={"corpus": ""}), corpus, corpus
        ),
    }
    chosen = [name for name, own in others.items() if choose_recipe(own).back_translate_paraphrases]
    assert chosen == []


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
        "manyways.workflows.paraphrased_text._wordings", lambda _, __, corpus: corpus.targets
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
