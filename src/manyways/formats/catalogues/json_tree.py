"""JSON as a tree of entries. Comments are allowed, as browsers allow them in messages.json."""

import json
import re

from manyways.formats.catalogues.source_text import SourceText, with_surrogates_joined
from manyways.formats.catalogues.tree import MAX_DEPTH, Node, as_list

_SPACE = re.compile(r"(?:[ \t\r\n]++|//[^\n]*+|/\*.*?\*/)*+", re.DOTALL)
_DECODER = json.JSONDecoder(strict=False, parse_int=str)


def parse_json(source: SourceText) -> Node:
    """The file's object. A node's `value` is set for every kind of value."""
    parser = _Parser(source)
    if not parser.next_is("{"):
        raise source.error(
            parser.at, "this is no JSON object of messages", "Choose another --format."
        )
    root = parser.value("", parser.at, 0)
    if not parser.next_is(""):
        raise source.error(parser.at, "this is not JSON (more follows its object)")
    return root


def json_literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


class _Parser:
    def __init__(self, source: SourceText) -> None:
        self.source, self.text, self.at = source, source.text, 0

    def next_is(self, mark: str) -> bool:
        self.at = found.end() if (found := _SPACE.match(self.text, self.at)) else self.at
        return self.text[self.at : self.at + 1] == mark

    def expect(self, mark: str) -> None:
        if not self.next_is(mark):
            raise self.source.error(self.at, f"this is not JSON (expecting {mark})")

    def scalar(self) -> object:
        try:
            value, self.at = _DECODER.raw_decode(self.text, self.at)
        except json.JSONDecodeError as error:
            raise self.source.error(error.pos, f"this is not JSON ({error.msg})") from None
        return with_surrogates_joined(value) if isinstance(value, str) else value

    def value(self, key: str, start: int, depth: int) -> Node:
        if depth > MAX_DEPTH:
            raise self.source.error(start, f"this is nested deeper than the limit of {MAX_DEPTH}")
        closer = "}" if self.next_is("{") else "]" if self.next_is("[") else None
        first, is_string = self.at, self.next_is('"')
        if closer is None:
            value = self.scalar()
            text = str(value) if is_string else "" if value is None else None
            return Node(key, start, self.at, text, (first, self.at))
        self.at += 1
        children: list[Node] = []
        while not self.next_is(closer):
            if children:
                self.expect(",")
                self.at += 1
                if self.next_is(closer):
                    problem = f"JSON allows no comma before {closer}"
                    raise self.source.error(self.at, problem, "Delete that comma.")
            children.append(self.member(depth) if closer == "}" else self.item(depth))
        self.at += 1
        text = None if children else ""
        node = Node(key, start, self.at, text, (first, self.at), children, separator=",")
        return node if closer == "}" else as_list(node)

    def member(self, depth: int) -> Node:
        self.expect('"')
        start, key = self.at, str(self.scalar())
        self.expect(":")
        self.at += 1
        return self.value(key, start, depth + 1)

    def item(self, depth: int) -> Node:
        self.next_is("")
        return self.value("", self.at, depth + 1)
