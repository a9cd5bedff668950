"""Answer sets as they are written: in a STAPLE file, or with a row or a column for each answer."""

import csv
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple

from manyways.errors import InputError
from manyways.formats import staple
from manyways.formats.answer_columns import (
    ADVICE,
    MARKS,
    AnswerColumns,
    find_columns,
    find_header,
    mark_of,
)
from manyways.formats.column_kinds import CELL_ERROR
from manyways.formats.columns import HEADER_WITHIN_ROWS, SAMPLE_ROWS, Cells
from manyways.formats.delimited import read_cells, unused_delimiter
from manyways.formats.lines import TextFile, clean
from manyways.formats.recognition import ending_of
from manyways.formats.rows import ReadOptions
from manyways.formats.table import TABLE, Format, by_content, by_ending, read_rows
from manyways.progress import counted, log
from manyways.text.languages import LanguagePair
from manyways.text.typography import PLAIN

MOST_PIPED_BYTES = 1 << 28
# A spreadsheet runs a CSV cell that starts so as a formula, unless an apostrophe comes first.
FORMULA = re.compile(r"'*[=+\-@]")
_NUMBER = re.compile(r"(\d*[.,]?\d+(?:[eE][-+]?\d+)?) ?(%?)")


class WrittenAnswer(NamedTuple):
    """`keep` is a reviewer's decision, and None for a suggestion that has none yet."""

    line: int
    text: str
    weight: float | None = None
    keep: bool | None = True
    notes: Mapping[str, str] = {}


@dataclass
class WrittenSet:
    """A prompt and its answers. `part` names the file or sheet, and `notes` are its other cells."""

    part: str
    line: int
    id: str
    prompt: str
    answers: list[WrittenAnswer]
    notes: Mapping[str, str] = field(default_factory=dict)
    language: str | None = None

    @property
    def place(self) -> str:
        return f"{self.part}, line {self.line}"

    @property
    def rejected(self) -> list[str]:
        return list(dict.fromkeys(each.text for each in self.answers if each.keep is False))

    def accepted(self) -> list[tuple[WrittenAnswer, float]]:
        """The accepted answers with their weights. One without a weight gets the others' mean."""
        rejected = set(self.rejected)
        kept = [each for each in self.answers if each.keep and each.text not in rejected]
        weights = [each.weight for each in kept if each.weight is not None]
        usual = sum(weights) / len(weights) if weights else 1 / max(len(kept), 1)
        return [(each, usual if each.weight is None else each.weight) for each in kept]


def prompt_key(prompt: str) -> str:
    """A key that is equal for the ways to type one prompt. STAPLE output has `¦` for a bar."""
    return PLAIN.normalise(clean(prompt)).replace("¦", "|")


def is_table(file: TextFile, languages: LanguagePair | None = None) -> bool:
    """Whether a file is neither in the STAPLE format nor plain lines."""
    if (found := by_content(file)) and (found.pairs or found.is_binary):
        return found.name != "staple"
    lines = _first_lines(file)
    has_tabs = 2 * sum("\t" in line.strip() for line in lines) > len(lines)
    return by_ending(file) is TABLE or has_tabs or _delimiter(lines, languages) is not None


def read_sets(file: TextFile, languages: LanguagePair | None = None) -> list[WrittenSet]:
    """Read a table, whose rows are joined into sets, or else a STAPLE file."""
    file = file.rereadable(MOST_PIPED_BYTES)
    if is_table(file, languages):
        return joined_rows(table_rows(file, languages))
    return list(staple_sets(file))


def staple_sets(file: TextFile) -> Iterator[WrittenSet]:
    for block in staple.read_blocks(file):
        has_weights = staple.has_weights(block)
        answers = [
            WrittenAnswer(number, clean(text), weight if has_weights else None)
            for number, text, weight in staple.weighted_lines(file, block)
        ]
        yield WrittenSet(str(file), block.line, block.id, clean(block.prompt), answers)


def warn_of_unreviewed(sets: Iterable[WrittenSet]) -> None:
    if waiting := [(own, each) for own in sets for each in own.answers if each.keep is None]:
        log.warning(
            "%s, line %d: left out %s with nothing under `keep`. Write yes there to accept one.",
            *(waiting[0][0].part, waiting[0][1].line, counted(len(waiting), "suggestion")),
        )


def joined_rows(rows: Iterable[WrittenSet]) -> list[WrittenSet]:
    """Join the rows of each prompt, wherever they stand, unless their ids tell them apart."""
    rows = list(rows)
    ids = [(row.part, row.id) for row in rows if row.id]
    # With one answer in each row, ids that never repeat only number the rows.
    names_sets = len(set(ids)) < len(ids) or any(len(row.answers) > 1 for row in rows)
    sets: dict[tuple[str, str], WrittenSet] = {}
    latest: dict[str, WrittenSet] = {}
    for row in rows:
        prompt = prompt_key(row.prompt)
        key = row.id if names_sets or not prompt else "", prompt
        known = sets.get(key) or (None if row.id else latest.get(prompt))
        if known and (row.id or prompt):
            known.answers += row.answers
        else:
            known = sets[key if any(key) else (row.place, "")] = replace(
                row, answers=[*row.answers]
            )
        latest[prompt] = known
    return list(sets.values())


def table_rows(file: TextFile, languages: LanguagePair | None) -> Iterator[WrittenSet]:
    """Each row of a table, as a set of the answers that it holds."""
    found = by_content(file)
    if found and found.name == "xlsx":
        for name, rows in _sheets(file, found, languages):
            yield from _rows(name, rows, languages)
    elif found and (found.pairs or found.is_binary):
        if languages is None:
            raise InputError(f"{file} is {found.title}. Save it as CSV or xlsx.")
        for row in read_rows(file, ReadOptions(languages)):
            text = "" if row.fault else clean(row.target)
            answers = [WrittenAnswer(row.line, text)] if text else []
            if row.source or answers:
                yield WrittenSet(row.part or str(file), row.line, "", clean(row.source), answers)
    elif rows := _delimited(file, languages):
        yield from _rows(str(file), rows, languages)


def _first_lines(file: TextFile) -> list[str]:
    return list(islice(filter(str.strip, file), 2 * HEADER_WITHIN_ROWS))


def _delimiter(lines: list[str], languages: LanguagePair | None) -> str | None:
    """The character that parts a header of prompts and answers, if there is one."""
    for delimiter in "\t;,|":
        cells = csv.reader((line[:10_000] for line in lines), delimiter=delimiter)
        if find_header([list(map(clean, row)) for row in cells], languages) is not None:
            return delimiter
    return None


def _delimited(file: TextFile, languages: LanguagePair | None) -> list[Cells]:
    if not (lines := _first_lines(file)):
        return []
    delimiter = _delimiter(lines, languages) or unused_delimiter(file)
    rows = list(read_cells(file, delimiter))
    # Only a tab cannot be part of a sentence that was left without quotation marks.
    if ending_of(file) != ".tsv" and "\t" not in "".join(lines):
        cells = _sample(rows)
        header = find_header(cells, languages)
        first = next((n for n, row in enumerate(cells) if len(row) > 1), 0)
        width = len(cells[first if header is None else header]) if cells else 0
        for number, row in rows[(header or first) :]:
            if any(map(str.strip, row[width:])) or (header is None and 1 < len(row) < width):
                raise InputError(
                    f"{file}, line {number}: this row has {len(row)} cells, and the first has "
                    f"{width}. Put quotation marks around a sentence with a comma. {ADVICE}"
                )
    return [(number, list(map(_unguarded, row))) for number, row in rows]


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell


def _sample(rows: list[Cells]) -> list[list[str]]:
    return [[PLAIN.normalise(clean(cell)) for cell in row] for _, row in rows[:SAMPLE_ROWS]]


def _sheets(
    file: TextFile, workbook: Format, languages: LanguagePair | None
) -> list[tuple[str, list[Cells]]]:
    """The sheets with a header of prompts and answers or, if none has one, the first."""
    sheets = dict(workbook.code.read_sheets(file))
    chosen = [
        title for title, rows in sheets.items() if find_header(_sample(rows), languages) is not None
    ] or list(sheets)[:1]
    if others := ", ".join(title for title in sheets if title not in chosen):
        log.warning("%s: left out these sheets, which have no header of answers: %s.", file, others)
    return [(f"{file}, sheet {title}", sheets[title]) for title in chosen]


def _rows(name: str, rows: list[Cells], languages: LanguagePair | None) -> Iterator[WrittenSet]:
    columns = find_columns(name, _sample(rows), languages)
    width = max(len(row) for _, row in rows)
    table = [(number, [*map(clean, row), *[""] * (width - len(row))]) for number, row in rows]
    header = table[columns.header][1] if columns.header >= 0 else None
    body = [(number, row) for number, row in table[columns.header + 1 :] if row != header]
    _describe(name, columns, table)
    marks, prompts = _Marks(name, columns, body), dict[str, str]()
    name_of_set = prompt = ""
    for number, row in body:
        own_id, own = ("" if n is None else row[n] for n in (columns.id, columns.prompt))
        # A prompt is often written only in its first row, or in a merged cell.
        if own or own_id or columns.prompt is None:
            is_row_number = own_id.isdigit() and len(columns.answers) == 1
            name_of_set, prompt = own_id, own or prompts.get(own_id, prompt * is_row_number)
            prompts |= {own_id: prompt} if own_id else {}
        if errors := [row[n] for n in columns.answers if CELL_ERROR.fullmatch(row[n])]:
            log.warning("%s, line %d: left out %s, a spreadsheet's error.", name, number, errors[0])
        notes = {title: row[n] for n, title in columns.notes.items()}
        answers = [
            WrittenAnswer(number, row[n], *marks.of(number, row, place), notes)
            for place, n in enumerate(columns.answers)
            if row[n] and row[n] not in errors
        ]
        if columns.prompt is not None and not (prompt or name_of_set) and answers:
            raise InputError(f"{name}, line {number}: this answer has no prompt. Write it there.")
        if answers or own or (own_id and columns.prompt is None):
            yield WrittenSet(name, number, name_of_set, prompt, answers, notes, columns.language)


def _describe(name: str, columns: AnswerColumns, rows: list[Cells]) -> None:
    """Say how a table is read, where that is not plain from its header."""
    if columns.header < 0 and columns.prompt is not None and len(columns.answers) > 1:
        numbers = ", ".join(str(column + 1) for column in columns.answers)
        log.info("%s has no header, so columns %s are read as answers.", name, numbers)
    if any(sum(map(bool, row)) > 1 for _, row in rows[: max(columns.header, 0)]):
        log.info(
            "%s: left out the rows above the header in line %d.", name, rows[columns.header][0]
        )
    if others := [each for each in columns.notes.values() if each != "status" or not columns.keeps]:
        log.info("%s: these columns are not read as answers: %s.", name, ", ".join(others))


class _Marks:
    """Reads the weights and a reviewer's decisions."""

    def __init__(self, name: str, columns: AnswerColumns, body: list[Cells]) -> None:
        self.name, self.columns = name, columns
        suggested = (row for _, row in body if self._is_suggestion(row))
        typed = {mark_of(row[column]) for row in suggested for column in columns.keeps}
        self.has_yes = any(MARKS.get(mark) for mark in typed)
        # Beside another sign for yes, an x may as well cross an answer out.
        self.marks = MARKS | ({} if self.has_yes else {"x": True})
        self.has_yes |= "x" in typed

    def _is_suggestion(self, row: list[str]) -> bool:
        confidence = self.columns.confidence
        return confidence is None or bool(row[confidence])

    def of(self, line: int, row: list[str], place: int) -> tuple[float | None, bool | None]:
        """The weight of a row's answer at this place, and whether it is kept."""
        weights, keeps = self.columns.weights, self.columns.keeps
        weight = self._weight(line, row[weights[place]]) if weights else None
        if not keeps:
            return weight, True
        if not (mark := mark_of(row[keeps[place]])):
            is_ours = self.columns.confidence is not None
            return weight, None if (self._is_suggestion(row) if is_ours else self.has_yes) else True
        if mark not in self.marks:
            raise InputError(
                f"{self.name}, line {line}: '{row[keeps[place]]}' under `keep` is unclear. "
                "Write yes or no."
            )
        return weight, self.marks[mark]

    def _weight(self, line: int, cell: str) -> float | None:
        if not cell:
            return None
        found = _NUMBER.fullmatch(PLAIN.normalise(cell))
        if not found or (number := float(found[1].replace(",", "."))) == math.inf:
            raise InputError(
                f"{self.name}, line {line}: '{cell}' is not a weight. Write a number of at least "
                "0, such as 0.25, or nothing."
            )
        return number / 100 if found[2] else number
