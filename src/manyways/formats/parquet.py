"""Parquet, in which Hugging Face keeps data sets. It is read a batch of rows at a time."""

from collections.abc import Iterator
from typing import Any

import pyarrow
from pyarrow.parquet import ParquetFile

from manyways.errors import InputError
from manyways.formats.lines import TextFile
from manyways.formats.records import read_records
from manyways.formats.rows import ReadOptions, Row

_ROWS_AT_ONCE = 4096


def read_pairs(file: TextFile, options: ReadOptions) -> Iterator[Row]:
    return read_records(str(file), enumerate(_records(file), 1), options)


def _records(file: TextFile) -> Iterator[Any]:
    with file.opened() as stream:
        try:
            for batch in ParquetFile(stream).iter_batches(_ROWS_AT_ONCE, use_threads=False):
                yield from batch.to_pylist(maps_as_pydicts="lossy")
        except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
            raise InputError(
                f"{file} is a damaged Parquet file ({error}). Copy it again."
            ) from None
