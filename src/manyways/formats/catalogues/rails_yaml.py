"""Rails' YAML, whose root key is its language, and YAML catalogues without such a key.

PyYAML reads YAML 1.1, as Ruby does, and its events say where each value is.
"""

import json
import re
from collections.abc import Iterator
from functools import partial
from typing import Any, Self

import yaml

from manyways.formats.catalogues.catalogue import Catalogue, Label
from manyways.formats.catalogues.documents import open_catalogue
from manyways.formats.catalogues.pairs import read_keyed_pairs
from manyways.formats.catalogues.recognition import is_language_code
from manyways.formats.catalogues.source_text import Edit, SourceText, edited
from manyways.formats.catalogues.tree import MAX_DEPTH, Node, as_list, mark_plurals
from manyways.formats.lines import TextFile
from manyways.text.languages import LanguagePair, best_matches
from manyways.text.spans import Segment, joined

_PROPERTIES = re.compile(r"(?:[&!]\S*+\s++)*+")
_LOCALE = re.compile(r"[A-Za-z]{2,3}(?:[-_]\w+)*")
# Ruby reads these as symbols, numbers or truth values, where they have no quotation marks.
_RUBY_VALUE = re.compile(r"(?i):[^\s:].*|[-+.\d][\d,._:]*|y|n|yes|no|on|off|true|false|null")
_UNPRINTABLE = re.compile("[\0-\t\v-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_TAG_START = "tag:yaml.org,2002:"


class RailsYaml(Catalogue):
    fields = re.compile(
        r"%\{[^{}]*+\}|%<\w+>[-+#0\d.]*+[A-Za-z]|\{\{[^{}]*+\}\}|%\w+%|%[-_^0]?[A-Za-z]"
    )
    has_own_zero = reindents = True

    def __init__(self, source: SourceText, languages: LanguagePair) -> None:
        self._anchors: dict[str, Node] = {}
        # Where each alias without an anchor is, and where each key's colon ends.
        self._undefined: dict[str, int] = {}
        self._colons: dict[Node, int] = {}
        super().__init__(source, languages)

    @classmethod
    def read(cls, file: TextFile, languages: LanguagePair) -> Self:
        catalogue = super().read(file, languages)
        catalogue._check_aliases()
        return catalogue

    def _check_aliases(self) -> None:
        for name, index in self._undefined.items():
            raise self.source.error(index, f"*{name} has no &{name} before it", "Add that anchor.")

    def parse(self) -> Node:
        self._resolver = yaml.resolver.Resolver()
        try:
            events = iter(list(yaml.parse(self.text, yaml.SafeLoader)))
        except (yaml.YAMLError, ValueError, OverflowError) as error:
            mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None)
            index = mark.index if mark else getattr(error, "position", 0)
            raise self.source.error(
                index, f"this is not YAML ({problem or 'a bad sign'})"
            ) from None
        starts = (event for event in events if isinstance(event, yaml.DocumentStartEvent))
        documents = [self._node(next(events), events, 0) for _ in starts]
        if len(documents) > 1:
            raise self.source.error(documents[1].start, "a second document starts", "Divide it.")
        return self._inside_locale(documents[0]) if documents else Node("", 0, 0, "")

    def _inside_locale(self, root: Node) -> Node:
        locales = [node for node in root.children if not node.text and self._is_locale(node.key)]
        if not locales or len(locales) < len(root.children):
            return root
        if len(locales) > 1:
            raise self.source.error(
                locales[1].start, "a second language starts", "Put each in a file of its own."
            )
        (node,) = locales
        self.label = Label(node.key, node.start, self.text.index(":", node.start))
        return node

    def _is_locale(self, key: str) -> bool:
        """Whether a key is a language. Many words of three letters are codes too."""
        asked = self.languages.source, self.languages.target
        is_asked = any(
            key == tag or (_LOCALE.fullmatch(key) and best_matches(tag, [key])) for tag in asked
        )
        return is_asked or is_language_code(key)

    def _node(self, event: Any, events: Iterator[Any], depth: int) -> Node:
        start, end = event.start_mark.index, event.end_mark.index
        if depth > MAX_DEPTH:
            raise self.source.error(start, f"this is nested deeper than the limit of {MAX_DEPTH}")
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                self._undefined[str(event.anchor)] = start
            return Node("", start, end)
        if isinstance(event, yaml.ScalarEvent):
            node = self._anchors[str(event.anchor)] = self._scalar(event)
            return node
        node = Node("", start, end, separator="," * bool(event.flow_style))
        self._anchors[event.anchor] = node
        is_mapping = isinstance(event, yaml.MappingStartEvent)
        while not isinstance(first := next(events), yaml.CollectionEndEvent):
            child = self._node(first, events, depth + 1)
            if is_mapping:
                key, child = child, self._node(next(events), events, depth + 1)
                child.key, child.start = getattr(first, "value", ""), key.start
                child.end = max(child.end, key.end)
                self._colons[child] = self.text.find(":", key.end) + 1
            node.children.append(child)
        closer: Any = first
        node.end = closer.end_mark.index if event.flow_style else node.children[-1].end
        node.text = None if node.children else ""
        # What a mapping inherits is not missing from it.
        node.is_whole = any(child.key == "<<" for child in node.children)
        mark_plurals(node, self.text)
        return node if is_mapping else as_list(node)

    def _scalar(self, event: Any) -> Node:
        start, last = event.start_mark.index, event.end_mark.index
        end = start + len(self.text[start:last].rstrip(" \r\n"))
        tag = event.tag or self._resolver.resolve(yaml.ScalarNode, event.value, event.implicit)
        kind = tag.removeprefix(_TAG_START)
        is_text = kind in ("str", "!") and not (event.style is None and event.value[:1] == ":")
        text = event.value if is_text else "" if kind == "null" else None
        first = found.end() if (found := _PROPERTIES.match(self.text, start, end)) else start
        return Node("", start, end, text, (first, end), data=event.style)

    def literal(self, node: Node, segment: Segment) -> str:
        """The message in the source's style, where that can hold it, or else in double quotes."""
        text, style = joined(segment), node.data
        if not _UNPRINTABLE.search(text):
            if style in ("|", ">") and (block := self._block(node, text)):
                return block
            if style is None and _is_plain(text):
                return text
            if style == "'" and "\n" not in text:
                return "'" + text.replace("'", "''") + "'"
        quoted = json.dumps(text, ensure_ascii=False)
        return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04X}", quoted)

    def _block(self, node: Node, text: str) -> str | None:
        header, _, body = self.text[slice(*node.value)].partition("\n")
        own, indent = text.rstrip("\n"), re.search(r"(?m)^ +(?=\S)", body)
        if (
            not (indent and own)
            or re.search(r"\A\s|\n |\s\Z", own)
            or re.match(r".[-+]?\d", header)
        ):
            return None
        lines = re.sub("\n+", r"\n\g<0>", own) if node.data == ">" else own
        return header + re.sub("\n(?=.)", f"\n{indent[0]}", f"\n{lines}")

    def completed(self, text: str, source: Self) -> str:
        """The text with the source's anchors on the entries that new aliases refer to."""
        merged, edits = self.with_text(text), []
        names = {
            source._anchors[name]: name for name in merged._undefined if name in source._anchors
        }
        for path, node in source.root.walk():
            own, is_exact = merged.root.find(path) if node in names else (None, False)
            if own and is_exact and (at := merged._colons.get(own)):
                edits.append(Edit(at, at, f" &{names[node]}"))
        return edited(text, edits)

    def encoded(self) -> bytes:
        self._check_aliases()
        return super().encoded()

    def label_for(self, language: str) -> str:
        return language if _is_plain(language) else json.dumps(language)


def _is_plain(text: str) -> bool:
    """Whether a text needs no quotation marks, in a block or in a flow."""
    has_syntax = re.search(r"\n|: | #|[:\s]\Z|[,\[\]{}]", text)
    return text[:1].isalpha() and not (has_syntax or _RUBY_VALUE.fullmatch(text))


read_two_files = partial(read_keyed_pairs, RailsYaml)
open_document = partial(open_catalogue, RailsYaml)
