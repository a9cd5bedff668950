import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from manyways.answers.classifier import Predictions
from manyways.answers.pool import Pool, kept_answers
from manyways.answers.rules import Evidence, chosen_rules, proposed_edits
from manyways.answers.sets import GoldSet
from manyways.answers.tokens import Detokenizer, tokenize


def rewordings(sets, sentence):
    rules = chosen_rules(Evidence.of(GoldSet.of("", dict.fromkeys(each, 1))) for each in sets)
    words, detokenizer = tokenize(sentence), Detokenizer(sentence, {})
    return {detokenizer.detokenize(edit.applied(words)) for edit in proposed_edits(words, rules)}


@pytest.mark.parametrize(
    ("sets", "sentence", "expected"),
    [
        ([["o carro", "o automóvel"]], "Sim, o carro é de Ana!", "Sim, o automóvel é de Ana!"),
        ([["meu gato", "minha gata"], ["meu tio", "minha tia"]], "Meu amigo.", "Minha amiga."),
        ([["falamos", "nós falamos"], ["andamos", "nós andamos"]], "Cantamos.", "Nós cantamos."),
        ([["간다", "갑니다"], ["만난다", "만납니다"]], "나는 잔다.", "나는 잡니다."),
        ([["식당에 간다", "음식점에 간다"]], "식당은 크다", "음식점은 크다"),
        ([["私は学生です。", "僕は学生です。"]], "私は Tom です。", "僕は Tom です。"),
        ([["ฉันกิน", "ผมกิน"]], "ฉันนอน แล้ว", "ผมนอน แล้ว"),
        ([], "Látom a kutyát?", "A kutyát látom?"),
    ],
)
def test_a_difference_within_a_set_carries_over_to_a_new_sentence(sets, sentence, expected):
    assert expected in rewordings(sets, sentence)


def test_two_choices_side_by_side_are_two_rules():
    answers = [f"a {size} {thing}" for size in ("big", "large") for thing in ("car", "auto")]
    rules = Evidence.of(GoldSet.of("", dict.fromkeys(answers, 1))).rules
    assert {("big", "large"), ("car", "auto")} <= rules
    assert ("big car", "large auto") not in rules


@given(st.text("aé 私は한ß-,?!'", max_size=14))
def test_every_edit_of_any_text_can_be_written(text):
    for written in rewordings([["a a", "a", "é"], ["私は", "は"]], text):
        assert written
        assert not set(written) & set(map(chr, range(32)))


def test_a_lower_coverage_keeps_more_and_a_hopeless_answer_never():
    predictions = Predictions(np.log([0.9, 0.6, 0.3, 0.001]), np.log([0.4, 0.2, 0.2, 0.2]))
    assert [len(kept_answers(predictions, coverage)) for coverage in (50, 1, 0.1)] == [1, 2, 3]


def test_the_generator_strikes_a_rewrite_that_it_finds_unlikely():
    searched = Predictions(np.log([1, 0.8, 0.8]), np.log([0.4, 0.3, 0.3]))
    pool = Pool(["a", "b", "c"], searched, np.array([-2.0, -30.0, -3.0]))
    assert sorted(kept_answers(pool.predictions(0), 1)) == [0, 1, 2]
    assert sorted(kept_answers(pool.predictions(0.12), 1)) == [0, 2]
