"""`corpus show` and `corpus split`."""

import sys
from typing import Annotated

from typer import Option

import manyways
from manyways.cli import options


def show(
    corpus: options.Corpora,
    source_language: options.Source,
    target_language: options.Target,
    encoding: options.Encoding = None,
    columns: options.Columns = None,
) -> None:
    """Print the pairs that training would see, and report the rest on standard error."""
    pairs = manyways.read_corpus(
        corpus,
        source_language=source_language,
        target_language=target_language,
        encoding=encoding,
        columns=columns,
    )
    sys.stdout.writelines(f"{source}\t{target}\n" for source, target in pairs)


def split(
    corpus: options.Corpora,
    source_language: options.Source,
    target_language: options.Target,
    out: Annotated[str, Option(metavar="FOLDER", help="Where train, valid and test go.")],
    valid: Annotated[int | None, Option(min=0, help="Pairs for validation.")] = None,
    test: Annotated[int | None, Option(min=0, help="Pairs for testing.")] = None,
    seed: Annotated[int, Option(min=0, help="The random seed.")] = 1,
    encoding: options.Encoding = None,
    columns: options.Columns = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Split a corpus into training, validation and test sets that share no sentence."""
    parts = manyways.split_corpus(
        corpus,
        source_language=source_language,
        target_language=target_language,
        out=out,
        valid=valid,
        test=test,
        seed=seed,
        encoding=encoding,
        columns=columns,
        overwrite=overwrite,
    )
    print(*parts.values(), sep="\n")
