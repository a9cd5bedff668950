"""Tests that tell Bibles and field data by their content."""

import re

from manyways.formats.lines import TextFile

_EBIBLE_LINES, _LARGEST_EBIBLE = 41_899, 30 << 20
_EBIBLE_NAME = re.compile(r"([a-z]{3})-(\1)?[\w-]*\.txt")
_STARTS_WITH_MARKER = re.compile(r"\s*\\(?!documentclass|input|begin)[\w+-]+\s")
_PREFACE = re.compile(r"[^\\]*+(?<=[\r\n])(?=\\id [1-4A-Z][A-Z\d]{2}\s)")
_TOOLBOX_MARKER = re.compile(r"(?:\A|[\r\n])\\(?:_sh|lx(?:_\w+)?|ref|tx|t)[ \t][^|\r\n]*+(?!\|)")


def is_usfm(file: TextFile) -> bool:
    """Whether it starts with a marker, and has a chapter of verses or a book's code.

    Some publishers put a licence above the code.
    """
    head = file.head()
    if preface := _PREFACE.match(head):
        head = head[preface.end() :]
    if not _STARTS_WITH_MARKER.match(head) or re.search(r"[\r\n]\\(?:lx|tx)\s", head):
        return False
    has_verses = re.search(r"\\c\s*\d", head) and re.search(r"\\v\s*\d", head)
    has_code = re.match(r"\s*\\id\s+\w{3}\s", head) and not _TOOLBOX_MARKER.search(head)
    return bool(has_verses or has_code)


def is_toolbox(file: TextFile) -> bool:
    head = file.head()
    return bool(_STARTS_WITH_MARKER.match(head) and _TOOLBOX_MARKER.search(head))


def is_ebible(file: TextFile) -> bool:
    """Whether it has eBible's number of lines, or its kind of name, as in eng-engwebp.txt."""
    path, size = file.path, file.size
    if not (path and size) or path.suffix != ".txt" or path.stem == "vref" or "\t" in file.head():
        return False
    named = _EBIBLE_NAME.fullmatch(path.name)
    if named and (named[2] or path.with_name("vref.txt").is_file()):
        return True
    if not _EBIBLE_LINES <= size <= _LARGEST_EBIBLE or "<" in file.head()[:1]:
        return False
    with file.opened() as stream:
        return sum(1 for _ in stream) == _EBIBLE_LINES
