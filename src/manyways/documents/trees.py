"""Writing XML back."""

import re

from lxml import etree

from manyways.corpus.xml_files import Element

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def writable(text: str) -> str:
    return _NOT_IN_XML.sub("", text)


def empty_copy(element: Element, parent: Element) -> Element:
    """With its name and attributes, as the last child of `parent`."""
    return etree.SubElement(parent, element.tag, element.attrib)


def serialised(root: Element) -> bytes:
    return etree.tostring(root.getroottree(), encoding="UTF-8", xml_declaration=True)
