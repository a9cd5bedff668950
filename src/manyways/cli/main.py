"""The command tree, and how each kind of failure ends the process."""

import io
import os
import signal
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

import manyways
from manyways.cli import (
    answers,
    corpus,
    decoding,
    efficiency,
    models,
    scoring,
    serving,
    summaries,
    training,
)
from manyways.errors import InputError

INPUT_PROBLEM, INTERRUPTED = 1, 130


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> None:
        try:
            super().invoke(ctx)
            sys.stdout.flush()
        except InputError as error:
            _fail(str(error))
        except BrokenPipeError:
            _discard_output()
        except OSError as error:
            _discard_output()
            problem = f"{error.filename}: {error.strerror}" if error.filename else error
            _fail(f"{problem}. Check the path, its permissions and the free space.")
        except KeyboardInterrupt:
            sys.exit(INTERRUPTED)


def _fail(message: str) -> None:
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(INPUT_PROBLEM)


def _discard_output() -> None:
    """Python flushes standard output once more at exit, and would report the failure again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


app = typer.Typer(
    cls=_Commands, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False
)
corpus_app = typer.Typer(no_args_is_help=True, help="Find, look at and split corpora.")
for command in (
    training.demo,
    training.train,
    decoding.translate,
    serving.serve,
    decoding.paraphrase,
    scoring.score,
    training.experiment,
    efficiency.distill,
    efficiency.bench,
):
    app.command()(command)
app.add_typer(corpus_app, name="corpus")
answers_app = typer.Typer(no_args_is_help=True, help="Every acceptable translation of a sentence.")
app.add_typer(answers_app, name="answers")
for answers_command in (answers.train, answers.generate, answers.score):
    answers_app.command()(answers_command)
summaries_app = typer.Typer(no_args_is_help=True, help="Text from tables.")
app.add_typer(summaries_app, name="summaries")
for summaries_command in (
    summaries.train,
    summaries.write,
    summaries.translate,
    summaries.extractor,
    summaries.score,
):
    summaries_app.command()(summaries_command)
app.command("import")(models.import_model)
app.command()(models.export)
for corpus_command in (corpus.show, corpus.split, corpus.search, corpus.paraphrases):
    corpus_app.command()(corpus_command)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"manyways {manyways.__version__}")
        raise typer.Exit


@app.callback()
def _root(
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Train a small, fast, offline translator from a few thousand sentence pairs."""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    # PyTorch's idle threads spin for milliseconds. While another program has a core, they starve
    # the thread that they wait for.
    if "OMP_WAIT_POLICY" not in os.environ:
        os.environ.setdefault("GOMP_SPINCOUNT", "2000")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    app(prog_name="manyways")
