"""`answers train`, `answers generate` and `answers score`."""

import json
from typing import Annotated, Literal

from typer import Argument, Option

import manyways
from manyways.cli import options
from manyways.terminal import terminal_table

_MOST_LISTED = 10


def train(
    gold: Annotated[
        list[str], Argument(metavar="GOLD...", help="Weighted sets, in the STAPLE format.")
    ],
    source_language: options.Source,
    target_language: options.Target,
    out: options.OutModel,
    bitext: Annotated[
        list[str] | None, Option(metavar="CORPUS", help="Further plain pairs. May be repeated.")
    ] = None,
    init: options.Init = None,
    prompt: options.Prompt = None,
    weights: Annotated[bool, Option(help="Learn from how often each answer was given.")] = True,
    epochs: options.Epochs = None,
    minutes: Annotated[float | None, Option(help="A time budget for the generator.")] = None,
    seed: options.Seed = None,
    recipe: options.Recipe = None,
    threads: options.Threads = None,
    device: options.Device = "auto",
    encoding: options.Encoding = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Learn to list the right answers. After an interruption, the same command goes on."""
    print(manyways.train_answers(**locals()).summary)


def generate(
    model: options.Model,
    text: Annotated[
        str, Argument(metavar="[INPUT]", help="Prompts: lines, or a STAPLE file. - is stdin.")
    ] = "-",
    output: options.Output = None,
    given: Annotated[
        bool, Option("--given", help="INPUT has a translation for each prompt, to start from.")
    ] = False,
    paraphrase_only: Annotated[
        bool, Option("--paraphrase-only", help="Use the translations alone. Lines are such.")
    ] = False,
    kind: Annotated[
        Literal["staple", "staple-weighted", "jsonl", "xlsx", "csv"] | None,
        Option("--format", help="By default, the ending of -o tells, or else staple."),
    ] = None,
    count: Annotated[
        int | None, Option(min=1, help="Keep this many answers, not the tuned number.")
    ] = None,
    filtered: Annotated[bool, Option("--filter/--no-filter", help="Use the filter.")] = True,
    source_language: options.ModelSource = None,
    target_language: options.ModelTarget = None,
    prompt: options.Prompt = None,
    threads: options.Threads = None,
    encoding: options.Encoding = None,
) -> None:
    """List the acceptable translations of each prompt, the likeliest first."""
    manyways.AnswerGenerator(
        model,
        source_language=source_language,
        target_language=target_language,
        prompt=prompt,
        filtered=filtered,
        count=count,
        threads=threads,
    ).generate_file(
        text,
        output or "-",
        given=given,
        paraphrase_only=paraphrase_only,
        format=kind,
        encoding=encoding,
    )


def score(
    gold: Annotated[str, Argument(metavar="GOLD", help="Weighted sets, in the STAPLE format.")],
    predicted: Annotated[str, Argument(metavar="PREDICTED", help="Sets without weights.")] = "-",
    details: Annotated[
        bool, Option("--details", help="List each prompt's missed and wrong answers.")
    ] = False,
    unweighted: Annotated[
        bool, Option("--unweighted", help="Count all gold answers the same.")
    ] = False,
    as_json: options.Json = False,
    encoding: options.Encoding = None,
) -> None:
    """Score sets of translations as the STAPLE task did."""
    scores = manyways.score_answers(gold, predicted, unweighted=unweighted, encoding=encoding)
    if as_json:
        print(json.dumps(scores.as_dict(details), indent=2, ensure_ascii=False))
        return
    for each in scores.prompts if details else ():
        print(f"{each.id}|{each.prompt}\n  weighted F1 {each.weighted_f1:.2f}")
        for answer, weight in each.missed[:_MOST_LISTED]:
            print(f"  missed  {answer}  ({weight:.3f})")
        if more := len(each.missed[_MOST_LISTED:]):
            print(f"  missed  {more:,} rarer, which --json lists")
        print(*(f"  wrong   {answer}\n" for answer in each.wrong), sep="")
    names = (name.replace("_", " ").replace("f1", "F1") for name in scores.as_dict())
    figures = (f"{value:.2f}" for value in scores.as_dict().values())
    print(terminal_table(zip(names, figures, strict=True), "<>"))
