"""`answers train`, `answers generate`, `answers check` and `answers score`."""

import json
from typing import Annotated, Literal

from typer import Argument, Option

import manyways
from manyways.cli import options
from manyways.terminal import terminal_table

_MOST_LISTED = 10
_SETS = "CSV or xlsx with a row or a column for each answer, or a STAPLE file."


def train(
    gold: Annotated[list[str], Argument(metavar="SETS...", help=_SETS)],
    source_language: options.Source,
    target_language: options.Target,
    out: options.OutModel,
    bitext: Annotated[
        list[str] | None, Option(metavar="CORPUS", help="Further plain pairs. May be repeated.")
    ] = None,
    parent: Annotated[
        str | None,
        Option(metavar="MODEL|none", help="The generator's pretrained start, as for `train`."),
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
        str, Argument(metavar="[INPUT]", help="Lines, a table or a STAPLE file. - is stdin.")
    ] = "-",
    output: options.Output = None,
    given: Annotated[
        bool,
        Option(
            "--given", help="Keep INPUT's answers, and start from them. A table needs no option."
        ),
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
    filtered: Annotated[
        bool, Option("--filter/--no-filter", help="Let the generator judge each candidate.")
    ] = True,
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


def check(
    sets: Annotated[str, Argument(metavar="SETS", help=_SETS)],
    learner: Annotated[
        str,
        Argument(
            metavar="[LEARNER]",
            help="Answers in the same forms, or a line for each exercise. - is stdin.",
        ),
    ] = "-",
    output: options.Output = None,
    prompt: Annotated[
        str | None,
        Option(metavar="TEXT|ID", help="The one exercise that all of LEARNER's lines answer."),
    ] = None,
    words: Annotated[
        str | None,
        Option(metavar="FILE", help="A word list of the answers' language, as its dictionary."),
    ] = None,
    source_language: Annotated[
        str | None, Option("--from", metavar="LANGUAGE", help="The prompts' language.")
    ] = None,
    target_language: Annotated[
        str | None,
        Option("--to", metavar="LANGUAGE", help="The answers' language. By default, detected."),
    ] = None,
    as_json: options.Json = False,
    encoding: options.Encoding = None,
) -> None:
    """Grade each answer as right, a slip or wrong, with the nearest accepted answer."""
    manyways.AnswerChecker(
        sets,
        source_language=source_language,
        target_language=target_language,
        words=words,
        encoding=encoding,
    ).check_file(
        learner,
        output or "-",
        prompt=prompt,
        format="jsonl" if as_json else None,
        encoding=encoding,
    )


def score(
    gold: Annotated[str, Argument(metavar="GOLD", help=_SETS)],
    predicted: Annotated[str, Argument(metavar="PREDICTED", help="Likewise. - is stdin.")] = "-",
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
