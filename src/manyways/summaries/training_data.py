"""The tables that a model learns from."""

from collections.abc import Sequence

from manyways.corpus.pairs import Texts
from manyways.corpus.reading import CorpusNames
from manyways.errors import InputError
from manyways.progress import counted, log
from manyways.summaries.reading import read_tables
from manyways.summaries.tables import Table

FEWEST_TABLES = 20


def training_tables(
    data: CorpusNames, language: str, exclude: CorpusNames | None, encoding: str | None
) -> list[Table]:
    tables = read_tables(data, language, encoding)
    if exclude:
        occasions = {table.occasion for table in read_tables(exclude, language, encoding)}
        kept = [table for table in tables if table.occasion not in occasions]
        log.info("Left out %s that --exclude has too.", counted(len(tables) - len(kept), "table"))
        tables = kept
    usable = [table for table in tables if table.summary(language)]
    if len(usable) < FEWEST_TABLES:
        raise InputError(
            f"Only {len(usable)} of {counted(len(tables), 'table')} have a `summary` or a "
            f"`summary_{language}`. Training needs at least {FEWEST_TABLES}, and better hundreds."
        )
    if len(usable) < len(tables):
        log.info("Left out %s without a summary.", counted(len(tables) - len(usable), "table"))
    return usable


def fingerprint_of(tables: Sequence[Table], language: str) -> str:
    return Texts.of(f"{t.fingerprint} {t.summary(language)}" for t in tables).fingerprint()
