import pytest
import sacrebleu
from sacrebleu.significance import PairedTest

from manyways import InputError, score
from manyways.scoring.verdicts import describe_scores, quality_in_words
from tests.support import PHRASES

REFERENCE = [phrase.english[0] for phrase in PHRASES[:120]]
OTHER = [phrase.english[-1] for phrase in PHRASES[:120]]
CLOSE = REFERENCE[:3] + OTHER[3:]
GOOD = REFERENCE[:90] + OTHER[90:]


def test_scores_and_p_values_are_sacrebleus():
    baseline, close = score(REFERENCE, OTHER, CLOSE).systems
    assert close.bleu == pytest.approx(sacrebleu.corpus_bleu(CLOSE, [REFERENCE]).score)
    assert close.chrf == pytest.approx(sacrebleu.corpus_chrf(CLOSE, [REFERENCE]).score)
    systems = [("a", OTHER), ("b", CLOSE)]
    _, results = PairedTest(systems, {"BLEU": sacrebleu.BLEU()}, [REFERENCE], "bs")()
    assert close.p_value == results["BLEU"][1].p_value
    assert close.bleu_margin == pytest.approx(results["BLEU"][1].ci)
    assert baseline.p_value is None


def test_a_system_does_not_differ_from_itself():
    scores = score(REFERENCE, OTHER, OTHER)
    assert scores.systems[1].p_value == scores.systems[1].chrf_p_value == 1
    assert "not significantly different" in describe_scores(scores)


def test_the_verdict_knows_the_direction():
    assert "system 2 is significantly better" in describe_scores(score(REFERENCE, OTHER, GOOD))
    assert "system 2 is significantly worse" in describe_scores(score(REFERENCE, GOOD, OTHER))


def test_further_references_count_and_may_have_gaps():
    scores = score(REFERENCE, GOOD, more_references=[[""] * 90 + OTHER[90:]])
    assert scores.systems[0].bleu == pytest.approx(100)
    assert "nrefs:var" in scores.bleu_signature


@pytest.mark.parametrize("lines", [119, 121])
def test_unequal_line_counts_stop_the_run(tmp_path, lines):
    (tmp_path / "output").write_text("\n".join((OTHER * 2)[:lines]))
    with pytest.raises(InputError, match=f"output has {lines} lines but reference has 120"):
        score(REFERENCE, tmp_path / "output")


def test_blank_lines_at_the_end_are_padding_but_a_blank_translation_counts():
    assert score([*REFERENCE, ""], OTHER) == score(REFERENCE, [*OTHER, "", ""])
    assert score(REFERENCE, [*OTHER[:-1], ""]).lines == 120


def test_text_without_spaces_is_scored_by_character():
    reference, output = ["駅はどこですか。"], ["駅はどこでしょうか。"]
    assert score(reference, output).systems[0].bleu == 0
    assert score(reference, output, target_language="Japanese").systems[0].bleu > 30


def test_low_scores_are_called_not_usable():
    assert quality_in_words(8, 33).startswith("Not usable yet")
    assert quality_in_words(31, 50).startswith("Useful")
