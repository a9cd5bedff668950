"""`train`, `demo` and `experiment`."""

from typing import Annotated, Any, Literal

from typer import Argument, BadParameter, Option

import manyways
from manyways.cli import options
from manyways.machine import is_first_process


def train(
    corpus: options.Corpora,
    source_language: options.Source,
    target_language: options.Target,
    out: options.OutModel,
    valid: Annotated[
        str | None,
        Option(metavar="CORPUS", help="Validation pairs. By default, some are held out."),
    ] = None,
    paraphraser: Annotated[
        str | None,
        Option(
            metavar="MODEL|auto|none",
            help="Train with SMRT. The teacher may be a round trip THERE,BACK.",
        ),
    ] = None,
    smrt: Annotated[
        Literal["bank", "exact"] | None,
        Option(help="Sample paraphrases once (bank, the default), or at every use as published."),
    ] = None,
    mono: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="Target-language text to back-translate. May be repeated."),
    ] = None,
    back_translator: Annotated[
        str | None,
        Option(metavar="MODEL", help="Translates --mono. By default, one is trained first."),
    ] = None,
    words: Annotated[
        list[str] | None, Option(metavar="CORPUS", help="A bilingual word list. May be repeated.")
    ] = None,
    also: Annotated[
        list[str] | None,
        Option(
            metavar="CORPUS[:LANGUAGE]",
            help="Pairs of another domain, or of a related language. May be repeated.",
        ),
    ] = None,
    both_directions: Annotated[
        bool, Option("--both-directions", help="Train the other direction too, into one folder.")
    ] = False,
    parent: Annotated[
        str | None,
        Option(
            metavar="MODEL|none",
            help="The pretrained model to start from. By default, flan-t5-small where it gains.",
        ),
    ] = None,
    init: options.Init = None,
    prompt: options.Prompt = None,
    context: options.Context = None,
    context_method: Annotated[
        Literal["joined", "hierarchical"] | None,
        Option(help="Attend to the sentences (the default), or join them, which decodes faster."),
    ] = None,
    weight: Annotated[
        list[str] | None,
        Option(metavar="CORPUS=N", help="Use this corpus N times in an epoch. May be repeated."),
    ] = None,
    size: Annotated[
        Literal["tiny", "small", "base", "paper"] | None,
        Option(help="By default, chosen from the corpus and the machine."),
    ] = None,
    epochs: options.Epochs = None,
    minutes: options.Minutes = None,
    seed: options.Seed = None,
    recipe: options.Recipe = None,
    threads: options.Threads = None,
    device: options.Device = "auto",
    encoding: options.Encoding = None,
    columns: options.Columns = None,
    keep_doubtful: options.KeepDoubtful = False,
    overwrite: options.Overwrite = False,
    events: Annotated[
        str | None,
        Option(metavar="FILE", help="Add the run's events to FILE as JSON Lines, or print them: -"),
    ] = None,
) -> None:
    """Train a translator or a paraphraser. After an interruption, the same command goes on."""
    given: dict[str, Any] = locals() | {"mono": mono or None, "words": words or None}
    weights = _weights(given.pop("weight") or [])
    result = manyways.train(**given, weights=weights)
    if is_first_process() and events != "-":
        print(result.summary)


def _weights(given: list[str]) -> dict[str, float]:
    try:
        return {name: float(number) for name, number in (each.rsplit("=", 1) for each in given)}
    except ValueError:
        raise BadParameter("Write --weight CORPUS=N, with a number for N.") from None


def demo(
    out: Annotated[
        str | None, Option(metavar="FOLDER", help="Keep the corpus and the models in this folder.")
    ] = None,
    threads: options.Threads = None,
) -> None:
    """Train and compare a plain and an SMRT model on a built-in synthetic corpus, offline."""
    print(manyways.demo(out=out, threads=threads))


def experiment(
    plan: Annotated[str, Argument(metavar="PLAN.toml", help="The corpora, methods and seeds.")],
    out: Annotated[
        str | None,
        Option(metavar="FOLDER", help="For runs and reports. By default, named after the plan."),
    ] = None,
    only: Annotated[
        list[str] | None,
        Option(metavar="PATTERN", help="Train only runs named like this, as in 'news/*'."),
    ] = None,
    report_only: Annotated[
        bool, Option("--report-only", help="Train nothing, and report what is done.")
    ] = False,
    threads: options.Threads = None,
    device: options.Device = "auto",
    overwrite: Annotated[
        bool, Option("--overwrite", help="Train again the runs that the plan has changed.")
    ] = False,
) -> None:
    """Run a grid of corpora, sizes, methods and seeds, and write one report. It resumes."""
    result = manyways.experiment(
        plan,
        out=out,
        only=[] if report_only else only or None,
        threads=threads,
        device=device,
        overwrite=overwrite,
    )
    print(f"{result.markdown}\nReport: {result.report}")
