import pytest

from manyways import InputError, score_answers
from manyways.answers.sets import read_gold
from manyways.formats.answer_sets import read_sets
from manyways.formats.lines import TextFile
from manyways.text.languages import LanguagePair
from tests.answers.course import COURSE, LONG, WIDE, accepted, write_table

LANGUAGES = LanguagePair("en", "pt")
REVIEW = ["id", "prompt", "answer", "weight", "confidence", "keep"]
PROMPTS = list(COURSE)
TABLES = {
    "long": [["English", "Portuguese"], *LONG],
    "long, by roles": [["Prompt (English)", "Accepted answer"], *LONG],
    "long, answers first": [["Translation", "Source"], *(row[::-1] for row in LONG)],
    "long, languages reversed": [["Portuguese", "English"], *(row[::-1] for row in LONG)],
    "long, no header": LONG,
    "long, numbered rows": [["No.", "en", "pt"], *([str(n), *r] for n, r in enumerate(LONG, 1))],
    "long, with ids": [
        ["Exercise", "English", "Answer"],
        *([f"u{PROMPTS.index(row[0])}", *row] for row in LONG),
    ],
    "long, merged cells": [
        ["English", "Portuguese"],
        *([prompt * (answer == COURSE[prompt][0]), answer] for prompt, answer in LONG),
    ],
    "long, with notes": [
        ["Lesson", "English", "Portuguese", "Comment"],
        *(["Things at home", *row, f"Check {row[1]}"] for row in LONG),
    ],
    "long, with verdicts": [
        ["Prompt", "Answer", "Correct?"],
        *([*row, "TRUE"] for row in LONG),
        [PROMPTS[0], "Eu fecho a porta.", "FALSE"],
    ],
    "long, scattered": [["English", "Portuguese"], LONG[0], *LONG[2:], LONG[1]],
    "wide": [["English", "Answer 1", "Answer 2", "Answer 3"], *WIDE],
    "wide, by language": [["English", "Portuguese 1", "Portuguese 2", "Portuguese 3"], *WIDE],
    "wide, one language thrice": [["English", *["Portuguese"] * 3], *WIDE],
    "wide, alternatives": [["English", "Portuguese", "Alt 1", "Also accepted"], *WIDE],
    "wide, one header": [["Question", "Answers", "", ""], *WIDE],
    "wide, in Portuguese": [["Frase", "Resposta 1", "Resposta 2", "Resposta 3"], *WIDE],
    "wide, no header": WIDE,
    "wide, with a title and distractors": [
        ["Unit 3"],
        [],
        ["prompt", "answer_a", "answer_b", "answer_c", "Wrong answer 1", "Wrong answer 2"],
        *([*row, "Eu fecho a porta.", "Ele dorme."] for row in WIDE),
    ],
}


@pytest.mark.parametrize("layout", TABLES)
def test_a_row_or_a_column_for_each_answer_is_a_set(tmp_path, layout):
    for name, delimiter in (("a.csv", ","), ("b.csv", ";"), ("c.tsv", "\t"), ("d.xlsx", "")):
        path = write_table(tmp_path / name, TABLES[layout], delimiter)
        assert accepted(path) == accepted(path, LANGUAGES) == COURSE, name


def test_typed_rows_may_end_early_and_the_languages_say_which_column_is_which(tmp_path):
    ragged = [TABLES["wide"][0], *([prompt, *answers] for prompt, answers in COURSE.items())]
    assert accepted(write_table(tmp_path / "a.txt", ragged)) == COURSE
    rows = [["Portuguese", "Spanish", "English"], *([pt, "Hola.", en] for en, pt in LONG)]
    assert accepted(write_table(tmp_path / "b.csv", rows), LANGUAGES) == COURSE


def test_ids_tell_two_exercises_with_one_prompt_apart(tmp_path):
    rows = [
        ["id", "prompt", "answer"],
        ["a", "Hi!", "Oi!"],
        ["a", "", "Olá!"],
        ["b", "Hi!", "Alô!"],
    ]
    sets = read_sets(TextFile(write_table(tmp_path / "a.csv", rows)))
    assert [(own.id, len(own.answers)) for own in sets] == [("a", 2), ("b", 1)]


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_a_reviewed_sheet_gives_what_was_kept_or_added(tmp_path, capsys, name):
    rows = [
        ["e1", "I sleep.", "Eu durmo.", "60%", "0.9", "Yes"],
        ["e1", "I sleep.", "Durmo.", "0,2", "0.8", "✔"],
        ["e1", "I sleep.", "Eu dormo.", "0.1", "0.4", "NO "],
        ["e1", "I sleep.", "Eu dorme.", "0.1", "0.3", ""],
        ["", "", "Estou dormindo.", "", "", ""],
    ]
    earlier = [["English", "Portuguese"], ["I sleep.", "Eu dormo."]]
    files = [
        write_table(tmp_path / "b.csv", earlier),
        write_table(tmp_path / name, [REVIEW, *rows]),
    ]
    (gold,) = read_gold(list(map(TextFile, files)))
    weights = {"Eu durmo.": 1 / 2, "Estou dormindo.": 1 / 3, "Durmo.": 1 / 6}
    assert gold.answers == pytest.approx(weights)
    assert "line 5: left out 1 suggestion with nothing under `keep`" in capsys.readouterr().err
    predicted = write_table(tmp_path / "p.csv", [*earlier, ["I sleep.", "Eu durmo."]])
    scores = score_answers(files[1], predicted)
    assert (scores.precision, scores.weighted_recall) == pytest.approx((50, 50))
    assert score_answers(predicted, files[1]).precision == 25


@pytest.mark.parametrize(
    ("marks", "kept"), [(("x", ""), ["a"]), (("x", "no"), ["a"]), (("", "no"), ["a"])]
)
def test_an_author_may_mark_only_the_good_or_only_the_bad(tmp_path, marks, kept):
    rows = [["prompt", "answer", "keep"], ["p", "a", marks[0]], ["p", "b", marks[1]]]
    assert accepted(write_table(tmp_path / "a.csv", rows)) == {"p": kept}


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("prompt,answer,keep\nHi!,Oi!,maybe\n", "line 2: 'maybe' under `keep` is unclear"),
        ("prompt,answer,keep\nHi!,Oi!,✓\nHi!,Ai!,x\n", "line 3: 'x' under `keep` is unclear"),
        ("prompt,answer,weight\nHi!,Oi!,-1\n", "line 2: '-1' is not a weight"),
        ("English,Portuguese\nHi!,Oi!\nYes, I do.,Sim.\n", "line 3: this row has 3 cells"),
        ("English,Portuguese\n,Oi!\n", "line 2: this answer has no prompt"),
        ("English,Spanish\nHi!,¡Hola!\n", "It has: English, Spanish"),
        ("Portuguese,Answer 1,Answer 2\nOi!,Hi!,Hello!\n", "holds the prompts"),
        ("Frase,Resposta,Dica\nI am here.,Estou aqui.,Use o verbo.\n", "Head one column"),
    ],
)
def test_what_is_unclear_is_named(tmp_path, text, problem):
    (tmp_path / "a.csv").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=problem):
        accepted(tmp_path / "a.csv", LANGUAGES)
