"""clinic.csv is model-written."""

from pathlib import Path

import pytest

import manyways
from manyways.models.folder import ModelFolder
from manyways.scoring.overlap import repeated_share
from manyways.workflows.verdict import verdict
from tests.support import PAIRS, train_micro, write_pairs

CLINIC = Path(__file__).parent / "clinic.csv"


@pytest.fixture
def outcome(translator_folder):
    return ModelFolder(translator_folder).manifest.outcome


def test_a_validation_set_that_nearly_repeats_training_earns_no_praise(tmp_path):
    result = train_micro(CLINIC, tmp_path, source_language="en", target_language="id", epochs=8)
    assert result.bleu > 40
    for text in (result.summary, (tmp_path / "README.md").read_text(encoding="utf-8")):
        assert "nearly repeat a training sentence" in text
        assert "Good on text" not in text
        assert "A speaker must check medical, legal and safety text" in text
        assert "from 0 to 100" in text


@pytest.mark.parametrize(
    ("sentence", "share"),
    [
        ("take two tablets of aspirin twice a day at night!", 1),
        ("Room 1207 opens at 9.", 1),
        ("Take the second road on the left.", 0),
        ("Take two.", 0),
        ("...", 0),
        ("ฉันชอบกินข้าวผัดที่ร้านนี้มากเลย", 1),
        ("ร้านนี้มีข้าวมาก ฉันผัดกินที่ชอบ"[::-1], 0),
    ],
)
def test_a_near_repeat_shares_most_words_with_one_training_sentence(sentence, share):
    training = ["Take two tablets of metformin twice a day at night.", "Room 15 opens at 10."]
    training += ["The second road.", "On the left.", "ฉันชอบกินข้าวผัดที่ร้านนี้มาก"]
    assert repeated_share([sentence], training) == share


@pytest.mark.parametrize(
    ("scores", "copying", "beginning"),
    [
        ((45, 65), (0.4, 14), "Good on text like this"),
        ((45, 65), (41, 66), "Copying the source"),
        ((23.8, 58), (22.7, 52), "Copying the source"),
        ((1, 25), (0.4, 14), "Not usable yet"),
    ],
)
def test_scores_count_only_where_they_beat_copying(outcome, scores, copying, beginning):
    figures = {"bleu": scores[0], "chrf": scores[1], "copying": copying, "repeated_share": 0.05}
    meaning = verdict(outcome.model_copy(update=figures), is_paraphraser=False)[1]
    assert meaning.startswith(beginning)
    assert ("Copying" in meaning) == beginning.startswith("Copying")


def test_between_close_relatives_the_verdict_says_what_copying_scores(tmp_path):
    pairs = [(source, source.replace("ñ", "ny").replace(".", " ja.")) for source, _ in PAIRS[:150]]
    result = train_micro(write_pairs(tmp_path / "a`b.tsv", pairs), tmp_path / "m")
    assert ModelFolder(result.model).manifest.outcome.copying[1] > 70
    assert "Copying the source unchanged would score" in result.summary
    assert "`` a`b.tsv ``" in (result.model / "README.md").read_text(encoding="utf-8")


def test_after_corrections_the_verdict_says_whose_text_it_is_about(translator_folder, tmp_path):
    pairs = [(f"Oye, {spanish}", f"Hey, {english}") for spanish, english in PAIRS[1200:1240]]
    new, valid = (
        write_pairs(tmp_path / n, p) for n, p in (("a.tsv", pairs[:30]), ("b.tsv", pairs[30:]))
    )
    options = {"source_language": "es", "target_language": "en", "epochs": 1, "threads": 1}
    alone, tested = (
        manyways.train(new, out=tmp_path / name, init=translator_folder, valid=given, **options)
        for name, given in (("alone", None), ("tested", valid))
    )
    assert "no verdict on your new text" in alone.summary
    assert "For that earlier text only" in alone.summary
    assert "no verdict" not in tested.summary
    assert "Validation, on 10 pairs:" in tested.summary
    assert alone.summary.count("source     Oye") == tested.summary.count("source     Oye") == 3
    assert str(translator_folder) not in (alone.model / "README.md").read_text(encoding="utf-8")
