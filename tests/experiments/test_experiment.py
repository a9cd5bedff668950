import os
import re
import shutil
from pathlib import Path

import pytest
from filelock import FileLock

import manyways
from manyways import InputError
from manyways.experiments.plan import read_plan
from manyways.experiments.results import read_result
from manyways.experiments.splits import Splits
from tests.support import MICRO, PAIRS, PHRASES, UNSEEN, run, write_pairs

RECIPE = ", ".join(f"{key} = {value!r}" for key, value in MICRO.items())
PLAN = f"""title = "Fish & <chips>"
seeds = [1, 2]

[models.teacher]
train = "paraphrases.tsv"
from = "en"
to = "en"
epochs = 1
recipe = {{ {RECIPE} }}

[corpora.phrases]
train = "$PHRASES/pairs.tsv"
test = "test.tsv"
from = "es"
to = "en"
pairs = [40, "all"]

[methods.brief]
epochs = 1
recipe = {{ {RECIPE} }}

[methods.taught]
paraphraser = "teacher"
epochs = 3
recipe = {{ {RECIPE}, smrt_paths = 1, smrt_probability = 0.1 }}
"""


def write_plan(folder, text=PLAN):
    write_pairs(folder / "pairs.tsv", PAIRS[:200])
    write_pairs(folder / "test.tsv", [("<script>hola</script>", "<b>Hello</b>"), *UNSEEN])
    write_pairs(folder / "paraphrases.tsv", [(p.english[0], p.english[-1]) for p in PHRASES[:100]])
    (folder / "plan.toml").write_text(text, encoding="utf-8")
    return folder / "plan.toml"


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("PHRASES", str(tmp_path))
    monkeypatch.chdir(tmp_path)


def rows_of(markdown):
    return [line.strip("| ").split(" | ") for line in markdown.splitlines() if line[:2] == "| "]


def mark(baseline, system):
    return "·" if system.p_value >= 0.05 else "▼▲"[system.bleu > baseline.bleu]


def test_a_grid_runs_in_parts_and_ends_in_one_report(tmp_path):
    plan, runs = write_plan(tmp_path), tmp_path / "plan-runs"
    first = manyways.experiment(plan, only=["*/40/brief"], threads=1)
    assert len(first.missing) == 6
    assert "6 runs not done" in first.markdown
    assert not (runs / "teacher.shared").exists()

    shutil.rmtree(runs / "phrases/40/brief/1/model")
    (runs / "phrases/all/brief/2").mkdir(parents=True)
    with FileLock(runs / "phrases/all/brief/2/.lock"):
        assert manyways.experiment(plan, threads=1).missing == ("phrases/all/brief/2",)
    assert not (runs / "phrases/40/brief/1/model").exists()
    done = run("experiment", plan, "--threads", 1)
    assert "not done" not in done.stdout

    rows = rows_of((runs / "plan.md").read_text(encoding="utf-8"))
    (taught,) = (row for row in rows if row[:3] == ["phrases", "180", "taught"])
    references = ["<b>Hello</b>", *(english for _, english in UNSEEN)]
    folder, methods = runs / "phrases" / "all", ("brief", "taught")
    scores = [
        manyways.score(references, *(read_result(folder / m / seed).translations for m in methods))
        for seed in "12"
    ]
    systems = [pair.systems[1] for pair in scores]
    assert taught[3].startswith(f"{(systems[0].bleu + systems[1].bleu) / 2:.1f} ± ")
    assert taught[3][-2:] == "".join(mark(*pair.systems) for pair in scores)
    assert taught[4] == f"{systems[0].p_value:.3f}, {systems[1].p_value:.3f}"
    assert re.fullmatch(r"sampling \d+ s, training \d+ s \(1 thread\)", taught[-1])
    assert rows[-1][:2] == ["taught", "brief"]

    assert taught[6] == manyways.__version__
    assert "may come from the version" not in done.stdout
    assert done.stdout.startswith("# Fish & \\<chips>\n")

    quoting = first.report, folder / "brief" / "1" / "result.json"
    assert os.name != "posix" or {file.stat().st_mode & 0o777 for file in quoting} == {0o600}
    page = first.report.read_text(encoding="utf-8")
    assert page.count("<polyline") == 2
    assert "&lt;script&gt;hola" in page
    assert "<h1>Fish &amp; &lt;chips&gt;</h1>" in page
    assert not re.search(r"<script|<b>|src=|href=", page)


def test_a_result_of_an_earlier_version_is_marked_so(tmp_path):
    stored = Path(__file__).parents[1] / "workflows" / "stored" / "format-1"
    copy = shutil.copytree(stored, tmp_path / "copy")
    result = manyways.experiment(copy / "plan.toml", out=copy / "experiment")
    header, _, row = rows_of(result.markdown)
    assert row[header.index("Version")] == "0.1.0"
    for report in (result.markdown, result.report.read_text(encoding="utf-8")):
        assert f"This is manyways {manyways.__version__}, and 0.1.0 made 1 run here" in report


def test_a_changed_plan_is_refused_unless_it_may_overwrite(tmp_path):
    options = {"only": ["phrases/40/brief/1"], "threads": 1}
    manyways.experiment(write_plan(tmp_path), only=["phrases/40/*/1"], threads=1)
    teacher = tmp_path / "plan-runs/teacher.shared/model/weights.safetensors"
    trained = teacher.stat().st_mtime_ns
    plan = write_plan(tmp_path, PLAN.replace("brief]\nepochs = 1", "brief]\nepochs = 2"))
    with pytest.raises(InputError, match="other data or settings"):
        manyways.experiment(plan, **options)
    manyways.experiment(plan, **options, overwrite=True)
    assert read_result(tmp_path / "plan-runs/phrases/40/brief/1").epochs == 2
    manyways.experiment(plan, only=["phrases/40/taught/2"], threads=1, overwrite=True)
    assert teacher.stat().st_mtime_ns == trained


RETRAINING = (
    PLAN.replace("seeds = [1, 2]", 'metric = "chrf"').replace(
        "pairs = [", 'methods = ["brief"]\npairs = ['
    )
    + """
[corpora.corrections]
train = "pairs.tsv"
valid = []
held_out = 20
from = "es"
to = "en"
pairs = 30
methods = ["before", "after"]

[methods.before]
model = "phrases/40/brief/1"

[methods.after]
init = "phrases/40/brief/1"
epochs = 2
"""
)


def test_a_run_can_be_tested_again_and_trained_further_with_chrf_as_the_headline(tmp_path):
    plan, runs = write_plan(tmp_path, RETRAINING), tmp_path / "plan-runs"
    report = manyways.experiment(plan, only=["corrections"], threads=1)
    assert report.missing == ("phrases/all/brief/1",)
    test = Splits.read(read_plan(plan).corpora["corrections"], plan, {}).test
    before, after = (read_result(runs / "corrections/30" / m / "1") for m in ("before", "after"))
    first = manyways.Translator(runs / "phrases/40/brief/1/model", threads=1)
    assert before.translations == first.translate(list(test.sources))
    old, new = manyways.score(list(test.targets), before.translations, after.translations).systems
    header, _, _, as_it_is, retrained, *_ = rows_of(report.markdown)
    assert header[3:6] == ["chrF", "p", "BLEU"]
    assert as_it_is[1:6] == ["30", "before", f"{old.chrf:.1f}", "", f"{old.bleu:.1f}"]
    assert retrained[4] == f"{new.chrf_p_value:.3f}"

    changed = write_plan(tmp_path, RETRAINING.replace("brief]\nepochs = 1", "brief]\nepochs = 2"))
    shutil.rmtree(runs / "phrases")
    with pytest.raises(InputError, match=r"corrections/30/before/1 holds a run with other"):
        manyways.experiment(changed, only=["corrections"], threads=1)


def test_test_references_are_never_back_translated(tmp_path):
    (tmp_path / "mono.en").write_text("".join(f"{en}\n" for _, en in PAIRS[-130:]), "utf-8")
    text = PLAN.replace("pairs = [", 'mono = "mono.en"\npairs = [')
    text = text.replace("brief]\n", "brief]\nmono = true\n")
    done = run("experiment", write_plan(tmp_path, text), "--only", "*/40/brief/1", "--threads", 1)
    assert "Mixing in 30 back-translated sentences" in done.stderr


def test_a_run_that_starts_from_itself_is_refused(tmp_path):
    text = RETRAINING.replace('init = "phrases/40/brief/1"', 'init = "corrections/30/after/1"')
    with pytest.raises(InputError, match="corrections/30/after/1 needs itself"):
        manyways.experiment(write_plan(tmp_path, text), only=["*/*/after"], threads=1)


def test_one_failed_run_does_not_stop_the_others(tmp_path):
    plan = write_plan(tmp_path, PLAN.replace('= "teacher"', '= "./missing"'))
    with pytest.raises(InputError, match=r"phrases/40/taught/1: .*missing is not a model folder"):
        manyways.experiment(plan, only=["*/40/taught/1", "*/40/brief/1"], threads=1)
    assert "brief" in rows_of((tmp_path / "plan-runs/plan.md").read_text(encoding="utf-8"))[2]


def test_smaller_training_sets_lie_inside_larger_ones_and_apart_from_validation(tmp_path):
    plan = write_plan(tmp_path)
    data = Splits.read(read_plan(plan).corpora["phrases"], plan, {})
    small, large, whole = (set(data.training_pairs(pairs)) for pairs in (20, 90, "all"))
    assert small < large < whole
    assert (len(small), whole & set(data.valid)) == (20, set())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("paraphraser =", "parafraser =", "line 23: 'parafraser' is not a key.*'paraphraser'"),
        ("smrt_paths", "smrt_path", "line 25: 'smrt_path' is not a recipe key"),
        ("epochs = 3", "epochs = 0", "line 24: 0 is not allowed"),
        ('from = "es"\n', "", r"line 11: corpora\.phrases\.from is missing"),
        ("pairs = [", 'methods = ["breif"]\npairs = [', "line 16: there is no.*'brief'"),
        ("epochs = 3", "mono = true", "line 11: taught back-translates"),
        ("epochs = 3", 'back_translator = "x"', "line 24: taught has no text to translate"),
        ("[methods.brief]", '[methods."../brief"]', "not allowed"),
        ("[methods.brief]", '[methods.brief]\nmodel = "teacher"', "line 20: brief tests a model"),
        ("[40,", "[4000,", "asks for 4,000 pairs"),
        ("$PHRASES", "$UNSET_FOLDER", "Set that environment variable"),
    ],
)
def test_a_mistake_in_the_plan_is_found_before_any_training(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        manyways.experiment(write_plan(tmp_path, PLAN.replace(old, new)))
    assert not (tmp_path / "plan-runs").exists()


def test_the_shipped_plans_are_valid():
    plans = sorted((Path(__file__).parents[2] / "benchmarks" / "plans").glob("*.toml"))
    assert min(len(list(read_plan(plan).runs())) for plan in plans) > 1
