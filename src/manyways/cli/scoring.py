"""`evaluate`, `score` and `corpus select`."""

import json
from typing import Annotated, Literal

from typer import Argument, Option

import manyways
from manyways.cli import options
from manyways.formats.lines import TextFile
from manyways.formats.output import line_writer


def evaluate(
    model: options.Model,
    corpus: options.Corpora,
    source_language: options.ModelSource = None,
    target_language: options.ModelTarget = None,
    prompt: options.Prompt = None,
    glossary: options.Glossary = None,
    beam: options.Beam = None,
    threads: options.Threads = None,
    device: options.Device = "cpu",
    encoding: options.Encoding = None,
    columns: options.Columns = None,
    as_json: options.Json = False,
) -> None:
    """Translate and score pairs, and say how far the model can be trusted and what it lacks."""
    result = manyways.evaluate(**{k: value for k, value in locals().items() if k != "as_json"})
    print(json.dumps(result.as_dict(), indent=2, ensure_ascii=False) if as_json else result)


def select(
    model: options.Model,
    text: Annotated[str, Argument(metavar="TEXT", help="A sentence on each line, or a document.")],
    n: Annotated[int, Option("-n", min=1, metavar="N", help="How many to choose.")],
    output: options.Output = None,
    source_language: options.ModelSource = None,
    target_language: options.ModelTarget = None,
    encoding: options.Encoding = None,
) -> None:
    """Print the sentences of a text that are most worth translating next, the best first."""
    with line_writer(output, TextFile.named(text)) as write:
        write(
            manyways.select_sentences(
                model,
                text,
                n,
                source_language=source_language,
                target_language=target_language,
                encoding=encoding,
            )
        )


def score(
    reference: Annotated[str, Argument(metavar="REFERENCE", help="The correct text or document.")],
    outputs: Annotated[
        list[str] | None,
        Argument(metavar="OUTPUT...", help="Translations to score. The first is the baseline."),
    ] = None,
    more_references: Annotated[
        list[str] | None,
        Option("--reference", metavar="FILE", help="A further reference. May be repeated."),
    ] = None,
    target_language: Annotated[
        str | None,
        Option("--to", metavar="LANGUAGE", help="By default, the references' script tells."),
    ] = None,
    kind: Annotated[
        Literal["text"] | None, Option("--format", help="Score the raw lines of any file.")
    ] = None,
    as_json: options.Json = False,
    encoding: options.Encoding = None,
) -> None:
    """Score translations with BLEU and chrF, and say whether they differ significantly."""
    from manyways.scoring.verdicts import describe_scores  # noqa: PLC0415 (keeps --help quick)

    scores = manyways.score(
        reference,
        *(outputs or ["-"]),
        more_references=more_references or (),
        target_language=target_language,
        format=kind,
        encoding=encoding,
    )
    print(json.dumps(scores.as_dict(), indent=2) if as_json else describe_scores(scores))
