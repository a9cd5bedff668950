"""The commands under `summaries`."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, BadParameter, Option

import manyways
from manyways.cli import options
from manyways.errors import InputError
from manyways.formats.lines import TextFile
from manyways.formats.output import output_stream, write_lines
from manyways.formats.recognition import ending_of
from manyways.progress import counted

if TYPE_CHECKING:
    from manyways.summaries.results import Summary

_TABLES = "CSV or xlsx with a row for each table, records, or RotoWire's games."
Data = Annotated[str, Argument(metavar="DATA", help=_TABLES)]
TrainingData = Annotated[list[str], Argument(metavar="DATA...", help=f"{_TABLES} With summaries.")]
Language = Annotated[str, Option("--language", "--to", help="Of the summaries.")]
Exclude = Annotated[
    list[str] | None, Option(metavar="DATA", help="Leave out what is in this test set too.")
]
Format = Annotated[
    Literal["text", "jsonl", "dgt"],
    Option("--format", help="A line each; with each sentence's cells; or the task's submission."),
]


def train(
    data: TrainingData,
    out: options.OutModel,
    language: Language = "en",
    exclude: Exclude = None,
    avoid: Annotated[
        list[str] | None,
        Option(metavar="WORD", help="Never write this, as no table bears it out. May be repeated."),
    ] = None,
    parent: Annotated[
        str | None,
        Option(
            metavar="MODEL|none", help="The generator's pretrained start. By default it is chosen."
        ),
    ] = None,
    epochs: options.Epochs = None,
    minutes: Annotated[float | None, Option(help="A time budget for the generator.")] = None,
    seed: options.Seed = None,
    recipe: options.Recipe = None,
    threads: options.Threads = None,
    device: options.Device = "auto",
    encoding: options.Encoding = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Learn to write text from tables. After an interruption, the same command goes on."""
    avoid = avoid or []
    print(manyways.train_summaries(**locals()).summary)


def _print(summaries: Iterable["Summary"], form: str, output: str | None, data: str) -> None:
    from manyways.summaries.results import lines_of, write_workbook  # noqa: PLC0415 (slow)

    with output_stream(output, TextFile.named(data)) as stream:
        if ending_of(output) == ".xlsx":
            write_workbook(stream, summaries)
        else:
            for line in lines_of(summaries, form):
                write_lines(stream, [line])


def write(
    model: Annotated[str, Argument(metavar="MODEL", help="From `summaries train`, or `template`.")],
    data: Data = "-",
    output: options.Output = None,
    form: Format = "text",
    words: Annotated[
        int | None, Option(min=1, help="The length to aim for; by default as in training.")
    ] = None,
    seed: Annotated[int, Option(min=0, help="Another gives other summaries.")] = 1,
    threads: options.Threads = None,
    encoding: options.Encoding = None,
) -> None:
    """Write a summary of each table. One that is blank, or lacks a usual fact, has a warning."""
    summaries = manyways.write_summaries(
        model, data, words=words, seed=seed, threads=threads, encoding=encoding
    )
    blank = []

    def noted(summary: "Summary") -> "Summary":
        blank.extend([] if summary.sentences else [summary.id])
        return summary

    _print(map(noted, summaries), form, output, data)
    if blank:
        tables = counted(len(blank), "table")
        raise InputError(f"There is no text for {tables}, such as {blank[0]}. See the warnings.")


def translate(
    model: options.Model,
    data: Data = "-",
    output: options.Output = None,
    form: Format = "text",
    use_table: Annotated[
        bool, Option("--table/--no-table", help="Keep names and numbers true to the table.")
    ] = True,
    source_language: options.ModelSource = None,
    target_language: options.ModelTarget = None,
    prompt: options.Prompt = None,
    beam: options.Beam = None,
    threads: options.Threads = None,
    encoding: options.Encoding = None,
) -> None:
    """Translate the summary of each table, with any translator."""
    summaries = manyways.translate_summaries(
        model,
        data,
        source_language=source_language,
        target_language=target_language,
        prompt=prompt,
        use_table=use_table,
        beam=beam,
        threads=threads,
        encoding=encoding,
    )
    _print(summaries, form, output, data)


def extractor(
    data: TrainingData,
    out: Annotated[str, Option(metavar="FOLDER", help="The folder to write.")],
    language: Language = "en",
    exclude: Exclude = None,
    seed: Annotated[int, Option(min=0, max=2**31, help="The random seed.")] = 1,
    threads: options.Threads = None,
    encoding: options.Encoding = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Train the model that `summaries score` reads facts out of summaries with."""
    folder = manyways.train_extractor(**locals())
    print(f"Use it with: manyways summaries score DATA OUTPUT --extractor {folder}")


def score(
    reference: Annotated[
        str, Argument(metavar="REFERENCE", help="Tables with their summaries, or tuples.")
    ],
    outputs: Annotated[
        list[str] | None, Argument(metavar="SYSTEM...", help="Summaries to score, or tuples.")
    ] = None,
    tuples: Annotated[bool, Option("--tuples", help="Compare two files of tuples.")] = False,
    extractor: Annotated[
        str | None, Option(metavar="FOLDER", help="For RG, CS and CO; see `summaries extractor`.")
    ] = None,
    language: Annotated[
        str | None, Option("--language", "--to", help="The extractor's, or English, by default.")
    ] = None,
    as_json: options.Json = False,
    threads: options.Threads = None,
    encoding: options.Encoding = None,
) -> None:
    """Score summaries with BLEU and ROUGE, and their content with RG, CS and CO."""
    systems = outputs or ["-"]
    if not tuples:
        scores = manyways.score_summaries(
            reference,
            *systems,
            language=language,
            extractor=extractor,
            threads=threads,
            encoding=encoding,
        )
        print(json.dumps(scores.as_dict(), indent=2) if as_json else scores)
        return
    if len(systems) > 1:
        raise BadParameter("--tuples compares one SYSTEM with REFERENCE.")
    content = manyways.score_tuples(reference, systems[0], encoding=encoding)
    figures = f"CS P {content.cs_precision:.2f}, CS R {content.cs_recall:.2f}, CO {content.co:.2f}"
    print(json.dumps(asdict(content), indent=2) if as_json else figures)
