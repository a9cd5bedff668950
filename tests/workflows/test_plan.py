from dataclasses import replace

import pytest
import torch

from manyways import InputError
from manyways.corpus.pairs import Corpus
from manyways.models.folder import ModelFolder
from manyways.paraphrasing.teacher import open_teacher
from manyways.text.languages import LanguagePair
from manyways.training.hardware import Hardware
from manyways.workflows.plan import make_plan, reverse_request
from manyways.workflows.request import Request
from manyways.workflows.starting_points import Continue, Parent, Scratch, Transfer
from tests.support import PAIRS

LANGUAGES, CORPUS = LanguagePair("es", "en"), Corpus.of(PAIRS[:1500])
PLAIN = Request(LANGUAGES, CORPUS)
PRETRAINED = Transfer("owner/model")
METHODS = "placeholders", "name_swapping", "guided_alignment", "back_translate_paraphrases"


@pytest.fixture(scope="module")
def taught(paraphraser_folder):
    return replace(PLAIN, teacher=open_teacher(paraphraser_folder, "en"))


def plan(request, threads=1, **changes):
    return make_plan(replace(request, **changes), Hardware(torch.device("cpu"), threads))


def shares(planned):
    assert sum(stage.share for stage in planned.stages) == pytest.approx(1)
    assert planned.stages[0].name == "preparation"
    assert planned.stages[-1].name == "scoring"
    return [(stage.name, stage.share) for stage in planned.stages[1:-1]]


def test_each_method_adds_its_stages_in_order_with_shares_of_the_time(taught, reverse_folder):
    reverse, mono = ("reverse model", 0.3), CORPUS.targets
    assert shares(plan(PLAIN)) == [("training", 1)]
    assert shares(plan(PLAIN, both_directions=True)) == [("training", 1)]
    own = plan(PLAIN, monolingual=mono)
    assert shares(own) == [reverse, ("back-translation", 0.1), ("training", 0.6)]
    given = plan(taught, monolingual=mono, back_translator=ModelFolder(reverse_folder))
    assert shares(given) == [("back-translation", 0.4), ("sampling", 0.1), ("training", 0.5)]
    assert shares(plan(taught))[:3] == [reverse, ("paraphrases", 0.1), ("back-translation", 0.1)]
    two = plan(taught, both_directions=True, settings={"two_way_network": False})
    assert shares(two) == [("reverse model", 0.5), ("sampling", 0.25), ("training", 0.25)]
    assert shares(plan(taught, settings={"smrt": "exact"})) == [("training", 1)]


def test_context_is_learnt_after_single_sentences_unless_a_model_knows_those(translator_folder):
    documents = CORPUS.in_documents([number % 5 > 0 for number in range(len(CORPUS))])
    request = replace(PLAIN, corpus=documents, settings={"context": 1})
    for start in (Scratch(), Parent("owner/model")):
        stages = plan(request, start=start).stages
        assert [stage.name for stage in stages] == ["sentence model", "context model"]
    start = Continue(ModelFolder(translator_folder))
    assert shares(plan(request, start=start)) == [("training", 1)]


def test_a_plan_is_the_same_each_time_and_says_and_writes_nothing(taught, empty_cache, capsys):
    assert plan(taught) == plan(taught)
    assert capsys.readouterr().err == ""
    assert not empty_cache.exists()


def test_the_size_follows_the_corpus_and_the_machine_but_a_begun_run_keeps_it():
    large = replace(PLAIN, corpus=Corpus.of(PAIRS[:2000] * 100), settings={"minutes": 30})
    first, slow = plan(large, threads=64), Hardware(torch.device("cpu"), 1)
    assert (first.recipe.size, make_plan(large, slow).recipe.size) == ("small", "tiny")
    assert make_plan(large, slow, first.recipe) == first
    assert plan(PLAIN, threads=64).recipe.size == "tiny"


def test_no_starting_point_leaves_off_a_method_without_saying_so(taught, translator_folder):
    own = Continue(ModelFolder(translator_folder))
    plans = {
        "scratch": plan(taught),
        "continue": plan(taught, start=own, settings={"earlier_ratio": 0}),
        "corrections": plan(taught, start=own, corpus=Corpus.of(PAIRS[1000:2200])),
        "transfer": plan(taught, start=PRETRAINED),
    }
    off = {name: [k for k in METHODS if not getattr(p.recipe, k)] for name, p in plans.items()}
    assert off["scratch"] == off["continue"] == []
    assert off["corrections"] == ["back_translate_paraphrases"]
    for name, planned in plans.items():
        assert [key for key in METHODS if key in " ".join(planned.notices)] == off[name]
    assert "other direction starts from scratch" in plans["continue"].notices[-1]
    unwanted = dict.fromkeys(("name_swapping", "guided_alignment", "word_swapping"), 0)
    assert plan(PLAIN, start=PRETRAINED, settings=unwanted).notices == ()


def test_a_teacher_of_the_source_language_needs_a_way_back(taught):
    outward = replace(taught, languages=LANGUAGES.reversed(), corpus=CORPUS.reversed())
    with pytest.raises(InputError, match="Add --both-directions, give a paraphraser of es"):
        plan(outward)
    assert plan(outward, both_directions=True).has("sampling")
    request = replace(outward, monolingual=CORPUS.sources)
    assert not plan(request).has("sampling")
    back = plan(reverse_request(request, request.corpus, request.corpus, 0.3))
    assert shares(back) == [("sampling", 0.5), ("training", 0.5)]


def test_paraphrases_are_back_translated_for_enough_short_sentences_and_time(taught):
    alone = plan(taught, settings={"back_translate_paraphrases": False})
    assert plan(taught).recipe.back_translate_paraphrases
    assert 2 * plan(taught).recipe.epochs == pytest.approx(alone.recipe.epochs, abs=1)
    assert alone.recipe.epochs == round(1.5 * plan(PLAIN).recipe.epochs)
    others = {
        "no teacher": plan(PLAIN),
        "few pairs": plan(taught, corpus=Corpus.of(PAIRS[:500])),
        "long sentences": plan(taught, corpus=Corpus.of((a * 5, b * 5) for a, b in CORPUS)),
        "little time": plan(taught, settings={"minutes": 0.5}),
        "published": plan(taught, settings={"size": "paper"}),
        "real text": plan(taught, monolingual=CORPUS.targets),
        "both directions": plan(taught, both_directions=True),
    }
    assert [name for name, other in others.items() if other.has("paraphrases")] == []


@pytest.mark.parametrize(
    ("pairs", "settings", "is_one_network"),
    [
        (2000, {}, True),
        (20_000, {}, False),
        (2000, {"two_way_network": False}, False),
        (2000, {"joint_vocabulary": False}, False),
        (20_000, {"two_way_network": True}, True),
    ],
)
def test_only_a_small_corpus_gets_one_network_for_both_directions(pairs, settings, is_one_network):
    corpus = Corpus.of(PAIRS[:1000] * (pairs // 1000))
    planned = plan(PLAIN, corpus=corpus, settings=settings, both_directions=True)
    assert planned.is_two_way == is_one_network != planned.has("reverse model")


def test_only_plenty_of_monolingual_text_lowers_the_dropout():
    request = replace(PLAIN, corpus=Corpus.of(PAIRS[:500]), settings={"epochs": 28})
    texts = None, Corpus.of(PAIRS[:100]).targets, CORPUS.targets
    assert [plan(request, monolingual=each).recipe.dropout for each in texts] == [0.2, 0.2, 0.1]


def test_a_pretrained_paraphraser_reads_only_what_it_has_time_for():
    def selected(source, minutes):
        request = Request(LanguagePair(source, "en"), Corpus.of(PAIRS[:2000] * 20))
        return plan(request, start=PRETRAINED, settings={"minutes": minutes}).recipe.selected_pieces

    assert selected("en", 2) == pytest.approx(2 * selected("en", 1), abs=1)
    assert selected("en", 600) is selected("es", 1) is None
