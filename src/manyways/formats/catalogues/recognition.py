"""Tests that tell app catalogues from other JSON, YAML and text."""

import json
import re
from pathlib import PurePath
from typing import Any

import langcodes

from manyways.formats.lines import TextFile
from manyways.formats.recognition import ending_of

_COMMENTS = r"(?>\s++|//[^\n]*+|/\*(?s:.*?)\*/)*+"
_OBJECT = re.compile(rf'{_COMMENTS}\{{{_COMMENTS}"(?:[^"\\\n]|\\.)*+"\s*+:\s*+(\[)?')
_STRINGS = re.compile(rf'{_COMMENTS}"(?:[^"\\\t]|\\.)*+" *+= *+"(?:[^"\\]|\\.)*+" *+;')
_YAML_ROOT = re.compile(
    r"""(?>\s++|#[^\n]*+|---|%YAML.*)*+["']?([\w-]++)["']?: *+(?:[&#][^\n]*+)?\r?\n"""
    r"""(?>\s*\n| *+#[^\n]*+)*+ ++[^\n:]++:"""
)
_CODE = re.compile(r"([a-z]{2})(?:[-_][A-Za-z\d]{2,8})*")
_SIDE = re.compile(r"(?i)(source|target|src|tgt|trg|input|output)(_\w+)?")
_MOST_FIELDS = 6


def is_language_code(text: str) -> bool:
    """Whether it is a code of two letters, with any region. Longer ones are words too."""
    return bool((found := _CODE.fullmatch(text)) and langcodes.tag_is_valid(found[1]))


def _parsed(file: TextFile) -> dict[str, Any] | None:
    """A JSON file's one object. It is empty if the head alone cannot be parsed."""
    head = file.head()
    if not (start := _OBJECT.match(head)) or ending_of(file) in (".jsonl", ".ndjson"):
        return None
    try:
        return json.loads(head, strict=False)
    except (ValueError, RecursionError):
        has_several = re.search(r'\n\{|\}\s*+\{\s*+"[^"\n]*+"\s*+:', head[start.end() :])
        is_one_a_line = (
            head.lstrip().partition("\n")[0].rstrip().endswith("}") and "\n" in head.strip()
        )
        return None if start[1] or has_several or is_one_a_line else {}


def is_json_catalogue(file: TextFile) -> bool:
    """Whether it is one object of texts, and no pair, list of pairs or package's manifest."""
    if not (value := _parsed(file)):
        return value is not None
    if all(isinstance(own, list) for own in value.values()):
        return False
    record = own if isinstance(own := value.get("translation"), dict) else value
    sides = sum(bool(is_language_code(key) or _SIDE.fullmatch(key)) for key in record)
    if sides > 1 and (
        len(record) <= _MOST_FIELDS or all(isinstance(v, dict) for v in record.values())
    ):
        return False
    return not re.match(r"\d+\.\d", str(value.get("version")))


def is_webextension(file: TextFile) -> bool:
    value = _parsed(file)
    if value is None or not re.search(r'"message"\s*:', file.head()):
        return False
    if not value:
        return PurePath(str(file)).name.startswith("messages.")
    messages = [own for own in value.values() if isinstance(own, dict) and "message" in own]
    known = {"message", "description", "placeholders", "hash", "example"}
    is_named = PurePath(str(file)).name == "messages.json"
    return len(messages) >= 0.9 * len(value) and (
        is_named or all(own.keys() <= known for own in messages)
    )


def is_arb(file: TextFile) -> bool:
    has_notes = re.search(r'"@@locale"\s*:|"@(?!metadata)\w+"\s*:\s*\{', file.head())
    return bool(has_notes or ending_of(file) == ".arb") and _parsed(file) is not None


def is_xcstrings(file: TextFile) -> bool:
    keys = re.search(r'"sourceLanguage"\s*:[^{}]{0,500}"strings"', file.head())
    return ending_of(file) == ".xcstrings" or bool(keys and _OBJECT.match(file.head()))


def is_strings(file: TextFile) -> bool:
    return ending_of(file) == ".strings" or bool(_STRINGS.match(file.head()))


def is_yaml_catalogue(file: TextFile) -> bool:
    """Whether it is YAML with a language for its root key, its name or its folder."""
    path, found = PurePath(str(file)), _YAML_ROOT.match(file.head())
    is_named, root = ending_of(file) in (".yml", ".yaml"), found[1] if found else ""
    labels = [*path.name.split(".")[:-1], path.parent.name]
    return is_language_code(root) or (
        is_named and (root in labels or any(map(is_language_code, labels)))
    )
