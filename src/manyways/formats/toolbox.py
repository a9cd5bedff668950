"""Toolbox and Shoebox files: dictionaries, and interlinear texts with their free translations."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, takewhile
from typing import NamedTuple

from manyways.formats.fieldwork import sentence_row, swapped, word_rows
from manyways.formats.lines import TextFile
from manyways.formats.rows import ReadOptions, Row
from manyways.formats.toolbox_markers import Field, MarkerPair, choose_markers, is_headword
from manyways.progress import log

_FIELD = re.compile(r"\s*\\(\S+)\s*(.*)", re.DOTALL)
# MDF marks a change of font as fv:word or |fv{some words}.
_STYLED = re.compile(r"\b(?:f[vensrbil]|u[cbil]|sc):(?=\w)(\S+)|\|[a-z]{2}\{([^{}]*)\}")
_UNCLEAR = "it is not clear which translation belongs to which sentence"


class _Run(NamedTuple):
    """Fields of one marker, with none of its partner's between them."""

    is_text: bool
    fields: list[Field]

    @property
    def text(self) -> str:
        return " ".join(field.value for field in self.fields)


def read_pairs(file: TextFile, options: ReadOptions) -> Iterator[Row]:
    fields = _fields(file)
    pairs, is_swapped = choose_markers(str(file), fields, options)
    languages = options.languages.reversed() if is_swapped else options.languages
    sides = ([f"\\{pair[side]}" for pair in pairs] for side in (0, 1))
    texts, translations = (" and ".join(side) for side in sides)
    log.info(
        "%s: reading %s as '%s', and %s as '%s'.",
        *(file, texts, languages.source, translations, languages.target),
    )
    rows: list[Row] = []
    for pair in pairs:
        if is_headword(pair.text):
            rows += _words(fields, pair, options)
        elif options.use != "glossary":
            rows += _sentences(fields, pair)
    rows.sort(key=lambda row: row.line)
    return swapped(rows) if is_swapped else iter(rows)


def _fields(file: TextFile) -> list[Field]:
    """The fields. Each starts a line with its marker, and goes on until the next."""
    found: list[tuple[int, str, list[str]]] = []
    for number, line in enumerate(file, 1):
        if start := _FIELD.match(line):
            found.append((number, start[1], [start[2]]))
        elif found:
            found[-1][2].append(line)
    return [
        Field(number, marker, _STYLED.sub(_unstyled, " ".join(" ".join(lines).split())))
        for number, marker, lines in found
    ]


def _unstyled(found: re.Match[str]) -> str:
    return found[1].replace("_", " ") if found[1] else found[2]


def _records(fields: list[Field], markers: set[str]) -> Iterator[list[Field]]:
    record: list[Field] = []
    for field in fields:
        if field.marker in markers and record:
            yield record
            record = []
        record.append(field)
    yield record


def _words(fields: list[Field], pair: MarkerPair, options: ReadOptions) -> Iterator[Row]:
    """The headwords and subentries, each with its glosses. A citation form replaces its lexeme."""
    suffix = pair.text.removeprefix("lx")
    headwords, definition = {pair.text, "se" + suffix}, "d" + pair.translation[1:]
    for entry in _records(fields, headwords):
        if entry[0].marker in headwords:
            cited = (own.value for own in entry if own.marker == "lc" + suffix and own.value)
            yield from word_rows(
                entry[0].line,
                next(cited, entry[0].value),
                [own.value for own in entry if own.marker == pair.translation != definition],
                [own.value for own in entry if own.marker == definition],
                options,
            )


def _sentences(fields: list[Field], pair: MarkerPair) -> Iterator[Row]:
    """Examples, or the sentences of a text. Toolbox wraps a long one into several fields."""
    counts = Counter(field.marker for field in fields)
    headwords = set(filter(is_headword, counts))
    # A text's records start with \ref, or else with a marker from before its first sentence.
    above = takewhile(lambda marker: marker not in pair, counts)
    numbering = "ref" if "ref" in counts else max(above, key=counts.__getitem__, default="id")
    starts = headwords | {"se", "sn"} if headwords else {"id", numbering}
    records = list(_records(fields, starts))
    # Only a record for each sentence tells a wrapped sentence from one without a translation.
    is_wrapped = not headwords and len(records) * 2 > counts[pair.translation]
    document = ""
    for record in records:
        if not headwords and (record[0].marker == "id" or not document):
            document = str(record[0].line)
        own = (field for field in record if field.marker in pair)
        runs = [_Run(key, list(run)) for key, run in groupby(own, lambda f: f.marker == pair.text)]
        if runs and not runs[0].is_text:
            runs = runs[::-1] if len(runs) == 2 and is_wrapped else runs[1:]
        for text, translation in zip(runs[::2], [*runs[1::2], _Run(False, [])], strict=False):
            if headwords and len(translation.fields) <= 1:
                # Each example but the last has no translation.
                yield from (Row(field.line, field.value, "") for field in text.fields[:-1])
                del text.fields[:-1]
            row = sentence_row(text.fields[0].line, text.text, translation.text, document)
            is_clear = is_wrapped or max(len(text.fields), len(translation.fields)) == 1
            yield row if is_clear else row._replace(fault=_UNCLEAR)
