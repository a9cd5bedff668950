"""The kinds of teacher, and how one is judged."""

from xml.etree import ElementTree

import numpy as np
import pytest
import torch

import manyways
from manyways import InputError
from manyways.corpus.pairs import Corpus, Texts
from manyways.models.folder import ModelFolder
from manyways.models.recipe import Recipe
from manyways.paraphrasing.alternatives import Alternatives
from manyways.paraphrasing.bank import open_bank
from manyways.paraphrasing.fidelity import Facts
from manyways.paraphrasing.selection import most_instructive
from manyways.paraphrasing.sparse import sparsify_
from manyways.paraphrasing.teacher import automatic_teacher, open_teacher
from manyways.ragged import Ragged
from manyways.text.languages import LanguagePair
from manyways.training.hardware import Hardware
from manyways.workflows.presets import ALONG_THE_REFERENCE
from tests.hugging_face import load_or_skip, write_random_model
from tests.support import PAIRS, PHRASES, run, train_micro

ENGLISH = [english for _, english in PAIRS[:60]]


@pytest.mark.parametrize(
    ("paraphrase", "agrees"),
    [
        ("Yesterday, Ana did not pay Luis 1200 euros.", True),
        ("Luis never got the 1,200 euros from Ana yesterday.", True),
        ("Yesterday Ana paid Luis 1,200 euros.", False),
        ("Yesterday Ana didn't pay him 1,200 euros.", False),
        ("Yesterday Ana didn't pay Luis 1,300 euros.", False),
        ("Yesterday Ana didn't pay Luis 1,200 euros in Lima.", False),
        ("Ana, Luis: no 1,200.", False),
    ],
)
def test_a_paraphrase_agrees_when_no_fact_is_lost_or_added(paraphrase, agrees):
    reference = Facts.of("Yesterday Ana didn’t pay Luis 1,200 euros.", "en-GB")
    assert reference.agree_with(Facts.of(paraphrase, "en")) == agrees


def test_german_nouns_are_not_names_and_negation_is_judged_where_it_is_known():
    one, other = Facts.of("Das ist ein Auto.", "de"), Facts.of("Das ist ein Wagen.", "de")
    assert one.agree_with(other)
    assert not one.agree_with(Facts.of("Das ist kein Auto.", "de"))
    assert Facts.of("Hii si gari.", "sw").negated is None


def test_a_small_budget_goes_to_short_pairs_that_agree():
    good = [(f"We have {n} cats.", f"We own {n} cats.") for n in range(50)]
    changed = [(f"We have {n} cats.", "We own cats.") for n in range(50)]
    copies = [(f"We have {n} cats.", f"we have {n} cats") for n in range(50)]
    long = [(f"{first} " * 9, f"{second} " * 9) for first, second in good]
    corpus = Corpus.of(long + changed + copies + good)
    chosen = list(most_instructive(corpus, "en", pieces=280))
    assert len(chosen) == 40
    assert set(chosen) < set(good)
    assert most_instructive(corpus, "en", pieces=10**6) is corpus


def test_the_report_tells_a_paraphraser_from_a_copier_and_from_noise(paraphraser_folder):
    good = manyways.judge_paraphraser(paraphraser_folder, ["", *ENGLISH], threads=1)
    assert (good.sentences, good.samples, good.covered, good.numbers_kept) == (60, 5, 1, None)
    assert good.negation_kept > 0.9
    assert good.faithful > 0.8
    assert good.distinct_wordings > 0.8
    assert "It rewords" in str(good)

    alone = [phrase.english[0] for phrase in PHRASES if len(phrase.english) == 1][:60]
    greedy = manyways.judge_paraphraser(paraphraser_folder, alone, top_k=1, threads=1)
    assert greedy.distinct_wordings <= 1
    assert greedy.copies == pytest.approx(1 - greedy.distinct_wordings)

    foreign = [f"Then Olga sold {number} goats." for number in range(20)]
    lost = manyways.judge_paraphraser(paraphraser_folder, foreign, threads=1)
    assert lost.names_kept == lost.numbers_kept == 0
    assert "changes the meaning" in str(lost)


def test_the_command_reports_and_draws_text_as_text(paraphraser_folder, tmp_path):
    sentence, picture = "My mother wants <b>a map</b> & tea.", tmp_path / "lattice.svg"
    arguments = ["paraphrase", paraphraser_folder, "--report", "--lattice", picture]
    done = run(*arguments, stdin=f"\n{sentence}\n".encode())
    assert "Samples that only copy" in done.stdout
    labels = [text.text for text in ElementTree.parse(picture).iterfind("{*}text")]
    assert labels[0] == sentence
    assert "(end)" in labels
    assert sum(label.endswith("%") for label in labels) > 5


def test_a_round_trip_paraphrases_and_teaches(
    reverse_folder, translator_folder, small_corpus, tmp_path
):
    trip = f"{translator_folder},{reverse_folder}"
    spanish = [source for source, _ in PAIRS[:20]]
    samples = manyways.paraphrase(trip, spanish, samples=4)
    assert sum(own in drawn for own, drawn in zip(spanish, samples, strict=True)) >= 15

    trip = f"{reverse_folder},{translator_folder}"
    assert manyways.judge_paraphraser(trip, ENGLISH, threads=1).words_kept > 0.8
    for mode in ("bank", "exact"):
        student = train_micro(small_corpus, tmp_path / mode, paraphraser=trip, smrt=mode)
        assert "paraphraser: `model`" in (student.model / "README.md").read_text(encoding="utf-8")


def test_a_round_trip_must_lead_back(translator_folder, reverse_folder):
    with pytest.raises(InputError, match="turns es into en, not en into en"):
        open_teacher(f"{translator_folder},{translator_folder}", None)
    with pytest.raises(InputError, match="--from en --to en"):
        open_teacher(f"{translator_folder},{reverse_folder}", "en")
    with pytest.raises(InputError, match="manyways import"):
        open_teacher("someone/there,someone/back", "en")


def test_a_hugging_face_model_teaches_with_its_prompt(small_corpus, tmp_path, empty_cache):
    hub = write_random_model("t5", tmp_path / "hub")
    recipe = {"smrt_faithful_only": False}
    train_micro(small_corpus, tmp_path / "m", paraphraser=hub, prompt="again: ", recipe=recipe)
    teacher = open_teacher(hub, "en", "again: ")
    assert [teacher.writer.path] == list((empty_cache / "models").iterdir())
    source = teacher.writer.vocabularies.source
    assert source.decode(source.encode(["a map"])[0]).endswith(" a map")
    assert source.encode(["a map"]) == teacher.vocabulary.encode(["again: a map"])
    assert teacher.can_paraphrase([ENGLISH[0], "Where is Dvořák?"]) == [True, False]
    with pytest.raises(InputError, match="--prompt is for one Hugging Face model"):
        train_micro(small_corpus, tmp_path / "other", prompt="again: ")


def test_the_automatic_teacher_offers_other_words_along_the_reference():
    load_or_skip("google/flan-t5-small")
    teacher = automatic_teacher(LanguagePair("lg", "en"))
    references = Texts.of(["The government has begun to build a big hospital.", "Hello."])
    recipe = Recipe(**ALONG_THE_REFERENCE)
    bank = open_bank(teacher, references, recipe, Hardware.choose("cpu", 1))
    _, paths = bank.draw(np.arange(2), np.random.default_rng(0))
    assert paths.texts(teacher.vocabulary) == list(references)
    place = paths.tokens.tokens.tolist().index(teacher.vocabulary.ids["▁big"])
    offered = [teacher.vocabulary.pieces[n] for n in paths.distributions.pieces[place, :4]]
    assert {"▁big", "▁large"} <= set(offered)


def test_the_automatic_teacher_leaves_nothing_out_and_changes_no_name_or_figure():
    load_or_skip("google/flan-t5-small")
    teacher = automatic_teacher(LanguagePair("lg", "en"))
    references = Texts.of(["Yesterday the old mayor of London paid 300 workers.", "Go."])
    bank = open_bank(teacher, references, Recipe(**ALONG_THE_REFERENCE), Hardware.choose("cpu", 1))
    _, paths = bank.draw(np.arange(1), np.random.default_rng(0))
    names = teacher.vocabulary.pieces
    own = [names[piece] for piece in paths.tokens.tokens]
    rows = zip(paths.distributions.pieces, paths.distributions.mass, strict=True)
    offered = [{names[piece] for piece in pieces[mass > 0]} for pieces, mass in rows]
    for place, piece in enumerate(own):
        assert offered[place] & set(own[place:]) == {piece}
    alone = [piece for piece, choices in zip(own, offered, strict=True) if len(choices) == 1]
    assert alone == ["▁London", "▁300", ".", "</s>"]


def test_a_piece_without_alternatives_leaves_no_padding_among_the_likeliest():
    load_or_skip("google/flan-t5-small")
    vocabulary = automatic_teacher(LanguagePair("lg", "en")).vocabulary
    references = Ragged.of(vocabulary.encode(["300"]))
    # The last piece is alone in its block, and the only one that is allowed at the first place.
    pieces = np.append(np.setdiff1d(np.arange(8193), references.tokens[0]), references.tokens[0])
    logits = torch.zeros(len(references.tokens), len(pieces))
    (allowed,) = Alternatives(vocabulary, pieces).restricted([logits], references)
    columns, mass = sparsify_(allowed, torch.Generator().manual_seed(0))
    assert pieces[columns][mass > 0].tolist() == references.tokens.tolist()


def test_auto_teaches_english_and_none_is_no_teacher(small_corpus, tmp_path):
    with pytest.raises(InputError, match="only English"):
        train_micro(small_corpus, tmp_path / "fr", target_language="fr", paraphraser="auto")
    load_or_skip("google/flan-t5-small")
    for name in ("auto", "none"):
        folder = ModelFolder(train_micro(small_corpus, tmp_path / name, paraphraser=name).model)
        assert ("sampling" in folder.manifest.outcome.stage_seconds) == (name == "auto")
