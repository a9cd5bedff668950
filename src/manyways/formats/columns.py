"""Which two columns of a table hold the pairs, and where its header ends."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

from manyways.errors import InputError, nearest_name
from manyways.formats.column_kinds import (
    column_of,
    commonest_width,
    is_identifier,
    is_numbers,
    is_word_list,
    seems_english,
    text_columns,
)
from manyways.formats.column_roles import pair_reader, role_columns, states_languages
from manyways.formats.lines import clean
from manyways.formats.rows import ReadOptions, Row
from manyways.progress import log
from manyways.text.languages import best_matches, is_surely_a_language

SAMPLE_ROWS = 1000
HEADER_WITHIN_ROWS = 10
_MOST_NAMES_SHOWN = 30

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
        """The rows of a table that may have a title and a header."""
        sample = list(islice(table, SAMPLE_ROWS))
        if not sample:
            return
        cells = [[clean(cell) for cell in row] for _, row in sample]
        skipped, found = self._layout(cells)
        source, target = found or self._by_position(cells)
        header = cells[skipped - 1] if skipped else []
        for number, _ in sample[: max(skipped - 1, 0)]:
            yield Row(number, "", "", "the row is above the header")
        width = max(commonest_width(cells[skipped:]), len(header))
        pair = pair_reader(self.options.languages, header, cells[skipped:], source, target)
        document, expected = "", None
        for number, row in chain(sample[skipped:], table):
            # Empty rows, which end documents, show as gaps in the numbers.
            document = str(number) if expected and number > expected else document
            expected = number + 1 + sum(cell.count("\n") for cell in row)
            text, translation, fault = pair(
                row + [""] * (max(width, source + 1, target + 1) - len(row))
            )
            if self.options.use != "glossary" and any(map(str.strip, row[width:])):
                fault = "the row has more cells than the others"
            if header and [cell.strip() for cell in row] == header:
                fault = "the row repeats the header"
            yield Row(number, text, translation, fault, document=document)

    def named_rows(self, names: list[str], table: Iterator[Cells]) -> Iterator[Row]:
        """The rows of a format whose columns always have names."""
        sample = list(islice(table, SAMPLE_ROWS))
        body = [row for _, row in sample]
        found = (
            self._chosen(names, len(names))
            or self._by_both_names(names, body)
            or self._by_one_name(names, body)
        )
        if found is None:
            raise self._missing_language(names)
        if not any(self.language_columns(names, body)):
            self._require_languages(names)
        pair = pair_reader(self.options.languages, names, body, *found)
        return (Row(number, *pair(row)) for number, row in chain(sample, table))

    def has_header(self, sample: list[Cells]) -> bool:
        """Whether the table has a header that names both sides."""
        return self._header([[clean(cell) for cell in row] for _, row in sample]) is not None

    def header_rows(self, cells: list[list[str]]) -> int:
        """How many rows a title and a header take."""
        return self._layout(cells)[0]

    def _header(self, cells: list[list[str]]) -> tuple[int, tuple[int, int]] | None:
        """The row that names both sides, and their columns."""
        for index, row in enumerate(cells[:HEADER_WITHIN_ROWS]):
            body = cells[index + 1 :]
            if found := self._by_both_names(row, body):
                is_under_pairs = any(
                    all(column_of([top], n)[0] for n in found) for top in cells[:index]
                )
                # In a list of words, `input` and `output` are just another entry.
                is_entry = is_under_pairs and is_word_list(cells, *found)
                if not is_entry or any(self.language_columns(row, body)):
                    return index, found
                if found[0] > found[1]:
                    raise self._header_or_pair(row)
        return None

    def _layout(self, cells: list[list[str]]) -> tuple[int, tuple[int, int] | None]:
        """How many rows the title and header take, and the two columns if they are named."""
        if header := self._header(cells):
            names = cells[header[0]]
            if not any(self.language_columns(names, cells[header[0] + 1 :])):
                self._require_languages(names)
            return header[0] + 1, self._chosen(names, len(names)) or header[1]
        first = next((n for n, row in enumerate(cells) if sum(map(bool, row)) > 1), 0)
        row, body = cells[first], cells[first + 1 :]
        if chosen := self._chosen(row, commonest_width(cells)):
            by_number = all(map(str.isdigit, self.options.columns or ()))
            return first + 1 if not by_number or self._has_languages(row) else 0, chosen
        if (found := self._by_one_name(row, body)) and self._is_header(row, body, found):
            return first + 1, found
        if self._has_languages(row):
            raise self._missing_language(row)
        self._require_languages([])
        return 0, None

    def _is_header(self, row: list[str], body: list[list[str]], found: tuple[int, int]) -> bool:
        """Whether a row with one language's name is a header. `in` and `en` are words as well."""
        sources, targets = self.language_columns(row, body)
        label, languages = row[(sources + targets)[0]], self.options.languages
        if len(label) > len("eng") or not is_word_list(body, *found):
            return True
        if label.lower() not in (languages.source, languages.target):
            return False
        raise self._header_or_pair(row)

    def _header_or_pair(self, row: list[str]) -> InputError:
        languages = self.options.languages
        return InputError(
            f"{self.file}: the row '{', '.join(row)}' may be a header or a pair. "
            + self._advice(f"Head the columns {languages.source} and {languages.target}")
        )

    def _require_languages(self, names: list[str]) -> None:
        """Refuse a table that must say which language each column is in, and does not."""
        if self.options.needs_header and not states_languages(names):
            raise InputError(
                f"{self.file} does not say which column is in which language. "
                "Add a header row that names the languages."
            )

    def _advice(self, first: str) -> str:
        """A remedy, and --columns as another for the commands that have it."""
        return first + (", or choose two with --columns." if self.options.use == "corpus" else ".")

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

    def language_columns(
        self, names: list[str], body: list[list[str]]
    ) -> tuple[list[int], list[int]]:
        """The columns that a header names as the source language, and as the target."""
        # A column headed `id` is Indonesian unless it numbers the rows of other columns.
        labels = list(names)
        for index in (index for index, name in enumerate(names) if name.lower() == "id"):
            if sum(map(bool, names)) > 2 and is_identifier(column_of(body, index)):
                labels[index] = ""
        tags = self.options.languages.source, self.options.languages.target
        # `Ga` is a language of Ghana to someone who types it so, though `ga` is Irish.
        source, target = (
            [index for index, label in enumerate(labels) if label and label == typed.strip()]
            or best_matches(tag, labels)
            for tag, typed in zip(tags, self.options.spellings, strict=True)
        )
        if tags[0] == tags[1] and len(set(self.options.spellings)) == 1:
            source = target = best_matches(tags[0], labels)
        return source, target

    def _by_both_names(self, names: list[str], body: list[list[str]]) -> tuple[int, int] | None:
        sources, targets = self.language_columns(names, body)
        if sources == targets and len(sources) == 2:
            return sources[0], sources[1]
        if sources and targets and sources != targets:
            if (len(sources) > 1 or len(targets) > 1) and not self.options.columns:
                rivals = ", ".join(names[index] for index in sorted({*sources, *targets}))
                raise InputError(
                    f"{self.file} has several columns for one language: {rivals}. "
                    + self._advice("Keep one for each")
                )
            return sources[0], targets[0]
        return role_columns(names)

    def _by_one_name(self, names: list[str], body: list[list[str]]) -> tuple[int, int] | None:
        """The two text columns, if one names its language and the other names no different one."""
        sources, targets = self.language_columns(names, body)
        texts = text_columns(body)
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
        languages, shown = self.options.languages, list(filter(None, names))[:_MOST_NAMES_SHOWN]
        return InputError(
            f"{self.file} does not have columns for both '{languages.source}' and "
            f"'{languages.target}'. It has: {', '.join(shown)}. "
            + self._advice("Head two columns with these languages")
        )

    def _by_position(self, cells: list[list[str]]) -> tuple[int, int]:
        columns = [0, 1] if commonest_width(cells) == 2 else text_columns(cells)
        if self.options.use == "glossary":  # OmegaT writes a comment in the third column.
            columns = columns[:2]
        if len(columns) != 2:
            raise InputError(
                f"{self.file} has no header, and {len(columns)} of its columns hold sentences. "
                + self._advice("Add a header row of languages")
            )
        source, target = columns
        numbered = [n for n in columns if is_numbers(column_of(cells[1:], n))]
        if len(numbered) == 1 and self.options.use == "corpus":
            raise InputError(
                f"In {self.file}, column {numbered[0] + 1} holds numbers and no sentences. "
                + self._advice("Add a column of translations and a header row of languages")
            )
        seems = [seems_english(column_of(cells, index)) for index in columns]
        should = [self.options.languages.source == "en", self.options.languages.target == "en"]
        if should[0] != should[1] and seems == should[::-1]:
            is_corpus = self.options.use == "corpus"
            log.warning(
                "%s has no header, so column %d is read as '%s', but the English seems to be on "
                "the other side. If it is, add %s.",
                *(self.file, source + 1, self.options.languages.source),
                f"--columns {target + 1},{source + 1}" if is_corpus else "a header of languages",
            )
        return source, target
