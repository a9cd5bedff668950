import json
from collections import Counter

import numpy as np
import pytest

from manyways import InputError, Translator
from manyways.corpus.pairs import Corpus, Texts
from manyways.models.folder import ModelFolder
from manyways.models.recipe import Recipe
from manyways.training.mixture import Both, drawn
from manyways.workflows import machine_translations
from manyways.workflows.monolingual_choice import most_useful
from manyways.workflows.preparation import references_of
from tests.support import PAIRS, PHRASES, UNSEEN, interrupt_call, train_micro, write_pairs


@pytest.fixture
def mono(tmp_path):
    path = tmp_path / "mono.en"
    path.write_text("".join(f"{english}\n" for _, english in PAIRS[150:800]), encoding="utf-8")
    return path


def outcome(result):
    return ModelFolder(result.model).manifest.outcome


@pytest.mark.parametrize("extra_pairs", [7, 200])
def test_a_mixture_is_one_to_one_and_reaches_every_extra_example(translator_folder, extra_pairs):
    sides = ModelFolder(translator_folder).vocabularies
    main, extra = PAIRS[:20], PAIRS[20 : 20 + extra_pairs]
    true, invented = (references_of(Corpus.of(part), sides, Recipe()) for part in (main, extra))
    mixture = Both(true, drawn(invented, len(main)))
    seen, random = Counter(), np.random.default_rng(0)
    for _ in range(150):
        batch = mixture.batch(np.arange(len(mixture.lengths)), random)
        seen.update(map(sides.source.decode, batch.source.lists()))
    assert {seen[source] for source, _ in main} == {150}
    assert sum(seen[source] for source, _ in extra) == 150 * len(main)
    assert min(seen[source] for source, _ in extra) > 0


def test_monolingual_text_helps_a_model_with_few_pairs(mono, tmp_path):
    corpus = write_pairs(tmp_path / "pairs.tsv", PAIRS[:100])
    options = {"valid": write_pairs(tmp_path / "valid.tsv", UNSEEN), "epochs": 25}
    options["recipe"] = {"batch_tokens": 200, "validate_every": 100}
    plain = train_micro(corpus, tmp_path / "plain", **options)
    mixed = train_micro(corpus, tmp_path / "mixed", mono=mono, **options)
    assert outcome(mixed).validation_loss < outcome(plain).validation_loss - 0.05
    reverse = Translator(mixed.model / ModelFolder(mixed.model).manifest.parts["reverse"])
    assert (reverse.source_language, reverse.target_language) == ("en", "es")


@pytest.mark.parametrize("stage", ["reverse model", "second block", "second bank"])
def test_each_stage_goes_on_to_the_same_weights(
    small_corpus, mono, paraphraser_folder, tmp_path, monkeypatch, empty_cache, stage
):
    monkeypatch.setattr(machine_translations, "BLOCK_SENTENCES", 100)
    options = {"mono": mono, "paraphraser": paraphraser_folder, "overwrite": True}
    options["recipe"] = {"monolingual_ratio": 2, "smrt_paths": 2}
    place, fatal_call = {
        "reverse model": ("training.optimiser.Optimiser.step", 3),
        "second block": ("workflows.machine_translations.write_file", 2),
        "second bank": ("paraphrasing.bank_files.BankFiles.append", 3),
    }[stage]
    with monkeypatch.context() as patch:
        interrupt_call(patch, f"manyways.{place}", fatal_call)
        with pytest.raises(KeyboardInterrupt):
            train_micro(small_corpus, tmp_path / "stopped", **options)
    reverse_weights = tmp_path / "stopped/reverse/weights.safetensors"
    written = stage != "reverse model" and reverse_weights.stat().st_mtime_ns
    results = [
        train_micro(small_corpus, tmp_path / name, **options) for name in ("stopped", "whole")
    ]
    assert written in (False, reverse_weights.stat().st_mtime_ns)
    assert len({(result.model / "weights.safetensors").read_bytes() for result in results}) == 1
    assert outcome(results[0]).stage_seconds.keys() == {"back-translation", "sampling", "training"}
    banks = [json.loads(file.read_bytes()) for file in empty_cache.rglob("bank.json")]
    sizes = {(bank["whole"]["references"], bank["settings"]["paths"]) for bank in banks}
    assert sizes == {(135, 2), (270, 1)}


def test_a_given_back_translator_does_what_the_runs_own_would(small_corpus, mono, tmp_path):
    own = train_micro(small_corpus, tmp_path / "own", mono=mono)
    given = train_micro(small_corpus, tmp_path / "given", mono=mono, back_translator=own.model)
    assert len({(run.model / "weights.safetensors").read_bytes() for run in (own, given)}) == 1
    assert ModelFolder(given.model).other_direction is None
    assert not (given.model / "reverse").exists()
    with pytest.raises(InputError, match="other --back-translator"):
        train_micro(small_corpus, given.model, mono=mono)
    with pytest.raises(InputError, match="holds the model given as --back-translator"):
        train_micro(small_corpus, own.model, mono=mono, back_translator=own.model, overwrite=True)


def test_a_back_translator_needs_text_and_the_other_direction(
    small_corpus, mono, translator_folder, tmp_path
):
    with pytest.raises(InputError, match="Add --mono"):
        train_micro(small_corpus, tmp_path / "model", back_translator=translator_folder)
    with pytest.raises(InputError, match="turns es into en, not en into es"):
        train_micro(small_corpus, tmp_path / "model", mono=mono, back_translator=translator_folder)


def test_validation_sentences_are_never_back_translated(small_corpus, tmp_path):
    valid, mono = write_pairs(tmp_path / "valid.tsv", UNSEEN), tmp_path / "mono.en"
    mono.write_text("".join(f"{english.upper()}\n" for _, english in UNSEEN), encoding="utf-8")
    with pytest.raises(InputError, match="already in the corpus or its validation set"):
        train_micro(small_corpus, tmp_path / "model", valid=valid, mono=mono)
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [("\n123\n", "no usable sentences"), (f"{PHRASES[0].spanish}\tHello\n", "is a table")],
)
def test_a_file_that_is_not_running_text_is_refused(small_corpus, tmp_path, text, message):
    (tmp_path / "mono").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        train_micro(small_corpus, tmp_path / "model", mono=tmp_path / "mono")


def test_sentences_near_the_domain_come_first_with_the_words_that_it_lacks():
    references = Texts.of(f"The nurse gave patient {n} the medicine." for n in range(20))
    near = [f"The nurse gave the patient {thing}." for thing in ("a vaccine", "his vaccine")]
    far = [f"A striker scored goal {n} in a match." for n in range(17)]
    old = [f"The nurse gave the patient medicine {n}." for n in range(15)]
    chosen = list(most_useful(Texts.of([*far, *old, *near]), references, 3))
    assert set(chosen[:2]) == set(near)
    assert chosen[2] in old
    assert len(most_useful(Texts.of(["1", "2", "3"]), references, 2)) == 2
