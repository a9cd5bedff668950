"""A Word paragraph as a segment, and back.

Word cuts a sentence into runs at every change of format, and often at none. The format that most
of the text has needs no code, and each stretch in another one becomes a pair.
"""

import copy
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from lxml import etree

from manyways.formats.xml_files import Element, child, empty_copy, name_of, writable
from manyways.text.spans import Code, Segment

_CONTAINERS = "hyperlink ins moveTo smartTag sdt sdtContent customXml dir bdo".split()  # noqa: SIM905
_PROPERTIES = ("pPr", "rPr", "sdtPr", "sdtEndPr", "smartTagPr", "customXmlPr")
# These do not show, so they do not make a format differ.
_UNSEEN = ("lang", "noProof")
_WORDS = ("fldSimple", "oMath", "sym", "pgNum")
_GAPS = {"br": "space", "cr": "space", "drawing": "space", "tab": "stop", "ptab": "stop"}
_LONGEST_FIELD = 200
_KEEP_SPACES = {"{http://www.w3.org/XML/1998/namespace}space": "preserve"}
# The format of all code, which stands in its sentence as a word.
_CODE = (b"code",)

IsCode = Callable[[Element], bool]


class _Item(NamedTuple):
    """A child of a run, with that run; or an element between runs."""

    element: Element
    run: Element | None = None

    @property
    def name(self) -> str:
        return name_of(self.element)

    @property
    def text(self) -> str | None:
        if self.run is None or self.name not in ("t", "noBreakHyphen", "softHyphen"):
            return None
        return "-" if self.name == "noBreakHyphen" else self.element.text or ""

    def attribute(self, name: str) -> str | None:
        return self.element.get(self.element.tag.removesuffix(self.name) + name)


class _Word(list[_Item]):
    """Items that stand in their sentence as a word: code, or a field with its result."""

    @property
    def shown(self) -> str:
        return "".join(item.text or "" for item in self)


@dataclass(frozen=True)
class _Format:
    run: Element


@dataclass(frozen=True)
class _Container:
    element: Element
    usual_run: Element | None


def _format_of(run: Element) -> tuple[bytes, ...]:
    properties = child(run, "rPr")
    shown = () if properties is None else (p for p in properties if name_of(p) not in _UNSEEN)
    return tuple(etree.tostring(each, with_tail=False) for each in shown)


def _items(container: Element) -> list[_Item]:
    items = []
    for element in container:
        if name_of(element) == "r" and element.tag[:-1] == container.tag.rpartition("}")[0] + "}":
            for inner in element:
                # A ruby's reading spells the old word, so only its base goes into the translation.
                base = child(inner, "rubyBase") if name_of(inner) == "ruby" else None
                if base is not None:
                    items += _items(base)
                elif name_of(inner) != "rPr":
                    items.append(_Item(inner, element))
        elif name_of(element) not in _PROPERTIES:
            items.append(_Item(element))
    # Marks of the spelling checker and of page layout describe the old text.
    return [item for item in items if item.name not in ("proofErr", "lastRenderedPageBreak")]


def _usual_run(items: list[_Item], is_code: IsCode) -> Element | None:
    """A run in the format that most of the text has."""
    lengths: Counter[tuple[bytes, ...]] = Counter()
    runs: dict[tuple[bytes, ...], Element] = {}
    for item in (item for item in items if item.text is not None and not is_code(item.run)):
        key = _format_of(item.run)
        lengths[key] += len(item.text or "")
        runs.setdefault(key, item.run)
    return runs[lengths.most_common(1)[0][0]] if runs else None


def _with_fields_whole(items: list[_Item]) -> Iterator[_Item | Code]:
    """Make a code of each field, whose text Word computes. Only a link's is the author's."""
    number = 0
    while number < len(items):
        places = _field_places(items, number)
        if not places:
            yield items[number]
            number += 1
            continue
        separator, end = places
        instruction = "".join(item.element.text or "" for item in items[number:separator])
        if separator < end and instruction.split()[:1] == ["HYPERLINK"]:
            yield Code("open", items[number : separator + 1], items[number], is_rigid=True)
            yield from _with_fields_whole(items[separator + 1 : end])
            yield Code("close", [items[end]], items[number], is_rigid=True)
        else:
            yield Code("word" if separator < end else "mark", _Word(items[number : end + 1]))
        number = end + 1


def _field_places(items: list[_Item], start: int) -> tuple[int, int] | None:
    """The separator and the end of a field that starts here and ends in this paragraph."""
    depth, separator = 0, None
    for number in range(start, min(start + _LONGEST_FIELD, len(items))):
        kind = items[number].attribute("fldCharType") if items[number].name == "fldChar" else None
        depth += {"begin": 1, "end": -1}.get(kind or "", 0)
        if depth <= 0:
            return (separator or number, number) if number > start else None
        if kind == "separate" and depth == 1:
            separator = number
    return None


def _parts(container: Element, is_code: IsCode) -> Iterator[str | Code]:
    items = _items(container)
    usual = _usual_run(items, is_code)
    usual_format = None if usual is None else _format_of(usual)

    def text_format(each: _Item | Code) -> tuple[bytes, ...] | None:
        if isinstance(each, Code) or each.text is None:
            return None
        return _CODE if is_code(each.run) else _format_of(each.run)

    for found, group in groupby(_with_fields_whole(items), text_format):
        if found is None:
            for each in group:
                yield from [each] if isinstance(each, Code) else _codes(each, is_code)
            continue
        texts = [each for each in group if isinstance(each, _Item)]
        text, own = "".join(each.text or "" for each in texts), _Format(texts[0].run)
        if found is _CODE:
            yield Code("word", _Word(texts), gap="space" if text != text.strip() else "none")
        elif found == usual_format:
            yield text
        else:
            yield from (Code("open", own, own, is_rigid=True), text)
            yield Code("close", own, own, is_rigid=True)


def _codes(item: _Item, is_code: IsCode) -> Iterator[str | Code]:
    if item.run is None and item.name in _CONTAINERS:
        container = _Container(item.element, _usual_run(_items(item.element), is_code))
        yield Code("open", container, container, is_rigid=True)
        yield from _parts(item.element, is_code)
        yield Code("close", container, container, is_rigid=True)
    elif item.name in _WORDS:
        yield Code("word", [item])
    else:
        gap = "stop" if item.name == "br" and item.attribute("type") else _GAPS.get(item.name)
        yield Code("mark", [item], gap=gap or "none")  # type: ignore[arg-type]


class Paragraph:
    def __init__(self, element: Element, is_code: IsCode) -> None:
        self.element, self.segment = element, list(_parts(element, is_code))
        self.usual_run = _usual_run(_items(element), is_code)

    def rewrite(self, segment: Segment) -> None:
        """Put a segment in the paragraph. Elements are moved, since text boxes hold paragraphs."""
        self.element[:] = [each for each in self.element if name_of(each) in _PROPERTIES]
        open_pairs = [(self.element, self.usual_run)]
        for part in segment:
            parent, run = open_pairs[-1]
            if isinstance(part, str):
                if part:
                    text = etree.SubElement(self._run(run, parent), self._tag("t"), _KEEP_SPACES)
                    text.text = writable(part)
            elif isinstance(part.content, list):
                for item in part.content:
                    home = parent if item.run is None else self._run(item.run, parent)
                    home.append(item.element)
            elif part.kind == "close":
                open_pairs.pop()
            elif isinstance(part.content, _Format):
                open_pairs.append((parent, part.content.run))
            else:
                original, usual = part.content.element, part.content.usual_run
                container = empty_copy(original, parent)
                container.extend([each for each in original if name_of(each) in _PROPERTIES])
                open_pairs.append((container, run if usual is None else usual))

    def _tag(self, name: str) -> str:
        return self.element.tag.removesuffix("p") + name

    def _run(self, like: Element | None, parent: Element) -> Element:
        run = etree.SubElement(parent, self._tag("r"))
        if like is not None and (properties := child(like, "rPr")) is not None:
            run.append(copy.deepcopy(properties))
        return run
