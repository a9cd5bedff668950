import json
import os
import subprocess
import sys

import pytest

from tests.support import COMMAND, PAIRS, UNSEEN, run

SPANISH = "".join(f"{source}\n" for source, _ in UNSEEN)
LANGUAGES = ("--from", "es", "--to", "en")


def test_show_prints_pairs_from_a_pipe_and_reports_the_rest():
    done = run("corpus", "show", "-", *LANGUAGES, stdin="en;es\nYes;Sí\n;No\n".encode("utf-16"))
    assert (done.returncode, done.stdout) == (0, "Sí\tYes\n")
    assert "one side is empty: line 3" in done.stderr


def test_split_translate_and_score_work_together(small_corpus, translator_folder, tmp_path):
    run("corpus", "split", small_corpus, *LANGUAGES, "--out", tmp_path, "--test", 40)
    run("translate", translator_folder, tmp_path / "test.es", "-o", tmp_path / "out")
    done = run("score", "test.en", "test.es", "out", "--json", cwd=tmp_path)
    copied, translated = json.loads(done.stdout)["systems"]
    assert (copied["name"], copied["p_value"]) == ("test.es", None)
    assert translated["bleu"] > 80 > copied["chrf"]
    assert translated["p_value"] < 0.05


def test_paraphrase_gives_n_lines_for_each_line(paraphraser_folder):
    done = run("paraphrase", paraphraser_folder, "-n", 3, stdin=f"\n{PAIRS[0][1]}\n".encode())
    assert [bool(line) for line in done.stdout.splitlines()] == [False] * 3 + [True] * 3


def test_a_pipe_gets_each_answer_before_its_next_line(translator_folder):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([*COMMAND, "translate", translator_folder], **pipes) as process:
        for source, target in [
            ("", ""),
            ("Mi madre busca un mapa.", "My mother is looking for a map."),
        ]:
            print(source, file=process.stdin, flush=True)
            assert process.stdout.readline() == f"{target}\n"
    assert process.returncode == 0


def test_a_closed_pipe_is_no_error(translator_folder):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "translate", translator_folder], **pipes) as process:
        process.stdout.close()
        _, errors = process.communicate(SPANISH.encode())
    assert (process.returncode, errors) == (0, b"")


def test_output_never_destroys_input_or_an_earlier_result(translator_folder, tmp_path):
    text, earlier = tmp_path / "text", tmp_path / "earlier"
    text.write_bytes(SPANISH.encode("cp1252"))
    earlier.write_text("mine")
    same = run("translate", translator_folder, text, "-o", text)
    failed = run("translate", translator_folder, text, "-o", earlier)
    with text.open() as redirected:
        piped = subprocess.run(
            [*COMMAND, "translate", translator_folder, "-o", text, "--encoding", "cp1252"],
            stdin=redirected,
            check=False,
        )
    assert (same.returncode, failed.returncode, piped.returncode) == (1, 1, 1)
    assert "would overwrite the input" in same.stderr
    assert "--encoding" in failed.stderr
    assert {path.read_bytes() for path in tmp_path.iterdir()} == {SPANISH.encode("cp1252"), b"mine"}


def test_output_is_utf8_whatever_the_locale(translator_folder):
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert (
        run("translate", translator_folder, stdin="5 €".encode(), env=ascii_only).stdout == "5 €\n"
    )


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["train", "x", *LANGUAGES, "--out", "m", "--epocs", "3"], 2, "--epochs"),
        (["tranlsate"], 2, "translate"),
        (["translate", "nowhere"], 1, "nowhere is not a model folder"),
        (["score", "nothing", "here"], 1, "Cannot read nothing"),
    ],
)
def test_mistakes_get_a_message_and_their_exit_status(tmp_path, arguments, status, message):
    done = run(*arguments, cwd=tmp_path, env=os.environ | {"TERM": "dumb"})
    assert (done.returncode, done.stdout) == (status, "")
    assert message in done.stderr


@pytest.mark.parametrize("command", ["translate", "paraphrase", "score", "--help"])
def test_only_training_imports_torch(translator_folder, paraphraser_folder, small_corpus, command):
    arguments = {
        "translate": [translator_folder],
        "paraphrase": [paraphraser_folder],
        "score": [small_corpus, small_corpus, "--format", "text"],
    }.get(command, [])
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "manyways", command, *arguments],
        input="hola",
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"torch", "transformers"}
