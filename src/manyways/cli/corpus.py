"""`corpus show`, `align`, `split`, `search` and `paraphrases`."""

import json
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Literal

from typer import Argument, Option

import manyways
from manyways.cli import options
from manyways.errors import InputError
from manyways.formats.output import line_writer, tsv_lines
from manyways.formats.table import by_ending
from manyways.progress import log
from manyways.terminal import terminal_table


def show(
    corpus: options.Corpora,
    source_language: options.Source,
    target_language: options.Target,
    output: options.Output = None,
    encoding: options.Encoding = None,
    columns: options.Columns = None,
    keep_doubtful: options.KeepDoubtful = False,
    doubtful: Annotated[
        bool, Option("--doubtful", help="Print the doubtful pairs instead, with reason and place.")
    ] = False,
) -> None:
    """Print the pairs that training would see, and end with a report of each file."""
    if doubtful and keep_doubtful:
        raise InputError("--doubtful prints what --keep-doubtful keeps. Leave one of them out.")
    report = manyways.inspect_corpus(
        corpus,
        source_language=source_language,
        target_language=target_language,
        encoding=encoding,
        columns=columns,
        keep_doubtful=keep_doubtful,
    )
    try:
        if doubtful:
            rows = ((p.source, p.target, p.reason, p.file, p.line) for p in report.doubtful)
            _write_rows(output, rows, corpus)
        else:
            _show(output, report.pairs, (source_language, target_language), corpus)
    finally:  # Also when `head` has seen enough.
        log.info("%s", report)
        if report.doubtful and not doubtful:
            log.info("--doubtful prints the doubtful pairs, and --keep-doubtful keeps them.")


def align(
    source: Annotated[str, Argument(metavar="SOURCE", help="A document, or a folder of them.")],
    target: Annotated[str, Argument(metavar="TARGET", help="Its translation, or their folder.")],
    source_language: options.Source,
    target_language: options.Target,
    output: options.Output = None,
    words: Annotated[
        list[str] | None,
        Option(metavar="CORPUS", help="A word list, or other pairs, to help. May be repeated."),
    ] = None,
    model: Annotated[
        str | None, Option("--model", metavar="MODEL", help="A translator to help, either way.")
    ] = None,
    min_score: Annotated[
        float, Option(min=0, max=1, help="Leave out pairs that are less likely than this.")
    ] = 0.5,
    scores: Annotated[
        bool, Option("--scores", help="Add each pair's score, from 0 to 1, as a third column.")
    ] = False,
    as_json: Annotated[
        bool, Option("--json", help="Print JSON Lines, with what is left out and why.")
    ] = False,
    encoding: options.Encoding = None,
) -> None:
    """Find the sentence pairs in a document and its translation, or in two folders of them."""
    alignment = manyways.align_documents(
        source,
        target,
        source_language=source_language,
        target_language=target_language,
        words=words or None,
        model=model,
        min_score=min_score,
        encoding=encoding,
    )
    read = [source, target, *(words or ())]
    try:
        if as_json:
            every = (*alignment.pairs, *alignment.left_out)
            _write_rows(
                output, ([json.dumps(p._asdict(), ensure_ascii=False)] for p in every), read
            )
        elif scores:
            _write_rows(output, (pair[:3] for pair in alignment.pairs), read)
        else:
            pairs = [pair[:2] for pair in alignment.pairs]
            _show(output, pairs, (source_language, target_language), read)
    finally:
        log.info("%s", alignment)


def _show(output: str | None, pairs: Any, languages: tuple[str, str], read: list[str]) -> None:
    if output:
        _write(output, pairs, languages, read)
    else:  # Here they are to be looked at, so nothing is quoted.
        with line_writer(None) as write:
            write(tsv_lines(pairs))


def _write_rows(output: str | None, rows: Iterable[Sequence[object]], read: list[str]) -> None:
    from manyways.corpus.reading import corpus_files  # noqa: PLC0415 (keeps --help quick)

    if (named := by_ending(output)) and (named.is_binary or str(output).lower().endswith(".csv")):
        raise InputError(f"These lines cannot be written as {output}. Name a .tsv or .jsonl file.")
    with line_writer(output, *corpus_files(read)) as write:
        write("\t".join(map(str, row)) for row in rows)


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
