"""Tests that tell a format by a file's content, without loading the format's libraries."""

import json
import re
from collections.abc import Callable
from pathlib import PurePath

from manyways.formats.archives import is_archive, opened_archive
from manyways.formats.lines import TextFile

Test = Callable[[TextFile], bool]

XML = r"\s*(<\?xml|<!DOCTYPE (TS|plist)|<(txml|resources|TS|plist|lift|usx|osis|tt)[\s>])"
_CHARACTERS_TO_JUDGE_BY = 20_000
_JSON_START = re.compile(r'[\s\[]*+\{\s*+"[^"\n]*+"\s*+:|\s*+\[(?:\s*+\[\s*+["\d]|[ \r]*+\n\s*+")')
_MARKDOWN = re.compile(r"(?m)^```\w*\r?$|^!\[[^\]\n]*\]\([^)\n]+\)\r?$|\A---\r?\n\w+: ")
_HEADING = re.compile(r"(?m)^#{1,6} \S")
_LINK = re.compile(r"\]\([^)\s]+\)|`\w[^`\n]*`|\*\*\w[^*\n]*\*\*")
_COMMENT = re.compile(r"\s*(?:[#!;]|//|/?\*|---|[}\]])")
_KEY = re.compile(
    r' *(?:-? ?[a-z_][\w.-]*(?: ?=|:(?= |$))[^\t]*|\[+[\w. "-]+\]+\s*'
    r'|"[^\t]*" ?= ?"[^\t]*";[^\t]*)',
    re.ASCII,
)
_ROOT = re.compile(
    r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*(?:\[.*?\]\s*)?>)*+<(?:[\w.-]+:)?([\w.-]+)[\s/>]",
    re.DOTALL | re.IGNORECASE,
)


def ending_of(name: object) -> str:
    """A name's ending in lower case, without any `.gz`."""
    return PurePath(str(name).lower().removesuffix(".gz")).suffix


def root_name(file: TextFile) -> str | None:
    """The first element's name in lower case, or None for a file that does not start as markup."""
    found = _ROOT.match(file.head())
    return found[1].lower() if found else None


def has_ending(ending: str) -> Test:
    return lambda file: ending_of(file) == ending


def has_root(*names: str) -> Test:
    return lambda file: root_name(file) in names


def has_start(*starts: str | bytes) -> Test:
    """A test for a pattern at the start of the text, or for these first bytes."""
    return lambda file: any(
        file.first_bytes.startswith(own) if isinstance(own, bytes) else re.match(own, file.head())
        for own in starts
    )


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
    """Whether the first line is an object or a list of texts, or starts one that goes on."""
    if _JSON_START.match(file.head()):
        return True
    try:
        first = json.loads(file.head().lstrip().partition("\n")[0])
    except (ValueError, RecursionError):
        return False
    return isinstance(first, list) and any(isinstance(cell, str) for cell in first)


def is_markdown(file: TextFile) -> bool:
    """Whether it has code blocks, pictures or front matter, or both headings and links."""
    head = file.head()[:_CHARACTERS_TO_JUDGE_BY]
    if "\t" in head.partition("\n")[0]:
        return False
    return bool(_MARKDOWN.search(head) or (_HEADING.search(head) and _LINK.search(head)))


def has_keys(file: TextFile) -> bool:
    """Whether nearly every line sets a key, as in YAML, TOML, properties, Fluent or .strings."""
    lines = file.head()[:_CHARACTERS_TO_JUDGE_BY].splitlines()
    lines = [line for line in lines if line.strip() and not _COMMENT.match(line)]
    # An indented line may go on with the value above it.
    keyed = [bool(_KEY.fullmatch(line)) for line in lines if line[0] != " " or _KEY.fullmatch(line)]
    return sum(keyed) >= max(2, 0.9 * len(keyed)) and any(line[0] != "[" for line in lines)
