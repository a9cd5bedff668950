"""XML, read as a stream and written back. Nothing is ever fetched from outside the file."""

import re
from collections.abc import Collection, Iterator
from itertools import chain
from typing import Any

from lxml import etree

from manyways.errors import InputError
from manyways.formats.lines import TextFile
from manyways.formats.recognition import root_name

MAX_DEPTH = 200
XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"

ENCODING = re.compile(r"""\s*<\?xml[^>]*?encoding\s*=\s*["']([\w.:-]+)""")
_DECLARATION = re.compile(r"(\s*)<\?xml\s[^>]*\?>")
# XML forbids these, and translation tools write them all the same.
_CONTROLS = re.compile(
    r"[\x01-\x08\x0b\x0c\x0e-\x1f]|&#x0*(?:[1-8BbCcEeFf]|1[0-9A-Fa-f]);|&#0*(?:[1-8]|1[124-9]|2\d|3[01]);"
)
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_LONGEST_REFERENCE = len("&#x0000001F;")

Element = Any


def name_of(element: Element) -> str:
    """An element's name without its namespace. A comment has none."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def child(element: Element, name: str) -> Element | None:
    return next((each for each in element if name_of(each) == name), None)


def parse(file: TextFile) -> Element:
    *_, root = (element for element in _closed_elements(file) if element.getparent() is None)
    return root


def elements(file: TextFile, names: Collection[str]) -> Iterator[Element]:
    """Stream the elements of these names. Each is whole, with its ancestors, until the next."""
    for element in _closed_elements(file):
        if name_of(element) in names:
            yield element
            element.clear(keep_tail=True)
            for done in (element, *element.iterancestors()):
                while done.getparent() is not None and done.getprevious() is not None:
                    del done.getparent()[0]


def _closed_elements(file: TextFile) -> Iterator[Element]:
    # Trados embeds whole documents, which need the parser's limits lifted. Entities need them.
    is_plain = root_name(file) is not None and "<!ENTITY" not in file.head()
    parser = etree.XMLPullParser(
        ("start", "end"), resolve_entities="internal", no_network=True, huge_tree=is_plain
    )
    depth = 0
    try:
        for text in chain(_texts(file), [None]):
            parser.close() if text is None else parser.feed(text)
            for event, element in parser.read_events():
                depth += 1 if event == "start" else -1
                if depth > MAX_DEPTH:
                    raise InputError(
                        f"{file}, line {element.sourceline}: elements are nested deeper than the "
                        f"limit of {MAX_DEPTH}. Export the file again."
                    )
                if event == "end":
                    yield element
    except etree.XMLSyntaxError as error:
        problem = re.sub(r", line \d+, column \d+$", "", str(error.msg)).strip()
        raise InputError(
            f"{file}, line {error.lineno or 1}: this is not well-formed XML ({problem}). "
            "Mend that place, or export the file again."
        ) from None


def _texts(file: TextFile) -> Iterator[str]:
    """Decode as all our text is, since a file that was saved again may belie its declaration."""
    held = ""
    for number, text in enumerate(file.declaring(ENCODING).texts()):
        held += text
        if number == 0 and (declaration := _DECLARATION.match(held)):
            held = "\n" * declaration[0].count("\n") + held[declaration.end() :]
        cut = held.find("&", -_LONGEST_REFERENCE)
        ready, held = (held, "") if cut < 0 else (held[:cut], held[cut:])
        if ready:
            yield _CONTROLS.sub(_for_control, ready)
    yield _CONTROLS.sub(_for_control, held) + " "


def writable(text: str) -> str:
    return _NOT_IN_XML.sub("", text)


def empty_copy(element: Element, parent: Element) -> Element:
    """Add an element of the same name and attributes as the last child of `parent`."""
    return etree.SubElement(parent, element.tag, element.attrib)


def serialised(root: Element) -> bytes:
    return etree.tostring(root.getroottree(), encoding="UTF-8", xml_declaration=True)


def _for_control(found: re.Match[str]) -> str:
    """What a control stands for. Word writes its two kinds of hyphen as controls."""
    digits = found[0].strip("&#;")
    number = (
        ord(digits) if len(found[0]) == 1 else int(digits.lstrip("x"), 16 if "x" in digits else 10)
    )
    return {0x1E: "-", 0x1F: ""}.get(number, " ")
