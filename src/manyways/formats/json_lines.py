"""JSON Lines: an object, or a list of cells, on each line."""

import json
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from manyways.errors import InputError
from manyways.formats.columns import SAMPLE_ROWS, ColumnFinder
from manyways.formats.lines import TextFile
from manyways.formats.rows import ReadOptions, Row


def read_pairs(file: TextFile, options: ReadOptions) -> Iterator[Row]:
    finder, records = ColumnFinder(str(file), options), _records(file)
    sample = list(islice(records, SAMPLE_ROWS))
    if not sample:
        return
    if isinstance(sample[0][1], list):
        table = ((n, list(_fields(record).values())) for n, record in chain(sample, records))
        yield from finder.rows(table)
        return
    sample_fields = [_fields(record) for _, record in sample]
    names = list(dict.fromkeys(chain.from_iterable(sample_fields)))
    body = [[fields.get(name, "") for name in names] for fields in sample_fields]
    source, target = (names[index] for index in finder.by_names(names, body))
    for number, record in chain(sample, records):
        fields = _fields(record)
        yield Row(number, fields.get(source, ""), fields.get(target, ""))


def _records(file: TextFile) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(file, 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line.lstrip("\ufeff"), strict=False, parse_int=str, parse_float=str)
            json.dumps(record, ensure_ascii=False).encode()  # An escape can hold half a character.
        except (ValueError, RecursionError) as error:
            problem = getattr(error, "msg", "too deeply nested, or a broken \\u escape")
            raise InputError(
                f"{file}, line {number}: this is not valid JSON ({problem}). "
                "JSON Lines needs one whole object on each line."
            ) from None
        is_row = isinstance(record, list) and not any(isinstance(c, dict | list) for c in record)
        if not (is_row or isinstance(record, dict)):
            raise InputError(
                f"{file}, line {number}: this is not one pair. Write one object on each line, "
                'as in {"id": "Halo", "en": "Hello"}.'
            )
        yield number, record


def _fields(record: dict[str, Any] | list[Any]) -> dict[str, str]:
    """Text by key. A nested object, such as Hugging Face's `translation`, wins over outer keys."""
    outer = record if isinstance(record, dict) else {str(n): cell for n, cell in enumerate(record)}
    fields = {key: value for key, value in outer.items() if not isinstance(value, dict)}
    for key, value in outer.items():
        if isinstance(value, dict):
            fields |= {key: value["text"]} if "text" in value else value
    return {key: value if isinstance(value, str) else "" for key, value in fields.items()}
