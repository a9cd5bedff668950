"""Reading tables from JSON, JSON Lines, CSV and xlsx, and choosing those to train on."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from manyways.corpus.pairs import Texts
from manyways.corpus.reading import CorpusNames, corpus_names
from manyways.errors import InputError
from manyways.formats.delimited import read_cells
from manyways.formats.dgt import marked_sentences
from manyways.formats.json_values import json_values
from manyways.formats.lines import TextFile, clean
from manyways.formats.recognition import ending_of
from manyways.formats.table import by_content
from manyways.progress import counted, log
from manyways.summaries.rotowire import game_entities
from manyways.summaries.sheets import COLUMNS, HEADER_WITHIN_ROWS, Record, Sheet, header_key
from manyways.summaries.tables import Entity, Table
from manyways.summaries.words import sentences_of
from manyways.text.languages import known_tag

MOST_BYTES = 1 << 30
MOST_CELLS, MOST_ENTITIES, FEWEST_TABLES = 20_000, 500, 20
# What people, programs and failed formulas put where there is no value.
_MISSING = re.compile(r"|n/a|none|null|nan|-?inf|#n/a|#[a-z/0]+[!?]", re.IGNORECASE)


def read_tables(
    data: CorpusNames, language: str, encoding: str | None = None, needs_text: bool = False
) -> list[Table]:
    """Read the tables in these files. With `needs_text`, a column of prose is their summaries."""
    tables: list[Table] = []
    for name in corpus_names(data):
        file = TextFile.named(name, encoding).rereadable(MOST_BYTES)
        tables += tables_in(file, language, len(tables), needs_text)
    return tables


def require_summaries(tables: Iterable[Table], language: str) -> None:
    if bare := next((table for table in tables if not table.summary(language)), None):
        raise InputError(f"Table {bare.id} has no summary in {language}. Add one.")


def tables_in(
    file: TextFile, language: str, first_id: int = 0, needs_text: bool = False
) -> list[Table]:
    """Read one file. Tables without an id are numbered on from `first_id`."""
    kind, start = by_content(file), first_id + 1
    if kind and kind.name == "xlsx":
        found = _from_sheets(_workbook_sheets(file), needs_text)
    elif kind and kind.is_binary:
        raise InputError(f"{file} is {kind.title}. Save its tables as xlsx, CSV or JSON.")
    elif _is_json(file):
        found, start = ((f"{file}, {place}", each) for place, each in _from_json(file)), first_id
    else:
        is_empty = not file.head().strip("\ufeff \t\r\n")
        found = _from_sheets(
            [] if is_empty else [Sheet(str(file), list(read_cells(file)))], needs_text
        )
    tables = [_table(*each, str(number), language) for number, each in enumerate(found, start)]
    if not tables:
        raise InputError(f"{file} holds no tables. See docs/summaries.md for the forms.")
    return tables


def _is_json(file: TextFile) -> bool:
    is_named_so = ending_of(file) in (".json", ".jsonl")
    return is_named_so or file.head().lstrip("\ufeff \t\r\n").startswith(("{", "["))


def _from_json(file: TextFile) -> Iterator[tuple[str, Any]]:
    for line, content in json_values(file):
        if not isinstance(content, list):
            yield f"line {line}", content
        elif content and isinstance(content[0], dict) and "field" in content[0]:
            yield from _grouped((f"record {n}", each) for n, each in enumerate(content, 1))
        else:
            yield from ((f"table {n}", each) for n, each in enumerate(content, 1))


def _from_sheets(sheets: Sequence[Sheet], needs_text: bool) -> Iterator[tuple[str, Record]]:
    for sheet in sheets:
        tables = sheet.tables(needs_text)
        if sheet.has_a_row_for_each_cell:
            tables = _grouped((f"line {line}", row) for line, row in sheet.rows)
        yield from ((f"{sheet.name}, {place}", table) for place, table in tables)


def _workbook_sheets(file: TextFile) -> list[Sheet]:
    """Read the largest sheet, and the others with the same columns."""
    from manyways.formats.spreadsheets import read_sheets  # noqa: PLC0415 (slow to import)

    cells = {f"{file}, sheet {title}": rows for title, rows in read_sheets(file)}
    if not cells:
        return []
    largest = max(cells, key=lambda name: sum(len(row) for _, row in cells[name]))
    main, sheets = Sheet(largest, cells[largest]), []
    columns = set(main.header)
    for name, rows in cells.items():
        if name == largest:
            sheets.append(main)
        elif any(set(map(header_key, row)) == columns for _, row in rows[:HEADER_WITHIN_ROWS]):
            sheets.append(Sheet(name, rows))
        else:
            log.warning("%s has other columns than the largest sheet, and is left out.", name)
    return sheets


def _grouped(records: Iterable[tuple[str, Any]]) -> Iterator[tuple[str, Record]]:
    """Group records into tables by id. One whose field is `summary` holds the text."""
    tables: dict[str, tuple[str, Record]] = {}
    for place, record in records:
        fields = record if isinstance(record, dict) else {}
        name, field = _text(fields.get("id")), _text(fields.get("field")).lower()
        _, table = tables.setdefault(name, (place, {"id": name, "records": []}))
        if field.partition("_")[0] == "summary" and not _text(fields.get("entity")):
            table[field] = f"{table.get(field, '')} {_text(fields.get('value'))}"
        else:
            table["records"].append(record)
    return iter(tables.values())


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else clean(str(value))


def _table(place: str, content: Any, number: str, language: str) -> Table:
    try:
        is_game = "box_score" in content
        entities = game_entities(content, language) if is_game else _entities(content["records"])
        table = Table(
            _text(content.get("id", number)), entities, _summaries(content), "", is_game, language
        )
    except KeyError as error:
        raise InputError(f"{place}: {error} is missing. Add it.") from None
    except (TypeError, AttributeError, ValueError, IndexError, OverflowError) as error:
        raise InputError(
            f"{place}: this is not a table ({error}). Each needs `records` with an entity, a field "
            "and a value, or the keys of a RotoWire game."
        ) from None
    if len(entities) > MOST_ENTITIES or sum(len(each.fields) for each in entities) > MOST_CELLS:
        raise InputError(
            f"{place}: a table may have {MOST_ENTITIES} entities and {MOST_CELLS:,} cells. Give "
            "each summary's records an id of their own."
        )
    occasion = f"{content['day']} {content['home_name']}" if is_game and "day" in content else ""
    return replace(table, occasion=occasion or str(table.fingerprint))


def _entities(records: list[Any]) -> tuple[Entity, ...]:
    cells: dict[str, dict[str, str]] = {}
    kinds: dict[str, str] = {}
    for given in records:
        record = given if isinstance(given, dict) else dict(zip(COLUMNS[1:], given, strict=True))
        name, field, value = _text(record.get("entity")), _text(record["field"]), record["value"]
        if not field or isinstance(value, list | dict):
            raise ValueError(f"a record of '{name}' has no field, or no plain value")
        fields, value = cells.setdefault(name, {}), _text(value)
        if not _MISSING.fullmatch(value) and fields.setdefault(field, value) != value:
            raise ValueError(f"'{name}' has two values for '{field}'")
        kinds[name] = _text(record.get("type")) or kinds.get(name, "")
    uses = Counter(word for name in cells for word in set(name.split()))

    def entity(name: str, fields: dict[str, str]) -> Entity:
        words = name.split() or [""]
        last, first = (w if uses[w] == 1 and w.istitle() else name for w in (words[-1], words[0]))
        group = next((v for v in fields.values() if name and v in cells and v != name), "")
        own = {field: value for field, value in sorted(fields.items()) if value != group}
        return Entity((name, last, first), kinds[name] or ("member" if group else ""), own, group)

    return tuple(entity(*each) for each in cells.items())


def _summaries(content: Record) -> dict[str, list[str]]:
    summaries = {}
    for key, summary in content.items():
        name, _, label = key.partition("_")
        language = known_tag(label) if label else ""
        if name != "summary" or language is None or not summary:
            continue
        if isinstance(summary, str):
            summaries[language] = sentences_of(_text(summary), language)
        elif content.get(f"sentence_end_index_{label}"):
            summaries[language] = list(map(_text, marked_sentences(content, label)))
        else:
            summaries[language] = sentences_of(_text(" ".join(summary)), language)
    return summaries


def training_tables(
    data: CorpusNames, language: str, exclude: CorpusNames | None, encoding: str | None
) -> list[Table]:
    tables = read_tables(data, language, encoding, needs_text=True)
    if exclude:
        occasions = {table.occasion for table in read_tables(exclude, language, encoding, True)}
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
