"""A TOML file that can say on which line a key stands."""

import re
import tomllib
from pathlib import Path

from manyways.errors import InputError
from manyways.formats.lines import TextFile

_HEADER_OR_KEY = re.compile(r"\s*(?:\[([^\]]+)\]\s*(?:#.*)?$|([^=#\[]+)=)")


class TomlFile:
    def __init__(self, path: Path) -> None:
        self.path, lines = path, list(TextFile(path))
        try:
            self.content = tomllib.loads("\n".join(lines))
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"{path}: {error}. Write one `key = value` on each line.") from None
        self._lines: dict[tuple[str, ...], int] = {}
        table: tuple[str, ...] = ()
        for number, line in enumerate(lines, 1):
            if found := _HEADER_OR_KEY.match(line):
                keys = tuple(key.strip("\"' \t") for key in (found[1] or found[2]).split("."))
                table = keys if found[1] else table
                self._lines.setdefault(keys if found[1] else table + keys, number)

    def place(self, *keys: str) -> str:
        """The file, with the line of this nested key or of the nearest table around it."""
        for depth in range(len(keys), 0, -1):
            if number := self._lines.get(keys[:depth]):
                return f"{self.path}, line {number}"
        return str(self.path)
