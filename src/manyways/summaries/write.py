"""`manyways.write_summaries`: a text for each table."""

from collections.abc import Iterable, Iterator, Sequence

from manyways.corpus.reading import CorpusNames
from manyways.errors import InputError
from manyways.models.folder import ModelFolder
from manyways.progress import counted, log, progress
from manyways.storage import PathLike
from manyways.summaries.reading import read_tables
from manyways.summaries.results import Summary, SummarySentence, SummaryWarning
from manyways.summaries.tables import Table
from manyways.summaries.template import template_sentences
from manyways.summaries.writer import Writer
from manyways.text.languages import language_tag

TEMPLATE = "template"
_MOST_WARNINGS_SHOWN = 20


def write_summaries(
    model: PathLike,
    data: CorpusNames,
    *,
    words: int | None = None,
    seed: int = 1,
    threads: int | None = None,
    encoding: str | None = None,
) -> Iterator[Summary]:
    """Write a summary of each table. `model` is from `train_summaries`, or the word `template`.

    `words` is the length to aim for, by default that of the training summaries. A summary that is
    blank, or lacks a fact that nearly every example states, has `warnings`.
    """
    if words is not None and words < 1:
        raise InputError(f"A summary of {words} words is not possible. Choose at least 1.")
    if model == TEMPLATE:
        return _reported(map(_from_template, read_tables(data, "en", encoding)))
    writer = Writer(ModelFolder.open(model), threads)
    tables = read_tables(data, language_tag(writer.settings.checker.language), encoding)
    return _reported(_written(writer, tables, words, seed))


def _from_template(table: Table) -> Summary:
    sentences = tuple(
        SummarySentence(text, tuple(map(table.cell, items)))
        for text, items in template_sentences(table)
    )
    empty = SummaryWarning("empty", "There is no text, since the table has no cells.")
    return Summary(table.id, sentences, () if sentences else (empty,))


def _written(
    writer: Writer, tables: Sequence[Table], words: int | None, seed: int
) -> Iterator[Summary]:
    sentences = 0
    with progress("Writing", quiet=True) as show:
        for number, table in enumerate(tables):
            summary = writer.write(table, words, seed)
            sentences += len(summary.sentences)
            show(number / len(tables), counted(number, "table"))
            yield summary
    log.info(
        "Wrote %s. Of %s planned, %s had no wording that passed the check.",
        *(counted(sentences, "sentence"), f"{writer.planned:,}", f"{writer.dropped:,}"),
    )


def _reported(summaries: Iterable[Summary]) -> Iterator[Summary]:
    flagged = 0
    for summary in summaries:
        flagged += bool(summary.warnings)
        for warning in summary.warnings if flagged <= _MOST_WARNINGS_SHOWN else ():
            log.warning("Table %s: %s", summary.id, warning.text)
        yield summary
    if flagged > _MOST_WARNINGS_SHOWN:
        log.warning("%s have warnings. --format jsonl gives them all.", counted(flagged, "text"))
