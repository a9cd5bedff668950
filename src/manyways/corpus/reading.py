"""From what the user names as a corpus to clean pairs, and a report of the rest."""

import os
import re
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import replace
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Any

import numpy as np

from manyways.corpus.aligned import files_of_prefix
from manyways.corpus.files import Part, read_parts
from manyways.corpus.folders import files_in
from manyways.corpus.opus import SCHEME, fetch
from manyways.corpus.pairs import Corpus, Origins, stable_hash
from manyways.corpus.report import MAX_SIDE_CHARACTERS, FileReport, summary
from manyways.errors import InputError
from manyways.formats.column_kinds import CELL_ERROR
from manyways.formats.columns import parse_columns
from manyways.formats.lines import TextFile, clean
from manyways.formats.records import read_data
from manyways.formats.rows import ReadOptions, Row
from manyways.progress import log
from manyways.storage import PathLike
from manyways.text.languages import LanguagePair

MOST_WEIGHT = 100
_LEFT_OUT_LOGGED = 10
GIVEN_PAIRS = "the given pairs"
# eBible's mark of a verse that is translated together with the one before.
JOINED_VERSE = "<range>"
_BREAKS = re.compile(r"((?<!\s)[^\S\n\t]*+[\n\t]\s*+)")

CorpusNames = PathLike | Sequence[PathLike]
# Or the pairs themselves: in a list, as dictionaries, or in a data frame.
CorpusInput = CorpusNames | Iterable[Any]


def read_corpus(
    corpus: CorpusInput,
    *,
    source_language: str,
    target_language: str,
    encoding: str | None = None,
    columns: str | None = None,
    weights: Mapping[str, float] | None = None,
) -> Corpus:
    """All usable `(source, target)` pairs of a corpus. What was left out is logged.

    `corpus` names files or folders, or is a list of pairs or dictionaries, or a data frame.
    `weights` says for some of the names how often an epoch uses their pairs.
    No pair is left out for seeming misaligned, so a test set stays whole.
    """
    if isinstance(corpus, Corpus) and not weights:
        return corpus
    options = read_options(source_language, target_language, columns)
    return corpus_of(usable_parts(corpus, options, encoding, weights))


def read_options(source_language: str, target_language: str, columns: str | None) -> ReadOptions:
    languages = LanguagePair.of(source_language, target_language)
    return ReadOptions(languages, parse_columns(columns), (source_language, target_language))


def corpus_of(parts: Iterable[tuple[FileReport, Iterator[Row]]]) -> Corpus:
    uses, follows, lines, files = array("f"), array("b"), array("q"), []

    def pairs() -> Iterator[tuple[str, str]]:
        for file, rows in parts:
            first, last = len(follows), None
            files.append(file)
            for row in rows:
                uses.append(row.weight)
                lines.append(row.line)
                follows.append(row.document == last)
                last = row.document
                yield row.source, row.target
            # A file that marks no boundary is a list of sentences, not one document.
            if not last:
                follows[first:] = array("b", bytes(len(follows) - first))

    corpus = Corpus.of(pairs()).weighted(uses).in_documents(follows)
    places = np.repeat(np.arange(len(files)), [file.pairs for file in files])
    return replace(corpus, origins=Origins(files, places, np.frombuffer(lines, np.int64)))


def read_terms(
    name: PathLike, languages: LanguagePair, encoding: str | None
) -> list[tuple[str, str]]:
    """A glossary's terms and their translations. Further columns are comments."""
    parts = usable_parts(name, ReadOptions(languages, use="glossary"), encoding)
    return [(row.source, row.target) for _, rows in parts for row in rows]


def usable_parts(
    corpus: CorpusInput,
    options: ReadOptions,
    encoding: str | None,
    weights: Mapping[str, float] | None = None,
    quiet: bool = False,
) -> Iterator[tuple[FileReport, Iterator[Row]]]:
    """The report and the clean rows of each file or sheet. Read the rows before the next.

    A report is complete once its rows are read, and is then logged, unless `quiet`.
    """
    files, left_out = [], []
    for factor, part in _weighted_parts(corpus, options, encoding, weights):
        yield part.report, _usable_rows(part, factor, options)
        files.append(part.report)
        if part.report.left_out:
            left_out.append(part.report)
        elif not quiet:
            log.info("%s", part.report)
    if len(left_out) == len(files):
        raise InputError(
            f"No pairs were found.\n{summary(files)}"
            if files
            else "No pairs were found, since the folder holds no file to read. Name another."
        )
    for file in () if quiet else left_out[:_LEFT_OUT_LOGGED]:
        log.warning("%s", file)
    if not quiet and (more := len(left_out[_LEFT_OUT_LOGGED:])):
        log.warning("%s more were left out. `manyways corpus show` says why.", f"{more:,}")


def _weighted_parts(
    corpus: CorpusInput,
    options: ReadOptions,
    encoding: str | None,
    weights: Mapping[str, float] | None,
) -> Iterator[tuple[float, Part]]:
    if isinstance(corpus, Iterator):  # Only its first item tells names from pairs.
        first = list(islice(corpus, 1))
        corpus = [*first, *corpus] if _are_names(first) else chain(first, corpus)
    names = corpus_names(corpus)
    factors = _checked(weights or {}, names)
    if not _are_names(corpus):
        name = GIVEN_PAIRS.capitalize()
        yield factors.get(GIVEN_PAIRS, 1), Part(FileReport(name), read_data(name, corpus, options))
        return
    for factor, group in groupby(names, lambda name: factors.get(name, 1)):
        paths = [fetch(n, options) if n.startswith(SCHEME) else Path(n) for n in group]
        yield from ((factor, part) for part in read_parts(paths, options, encoding))


def _checked(weights: Mapping[str, float], names: list[str]) -> dict[str, float]:
    for name, weight in weights.items():
        if str(name) not in names:
            raise InputError(f"{name} has a weight, but is not among the corpora. Add it there.")
        if not 0 < weight <= MOST_WEIGHT:
            raise InputError(f"The weight of {name} must be above 0 and at most {MOST_WEIGHT}.")
    return {str(name): weight for name, weight in weights.items()}


def _are_names(corpus: object) -> bool:
    items = (
        corpus if isinstance(corpus, Sequence | Set) and not isinstance(corpus, str) else [corpus]
    )
    return all(isinstance(item, str | os.PathLike) for item in items)


def corpus_names(corpus: CorpusInput) -> list[str]:
    """The names that a corpus was given by, or a phrase for pairs that were given as data."""
    if not _are_names(corpus):
        return [GIVEN_PAIRS]
    names = [corpus] if isinstance(corpus, str | os.PathLike) else list(corpus)
    if not names:
        raise InputError("No corpus was given. Name a file of pairs, or a prefix of two files.")
    return [str(name) for name in names]


def corpus_files(corpus: CorpusInput) -> list[TextFile]:
    """The local files that a corpus is read from."""
    paths = map(Path, corpus_names(corpus) if _are_names(corpus) else ())
    return [TextFile.named(file) for path in paths for file in _files_named_by(path)]


def _files_named_by(path: Path) -> list[Path]:
    if str(path) == "-" or (path.exists() and not path.is_dir()):
        return [path]
    return [*files_of_prefix(path), *files_in(path)]


def _with_verses_joined(rows: Iterator[Row]) -> Iterator[Row]:
    """Join verses on both sides where either side has them as one."""
    last: Row | None = None
    for row in rows:
        sides = row.source.strip(), row.target.strip()
        if JOINED_VERSE not in sides:
            yield from filter(None, [last])
            last = row
            continue
        last = last or Row(row.line, "", "")
        source, target = (
            before
            if text == JOINED_VERSE
            else f"{before} {text}"
            if before.strip() and text
            else ""
            for before, text in zip((last.source, last.target), sides, strict=True)
        )
        last = last._replace(source=source, target=target)
    yield from filter(None, [last])


def _with_breaks(text: str) -> str:
    """Clean a text, but keep its line breaks and tabs, as a memory must."""
    parts = _BREAKS.split(text.strip().replace("\r\n", "\n"))
    return "".join(part if n % 2 else clean(part) for n, part in enumerate(parts))


def _usable_rows(part: Part, factor: float, options: ReadOptions) -> Iterator[Row]:
    report, lines, hashes = part.report, array("q"), array("q")
    note, cleaned = report.findings.note, _with_breaks if options.use == "memory" else clean
    for row in _with_verses_joined(part.rows):
        source, target = cleaned(row.source), cleaned(row.target)
        if row.fault:
            note(f"dropped, {row.fault}", row.line)
        elif CELL_ERROR.fullmatch(source) or CELL_ERROR.fullmatch(target):
            note("dropped, a cell holds a spreadsheet's error, such as #NAME?", row.line)
        elif not (source and target):
            if source or target:
                note("dropped, one side is empty", row.line)
        elif max(len(source), len(target)) > MAX_SIDE_CHARACTERS:
            note(f"dropped, a side is too long (over {MAX_SIDE_CHARACTERS:,} characters)", row.line)
        else:
            if source == target and options.use == "corpus":
                note("untranslated, kept for training only", row.line)
            lines.append(row.line)
            hashes.append(stable_hash(f"{source}\t{target}"))
            weight = factor * row.weight
            yield Row(row.line, source, target, None, weight, row.document, date=row.date)

    _, first_copies = np.unique(np.array(hashes), return_index=True)
    for line in (
        np.delete(np.array(lines), first_copies).tolist() if options.use == "corpus" else ()
    ):
        note("duplicate, kept for training only", line)
    report.pairs = len(lines)
    if not (lines or report.left_out):
        if not part.may_be_empty:
            raise InputError(
                f"{report.name}: no usable pairs. Each needs text on both sides.{report.findings}"
            )
        report.left_out = "It has no usable pairs. Each needs text on both sides."
