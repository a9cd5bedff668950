"""Java's .properties, whose messages may be MessageFormat's or printf's."""

import re
from functools import cached_property, partial
from typing import Self

import javaproperties

from manyways.formats.catalogues.catalogue import Catalogue
from manyways.formats.catalogues.documents import open_catalogue
from manyways.formats.catalogues.fields import JAVA_PRINTF
from manyways.formats.catalogues.pairs import read_keyed_pairs
from manyways.formats.catalogues.source_text import with_surrogates_joined
from manyways.formats.catalogues.tree import Node
from manyways.formats.icu import has_choice
from manyways.formats.messages import with_fields
from manyways.formats.variants import Choice, Part
from manyways.text.spans import Code, Segment, joined

_SPACE = r"(?:[ \t\f]|\\(?:\r\n?|\n))*+"
_KEY = re.compile(
    rf"[ \t\f]*+((?:[^\\=: \t\f\r\n]|\\\r\n[ \t]*|\\\n[ \t]*|\\.)*+){_SPACE}[=:]?{_SPACE}"
)
_ARGUMENT = re.compile(r"\{\d+[,}]")
_LONE_APOSTROPHE = re.compile(r"(?<!')'(?![{}'])(?<![{}]')")
_CHOICE = re.compile(r"\{(\d+), ?choice,((?:[^{}]|\{[^{}]*+\})*+)\}")
_BRANCH = re.compile(r"\s*(-?[\d.]+[#<≤])(.*)", re.DOTALL)
_UNQUOTED_FIELDS = re.compile(rf"\$?\{{[^{{}}]*+\}}|{JAVA_PRINTF}")
_QUOTED_FIELDS = re.compile(rf"'[{{}}][^'\0]*+'|{_UNQUOTED_FIELDS.pattern}")
_ESCAPED_LETTERS = re.compile(r"\\\\|((?:\\u[0-9A-Fa-f]{4})+)")
_escape = javaproperties.escape
_MOZILLAS_PLURAL = re.compile(r"(?=.*#1\b)[^;]++(?:;[^;\s][^;]*+)++")
_NUMBERED_FIELDS = re.compile(rf"#\d|{JAVA_PRINTF}")
_ESCAPES = str.maketrans({"\\": r"\\", "\n": r"\n", "\r": r"\r", "\t": r"\t", "\f": r"\f"})


class Properties(Catalogue):
    fields = _UNQUOTED_FIELDS
    has_accelerators = True

    def parse(self) -> Node:
        root = Node("", 0, len(self.text), inner=len(self.text.rstrip()))
        at, notes = 0, list[str]()
        try:
            for element in javaproperties.parse(self.text):
                written = element.source
                if isinstance(element, javaproperties.KeyValue) and (key := _KEY.match(written)):
                    end = at + max(len(written.rstrip("\r\n")), key.end())
                    text, value = with_surrogates_joined(element.value), (at + key.end(), end)
                    node = Node(element.key, at + key.start(1), end, text, value, notes=(*notes,))
                    root.children.append(node)
                is_comment = isinstance(element, javaproperties.Comment)
                notes = [*notes[-9:], written.strip().lstrip("#! ")] if is_comment else []
                at += len(written)
        except javaproperties.InvalidUEscapeError as error:
            raise self.source.error(at, f"{error.escape} is no escape", "Double its \\.") from None
        return root

    @cached_property
    def _doubles_apostrophes(self) -> bool:
        """Whether messages with arguments go to MessageFormat, which drops a lone apostrophe."""
        texts = [text for text in self.texts() if _ARGUMENT.search(text)]
        lone = sum(bool(_LONE_APOSTROPHE.search(text)) for text in texts)
        return lone <= sum("''" in text for text in texts)

    def _is_formatted(self, text: str) -> bool:
        return "''" in text or (self._doubles_apostrophes and bool(_ARGUMENT.search(text)))

    def parts(self, node: Node) -> list[Part]:
        text = node.text or ""
        if _MOZILLAS_PLURAL.fullmatch(text):
            forms = (with_fields(form, _NUMBERED_FIELDS) for form in text.split(";"))
            return [*[p for own in forms for p in (Code("mark", ";", gap="stop"), *own)][1:]]
        if has_choice(text) or not (self._is_formatted(text) or _CHOICE.search(text)):
            return super().parts(node)
        parts: list[Part] = []
        for number, own in enumerate(pieces := _CHOICE.split(text)):
            if number % 3 == 2:
                branches = dict(map(self._branch, own.split("|")))
                name = pieces[number - 1]
                parts.append(Choice(name, "select", "", branches, next(reversed(branches))))
            elif number % 3 == 0:
                parts += self._unquoted(own)
        return parts

    def _branch(self, text: str) -> tuple[str, list[Part]]:
        if not (found := _BRANCH.fullmatch(text)):
            raise ValueError("a choice has no limit")
        return found[1], self._unquoted(found[2].replace("''''", "''"))

    def _unquoted(self, text: str) -> list[Part]:
        parts = with_fields(text.replace("''", "\0"), _QUOTED_FIELDS)
        return [part.replace("\0", "'") if isinstance(part, str) else part for part in parts]

    def escaped(self, node: Node, text: str) -> str:
        own = node.text or ""

        if _CHOICE.search(own):  # A branch is read once or twice, by whether it has a field.
            return re.sub("[#<≤|]", r"'\g<0>'", text.replace("'", "’"))
        if has_choice(own) or not self._is_formatted(own):
            return super().escaped(node, text)
        return text.replace("'", "''")

    def write_choice(self, choice: Choice, branches: dict[str, Segment]) -> Segment:
        if choice.head:
            return super().write_choice(choice, branches)
        texts = (limit + joined(segment) for limit, segment in branches.items())
        return [Code("mark", f"{{{choice.name},choice,{'|'.join(texts)}}}")]

    def literal(self, node: Node, segment: Segment) -> str:
        text = re.sub("^[ =:]", r"\\\g<0>", joined(segment).translate(_ESCAPES))
        return self._spelt(text)

    def _spelt(self, text: str) -> str:
        """With \\u escapes, unless the file shows that its program reads UTF-8."""
        if self.source.is_legacy or self.text.isascii():
            return re.sub("[^\0-\x7f]+", lambda found: _escape(found[0]), text)
        return text

    def completed(self, text: str, source: Self) -> str:
        """The text with its new letters spelt as this file spells its own."""
        if self.source.is_legacy:
            return "".join(
                c if c.encode(self.source.encoding, "ignore") else _escape(c) for c in text
            )
        if self.text.isascii():
            return self._spelt(text)
        return _ESCAPED_LETTERS.sub(self._unescaped, text)

    def _unescaped(self, found: re.Match[str]) -> str:
        letters = found[1] and javaproperties.unescape(found[1])
        return letters if letters and letters.isalpha() and "\\u" not in self.text else found[0]

    def encoded(self) -> bytes:
        return self.source.encoded(keeps_legacy=True)


read_two_files = partial(read_keyed_pairs, Properties)
open_document = partial(open_catalogue, Properties)
