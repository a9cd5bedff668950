"""Flutter's ARB: JSON whose messages are ICU's, with their notes under keys that start with @."""

import re
from functools import cached_property, partial

from manyways.formats.catalogues.catalogue import Catalogue, Label
from manyways.formats.catalogues.documents import open_catalogue
from manyways.formats.catalogues.json_tree import json_literal, parse_json
from manyways.formats.catalogues.pairs import read_keyed_pairs
from manyways.formats.catalogues.tree import Node
from manyways.formats.icu import parse_icu
from manyways.formats.variants import Part
from manyways.text.spans import Segment, joined


class Arb(Catalogue):
    fields = re.compile(r"\{[^{}]*+\}")
    reindents = True

    def parse(self) -> Node:
        root = parse_json(self.source)
        for node in (each for each in root.children if each.key.startswith("@")):
            if node.key == "@@locale" and node.text:
                self.label = Label(node.text, *node.value)
            elif message := root.by_key.get(node.key[1:]):
                own = {child.key: child.text for child in node.children}
                message.notes = tuple(filter(None, [own.get("description")]))
                message.is_locked = own.get("type", "text") != "text"
            node.text, node.children, node.stays_in_source = None, [], True
        return root

    @cached_property
    def has_quoting(self) -> bool:
        """Whether apostrophes are doubled, as they are only under Flutter's `use-escaping`."""
        return any("''" in text for text in self.texts())

    def parts(self, node: Node) -> list[Part]:
        return parse_icu(node.text or "", self.has_quoting)

    def escaped(self, node: Node, text: str) -> str:
        return text.replace("'", "''") if self.has_quoting else text

    def literal(self, node: Node, segment: Segment) -> str:
        return json_literal(joined(segment))

    def label_for(self, language: str) -> str:
        return json_literal(language.replace("-", "_"))


read_two_files = partial(read_keyed_pairs, Arb)
open_document = partial(open_catalogue, Arb)
