"""XML's elements with their places in the text."""

import html
import re
from dataclasses import dataclass, field, replace

from manyways.errors import InputError
from manyways.formats import xml_files
from manyways.formats.catalogues.source_text import SourceText
from manyways.formats.lines import TextFile

TOKEN = re.compile(
    r"""<!--(?P<comment>.*?)-->|<!\[CDATA\[(?P<cdata>.*?)\]\]>|<\?.*?\?>
    |<!DOCTYPE(?:[^>\[]|\[(?:<!--.*?-->|"[^"]*+"|'[^']*+'|[^\]])*+\])*+>
    |<(?P<closes>/)?(?P<name>[^\s/>]++)(?:[^>"'/]|"[^"]*+"|'[^']*+')*+(?P<empty>/)?>
    |(?P<text>[^<]++)""",
    re.DOTALL | re.VERBOSE,
)
_ATTRIBUTE = re.compile(r"""([^\s=<]++)\s*+=\s*+(["'])(.*?)\2""", re.DOTALL)
_REFERENCE = re.compile(r"&(?:amp|lt|gt|quot|apos|#(\d{1,7})|#x([0-9A-Fa-f]{1,6}));")
_DECLARED_ENCODING = re.compile(r"""(?<=\A<\?xml)([^>]*?encoding\s*=\s*["'])([\w.:-]+)""")


@dataclass
class Element:
    """`inner` is the span between its tags, and `spans` are those of its attributes' values."""

    name: str
    start: int
    end: int
    inner: tuple[int, int]
    attributes: dict[str, str]
    spans: dict[str, tuple[int, int]]
    comment: str = ""
    children: list["Element"] = field(default_factory=list)

    def child(self, name: str) -> "Element | None":
        return next((each for each in self.children if each.name == name), None)

    @property
    def has_one_tag(self) -> bool:
        return self.inner[0] == self.end


def read_xml(file: TextFile) -> SourceText:
    """The text, which names UTF-8 if it is in a legacy encoding, since it is written so."""
    source = SourceText.read(file.declaring(xml_files.ENCODING))
    if source.is_legacy:
        return replace(source, text=_DECLARED_ENCODING.sub(r"\1utf-8", source.text))
    return source


def parse_xml(source: SourceText, root_name: str) -> Element:
    xml_files.parse(TextFile(None, "utf-8", source.name, source.text.encode()))
    holder = Element("", 0, 0, (0, 0), {}, {})
    inside, comment = [holder], ""
    for token in TOKEN.finditer(source.text):
        if token["comment"] is not None:
            comment = token["comment"].strip()
        elif token["closes"] and len(inside) > 1:
            element, comment = inside.pop(), ""
            element.inner, element.end = (element.inner[0], token.start()), token.end()
        elif token["name"]:
            found = list(_ATTRIBUTE.finditer(source.text, token.end("name"), token.end()))
            attributes = {each[1]: unescaped(each[3]) for each in found}
            spans, end = {each[1]: each.span(3) for each in found}, token.end()
            element = Element(token["name"], token.start(), end, (end, end), attributes, spans)
            element.comment, comment = comment, ""
            inside[-1].children.append(element)
            inside += [] if token["empty"] else [element]
    if (root := holder.child(root_name)) is None:
        raise InputError(f"{source.name} has no <{root_name}>. Choose another --format.")
    return root


def unescaped(text: str) -> str:
    """Text with XML's own references resolved. A file's entities stay."""

    def character(found: re.Match[str]) -> str:
        if not (found[1] or found[2]):
            return html.unescape(found[0])
        return chr(int(found[1]) if found[1] else int(found[2], 16))

    return _REFERENCE.sub(character, text)


def escaped(text: str) -> str:
    return html.escape(xml_files.writable(text), quote=False)
