"""Apple's .strings."""

import re
from functools import partial

from manyways.formats.catalogues.catalogue import Catalogue
from manyways.formats.catalogues.documents import open_catalogue
from manyways.formats.catalogues.fields import APPLE_PRINTF
from manyways.formats.catalogues.pairs import read_keyed_pairs
from manyways.formats.catalogues.source_text import with_surrogates_joined
from manyways.formats.catalogues.tree import Node
from manyways.text.spans import Segment, joined

_COMMENT = r"/\*.*?\*/|//[^\n]*+"
_GAP = rf"(?>\s++|{_COMMENT})*+"
_WORD = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|[\w$/:.-]++"""
_ENTRY = re.compile(rf"(?P<key>{_WORD}){_GAP}(?:={_GAP}(?P<value>{_WORD}){_GAP})?;", re.DOTALL)
_BETWEEN = re.compile(rf"\s++|(?P<comment>{_COMMENT})", re.DOTALL)
_ESCAPE = re.compile(r"\\(?:[Uu]([0-9A-Fa-f]{1,4})|([0-7]{1,3})|(.))", re.DOTALL)
_CONTROLS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"'} | {c: f"\\{n}" for n, c in _CONTROLS.items()})
_NO_COMMENT = "No comment provided by engineer."


def _unquoted(word: str) -> str:
    def character(found: re.Match[str]) -> str:
        if found[3]:
            return _CONTROLS.get(found[3], found[3])
        return chr(int(found[1], 16) if found[1] else int(found[2], 8))

    return with_surrogates_joined(_ESCAPE.sub(character, word[1:-1])) if word[0] in "\"'" else word


class Strings(Catalogue):
    fields = re.compile(APPLE_PRINTF)

    def parse(self) -> Node:
        text, at, comment = self.text, 0, None
        root = Node("", 0, len(text), inner=len(text.rstrip()))
        while at < len(text):
            if found := _BETWEEN.match(text, at):
                is_apart = found[0].count("\n") > 1 and not found["comment"]
                trails = root.children and "\n" not in text[root.children[-1].end : at]
                if is_apart or found["comment"]:
                    comment = None if is_apart or trails else found
            elif found := _ENTRY.match(text, at):
                root.children.append(_node(found, comment))
                comment = None
            else:
                raise self.source.error(at, 'this is not like "key" = "text";')
            at = found.end()
        return root

    def literal(self, node: Node, segment: Segment) -> str:
        has_no_value = node.value[0] == node.value[1]
        return " = " * has_no_value + f'"{joined(segment).translate(_ESCAPES)}"'


def _node(entry: re.Match[str], comment: re.Match[str] | None) -> Node:
    """An entry, which starts at its comment. A key alone is its own value."""
    note = comment[0][2:].removesuffix("*/").strip() if comment else _NO_COMMENT
    return Node(
        _unquoted(entry["key"]),
        (comment or entry).start(),
        entry.end(),
        _unquoted(entry["value"] or entry["key"]),
        entry.span("value") if entry["value"] else (entry.end("key"), entry.end("key")),
        notes=() if note == _NO_COMMENT else (note,),
    )


read_two_files = partial(read_keyed_pairs, Strings)
open_document = partial(open_catalogue, Strings)
