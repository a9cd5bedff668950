"""TSV and CSV files to rows of cells: which character parts them, and whether quotes are syntax."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice, product

from manyways.errors import InputError
from manyways.formats.column_filling import FillingFinder
from manyways.formats.columns import HEADER_WITHIN_ROWS, SAMPLE_ROWS, Cells, ColumnFinder
from manyways.formats.delimited_filling import filled_table
from manyways.formats.document import Document, Limits
from manyways.formats.lines import MAX_LINE_CHARACTERS, TextFile
from manyways.formats.output import tsv_bytes, tsv_lines
from manyways.formats.recognition import ending_of
from manyways.formats.rows import ReadOptions, Row
from manyways.formats.table import by_content
from manyways.text.languages import LanguagePair, is_surely_a_language

_MOST_LINES_IN_A_ROW = 100
_QUOTED_CELL = re.compile(r'(?<![^\n,;|]) ?"[^"]*+(?:""[^"]*+)*+"(?![^\n,;|])')
_TAB_CELL = re.compile(r'(?:^|\t)("[^"]*+(?:""[^"]*+)*+"|[^"\t]*+)(?=\t|\Z)')


def read_pairs(file: TextFile, options: ReadOptions) -> Iterator[Row]:
    rows = read_cells(file)
    if options.use == "glossary":  # OmegaT's files start with a comment.
        rows = (row for row in rows if len(row[1]) > 1 or not row[1][0].startswith("#"))
    return ColumnFinder(str(file), options).rows(rows)


def open_document(
    file: TextFile, languages: LanguagePair, limits: Limits, columns: str | None = None
) -> Document:
    delimiter = unused_delimiter(file) or _choose_delimiter(file)
    is_quoted = _is_quoted(file, delimiter)
    rows = list(_cells(file, delimiter, is_quoted))
    filling = FillingFinder(str(file), rows, languages, columns).filling()
    return filled_table(file, rows, filling, delimiter, is_quoted)


def unused_delimiter(file: TextFile) -> str | None:
    """For a file of one column, a character that parts none of its rows."""
    lines = list(file)
    if any("\t" in line for line in lines):
        return None
    if ending_of(file) == ".tsv":
        return "\t"
    bare = [line for line in _QUOTED_CELL.sub("", "\n".join(lines)).split("\n") if line.strip()]
    parted = [re.split("[,;] ", line) for line in bare if re.search("[,;] ", line)]
    # Bare commas are a sentence's only before a space, outside a header, and not in most rows.
    if (
        any(re.search("[,;|](?! )", line) for line in bare)
        or any(is_surely_a_language(cell) for row in parted[:1] for cell in row)
        or len(parted) > 0.7 * len(bare)
    ):
        return None
    return next((mark for mark in ",;|" if not any(mark in line for line in bare)), None)


def unambiguous_lines(pairs: Iterable[tuple[str, str]], options: ReadOptions) -> Iterator[str]:
    """Pairs as TSV that reads back as them: with a header, or quoted, only where it must be.

    `pairs` is gone through more than once.
    """
    top = list(islice(pairs, SAMPLE_ROWS))
    start = TextFile(None, data=tsv_bytes(top))
    try:
        is_misread = bool(top) and ColumnFinder("", options).header_rows(list(map(list, top))) > 0
    except InputError:
        is_misread = True
    header = [("source", "target")] if is_misread or by_content(start) else []
    rows: Iterable[tuple[str, str]] = chain(header, pairs)
    if _is_spreadsheet_tsv(tsv_lines(chain(header, pairs))):
        rows = ((_quoted(source), _quoted(target)) for source, target in rows)
    return tsv_lines(rows)


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"' if '"' in cell else cell


def read_cells(file: TextFile, delimiter: str | None = None) -> Iterator[Cells]:
    """Each row that is not empty, with the number of its first line."""
    delimiter = delimiter or _choose_delimiter(file)
    return _cells(file, delimiter, _is_quoted(file, delimiter))


def _is_quoted(file: TextFile, delimiter: str) -> bool:
    return _is_spreadsheet_tsv(file) if delimiter == "\t" else _is_quoted_csv(file, delimiter)


def _cells(file: TextFile, delimiter: str, is_quoted: bool) -> Iterator[Cells]:
    if is_quoted:
        rows = _quoted_rows(file, delimiter)
    else:
        rows = ((number, line.split(delimiter)) for number, line in enumerate(file, 1))
    return (row for row in rows if any(map(str.strip, row[1])))


def _reader(lines: Iterable[str], delimiter: str, strict: bool) -> "csv._reader":  # type: ignore[name-defined]
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    ended = (line + "\n" for line in lines)
    return csv.reader(ended, delimiter=delimiter, strict=strict, skipinitialspace=delimiter != "\t")


def _quoted_rows(file: TextFile, delimiter: str) -> Iterator[Cells]:
    reader, number = _reader(file, delimiter, strict=True), 1
    try:
        for cells in reader:
            yield number, cells
            number = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f"{file}, line {number}: a quotation mark is not closed where its cell ends. "
            'Write quotation marks inside a cell as "", or save the file with tabs between cells.'
        ) from None


def _choose_delimiter(file: TextFile) -> str:
    sample = list(islice(filter(str.strip, file), SAMPLE_ROWS))
    if sum("\t" in line for line in sample) * 2 >= len(sample):
        return "\t"
    for line, delimiter in product(sample[:HEADER_WITHIN_ROWS], "\t;|,"):
        cells = [cell.strip('" ') for cell in line.split(delimiter)]
        if len(cells) > 1 and all(map(is_surely_a_language, cells)):
            return delimiter

    def regularity(delimiter: str) -> float:
        """The share of rows that have the commonest width. Titles count only a little."""
        by_quotes = [row for row in _reader(sample, delimiter, strict=False) if row]
        best = 0.0
        for rows in (by_quotes, [line.split(delimiter) for line in sample]):
            titles = next((n for n, row in enumerate(rows[:5]) if len(row) > 1), 0)
            widths = Counter(len(row) for row in rows[titles:] if len(row) > 1)
            best = max(best, max(widths.values(), default=0) / (len(rows) - 0.9 * titles))
        return best

    bare = _QUOTED_CELL.sub("", "\n".join(sample))

    def is_prose(mark: str) -> bool:
        """Whether a space mostly follows the mark, as in a sentence."""
        return mark != "|" and bare.count(f"{mark} ") * 2 >= bare.count(mark)

    scores = {mark: regularity(mark) for mark in "|;,"}
    regular = {mark: score for mark, score in scores.items() if score >= 0.7}
    likely = {mark: score for mark, score in regular.items() if not is_prose(mark)} or regular
    best = [mark for mark, score in likely.items() if score == max(likely.values())]
    if best == [";", ","]:
        raise InputError(
            f"{file} has a comma and a semicolon in each row, and either may part its columns. "
            "Add a header row of languages, or save it with tabs between cells."
        )
    if best:
        return best[0]
    if any("\t" in line for line in sample):
        return "\t"
    raise InputError(
        f"{file} has no regular columns parted by tabs, commas or semicolons. In a table, put "
        "quotation marks around cells that hold the separator. For two files with one language "
        "each, give their common prefix, as in data/train for data/train.id and data/train.en."
    )


def _has_equal_widths(file: TextFile, delimiter: str) -> bool:
    return len({line.count(delimiter) for line in file if line.strip()}) == 1


def _is_quoted_csv(file: TextFile, delimiter: str) -> bool:
    """Whether quotes are syntax: yes, unless they cannot be and the file is regular without."""
    try:
        for _ in _quoted_rows(file, delimiter):
            pass
    except InputError:
        sample = list(islice(file, SAMPLE_ROWS))
        mostly_quoted = sum(line.startswith('"') for line in sample) * 2 > len(sample)
        if mostly_quoted or not _has_equal_widths(file, delimiter):
            raise
        return False
    return True


def _is_spreadsheet_tsv(file: Iterable[str]) -> bool:
    """Whether every quotation mark could be a spreadsheet's, and some have no other reading."""
    seen: Counter[str] = Counter()
    widths: set[int] = set()
    for record in _balanced_records(file):
        widths.update(line.count("\t") for line in record.split("\n") if line.strip())
        cells = _TAB_CELL.findall(record) if '"' in record else record.split("\t")
        if "\t".join(cells).lstrip("\t") != record.lstrip("\t"):
            return False
        for cell in filter(None, cells):
            if cell.startswith('"'):
                seen["quoted with comma" if "," in cell else "quoted"] += 1
                seen["doubled"] += '""' in cell[1:-1]
                seen["broken"] += "\n" in cell or "\t" in cell
            elif len(cells) > 1 and any(map(str.isalpha, cell)):
                seen["bare with comma" if "," in cell else "bare"] += 1
    every_cell = seen["quoted"] + seen["quoted with comma"] > 0 and not (
        seen["bare"] or seen["bare with comma"]
    )
    every_comma = seen["quoted with comma"] >= 3 and not (seen["quoted"] or seen["bare with comma"])
    if seen["doubled"] or every_cell or every_comma:
        return True
    return seen["broken"] > 0 and len(widths) > 1


def _balanced_records(file: Iterable[str]) -> Iterator[str]:
    """Lines, joined while a quotation mark is open."""
    lines: list[str] = []
    quotes = 0
    for line in file:
        lines.append(line)
        quotes += line.count('"')
        if quotes % 2 == 0 or len(lines) > _MOST_LINES_IN_A_ROW:
            yield "\n".join(lines)
            lines, quotes = [], 0
    if lines:
        yield "\n".join(lines)
