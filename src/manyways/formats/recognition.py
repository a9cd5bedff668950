"""Tests that tell a format by a file's content, without loading the format's libraries."""

import json
import re
from collections.abc import Callable

from manyways.formats.archives import is_archive, opened_archive
from manyways.formats.lines import TextFile

Test = Callable[[TextFile], bool]

_ROOT = re.compile(
    r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*(?:\[.*?\]\s*)?>)*+<(?:[\w.-]+:)?([\w.-]+)[\s/>]",
    re.DOTALL | re.IGNORECASE,
)


def root_name(file: TextFile) -> str | None:
    """The first element's name in lower case, or None for a file that does not start as markup."""
    found = _ROOT.match(file.head())
    return found[1].lower() if found else None


def has_root(*names: str) -> Test:
    return lambda file: root_name(file) in names


def has_start(pattern: str | bytes) -> Test:
    if isinstance(pattern, bytes):
        return lambda file: file.first_bytes.startswith(pattern)
    return lambda file: re.match(pattern, file.head()) is not None


def is_office_file(folder: str) -> Test:
    def test(file: TextFile) -> bool:
        if not is_archive(file):
            return False
        with opened_archive(file) as archive:
            names = archive.namelist()
        return "[Content_Types].xml" in names and any(name.startswith(folder) for name in names)

    return test


def is_html(file: TextFile) -> bool:
    return root_name(file) == "html" or has_start(r"(?i)\s*<!doctype html")(file)


def is_json(file: TextFile) -> bool:
    try:
        return isinstance(json.loads(file.head().lstrip().partition("\n")[0]), dict | list)
    except (ValueError, RecursionError):
        return False
