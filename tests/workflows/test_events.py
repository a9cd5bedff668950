import json

import pytest

from manyways import InputError
from tests.support import MICRO, PAIRS, interrupt_call, run, train_micro, write_pairs, write_recipe


def of_kind(events, kind):
    return [event for event in events if event["event"] == kind]


def test_a_callback_gets_the_plans_stages_and_all_that_the_terminal_shows(
    small_corpus, tmp_path, capsys
):
    events, recipe = [], {"two_way_network": False}
    result = train_micro(
        small_corpus, tmp_path, both_directions=True, recipe=recipe, events=events.append
    )
    assert [(plan["within"], plan["start"]) for plan in of_kind(events, "plan")] == [
        ([], "scratch"),
        (["reverse model"], "scratch"),
    ]
    for plan in of_kind(events, "plan"):
        begun = [e["name"] for e in of_kind(events, "stage") if e["within"] == plan["within"]]
        assert begun == [stage["name"] for stage in plan["stages"]]
    shown = [line for line in capsys.readouterr().err.splitlines() if "%, epoch" not in line]
    assert [event["text"] for event in of_kind(events, "notice")] == shown
    assert of_kind(events, "progress")[-1].items() >= {"fraction": 1, "seconds_left": 0}.items()
    history = json.loads((tmp_path / "model.json").read_bytes())["outcome"]["history"]
    assert of_kind(events, "validation")[-1]["loss"] == history[-1]["loss"]
    assert events[-1].items() >= {"event": "finished", "chrf": result.chrf}.items()


def test_the_command_prints_nothing_but_events_when_asked(small_corpus, tmp_path):
    options = ["--from", "es", "--to", "en", "--epochs", "1", "--threads", "1", "--events", "-"]
    recipe = write_recipe(tmp_path / "recipe.toml", MICRO)
    done = run("train", small_corpus, *options, "--recipe", recipe, "--out", tmp_path / "model")
    first, *_, last = map(json.loads, done.stdout.splitlines())
    assert (first["event"], first["format_version"]) == ("started", 1)
    assert "Validation, on" in last["summary"]


def test_a_file_tells_how_each_attempt_ended(small_corpus, tmp_path, monkeypatch):
    file, out = tmp_path / "events.jsonl", tmp_path / "model"
    with pytest.raises(InputError):
        train_micro(write_pairs(tmp_path / "two.tsv", PAIRS[:2]), out, events=file)
    with file.open("a") as killed:
        killed.write('{"event": "prog')
    interrupt_call(monkeypatch, "manyways.training.optimiser.Optimiser.step", 1)
    with pytest.raises(KeyboardInterrupt):
        train_micro(small_corpus, out, events=file)
    failed, interrupted = (
        list(map(json.loads, attempt.splitlines()))
        for attempt in file.read_text().split('{"event": "prog\n')
    )
    assert "only 2 pairs" in failed[-1]["message"]
    assert [interrupted[0]["event"], interrupted[-1]["event"]] == ["started", "interrupted"]


def test_events_are_never_written_into_the_users_files_or_the_model(small_corpus, tmp_path):
    before = small_corpus.read_bytes()
    for name, message in ((small_corpus, "than events"), (tmp_path / "events", "outside --out")):
        with pytest.raises(InputError, match=message):
            train_micro(small_corpus, tmp_path, events=name)
    assert small_corpus.read_bytes() == before
