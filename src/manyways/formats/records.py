"""Pairs among records, such as JSON objects or a data frame's rows: named fields, or cells."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from numbers import Real
from typing import Any

from manyways.errors import InputError
from manyways.formats.columns import SAMPLE_ROWS, ColumnFinder
from manyways.formats.rows import ReadOptions, Row


def read_records(
    name: str, records: Iterator[tuple[int, Any]], options: ReadOptions
) -> Iterator[Row]:
    """The rows of numbered records."""
    finder = ColumnFinder(name, options)
    table = ((n, record, _fields(name, n, record)) for n, record in records)
    sample = list(islice(table, SAMPLE_ROWS))
    if not (sample and isinstance(sample[0][1], Mapping)):
        return finder.rows((n, list(fields.values())) for n, _, fields in chain(sample, table))
    names = list(dict.fromkeys(key for _, _, fields in sample for key in fields))
    cells = ((n, [fields.get(key, "") for key in names]) for n, _, fields in chain(sample, table))
    return finder.named_rows(names, cells)


def read_data(name: str, data: Any, options: ReadOptions) -> Iterator[Row]:
    """The rows of a Python object: pairs, dictionaries, columns, or a data frame."""
    records = enumerate(records_in(data), 1)
    first = list(islice(records, 1))
    is_pair = first and isinstance(first[0][1], tuple | list) and len(first[0][1]) == 2
    if options.columns or not is_pair:
        yield from read_records(name, chain(first, records), options)
        return
    # A program's pairs have no header or title to look for.
    for number, record in chain(first, records):
        if len(cells := list(_fields(name, number, record).values())) != 2:
            raise _no_pair(name, number)
        yield Row(number, cells[0], cells[1])


def records_in(data: Any) -> Iterable[Any]:
    """The records of a data frame (pandas, Polars or Arrow), a mapping, or any other iterable."""
    if hasattr(data, "itertuples"):
        rows, names = data.itertuples(index=False, name=None), list(data.columns)
        is_named = any(isinstance(name, str) for name in names)
        return (dict(zip(names, row, strict=True)) for row in rows) if is_named else rows
    if hasattr(data, "iter_rows"):
        return data.iter_rows(named=True)
    if hasattr(data, "to_batches"):
        return chain.from_iterable(batch.to_pylist() for batch in data.to_batches())
    if isinstance(data, Mapping):
        if not all(isinstance(value, list | tuple) for value in data.values()):
            return data.items()
        if len(set(map(len, data.values()))) > 1:
            lengths = ", ".join(f"{key} has {len(column):,}" for key, column in data.items())
            raise InputError(f"The columns differ in length: {lengths}. Give one text for each.")
        return (dict(zip(data, row, strict=True)) for row in zip(*data.values(), strict=True))
    if not isinstance(data, Iterable):
        raise InputError(f"{data!r} is not a corpus. Give a file's name, or a list of pairs.")
    return data


def _fields(name: str, number: int, record: Any) -> dict[str, str]:
    """Text by key. A nested object, such as Hugging Face's `translation`, wins over outer keys."""
    if isinstance(record, str | bytes) or not isinstance(record, Iterable):
        raise _no_pair(name, number)
    if not isinstance(record, Mapping):
        record = dict(enumerate(record))
        if any(isinstance(cell, Mapping | list | tuple) for cell in record.values()):
            raise _no_pair(name, number)
    fields = {key: value for key, value in record.items() if not isinstance(value, Mapping)}
    for key, value in record.items():
        if isinstance(value, Mapping):
            fields |= {key: value["text"]} if "text" in value else dict(value)
    return {str(key): _text(value) for key, value in fields.items()}


def _text(value: object) -> str:
    """A field as text. None and NaN are empty cells."""
    is_number = isinstance(value, Real) and value == value
    return str(value) if isinstance(value, str) or is_number else ""


def _no_pair(name: str, number: int) -> InputError:
    return InputError(
        f"{name}, item {number}: this is not one pair. Give each like "
        '{"id": "Halo", "en": "Hello"} or ["Halo", "Hello"].'
    )
