"""`corpus show`, `split`, `search` and `paraphrases`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import manyways
from manyways.cli import options
from manyways.formats.lines import TextFile
from manyways.formats.output import line_writer, tsv_lines
from manyways.progress import log
from manyways.terminal import terminal_table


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
    with line_writer(None) as write:
        write(tsv_lines(pairs))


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


def search(source_language: options.Source, target_language: options.Target) -> None:
    """List what OPUS has for a language pair. Each name is a CORPUS for the other commands."""
    found = manyways.search_corpora(
        source_language=source_language, target_language=target_language
    )
    if not found:
        log.info("OPUS has nothing for %s and %s.", source_language, target_language)
        return
    rows = [
        (
            corpus.name,
            "? pairs" if corpus.pairs is None else f"{corpus.pairs:,} pairs",
            "? MB" if corpus.megabytes is None else f"{corpus.megabytes:,.1f} MB",
        )
        for corpus in found
    ]
    print(terminal_table(rows, "<>>"))


def paraphrases(
    corpus: options.Corpora,
    source_language: options.Source,
    target_language: options.Target,
    output: options.Output = None,
    encoding: options.Encoding = None,
    columns: options.Columns = None,
) -> None:
    """Print pairs of --to sentences that translate the same --from sentence, as TSV."""
    from manyways.corpus.aligned import files_of_prefix  # noqa: PLC0415 (keeps --help quick)

    pairs = manyways.find_paraphrases(
        corpus,
        source_language=source_language,
        target_language=target_language,
        encoding=encoding,
        columns=columns,
    )
    named = map(Path, corpus)
    inputs = [
        path for name in named for path in ([name] if name.exists() else files_of_prefix(name))
    ]
    with line_writer(output, *map(TextFile, inputs)) as write:
        write(tsv_lines(pairs))
