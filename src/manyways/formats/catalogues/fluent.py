"""Project Fluent's .ftl."""

import re
from functools import partial
from typing import cast

from fluent.syntax import ast, parse
from fluent.syntax.serializer import serialize_expression

from manyways.formats.catalogues.catalogue import Catalogue
from manyways.formats.catalogues.documents import open_catalogue
from manyways.formats.catalogues.pairs import read_keyed_pairs
from manyways.formats.catalogues.tree import Node, indent_at
from manyways.formats.plurals import CATEGORIES
from manyways.formats.variants import Choice, Kind, Part
from manyways.text.spans import Code, Segment, joined

_INDENT = "    "
# What Fluent would take for syntax or drop, in a pattern's text.
_BRACE = re.compile(r"[{}]")
_AT_EDGE = re.compile(r"\A\s+|(?<!\s)\s+\Z")
_OPENS_LINE = re.compile(r"(?m)^( *+)([\[*.])")
_CODE_ATTRIBUTES = ("style", "key", "keycode", "accesskey", "href", "src")


class Fluent(Catalogue):
    has_accelerators = True
    fields = re.compile(r'\{(?:[^{}"]|"(?:[^"\\\n]|\\.)*+")*+\}')

    def parse(self) -> Node:
        try:
            entries = parse(self.text).body
        except RecursionError:
            raise self.source.error(0, "its placeables are nested too deeply") from None
        root = Node("", 0, len(self.text), inner=len(self.text.rstrip()))
        for entry in entries:
            if isinstance(entry, ast.Junk):
                problem = f"this entry is not Fluent ({entry.annotations[0].message})"
                raise self.source.error(_span(entry)[0], problem)
            if isinstance(entry, ast.Message | ast.Term):
                node = self._node(entry, "-" * isinstance(entry, ast.Term) + entry.id.name)
                node.children = [self._node(own, own.id.name) for own in entry.attributes]
                node.inner = node.value[1]
                for own in (node, *node.children):
                    own.notes = (entry.comment.content or "",) if entry.comment else ()
                    # Terms are the names of products and their parts.
                    is_code = own is not node and own.key in _CODE_ATTRIBUTES
                    own.is_locked = is_code or isinstance(entry, ast.Term)
                root.children.append(node)
        return root

    def _node(self, entry: ast.Message | ast.Term | ast.Attribute, key: str) -> Node:
        """An entry, whose value starts just after its equals sign."""
        start, end = self._trimmed(entry)
        first = self.text.index("=", _span(entry.id)[1]) + 1
        if entry.value is None:
            return Node(key, start, end, None, (first, first))
        value = first, self._trimmed(entry.value)[1]
        return Node(key, start, end, self.text[slice(*value)].strip(), value, data=entry.value)

    def _trimmed(self, node: ast.SyntaxNode) -> tuple[int, int]:
        start, end = _span(node)
        return start, start + len(self.text[start:end].rstrip(" \r\n"))

    def parts(self, node: Node) -> list[Part]:
        return _parts(node.data)

    def escaped(self, node: Node, text: str) -> str:
        return text

    def write_choice(self, choice: Choice, branches: dict[str, Segment]) -> Segment:
        default = choice.default if choice.default in branches else "other"
        lines = [f"{{ {choice.head} ->"]
        for selector, segment in branches.items():
            key = f"{'   *' if selector == default else _INDENT}[{selector.lstrip('=')}]"
            lines.append(key + _pattern(segment, 2 * _INDENT))
        return [Code("mark", "\n".join([*lines, "}"]))]

    def literal(self, node: Node, segment: Segment) -> str:
        return _pattern(segment, (indent_at(self.text, node.start) or "") + _INDENT)


def _span(node: ast.SyntaxNode) -> tuple[int, int]:
    span = cast(ast.Span, node.span)
    return span.start, span.end


def _parts(pattern: ast.Pattern) -> list[Part]:
    parts: list[Part] = []
    for element in pattern.elements:
        own: ast.SyntaxNode = element
        while isinstance(own, ast.Placeable):
            own = own.expression
        if isinstance(own, ast.TextElement):
            parts.append(own.value)
        elif isinstance(own, ast.SelectExpression):
            parts.append(_choice(own))
        elif isinstance(own, ast.StringLiteral) and not _BRACE.search(own.parse()["value"]):
            parts.append(own.parse()["value"])
        else:
            parts.append(Code("word", f"{{ {serialize_expression(cast(ast.Expression, own))} }}"))
    return parts


def _choice(select: ast.SelectExpression) -> Choice:
    keys = [
        each.key.name if isinstance(each.key, ast.Identifier) else f"={each.key.value}"
        for each in select.variants
    ]
    head = serialize_expression(select.selector)
    number = re.fullmatch(r"(?:NUMBER\()?(\$[\w-]+).*", head)
    kind: Kind = "select"
    names = [key for key in keys if not key.startswith("=")]
    if number and names and all(name in CATEGORIES for name in names):
        kind = "selectordinal" if '"ordinal"' in head else "plural"
    variants = list(zip(keys, select.variants, strict=True))
    branches = {key: _parts(variant.value) for key, variant in variants}
    default = next(key for key, variant in variants if variant.default)
    return Choice(number[1] if number else head, kind, head, branches, default)


def _pattern(segment: Segment, indent: str) -> str:
    """A pattern as it follows an equals sign or a variant's key."""

    def literal(text: str) -> str:
        return '{ "' + re.sub(r"[^ -~]", lambda found: f"\\u{ord(found[0]):04X}", text) + '" }'

    text = joined(
        [_BRACE.sub(lambda f: literal(f[0]), p) if isinstance(p, str) else p for p in segment]
    )
    is_choice = any(isinstance(part, Code) and "->\n" in part.content for part in segment)
    if not is_choice:
        text = _AT_EDGE.sub(lambda found: literal(found[0]), text) or literal("")
    if "\n" in text and not is_choice:
        text = _OPENS_LINE.sub(lambda found: found[1] + literal(found[2]), text)
    return re.sub(r"\n(?=.)", f"\n{indent}", f"\n{text}") if "\n" in text else f" {text}"


read_two_files = partial(read_keyed_pairs, Fluent)
open_document = partial(open_catalogue, Fluent)
