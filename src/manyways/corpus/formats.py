from collections.abc import Iterator
from typing import Any

from manyways.formats.rows import ReadOptions
from manyways.formats.table import read_rows


class Reader:
    def __init__(self, languages: Any, *_: Any) -> None:
        self.options = ReadOptions(languages)

    def parts_of(self, file: Any) -> Iterator[Any]:
        yield "", read_rows(file, self.options)
