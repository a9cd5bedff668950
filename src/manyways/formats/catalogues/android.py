"""Android's string resources."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import PurePath
from typing import Self

from manyways.formats.catalogues.catalogue import Catalogue, Label
from manyways.formats.catalogues.documents import open_catalogue
from manyways.formats.catalogues.fields import JAVA_PRINTF, Markup
from manyways.formats.catalogues.pairs import read_keyed_pairs
from manyways.formats.catalogues.source_text import with_surrogates_joined
from manyways.formats.catalogues.tree import Form, Node, as_list
from manyways.formats.catalogues.xml_tree import (
    TOKEN,
    Element,
    escaped,
    parse_xml,
    read_xml,
    unescaped,
)
from manyways.formats.icu import has_choice
from manyways.formats.lines import TextFile
from manyways.formats.messages import with_fields
from manyways.formats.plurals import CATEGORIES
from manyways.formats.variants import Part
from manyways.formats.xml_files import writable
from manyways.text.languages import LanguagePair
from manyways.text.layout import merged
from manyways.text.spans import Code, Segment, joined

_REFERENCE = re.compile(r"\s*(?:@null|@empty|@[+*]?[\w.:]+/[\w.]+|\?[\w.:/]+)\s*")
_ENTITY = re.compile(r"(&(?!(?:amp|lt|gt|quot|apos);)[\w.-]+;)")
_DECLARED_ENTITY = re.compile(r"""<!ENTITY\s+([\w.-]+)\s+(["'])(.*?)\2""", re.DOTALL)
_PIECE = re.compile(r'\\u([0-9A-Fa-f]{4})|\\(.)|(")|([ \t\r\n]+)|[^\\" \t\r\n]+', re.DOTALL)
_ESCAPES = str.maketrans({"\\": r"\\", "'": r"\'", '"': r"\"", "\n": r"\n", "\t": r"\t"})
# The resource compiler drops these spaces, unless they are escaped.
_LOST_SPACE = re.compile(r"\A | \Z|(?<= ) ")


class Android(Catalogue):
    fields = re.compile(JAVA_PRINTF)

    @classmethod
    def read(cls, file: TextFile, languages: LanguagePair) -> Self:
        return cls(read_xml(file), languages)

    def parse(self) -> Node:
        self.resources = resources = parse_xml(self.source, "resources")
        if "tools:locale" in resources.attributes:
            self.label = Label(
                resources.attributes["tools:locale"], *resources.spans["tools:locale"]
            )
        is_locked = PurePath(self.source.name).name.startswith("donottranslate")
        children = [self._resource(each, is_locked) for each in resources.children]
        inner = None if resources.has_one_tag else len(self.text[: resources.inner[1]].rstrip())
        return Node("", resources.start, resources.end, children=children, inner=inner)

    def _resource(self, element: Element, is_locked: bool) -> Node:
        attributes = element.attributes
        kind = attributes.get("type", "") if element.name == "item" else element.name
        names = (kind * (kind != "string"), attributes.get("name"), attributes.get("product"))
        key = "/".join(filter(None, names))
        is_locked |= "false" in (attributes.get("translatable"), attributes.get("translate"))
        if kind == "string":
            node = self._message(key, element, is_locked)
        else:
            items = element.children if kind in ("plurals", "string-array") else []
            node = Node(key, element.start, element.end, None if items else "")
            for item in items:
                quantity = item.attributes.get("quantity", "")
                node.children.append(own := self._message(quantity, item, is_locked))
                own.notes = own.notes or tuple(filter(None, [element.comment]))
                if quantity in CATEGORIES:
                    own.form = Form("", quantity, item.spans["quantity"][0])
            node = node if kind == "plurals" else as_list(node)
        # A language that lacks a resource gets the default one.
        node.stays_in_source = all(own.is_locked for own in node.children or [node])
        return node

    def _message(self, key: str, element: Element, is_locked: bool) -> Node:
        parts = self._decoded(*element.inner)
        node = Node(key, element.start, element.end, joined(parts), element.inner, data=parts)
        node.notes = tuple(filter(None, [element.comment]))
        node.is_locked = is_locked or bool(_REFERENCE.fullmatch(self.text, *element.inner))
        return node

    def _decoded(self, start: int, end: int) -> Segment:
        """A message as the resource compiler reads it, with codes for its markup."""
        parts: Segment = []
        is_quoted, space = False, ""
        for part in merged(list(self._pieces(start, end))):
            if isinstance(part, Code):
                parts += [space, part]
                is_quoted, space = is_quoted and part.kind == "word", ""
                continue
            for found in _PIECE.finditer(part):
                if found[3]:
                    is_quoted = not is_quoted
                elif found[4] and not is_quoted:
                    space = " " if parts else ""
                else:
                    sign = {"n": "\n", "t": "\t"}.get(found[2], found[2])
                    parts += [space, chr(int(found[1], 16)) if found[1] else sign or found[0]]
                    space = ""
        return [with_surrogates_joined(p) if isinstance(p, str) else p for p in merged(parts)]

    def _pieces(self, start: int, end: int) -> Iterator[str | Code]:
        """The XML of a message. What `xliff:g` encloses is one word, which is not translated."""
        protected, depth = start, 0
        for token in TOKEN.finditer(self.text, start, end):
            name = token["name"] or ""
            if name.endswith(":g") and not token["empty"]:
                depth += -1 if token["closes"] else 1
                if depth == 1 and not token["closes"]:
                    protected, start = token.start(), token.end()
                elif depth == 0:
                    text = joined(self._decoded(start, token.start()))
                    in_turn = any(isinstance(p, Code) and p.in_turn for p in self._fields_in(text))
                    written = self.text[protected : token.end()]
                    yield Markup("word", text, in_turn=in_turn, written=written)
            elif depth:
                continue
            elif token["empty"]:
                yield Markup("mark", token[0], gap="space", written=token[0])
            elif name:
                kind = "close" if token["closes"] else "open"
                yield Markup(kind, token[0], name, is_rigid=True, written=token[0])  # type: ignore[arg-type]
            elif token["text"]:
                for number, own in enumerate(_ENTITY.split(token[0])):
                    yield Markup("word", own, written=own) if number % 2 else unescaped(own)
            else:
                yield token["cdata"] or ""

    def _fields_in(self, part: str | Code) -> Segment:
        return with_fields(part, self.fields) if isinstance(part, str) else [part]

    def parts(self, node: Node) -> list[Part]:
        if not has_choice(node.text or ""):
            return [own for part in node.data for own in self._fields_in(part)]
        if any(isinstance(p, Markup) and not p.written.startswith("<xliff") for p in node.data):
            raise ValueError("a choice has tags in it")
        return super().parts(node)

    def literal(self, node: Node, segment: Segment) -> str:
        is_cdata = self.text[slice(*node.value)].lstrip().startswith("<![CDATA[")
        parts = merged([p if isinstance(p, str | Markup) else p.content for p in segment])
        texts = []
        for number, part in enumerate(parts):
            if isinstance(part, Markup):
                texts.append(part.written)
                continue
            # Letters stand for the neighbours, beside which one space is kept.
            before, after = "x" * (number > 0), "x" * (number + 1 < len(parts))
            text = _LOST_SPACE.sub(r"\\u0020", before + str(part).translate(_ESCAPES) + after)
            text = re.sub(r"\A[@?]", r"\\\g<0>", text)[len(before) :].removesuffix(after)
            cdata = writable(text).replace("]]>", "]]]]><![CDATA[>")
            texts.append(f"<![CDATA[{cdata}]]>" if is_cdata else escaped(text))
        return "".join(texts)

    def completed(self, text: str, source: Self) -> str:
        own = {found[1] for found in _DECLARED_ENTITY.finditer(text)}
        for name, _, value in _DECLARED_ENTITY.findall(source.text):
            text = text if name in own else text.replace(f"&{name};", value)
        at = self.resources.start + len("<resources")
        for name, address in source.resources.attributes.items():
            is_used = re.search(rf"[<\s]{re.escape(name.removeprefix('xmlns:'))}:\w", text)
            if name.startswith("xmlns:") and name not in self.resources.attributes and is_used:
                text = f'{text[:at]} {name}="{escaped(address)}"{text[at:]}'
        return text


read_two_files = partial(read_keyed_pairs, Android)
open_document = partial(open_catalogue, Android)
