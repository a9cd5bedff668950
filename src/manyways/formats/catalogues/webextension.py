"""A browser extension's messages.json."""

import re
from functools import partial

from manyways.formats.catalogues.catalogue import Catalogue
from manyways.formats.catalogues.documents import open_catalogue
from manyways.formats.catalogues.json_tree import json_literal, parse_json
from manyways.formats.catalogues.pairs import read_keyed_pairs
from manyways.formats.catalogues.tree import Node
from manyways.text.spans import Segment, joined


class WebExtension(Catalogue):
    fields = re.compile(r"\$[A-Za-z0-9_@]+\$|\$\$|\$[1-9]")
    reindents = True

    def parse(self) -> Node:
        root = parse_json(self.source)
        for node in root.children:
            # A message is one entry with its placeholders, without which it is refused.
            own = {child.key: child for child in node.children}
            node.children, node.text = [], "" if node.is_blank else None
            if "message" in own:
                node.text, node.value = own["message"].text, own["message"].value
            if "description" in own and (note := own["description"].text):
                node.notes = (note,)
        return root

    def escaped(self, node: Node, text: str) -> str:
        return super().escaped(node, text).replace("$", "$$")

    def literal(self, node: Node, segment: Segment) -> str:
        return json_literal(joined(segment))


read_two_files = partial(read_keyed_pairs, WebExtension)
open_document = partial(open_catalogue, WebExtension)
