"""JSON that is read whole: one value, or several in a row."""

import json
import re
from collections.abc import Iterator
from typing import Any

from manyways.errors import InputError
from manyways.formats.lines import TextFile

_NOT_SPACE = re.compile(r"[^\s\ufeff]")


def json_values(file: TextFile, **options: Any) -> Iterator[tuple[int, Any]]:
    """The values in a file, each with the number of its first line."""
    text, decoder = file.text(), json.JSONDecoder(strict=False, **options)
    line, start, end = 1, 0, 0
    while found := _NOT_SPACE.search(text, end):
        line, start = line + text.count("\n", start, found.start()), found.start()
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            line, problem = getattr(error, "lineno", line), getattr(error, "msg", "it is too large")
            raise InputError(
                f"{file}, line {line}: this is not JSON ({problem}). Mend it."
            ) from None
        yield line, value
