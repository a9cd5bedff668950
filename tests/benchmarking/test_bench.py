import json
import shlex
import sys
from xml.etree import ElementTree

import pytest

import manyways
from manyways import InputError
from manyways.benchmarking.workload import Workload
from manyways.corpus.pairs import Corpus
from tests.support import UNSEEN, run, write_pairs

LANGUAGES = {"source_language": "es", "target_language": "en"}


def python(code):
    return shlex.join([sys.executable, "-c", code])


COPY = python("import sys; sys.stdout.buffer.write(sys.stdin.buffer.read())")


@pytest.fixture
def tests(tmp_path):
    return [write_pairs(tmp_path / "a", UNSEEN[:40]), write_pairs(tmp_path / "b", UNSEEN[40:])]


def test_tests_hide_among_repeated_filler_of_bounded_length(tmp_path):
    (tmp_path / "filler").write_text(f"short one\n{'long ' * 101}\nshort two\n")
    work = Workload.write(
        tmp_path / "in", {"t": Corpus.of(UNSEEN)}, [str(tmp_path / "filler")], 500, None
    )
    lines = (tmp_path / "in").read_text(encoding="utf-8").splitlines()
    assert [lines[place] for place in work.places] == [source for source, _ in UNSEEN]
    assert (lines.count("short one"), lines.count("short two"), len(lines)) == (200, 200, 500)
    assert work.places.max() > 400
    assert work.words == len(" ".join(lines).split())


def test_a_model_and_a_command_side_by_side(translator_folder, tests, tmp_path):
    options = ["--from", "es", "--to", "en", "--test", tests[0], "--test", tests[1], "--lines", 300]
    options += ["--command", f"copy <&>={COPY}", "--model-files", f"copy <&>={tests[0]}"]
    options += ["--price", 0.5, "--latency-sentences", 3, "--out", tmp_path / "out"]
    done = run("bench", translator_folder, *options, "--json")
    ours, copied = json.loads(done.stdout)["systems"]
    assert ours["bleu"] == sum(ours["bleu_by_set"].values()) / 2 > 80 > 5 > copied["bleu"]
    assert ours["words_per_dollar"] == pytest.approx(ours["words_per_second"] * 7200)
    assert ours["peak_megabytes"] > copied["peak_megabytes"] > 0
    assert copied["model_megabytes"] == tests[0].stat().st_size / 1e6
    assert (ours["latency_milliseconds"] is None, copied["latency_milliseconds"]) == (False, None)
    for name in ("speed", "memory", "size"):
        assert (
            "● copy <&>"
            in ElementTree.parse(tmp_path / f"out/bench-{name}.svg").getroot().itertext()
        )


def test_the_memory_of_children_counts(tests):
    child = "import time; held = b'x' * 200_000_000; time.sleep(1)"
    parent = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {child!r}]); "
    command = python(parent + "print(sys.stdin.read(), end='')")
    options = {"commands": {"parent": command}, "lines": 0, "latency_sentences": 0}
    assert manyways.bench(tests=tests, **LANGUAGES, **options).systems[0].peak_megabytes > 200


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (python("print('one')"), "wrote 1 lines for 100"),
        (python("import sys; sys.exit('no model')"), "status 1. It said:\nno model"),
        ("./no-such-program", "Cannot start bad"),
    ],
)
def test_a_command_that_fails_gets_no_score(tests, command, message):
    with pytest.raises(InputError, match=message):
        manyways.bench(tests=tests, **LANGUAGES, commands={"bad": command}, lines=0)
