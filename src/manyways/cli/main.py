"""The command tree, and how each kind of failure ends the process."""

import atexit
import gc
import io
import os
import signal
import sys
from typing import Annotated, Any

import typer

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
from manyways.cli.help import Command, Group
from manyways.errors import InputError

INPUT_PROBLEM, INTERRUPTED = 1, 130
_OBJECTS_BETWEEN_COLLECTIONS = 20_000


class _Commands(Group):
    def invoke(self, ctx: Any) -> None:
        try:
            super().invoke(ctx)
            sys.stdout.flush()
            # This spares a slow collection at the exit. After a failure that must happen, since
            # only it stops a runtime whose threads are still decoding.
            atexit.register(gc.freeze)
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
    """Send standard output nowhere: Python flushes it at exit, and would fail again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


app = typer.Typer(
    cls=_Commands,
    rich_markup_mode=None,
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
for command in (
    *(
        training.demo,
        training.train,
        decoding.translate,
        serving.serve,
        serving.workbench,
        decoding.paraphrase,
    ),
    *(scoring.evaluate, scoring.score, training.experiment, efficiency.distill, efficiency.bench),
):
    app.command(cls=Command)(command)
app.command("import", cls=Command)(models.import_model)
app.command(cls=Command)(models.export)


def _add_group(name: str, purpose: str, commands: list[Any]) -> None:
    app.add_typer(group := typer.Typer(cls=Group, no_args_is_help=True, help=purpose), name=name)
    for command in commands:
        group.command(cls=Command)(command)


_corpus = [
    corpus.show,
    corpus.align,
    corpus.split,
    scoring.select,
    corpus.search,
    corpus.paraphrases,
]
_add_group("corpus", "Find, look at and split corpora.", _corpus)
_answers = [answers.train, answers.generate, answers.check, answers.score]
_add_group("answers", "Every acceptable translation of a sentence.", _answers)
_summaries = [summaries.train, summaries.write, summaries.translate, summaries.extractor]
_add_group("summaries", "Text from tables.", [*_summaries, summaries.score])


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
    # Searching the libraries' objects for garbage as they load would slow a short command.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    app(prog_name="manyways")
