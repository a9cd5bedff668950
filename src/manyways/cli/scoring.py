"""`score`."""

import json
from typing import Annotated, Literal

from typer import Argument, Option

import manyways
from manyways.cli import options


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
