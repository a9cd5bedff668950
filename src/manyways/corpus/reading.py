"""From what the user names as a corpus to clean pairs, and a report of the rest."""

import os
from array import array
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, islice
from pathlib import Path

import numpy as np

from manyways.corpus.files import read_parts
from manyways.corpus.opus import SCHEME, fetch
from manyways.corpus.pairs import Corpus, stable_hash
from manyways.errors import InputError
from manyways.formats.columns import parse_columns
from manyways.formats.lines import clean
from manyways.formats.rows import ReadOptions, Row
from manyways.progress import counted, log
from manyways.storage import PathLike
from manyways.text.languages import LanguagePair

MAX_SIDE_CHARACTERS = 1000
MOST_WEIGHT = 100
_LINES_SHOWN = 5

CorpusNames = PathLike | Sequence[PathLike]


def read_corpus(
    corpus: CorpusNames,
    *,
    source_language: str,
    target_language: str,
    encoding: str | None = None,
    columns: str | None = None,
    weights: Mapping[str, float] | None = None,
) -> Corpus:
    """The `(source, target)` pairs that training would see. What was left out is logged.

    `weights` says for some of the names how often an epoch uses their pairs.
    """
    languages = LanguagePair.of(source_language, target_language)
    options = ReadOptions(languages, parse_columns(columns))
    names = corpus_names(corpus)
    factors, uses, follows = _checked(weights or {}, names), array("f"), array("b")

    def pairs() -> Iterator[tuple[str, str]]:
        for factor, group in groupby(names, lambda name: factors.get(name, 1)):
            paths = [fetch(n, languages) if n.startswith(SCHEME) else Path(n) for n in group]
            for name, rows in read_parts(paths, options, encoding):
                first, last = len(follows), None
                for row in _usable_rows(name, rows):
                    uses.append(factor * row.weight)
                    follows.append(row.document == last)
                    last = row.document
                    yield row.source, row.target
                # A file that marks no boundary is a list of sentences, not one document.
                if not last:
                    follows[first:] = array("b", bytes(len(follows) - first))

    return Corpus.of(pairs()).weighted(uses).in_documents(follows)


def _checked(weights: Mapping[str, float], names: list[str]) -> dict[str, float]:
    for name, weight in weights.items():
        if str(name) not in names:
            raise InputError(f"{name} has a weight, but is not among the corpora. Add it there.")
        if not 0 < weight <= MOST_WEIGHT:
            raise InputError(f"The weight of {name} must be above 0 and at most {MOST_WEIGHT}.")
    return {str(name): weight for name, weight in weights.items()}


def corpus_names(corpus: CorpusNames) -> list[str]:
    names = [corpus] if isinstance(corpus, str | os.PathLike) else corpus
    if not names:
        raise InputError("No corpus was given. Name a file of pairs, or a prefix of two files.")
    return [str(name) for name in names]


class Findings:
    """The lines at which each kind of fault was found. As text, a report of them."""

    def __init__(self) -> None:
        self.lines: dict[str, array[int]] = {}

    def note(self, finding: str, line: int) -> None:
        self.lines.setdefault(finding, array("q")).append(line)

    def __str__(self) -> str:
        return "".join(f"\n  {_describe(*entry)}" for entry in self.lines.items())


def _usable_rows(name: str, rows: Iterator[Row]) -> Iterator[Row]:
    report, lines, hashes = Findings(), array("q"), array("q")
    note = report.note
    for row in rows:
        source, target = clean(row.source), clean(row.target)
        if row.fault:
            note(f"dropped, {row.fault}", row.line)
        elif not (source and target):
            if source or target:
                note("dropped, one side is empty", row.line)
        elif max(len(source), len(target)) > MAX_SIDE_CHARACTERS:
            note(f"dropped, a side is too long (over {MAX_SIDE_CHARACTERS:,} characters)", row.line)
        else:
            if source == target:
                note("untranslated, kept for training only", row.line)
            lines.append(row.line)
            hashes.append(stable_hash(f"{source}\t{target}"))
            yield Row(row.line, source, target, None, row.weight, row.document)

    _, first_copies = np.unique(np.array(hashes), return_index=True)
    for line in np.delete(np.array(lines), first_copies).tolist():
        note("duplicate, kept for training only", line)
    if not lines:
        raise InputError(f"{name}: no usable pairs. Each needs text on both sides.{report}")
    log.info("%s: %s%s", name, counted(len(lines), "pair"), report)


def _describe(finding: str, lines: Sequence[int]) -> str:
    first = [line for line, _ in islice(groupby(lines), _LINES_SHOWN + 1)]
    shown = ", ".join(map(str, first[:_LINES_SHOWN])) + (", ..." if first[_LINES_SHOWN:] else "")
    return f"{len(lines):,} {finding}: line{'s' if first[1:] else ''} {shown}"
