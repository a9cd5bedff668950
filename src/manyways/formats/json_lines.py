"""JSON as a corpus: a record on each line, or an array of them."""

import json
import re
from collections.abc import Iterator
from typing import Any

from manyways.errors import InputError
from manyways.formats.json_values import json_values
from manyways.formats.lines import TextFile
from manyways.formats.records import read_records, records_in
from manyways.formats.rows import ReadOptions, Row

# An array of records, an object that holds arrays, or a value that is spread over lines.
_WHOLE = re.compile(r'\s*(?:\[\s*[\[{]|[\[{][ \t]*[\r\n]|\{\s*"[^"]*"\s*:\s*\[)')
_NUMBERS_AS_TEXT: dict[str, Any] = {"parse_int": str, "parse_float": str}


def read_pairs(file: TextFile, options: ReadOptions) -> Iterator[Row]:
    records = enumerate(_items(file), 1) if _WHOLE.match(file.head()) else _lines(file)
    return read_records(str(file), records, options)


def _items(file: TextFile) -> Iterator[Any]:
    for _, value in json_values(file, **_NUMBERS_AS_TEXT):
        if isinstance(value, dict) and len(value) == 1:
            (inner,) = value.values()
            value = inner if isinstance(inner, list) else value  # noqa: PLW2901
        if isinstance(value, list):
            yield from value
        elif isinstance(value, dict) and all(isinstance(own, list) for own in value.values()):
            yield from records_in(value)
        else:
            yield value


def _lines(file: TextFile) -> Iterator[tuple[int, Any]]:
    decoder = json.JSONDecoder(strict=False, **_NUMBERS_AS_TEXT)
    for number, line in enumerate(file, 1):
        if not line.strip():
            continue
        try:
            record = decoder.decode(line.lstrip("\ufeff"))
            json.dumps(record, ensure_ascii=False).encode()  # An escape can hold half a character.
        except (ValueError, RecursionError) as error:
            problem = getattr(error, "msg", "too deeply nested, or a broken \\u escape")
            raise InputError(
                f"{file}, line {number}: this is not valid JSON ({problem}). "
                "JSON Lines needs one whole object on each line."
            ) from None
        yield number, record
