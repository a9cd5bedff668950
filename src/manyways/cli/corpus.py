"""`corpus show`, `split`, `search` and `paraphrases`."""

from typing import Annotated, Any, Literal

from typer import Option

import manyways
from manyways.cli import options
from manyways.formats.output import line_writer, tsv_lines
from manyways.progress import log
from manyways.terminal import terminal_table


def show(
    corpus: options.Corpora,
    source_language: options.Source,
    target_language: options.Target,
    output: options.Output = None,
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
    if output:
        _write(output, pairs, (source_language, target_language), corpus)
    else:  # Here they are to be looked at, so nothing is quoted.
        with line_writer(None) as write:
            write(tsv_lines(pairs))


def _write(output: str | None, pairs: Any, languages: tuple[str, str], read: list[str]) -> None:
    from manyways.corpus.reading import corpus_files  # noqa: PLC0415 (keeps --help quick)
    from manyways.corpus.writing import write_pairs  # noqa: PLC0415
    from manyways.text.languages import LanguagePair  # noqa: PLC0415

    write_pairs(output, pairs, LanguagePair.of(*languages), corpus_files(read))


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
    format: Annotated[
        Literal["lines", "tsv", "xlsx"],
        Option(help="A file for each language, a table, or a workbook whose cells are all text."),
    ] = "lines",
    overwrite: options.Overwrite = False,
) -> None:
    """Split a corpus into training, validation and test sets that share no sentence."""
    print(*manyways.split_corpus(**locals()).values(), sep="\n")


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
    exclude: Annotated[
        list[str] | None,
        Option(
            metavar="CORPUS", help="Use none of its sentences, as for a test set. May be repeated."
        ),
    ] = None,
    encoding: options.Encoding = None,
    columns: options.Columns = None,
) -> None:
    """Print pairs of --to sentences that translate the same --from sentence, as TSV."""
    pairs = manyways.find_paraphrases(
        corpus,
        source_language=source_language,
        target_language=target_language,
        encoding=encoding,
        columns=columns,
        exclude=exclude or None,
    )
    _write(output, pairs, (target_language, target_language), [*corpus, *(exclude or ())])
