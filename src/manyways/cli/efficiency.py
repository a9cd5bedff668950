"""`distill` and `bench`."""

import json
from typing import Annotated, Literal

from typer import Argument, BadParameter, Option

import manyways
from manyways.cli import options


def distill(
    teacher: Annotated[
        str, Argument(metavar="TEACHER", help="A model folder, or a Hugging Face name or folder.")
    ],
    out: options.OutModel,
    text: Annotated[
        list[str] | None,
        Argument(
            metavar="[TEXT...]",
            help="Source-language text, a sentence on each line. Without it, the student learns "
            "from the pairs that TEACHER keeps.",
        ),
    ] = None,
    source_language: options.ModelSource = None,
    target_language: options.ModelTarget = None,
    valid: Annotated[
        str | None, Option(metavar="CORPUS", help="True pairs to score both models on.")
    ] = None,
    size: Annotated[Literal["small", "tiny"], Option(help="tiny is faster, and worse.")] = "small",
    steps: Annotated[int, Option(min=1, help="Prune and train this many times in turn.")] = 1,
    soft_targets: Annotated[
        float | None,
        Option(
            min=0,
            max=1,
            metavar="SHARE",
            help="How much of each target is the teacher's distribution: 0 with TEXT, else 0.8.",
        ),
    ] = None,
    init: Annotated[
        str | None,
        Option(metavar="MODEL", help="Cut the student from this model, such as a larger student."),
    ] = None,
    prompt: options.Prompt = None,
    sentences: Annotated[
        int | None, Option(min=1, help="Learn from this many of TEXT, chosen at random.")
    ] = None,
    epochs: options.Epochs = None,
    minutes: options.Minutes = None,
    seed: options.Seed = None,
    recipe: options.Recipe = None,
    threads: options.Threads = None,
    device: options.Device = "auto",
    encoding: options.Encoding = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Make a small, fast student of a translator. After an interruption, the command goes on."""
    print(manyways.distill(**locals()).table)


def bench(
    tests: Annotated[
        list[str],
        Option(
            "--test",
            metavar="CORPUS",
            help="A test set, or a folder with newstest2010 to newstest2019. May be repeated.",
        ),
    ],
    source_language: options.Source,
    target_language: options.Target,
    models: Annotated[list[str] | None, Argument(metavar="MODEL...", help="Our models.")] = None,
    commands: Annotated[
        list[str] | None,
        Option("--command", metavar="NAME=COMMAND", help="A program that answers each line."),
    ] = None,
    model_files: Annotated[
        list[str] | None, Option(metavar="NAME=PATH", help="A command's model, for its size.")
    ] = None,
    filler: Annotated[
        list[str] | None, Option(metavar="FILE", help="Text to hide the tests in. May be repeated.")
    ] = None,
    lines: Annotated[int, Option(min=0, help="Lines in all; 0 for the tests alone.")] = 1_000_000,
    latency_sentences: Annotated[int, Option(min=0, help="How many to send one by one.")] = 50,
    beam: Annotated[int, Option(min=1, help="For our models.")] = 1,
    threads: Annotated[int, Option(min=0, help="Cores to run on; 0 for all.")] = 1,
    device: options.Device = "cpu",
    price: Annotated[float | None, Option(help="Of the machine, in dollars an hour.")] = None,
    out: Annotated[str | None, Option(metavar="FOLDER", help="For JSON and plots.")] = None,
    as_json: options.Json = False,
    encoding: options.Encoding = None,
) -> None:
    """Measure translators side by side: BLEU, speed, memory, size and latency."""
    result = manyways.bench(
        models or (),
        tests=tests,
        source_language=source_language,
        target_language=target_language,
        commands=_by_name(commands, "--command"),
        model_files=_by_name(model_files, "--model-files"),
        filler=filler or (),
        lines=lines,
        latency_sentences=latency_sentences,
        beam=beam,
        threads=threads or None,
        device=device,
        price=price,
        out=out,
        encoding=encoding,
    )
    print(json.dumps(result.as_dict(), indent=2) if as_json else result)


def _by_name(values: list[str] | None, option: str) -> dict[str, str]:
    named = {name: rest for name, _, rest in (value.partition("=") for value in values or ())}
    if len(named) < len(values or ()) or not all([*named, *named.values()]):
        raise BadParameter("Write NAME=..., with another name for each.", param_hint=option)
    return named
