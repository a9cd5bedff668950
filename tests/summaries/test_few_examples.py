"""Writers that learn from 30 rows, with a generator that has hardly been trained."""

import json
import re

import openpyxl
import pytest
from filelock import FileLock

import manyways
from manyways import InputError
from manyways.models.folder import ModelFolder
from manyways.summaries.material import read_summaries
from manyways.summaries.reading import read_tables
from tests.hugging_face import write_random_model
from tests.summaries.sheets import NEW_TEAMS, forecast, match, pupil, result, takings, write_rows
from tests.support import MICRO, run

QUICK = {"recipe": MICRO, "epochs": 3, "threads": 1}


@pytest.fixture(autouse=True)
def quick_planner(monkeypatch):
    monkeypatch.setattr("manyways.summaries.planner.FEWEST_UPDATES", 1)


@pytest.fixture
def football(shared_folder):
    with FileLock(shared_folder / "football.lock"):
        rows = write_rows(shared_folder / "football.xlsx", list(map(match, range(30))))
        return manyways.train_summaries(rows, out=shared_folder / "football", **QUICK)


def trained_on(rows, folder, **options):
    rows = write_rows(folder / "rows.csv", list(rows))
    return manyways.train_summaries(rows, out=folder / "writer", **QUICK | options)


def written(model, rows, folder, **options):
    new = write_rows(folder / "new.csv", rows, without=("summary", "Report"))
    return list(manyways.write_summaries(model, new, threads=1, **options))


def in_one_wording(text):
    return re.sub(r"won (\S+) against (.+?) on", r"beat \2 \1 on", text)


def test_every_report_has_its_score_and_the_right_verb(football, tmp_path):
    rows = [match(number, NEW_TEAMS) for number in range(100, 130)]
    rows.append(match(130) | {"home_shots": 1})
    *summaries, one_shot = written(football.model, rows, tmp_path)
    assert [in_one_wording(each.text) for each in summaries] == [
        in_one_wording(row["summary"]) for row in rows[:-1]
    ]
    assert not any(each.warnings for each in summaries)
    assert "had 1 shot and" in one_shot.text
    (short,) = written(football.model, rows[:1], tmp_path, words=1)
    assert (short.sentences, short.warnings) == (summaries[0].sentences[:1], ())


def test_training_ends_with_a_held_out_sample_and_a_verdict(football):
    assert "Trained on 27 tables, and held out 3. 90 of 90 sentences" in football.summary
    assert f"Held-out table 5\n  Yours:   {match(5)['summary']}\n  Written: " in football.summary
    assert "Verdict: Good on tables like these. Of 3 held-out texts, 0 had" in football.summary


@pytest.mark.parametrize("make", [forecast, takings, result, pupil])
def test_new_rows_get_the_texts_that_their_author_would_write(make, tmp_path):
    model = trained_on(map(make, range(30)), tmp_path).model
    rows = [make(number, NEW_TEAMS) for number in range(100, 120)]
    for summary, row in zip(written(model, rows, tmp_path), rows, strict=True):
        text = row.get("summary") or row["Report"]
        assert summary.text == re.sub(r"\b(He|She)\b", text.split()[0], text)
        assert not summary.warnings


def test_a_text_that_lacks_the_leading_fact_or_is_blank_is_flagged(football, tmp_path):
    rows = [match(100), match(101) | {"away_goals": ""}, dict.fromkeys(match(0), "") | {"id": 9}]
    new = write_rows(tmp_path / "new.csv", rows, without=["summary"])
    done = run("summaries", "write", football.model, new, "--format", "jsonl", "--threads", "1")
    lines = list(map(json.loads, done.stdout.splitlines()))
    assert [[w["kind"] for w in line["warnings"]] for line in lines] == [[], ["missing"], ["empty"]]
    assert "Table 101: The table lacks goals" in done.stderr
    assert "There is no text for 1 table, such as 9" in done.stderr
    assert done.returncode


def test_a_workbook_of_summaries_has_their_warnings(tmp_path):
    new = write_rows(
        tmp_path / "new.csv", [{"town": "Ashby", "high": 3}, {"town": "Ely", "high": ""}]
    )
    run("summaries", "write", "template", new, "-o", tmp_path / "texts.xlsx")
    _, full, empty = openpyxl.load_workbook(tmp_path / "texts.xlsx").active.values
    assert full[:2] == ("1", "Ashby: high 3.")
    assert "There is no text" in empty[2]


def test_an_outcome_that_no_example_has_gets_no_other_outcomes_verb(tmp_path):
    rows = list(map(match, range(200)))
    wins, draws = ([row for row in rows if word in row["summary"]] for word in ("beat", "drew"))
    loss, other_loss = [row for row in rows if "lost" in row["summary"]][:2]
    model = trained_on([loss, *wins[:29]], tmp_path).model
    drawn, lost = written(model, [draws[0], other_loss], tmp_path)
    assert not re.search("beat|lost", drawn.text)
    assert "leaves out day, goals" in drawn.warnings[0].text
    assert lost.text == other_loss["summary"]
    assert [warning.kind for warning in lost.warnings] == ["rare"]


def test_rejected_sentences_are_listed_and_spoil_the_verdict(tmp_path):
    def with_minute(row):
        return row | {
            "summary": row["summary"].replace(" on ", f" in {row['id'] + 60} minutes on ")
        }

    done = trained_on(map(with_minute, map(match, range(30))), tmp_path)
    assert "60 of 90 sentences" in done.summary
    assert "Table 0, since '60' was traced to no cell: " in done.summary
    assert "Warning: The text leaves out day, goals" in done.summary
    assert "Verdict: Not ready." in done.summary
    listing = done.model / "planner" / "rejected.txt"
    assert len(listing.read_text(encoding="utf-8").splitlines()) == 30
    assert listing.stat().st_mode & 0o077 == 0
    manyways.export(done.model, out=tmp_path / "copy", format="manyways")
    assert not list((tmp_path / "copy").rglob("rejected.txt"))
    assert written(tmp_path / "copy", [match(100)], tmp_path)[0].sentences


def test_too_few_true_sentences_are_refused_with_examples(tmp_path):
    rows = ({"high": n, "summary": f"It will reach {n + 100} degrees."} for n in range(30))
    with pytest.raises(InputError, match=r"(?s)Only 0 of 30.*'100' was traced to no cell"):
        trained_on(rows, tmp_path)


@pytest.mark.parametrize(
    ("sentence", "words", "reason"),
    [
        ("{word} will reach {high} degrees.", ["Żary", "Quarry", "Ely"], "traced to no cell"),
        ("It is {high} degrees in {word} today.", ["Ely", "Rye", "Ayr"], "traced to no cell"),
        ("It is {high} degrees at {word} today.", ["9:15", "14:30"], "traced to no cell"),
        ("It is {high} degrees in {word} garden.", ["his", "her"], "`gender`"),
    ],
)
def test_what_varies_and_is_in_no_cell_is_not_learnt(tmp_path, sentence, words, reason):
    rows = [
        {"high": n + 20, "summary": sentence.format(high=n + 20, word=words[n % len(words)])}
        for n in range(30)
    ]
    readings, _ = read_summaries(read_tables(write_rows(tmp_path / "a.csv", rows), "en"), "en", ())
    assert not any(each.examples for each in readings)
    assert reason in readings[0].rejected[0].reason


def test_the_generator_can_start_from_a_parent(tmp_path):
    parent = write_random_model("t5", tmp_path / "parent")
    done = trained_on(map(forecast, range(20)), tmp_path, parent=parent, recipe=None, epochs=1)
    assert ModelFolder(done.model).manifest.pretrained
    assert "Verdict: Good" in done.summary
