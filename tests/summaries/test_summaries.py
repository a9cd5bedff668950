import csv
import json
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest
from filelock import FileLock

import manyways
from manyways import InputError
from manyways.models.folder import ModelFolder
from manyways.models.recipe import Recipe
from manyways.summaries.checking import Situation
from manyways.summaries.extractor import Extractor
from manyways.summaries.plans import Context
from manyways.summaries.reading import read_tables
from manyways.summaries.stored import read_part
from manyways.summaries.tables import Item
from manyways.summaries.translating import _translated
from manyways.text.languages import LanguagePair
from manyways.training.checkpoints import Checkpoints
from manyways.workflows import stages
from tests.decoders import cipher, engine_with
from tests.summaries.orchards import day, write_days
from tests.support import MICRO, SHARED_DATA, interrupt_call, needs_real_data, run

STORED = Path(__file__).parent / "stored"
ROTOWIRE = SHARED_DATA / "rotowire"
NEW_DAYS = [day(number, ["Zoë", "Yuri", "Xan", "Wim"]) for number in range(1000, 1020)]


@pytest.fixture(scope="session")
def trained(shared_folder):
    with FileLock(shared_folder / "summaries.lock"):
        days = write_days(shared_folder / "days.jsonl", map(day, range(100)))
        writer, extractor = shared_folder / "writer", shared_folder / "extractor"
        manyways.train_summaries(days, out=writer, recipe=MICRO, epochs=20, threads=1)
        return writer, manyways.train_extractor(days, out=extractor, threads=1)


@pytest.fixture
def new_days(tmp_path):
    return write_days(tmp_path / "new.jsonl", NEW_DAYS)


def test_summaries_of_new_tables_are_true_and_name_their_cells(trained, new_days):
    summaries = list(manyways.write_summaries(trained[0], new_days, threads=1))
    for summary, table in zip(summaries, NEW_DAYS, strict=True):
        records = {(r["entity"], r["field"], str(r["value"])) for r in table["records"]}
        for text, cells in summary.sentences:
            assert records >= set(cells)
            assert re.findall(r"\d+", text) == [c.value for c in cells if c.value.isdigit()]
            assert all(cell.entity in text for cell in cells)
            if "led the crew" in text:
                assert f"{cells[0].entity} led the crew" in table["summary"]
        assert "cider" not in summary.text
    openings = [
        s.text.split(".")[:1] == t["summary"].split(".")[:1]
        for s, t in zip(summaries, NEW_DAYS, strict=True)
    ]
    assert sum(openings) >= 18
    assert sum("led the crew" in summary.text for summary in summaries) >= 16


def test_the_check_fails_a_sentence_that_leaves_its_plan(trained, new_days):
    settings, table = read_part(ModelFolder(trained[0]))[0], read_tables(new_days, "en")[0]
    pickers = [n for n, entity in enumerate(table.entities) if entity.group]
    best, *_, worst = sorted(pickers, key=lambda n: table.ranks[Item(n, "crates")])

    def passes(form, picker):
        about = (Item(picker), Item(picker, "crates"), Item(picker, "hours")), table, Context()
        skeleton = form.format(*(next(iter(marks)) for marks in settings.marks.slots(*about[:2])))
        situation = Situation(*about, settings.measures.rows(*about))
        return settings.checker.passes(skeleton, situation, settings.marks)

    assert passes("{0} led the crew with {1} crates in {2} hours.", best)
    assert not passes("{0} led the crew with {1} crates in {2} hours.", worst)
    assert passes("{0} filled {1} crates in {2} hours.", worst)
    assert not passes("{0} filled {2} crates in {1} hours.", worst)
    assert not passes("{0} filled {1} crates in 9 hours.", worst)
    assert not passes("{0} filled {1} hours in {2} crates.", worst)
    assert not passes("{0} filled {1} crates for Ada in {2} hours.", worst)


def test_scores_tell_true_summaries_from_false_ones(trained, new_days, tmp_path):
    done = run("summaries", "write", trained[0], new_days, "--format", "dgt", "--threads", "1")
    assert {",", "."} < set(json.loads(done.stdout)[0]["summary"])
    (tmp_path / "ours").write_text(done.stdout, encoding="utf-8")
    assert [each["id"] for each in json.loads(done.stdout)] == [each["id"] for each in NEW_DAYS]
    false = (re.sub(r"\d+", lambda n: str(int(n[0]) + 1), each["summary"]) for each in NEW_DAYS)
    (tmp_path / "false").write_text("\n".join(false), encoding="utf-8")
    outputs = tmp_path / "ours", tmp_path / "false"
    scores = manyways.score_summaries(new_days, *outputs, extractor=trained[1], threads=1)
    ours, false = scores.systems
    assert (scores.reference.rg_precision, scores.reference.rg_count) == (100, 7)
    assert ours.rg_precision == 100
    assert min(ours.cs_precision, ours.cs_recall, ours.co, ours.bleu, ours.rouge_l) > 60
    assert max(false.rg_precision, false.cs_precision) < 5
    (tmp_path / "false").write_text("One line.")
    with pytest.raises(InputError, match="1 lines for 20 tables"):
        manyways.score_summaries(new_days, tmp_path / "false")


@pytest.mark.parametrize("stored", sorted(STORED.iterdir()), ids=lambda path: path.name)
def test_a_writer_and_an_extractor_of_each_format_version_still_work(stored, new_days, tmp_path):
    """Each was trained on the orchards when its format was current. Never edit one."""
    summaries = list(manyways.write_summaries(stored / "writer", new_days, threads=1))
    for summary, table in zip(summaries, NEW_DAYS, strict=True):
        best = max(each["value"] for each in table["records"] if each["field"] == "crates")
        assert f" {best} crates" in summary.text
    (tmp_path / "ours").write_text("\n".join(each.text for each in summaries), encoding="utf-8")
    extractor = STORED / "format-1" / "extractor"
    (ours,) = manyways.score_summaries(
        new_days, tmp_path / "ours", extractor=extractor, threads=1
    ).systems
    assert min(ours.rg_precision, ours.cs_recall, ours.bleu) > 60


def train_again(writer):
    days = write_days(writer.parent / "days.jsonl", map(day, range(100)))
    asked = json.loads((writer / "model.json").read_bytes())["request"]
    recipe = {key: value for key, value in asked.items() if key in Recipe.model_fields}
    return manyways.train_summaries(days, out=writer, recipe=recipe, threads=1)


def test_a_run_of_version_1_stays_finished(tmp_path):
    writer = shutil.copytree(STORED / "format-1" / "writer", tmp_path / "writer")
    before = (writer / "planner" / "planner.json").read_bytes()
    assert "already finished" in train_again(writer).summary
    assert (writer / "planner" / "planner.json").read_bytes() == before


def test_an_unfinished_run_of_version_1_goes_on_from_its_checkpoint(
    tmp_path, monkeypatch, new_days
):
    writer = shutil.copytree(STORED / "format-1" / "unfinished", tmp_path / "writer")
    learnt = Checkpoints(ModelFolder(writer).checkpoint_folder).weights()
    first, trainer = [], stages.Trainer

    def watched(network, *rest):
        first.append({name: weight.clone() for name, weight in network.weights().items()})
        return trainer(network, *rest)

    monkeypatch.setattr(stages, "Trainer", watched)
    with monkeypatch.context() as patch:
        interrupt_call(patch, "manyways.summaries.train.train_planner", 1)
        with pytest.raises(KeyboardInterrupt):
            train_again(writer)
    train_again(writer)
    (begun_with,) = first
    assert all(begun_with[name][: len(weight)].equal(weight) for name, weight in learnt.items())
    assert all(each.text for each in manyways.write_summaries(writer, new_days, threads=1))


def test_scoring_asks_which_of_two_languages_is_meant(tmp_path):
    both = {"records": day(0)["records"], "summary_en": "A fine day.", "summary_de": "Ein Tag."}
    days, ours = write_days(tmp_path / "both.jsonl", [both]), tmp_path / "ours"
    ours.write_text("Ein Tag.\n", encoding="utf-8")
    with pytest.raises(InputError, match=r"in de and en\. Choose with --language"):
        manyways.score_summaries(days, ours)
    assert manyways.score_summaries(days, ours, language="de").systems[0].rouge_l == 100


def test_a_writer_and_a_translator_are_not_mistaken(trained, translator_folder, new_days):
    with pytest.raises(InputError, match="summaries write"):
        manyways.Translator(trained[0])
    with pytest.raises(InputError, match="cannot write summaries"):
        manyways.write_summaries(translator_folder, new_days)


def test_half_copied_models_are_reported(trained, new_days, tmp_path):
    writer, extractor = (shutil.copytree(each, tmp_path / each.name) for each in trained)
    (writer / "planner" / "weights.safetensors").write_bytes(b"half")
    (extractor / "lstm-2.safetensors").unlink()
    with pytest.raises(InputError, match="is damaged"):
        manyways.write_summaries(writer, new_days)
    with pytest.raises(InputError, match="not a whole extractor"):
        manyways.score_summaries(new_days, extractor=extractor)
    with pytest.raises(InputError, match="another extractor"):
        manyways.train_extractor(new_days, out=extractor)


@pytest.mark.parametrize("fatal_write", [4, 11], ids=["while training", "while replacing"])
def test_an_interrupted_overwrite_leaves_a_whole_extractor(
    new_days, tmp_path, monkeypatch, fatal_write
):
    out = shutil.copytree(STORED / "format-1" / "extractor", tmp_path / "extractor")
    old = Extractor(out).settings
    monkeypatch.setattr("manyways.summaries.extractor_networks.FEWEST_UPDATES", 1)
    with monkeypatch.context() as patch:
        interrupt_call(patch, "manyways.summaries.extractor.write_file", fatal_write)
        with pytest.raises(KeyboardInterrupt):
            manyways.train_extractor(new_days, out=out, overwrite=True, threads=1)
    assert (Extractor(out).settings == old) == (fatal_write == 4)
    manyways.train_extractor(new_days, out=out, overwrite=True, threads=1)
    assert "Zoë" in "".join(Extractor(out).settings.names)
    assert len(list(out.rglob("*.safetensors"))) == 6
    assert (out / "extractor.json").stat().st_mode & 0o077 == 0


def test_csv_holds_the_same_tables_as_json(new_days, tmp_path):
    with (tmp_path / "new.csv").open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, delimiter=";")
        writer.writerow(["ID", "Entity", "Field", "Value"])
        for each in NEW_DAYS:
            writer.writerows([each["id"], *record.values()] for record in each["records"])
            writer.writerow([each["id"], "", "summary", each["summary"]])
    assert read_tables(tmp_path / "new.csv", "en") == read_tables(new_days, "en")


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ('{"records": []}\n{"records": [}', "line 2: this is not JSON"),
        ('[{"records": []}, {"id": 2}]', "table 2: 'records' is missing"),
        ('{"records": [["a", "f", 1], ["a", "f", 2]]}', "two values for 'f'"),
        ("[1]", "table 1: this is not a table"),
        ("a,2,c\n1,2,3\n", "has no header"),
        ("[]", "holds no tables"),
        ('{"records": [], "summary_en": ["a"], "sentence_end_index_en": [5]}', "must rise"),
    ],
)
def test_bad_tables_are_named(tmp_path, text, problem):
    (tmp_path / "tables").write_text(text)
    with pytest.raises(InputError, match=problem):
        read_tables(tmp_path / "tables", "en")


def test_a_file_that_is_named_json_gets_advice_on_json(tmp_path):
    (tmp_path / "tables.json").write_text('```json\n{"records": []}\n```\n')
    with pytest.raises(InputError, match="line 1: this is not JSON"):
        read_tables(tmp_path / "tables.json", "en")


GAME = {
    "day": "01_02_15",
    "box_score": {"PLAYER_NAME": {"0": " Ada Elm\0"}, "TEAM_CITY": {"0": "Ely "}, "PTS": {"0": 9}},
    "home_city": "Ely",
    "home_name": "\x1b[32mOwls\x1b[0m",
    "home_line": {"TEAM-PTS": 9},
    "vis_city": "Rye",
    "vis_name": "Elks",
    "vis_line": {"TEAM-PTS": "7"},
    "summary_en": ["Owls", "won", "."],
    "sentence_end_index_en": [3],
}
JUNK = [None, True, -1, float("inf"), float("nan"), "", "\ud800", [], [[1]], {}, {"x": None}]


def with_junk(value):
    """Copies with one part replaced, for every part and every kind of junk."""
    yield from JUNK
    if isinstance(value, dict):
        yield from (value | {key: junk} for key in value for junk in with_junk(value[key]))
    elif isinstance(value, list):
        yield from ([junk, *value[1:]] for junk in with_junk(value[0]))


@pytest.mark.parametrize("table", [GAME, day(0)], ids=["game", "records"])
def test_a_damaged_table_is_refused_or_can_be_written_about(tmp_path, table):
    outcomes = Counter()
    for damaged in with_junk(table):
        try:
            (summary,) = manyways.write_summaries("template", write_days(tmp_path / "t", [damaged]))
            outcomes["written"] += bool(summary.text.encode())
        except InputError as error:
            outcomes["refused"] += 1
            assert str(tmp_path / "t") in str(error)  # noqa: PT017
    assert min(outcomes["written"], outcomes["refused"]) > 10


def test_a_games_names_are_cleaned_and_required(tmp_path):
    (table,) = read_tables(write_days(tmp_path / "game", [GAME]), "en")
    assert (table.entities[-1].name, table.entities[-1].group) == ("Ada Elm", "Ely Owls")
    with pytest.raises(InputError, match="line 1: 'vis_name' is missing"):
        read_tables(write_days(tmp_path / "game", [GAME | {"vis_name": None}]), "en")


@pytest.mark.parametrize("use_table", [True, False])
def test_the_table_keeps_names_and_numbers_in_a_translation(tmp_path, use_table):
    def garbling(words):
        return [(n, "7" if word.isdigit() else word) for n, word in cipher(words)]

    records = [["Ada Elm", "crates", 41], ["Ada Elm", "hours", 5]]
    table = {"records": records, "summary": "Ada Elm took 41 in five hours. Go on."}
    tables = read_tables(write_days(tmp_path / "day", [table]), "en")
    (summary,) = _translated(engine_with(garbling), tables, LanguagePair("en", "de"), use_table)
    kept = "Ada Elm gbbx 41 va fünf ubhef." if use_table else "Nqn Ryz gbbx 41 va svir ubhef."
    assert [sentence.text for sentence in summary.sentences] == [kept, "Tb ba."]
    assert [cell.value for cell in summary.sentences[0].cells] == ["41", "5"]


@needs_real_data
def test_cs_and_co_equal_the_official_scorers(tmp_path):
    golden = json.loads((ROTOWIRE / "golden.json").read_bytes())
    for case in golden["real"] + golden["edge"]:
        paths = [
            ROTOWIRE / case[side] if "name" not in case else tmp_path / side
            for side in ("gold", "pred")
        ]
        for path in paths if "name" in case else ():
            path.write_text(case[path.name])
        scores = manyways.score_tuples(*paths)
        counts = f"{scores.hits} {scores.system_tuples} {scores.reference_tuples}"
        printed = {
            key: f"{getattr(scores, key):.2f}" for key in ("cs_precision", "cs_recall", "co")
        }
        assert printed | {"matched_predicted_gold": counts} == case["printed"]


@needs_real_data
def test_the_template_is_the_published_one_but_for_ties():
    games = ROTOWIRE / "original" / "test-subset.jsonl"
    published = (ROTOWIRE / "text" / "test.template.txt").read_text(encoding="utf-8").split("\n")
    lines = [
        published[json.loads(game)["line"]].strip() for game in games.read_bytes().splitlines()
    ]
    ours = [summary.text for summary in manyways.write_summaries("template", games)]
    assert sum(map(str.__eq__, ours, lines)) > 0.75 * len(lines)
    points = [[re.findall(r"(\d+) points", text) for text in texts] for texts in (ours, lines)]
    assert points[0] == points[1]
