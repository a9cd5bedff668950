import json

import pytest

from manyways import InputError, score_answers
from tests.support import SHARED_DATA, needs_real_data, run

STAPLE = SHARED_DATA / "staple"
GOLD = "p1|one\na b.|0.5\nc d.|0.3\ne f.|0.2\n\np2|two\ng h!|0.9\ni j!|0.1\n"


def scored(folder, gold, predicted, **options):
    for name, text in (("gold", gold), ("predicted", predicted)):
        (folder / name).write_text(text, encoding="utf-8")
    return score_answers(folder / "gold", folder / "predicted", **options)


def printed(scores):
    names = {key: key.replace("_", " ").title() for key in scores.as_dict()}
    return {names[key]: f"{value:.2f}" for key, value in scores.as_dict().items()}


def golden(kind):
    return json.loads((STAPLE / "golden.json").read_text(encoding="utf-8"))[kind]


@needs_real_data
def test_the_official_numbers_on_real_files(tmp_path):
    for case in golden("real"):
        gold = (STAPLE / case["gold"]).read_text(encoding="utf-8")
        if case["pred"].startswith("first "):
            count = case["pred"].split()[1]
            blocks = [block.split("\n") for block in gold.strip().split("\n\n")]
            end = None if count == "all" else int(count) + 1
            kept = ([lines[0], *(line.split("|")[0] for line in lines[1:end])] for lines in blocks)
            predicted = "\n\n".join(map("\n".join, kept))
        else:
            predicted = (STAPLE / case["pred"]).read_text(encoding="utf-8")
        assert printed(scored(tmp_path, gold, predicted)) == case["printed_percent"], case["pred"]


@needs_real_data
def test_the_official_numbers_on_edge_cases_but_a_missing_prompt_scores_zero(tmp_path):
    missing = {"missing_last": 25, "empty_set_last": 25, "empty_file": 0}
    missing |= dict.fromkeys(("missing_first", "empty_set_first"), 47.37)
    for case in golden("edge"):
        if case["name"] in missing:
            score = scored(tmp_path, case["gold"], case["pred"]).weighted_macro_f1
            assert round(score, 2) == missing[case["name"]]
        elif "error" in case["printed_percent"]:
            with pytest.raises(InputError, match=r"line \d"):
                scored(tmp_path, case["gold"], case["pred"])
        else:
            assert printed(scored(tmp_path, case["gold"], case["pred"])) == case["printed_percent"]


def test_the_command_lists_missed_and_wrong_answers(tmp_path):
    (tmp_path / "gold").write_text(GOLD)
    predicted = b"p1|one\r\nA b\r\nx y\r\n"
    done = run("answers", "score", tmp_path / "gold", "--json", "--details", stdin=predicted)
    scores = json.loads(done.stdout)
    assert (scores["precision"], scores["weighted_recall"]) == (50, 25)
    assert scores["weighted_macro_f1"] == 25
    assert scores["prompts"][0]["missed"] == [["c d.", 0.3], ["e f.", 0.2]]
    assert scores["prompts"][0]["wrong"] == ["x y"]
    assert "no answers for 1 prompt, such as p2" in done.stderr


def test_gold_without_weights_is_scored_on_request(tmp_path):
    scores = scored(tmp_path, "p1|one\na\nb\nA!\n", "p1|one\na\n", unweighted=True)
    assert scores.weighted_recall == scores.recall == 50


def test_a_blank_line_inside_a_set_is_named(tmp_path):
    with pytest.raises(InputError, match="gold, line 4: this answer has no prompt"):
        scored(tmp_path, GOLD.replace("c d.", "\nc d."), "")


@pytest.mark.parametrize("line", ["c d.", "c d.|heavy", "c d.|-1", "c d.|nan"])
def test_a_bad_weight_is_named_by_its_line(tmp_path, line):
    with pytest.raises(InputError, match="gold, line 3: this answer has no weight"):
        scored(tmp_path, GOLD.replace("c d.|0.3", line), "")
