"""Which two columns of a table hold the pairs, and where its header ends."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from manyways.errors import InputError, nearest_name
from manyways.formats.lines import clean
from manyways.formats.rows import ReadOptions, Row
from manyways.progress import log
from manyways.text.languages import best_matches, is_surely_a_language

SAMPLE_ROWS = 1000
HEADER_WITHIN_ROWS = 10
_SOURCE_NAME = re.compile(
    r"(source|src|input|original)(text|sentence)?|text|sentence|(text|sentence|question)[1a]"
)
_TARGET_NAME = re.compile(
    r"(target|tgt|trg|output|translation|translated|reference|paraphrase)(text|sentence)?"
    r"|(text|sentence|question)[2b]"
)
_COMMON_ENGLISH = re.compile(r"\b(the|you|and|that|with|this|what|have|are|it|of)\b", re.IGNORECASE)

Cells = tuple[int, list[str]]


def parse_columns(columns: str | None) -> tuple[str, str] | None:
    if columns is None:
        return None
    source, _, target = (part.strip() for part in columns.partition(","))
    if not source or not target or source == target:
        raise InputError(
            f"--columns {columns} does not name two columns. Give their numbers or headers, "
            "the source first, as in --columns 2,1."
        )
    return source, target


@dataclass(frozen=True)
class ColumnFinder:
    file: str
    options: ReadOptions

    def rows(self, table: Iterator[Cells]) -> Iterator[Row]:
        sample = list(islice(table, SAMPLE_ROWS))
        if not sample:
            return
        cells = [[clean(cell) for cell in row] for _, row in sample]
        skipped, source, target = self._layout(cells)
        width = _commonest_width(cells[skipped:])
        if skipped:
            width = max(width, len(cells[skipped - 1]))
        header = cells[skipped - 1] if skipped else None
        document, expected = "", None
        for number, row in chain(sample[skipped:], table):
            # Empty rows, which end documents, show as gaps in the numbers.
            document = str(number) if expected and number > expected else document
            expected = number + 1 + sum(cell.count("\n") for cell in row)
            padded = row + [""] * (max(source, target) + 1 - len(row))
            fault = (
                "the row has more cells than the others"
                if any(map(str.strip, row[width:]))
                else None
            )
            if header and [cell.strip() for cell in row] == header:
                fault = "the row repeats the header"
            yield Row(number, padded[source], padded[target], fault, document=document)

    def has_header(self, sample: list[Cells]) -> bool:
        """Whether the table has a header that names both sides."""
        cells = [[clean(cell) for cell in row] for _, row in sample]
        tops = enumerate(cells[:HEADER_WITHIN_ROWS])
        return any(self._by_both_names(row, cells[index + 1 :]) for index, row in tops)

    def _layout(self, cells: list[list[str]]) -> tuple[int, int, int]:
        """How many rows the title and header take, and the source and target columns."""
        for index, row in enumerate(cells[:HEADER_WITHIN_ROWS]):
            if found := self._by_both_names(row, cells[index + 1 :]):
                return index + 1, *(self._chosen(row, len(row)) or found)
        first = next((n for n, row in enumerate(cells) if sum(map(bool, row)) > 1), 0)
        row, body = cells[first], cells[first + 1 :]
        if chosen := self._chosen(row, _commonest_width(cells)):
            is_header = not all(
                map(str.isdigit, self.options.columns or ())
            ) or self._has_languages(row)
            return first + 1 if is_header else 0, *chosen
        if found := self._by_one_name(row, body):
            return first + 1, *found
        if self._has_languages(row):
            raise self._missing_language(row)
        return 0, *self._by_position(cells)

    def by_names(self, names: list[str], body: list[list[str]]) -> tuple[int, int]:
        """The source and target columns of a format whose columns always have names."""
        found = (
            self._chosen(names, len(names))
            or self._by_both_names(names, body)
            or self._by_one_name(names, body)
        )
        if found is None:
            raise self._missing_language(names)
        return found

    def _chosen(self, names: list[str], width: int) -> tuple[int, int] | None:
        def column(wanted: str) -> int:
            folded = [name.casefold() for name in names]
            if wanted.casefold() in folded and not wanted.isdecimal():
                return folded.index(wanted.casefold())
            if wanted.isdecimal() and 1 <= int(wanted) <= width:
                return int(wanted) - 1
            known = [*filter(None, names), *map(str, range(1, width + 1))]
            raise InputError(f"{self.file} has no column '{wanted}'. {nearest_name(wanted, known)}")

        choice = self.options.columns
        return choice and (column(choice[0]), column(choice[1]))

    def _matches(self, names: list[str], body: list[list[str]]) -> tuple[list[int], list[int]]:
        # A column headed `id` is Indonesian unless it numbers the rows of other columns.
        labels = list(names)
        for index in (index for index, name in enumerate(names) if name.lower() == "id"):
            if sum(map(bool, names)) > 2 and _is_identifier(_column(body, index)):
                labels[index] = ""
        source, target = self.options.languages.source, self.options.languages.target
        return best_matches(source, labels), best_matches(target, labels)

    def _by_both_names(self, names: list[str], body: list[list[str]]) -> tuple[int, int] | None:
        sources, targets = self._matches(names, body)
        if sources == targets and len(sources) == 2:
            return sources[0], sources[1]
        if sources and targets and sources != targets:
            if (len(sources) > 1 or len(targets) > 1) and not self.options.columns:
                rivals = ", ".join(names[index] for index in sorted({*sources, *targets}))
                raise InputError(
                    f"{self.file} has several columns for one language: {rivals}. "
                    "Choose two with --columns."
                )
            return sources[0], targets[0]
        plain = [re.sub(r"[\W_]", "", name.lower()) for name in names]
        sources = [index for index, name in enumerate(plain) if _SOURCE_NAME.fullmatch(name)]
        targets = [index for index, name in enumerate(plain) if _TARGET_NAME.fullmatch(name)]
        return (sources[0], targets[0]) if len(sources) == len(targets) == 1 else None

    def _by_one_name(self, names: list[str], body: list[list[str]]) -> tuple[int, int] | None:
        """One of two text columns names its language, and the other names no different one."""
        sources, targets = self._matches(names, body)
        texts = _text_columns(body)
        if len(sources) + len(targets) != 1 or len(texts) != 2:
            return None
        (named,) = sources + targets
        others = [index for index in texts if index != named]
        if len(others) != 1 or not is_surely_a_language(names[named]):
            return None
        if others[0] < len(names) and is_surely_a_language(names[others[0]]):
            return None
        return (named, others[0]) if sources else (others[0], named)

    def _has_languages(self, names: list[str]) -> bool:
        return sum(map(is_surely_a_language, names)) >= 2

    def _missing_language(self, names: list[str]) -> InputError:
        return InputError(
            f"{self.file} does not have columns for both '{self.options.languages.source}' and "
            f"'{self.options.languages.target}'. It has: {', '.join(filter(None, names))}. "
            "Choose --from and --to among these, or name two with --columns."
        )

    def _by_position(self, cells: list[list[str]]) -> tuple[int, int]:
        columns = [0, 1] if _commonest_width(cells) == 2 else _text_columns(cells)
        if len(columns) != 2:
            raise InputError(
                f"{self.file} has no header, and {len(columns)} of its columns hold sentences. "
                "Add a header row of languages, or choose two columns, as in --columns 1,2."
            )
        source, target = columns
        seems = [_seems_english(_column(cells, index)) for index in columns]
        should = [self.options.languages.source == "en", self.options.languages.target == "en"]
        if should[0] != should[1] and seems == should[::-1]:
            log.warning(
                "%s has no header, so column %d is read as '%s', but the English seems to be on "
                "the other side. If it is, add --columns %d,%d.",
                *(self.file, source + 1, self.options.languages.source, target + 1, source + 1),
            )
        return source, target


def _commonest_width(rows: Sequence[list[str]]) -> int:
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(sorted(widths), key=widths.__getitem__, default=2)


def _column(rows: Sequence[list[str]], index: int) -> list[str]:
    return [row[index] if index < len(row) else "" for row in rows]


def _is_identifier(column: list[str]) -> bool:
    def is_code(cell: str) -> bool:
        if not any(map(str.isalpha, cell)):
            return True
        return cell.isascii() and " " not in cell and re.search(r"[\d_/]", cell) is not None

    return sum(map(is_code, column)) > 0.7 * len(column)


def _is_boilerplate(column: list[str]) -> bool:
    """A licence, a label or a source's name: the cells start alike, or have few values."""
    filled = list(filter(None, column))
    _, most_alike = Counter(cell[:12] for cell in filled).most_common(1)[0]
    starts_alike = most_alike > max(1, 0.8 * len(filled))
    return starts_alike or len(set(filled)) * 3 <= len(filled) or filled[0].startswith("CC-BY")


def _text_columns(rows: Sequence[list[str]]) -> list[int]:
    columns = {index: _column(rows, index) for index in range(_commonest_width(rows))}
    texts = [index for index, column in columns.items() if column and not _is_identifier(column)]
    varied = [index for index in texts if not _is_boilerplate(columns[index])]
    return varied if len(varied) >= 2 else texts


def _seems_english(column: list[str]) -> bool:
    return sum(bool(_COMMON_ENGLISH.search(cell)) for cell in column) > max(2, len(column) / 4)
