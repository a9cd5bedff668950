"""i18next's JSON, and the other plain JSON catalogues: vue-i18n's, FormatJS's and the like."""

import re
from functools import partial

from manyways.formats.catalogues.catalogue import Catalogue
from manyways.formats.catalogues.documents import open_catalogue
from manyways.formats.catalogues.json_tree import json_literal, parse_json
from manyways.formats.catalogues.pairs import read_keyed_pairs
from manyways.formats.catalogues.tree import Node, mark_plurals
from manyways.formats.icu import has_choice
from manyways.formats.plurals import CATEGORIES, cldr_forms
from manyways.formats.variants import Part
from manyways.text.spans import Code, Segment, joined

_SUFFIX = re.compile(rf"_({'|'.join(CATEGORIES)})\Z")
# It parts the plural forms of vue-i18n and Polyglot.
_BAR = re.compile(r"((?<!\s) *+\|(?:\|\|\|)? *+)")
# In ICU's syntax, which such a file may have, this apostrophe would quote the field.
_BEFORE_FIELD = re.compile(r"(?<=[^\W\d_])'(?=\{[^{])")


class I18next(Catalogue):
    fields = re.compile(
        r"\{\{\{[^{}]*+\}\}\}|[$%]?\{(?:[^{}]|\{[^{}]*+\})*+\}|\$t\((?:[^()]|\([^()]*+\))*+\)"
        r"|@(?:\.\w+)?:(?:\([\w.-]+\)|[\w-]+(?:\.[\w-]+)*)"
    )
    has_own_zero = reindents = True

    def parse(self) -> Node:
        root = parse_json(self.source)
        for _, node in root.walk():
            mark_plurals(node, self.text, _SUFFIX)
            if "defaultMessage" in node.by_key:  # FormatJS's extracted messages.
                for other in (each for each in node.children if each.key != "defaultMessage"):
                    other.is_locked = True
        # Transifex, MediaWiki and JSON Schema keep their own data under such keys.
        for node in (each for each in root.children if each.key in ("@metadata", "$schema")):
            node.text, node.children, node.stays_in_source = None, [], True
        return root

    def parts(self, node: Node) -> list[Part]:
        parts: list[Part] = []
        for part in super().parts(node):
            if isinstance(part, str) and not has_choice(node.text or ""):
                pieces = enumerate(_BAR.split(part))
                parts += [Code("mark", own, gap="stop") if n % 2 else own for n, own in pieces]
            else:
                parts.append(part)
        return parts

    def notices(self) -> list[str]:
        forms = cldr_forms(self.languages.target) or {}
        is_old = any(node.key.endswith("_plural") for _, node in self.root.walk())
        if not is_old or sum(not form.is_rare for form in forms.values()) in (0, 2):
            return []
        return [
            f"{self.source.name} has keys that end in _plural, which i18next reads only for "
            f"languages with two forms. For {self.languages.target}, name them _one and _other."
        ]

    def literal(self, node: Node, segment: Segment) -> str:
        text = joined(segment)
        is_as_typed = _BEFORE_FIELD.search(node.text or "")
        return json_literal(text if is_as_typed else _BEFORE_FIELD.sub("’", text))


read_two_files = partial(read_keyed_pairs, I18next)
open_document = partial(open_catalogue, I18next)
