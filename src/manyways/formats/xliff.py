"""XLIFF 1.2 and 2.0, with what Trados, memoQ and Wordfast add.

A segment without a translation gets one, marked as a machine's.
"""

import copy
from collections.abc import Iterator
from typing import NamedTuple

from manyways.errors import InputError
from manyways.formats.document import Document, Limits, Targets, Unit, language_notices
from manyways.formats.inline_codes import is_deleted, plain_text
from manyways.formats.lines import TextFile
from manyways.formats.recognition import root_name
from manyways.formats.rows import ReadOptions, Row
from manyways.formats.xml_files import (
    XML_LANG,
    Element,
    child,
    elements,
    empty_copy,
    name_of,
    parse,
    serialised,
    writable,
)
from manyways.text.languages import LanguagePair, LanguagesSeen
from manyways.text.spans import Code, Segment

UNITS = ("trans-unit", "unit")
# How machine output is marked in 1.2, in 2.0 and by Trados.
MACHINE_MARKS = {"state": "needs-review-translation", "state-qualifier": "mt-suggestion"}
MACHINE_MARKS_2 = {"state": "translated", "subState": "manyways:machine"}
MACHINE_MARKS_TRADOS = {"conf": "Draft", "origin": "mt"}
_TRADOS = "{http://sdl.com/FileTypes/SdlXliff/1.0}"
_UNTRANSLATED = ("new", "needs-translation")
_CONTAINERS = ("g", "pc", "mrk")
_STARTS, _ENDS = ("bpt", "bx", "sc", "sm"), ("ept", "ex", "ec", "em")
_MEMOQ = "{MQXliff}"


class Pair(NamedTuple):
    """One segment. `holder` is the element that says what state it is in, if there is one."""

    source: Element
    target: Element | None
    holder: Element | None

    @property
    def is_translated(self) -> bool:
        """Whether the target is a translation. Tools often put the source there, or its codes."""
        target = "" if self.target is None else plain_text(self.target).strip()
        state = None if self.holder is None else self.holder.get("state")
        is_open = state in (*_UNTRANSLATED, "initial")
        return bool(target) and not (is_open and target == plain_text(self.source).strip())


def trados_entry(unit: Element, pair: Pair) -> Element | None:
    name = (pair.source.get("mid") or "").replace("_x0020_", " ")
    return next((each for each in unit.iter(f"{_TRADOS}seg") if each.get("id") == name), None)


def _is_unreviewed(unit: Element, pair: Pair) -> bool:
    holders = (each for each in (pair.holder, trados_entry(unit, pair)) if each is not None)
    marks = {key: value for holder in holders for key, value in holder.items()}
    machines = (MACHINE_MARKS, MACHINE_MARKS_2, MACHINE_MARKS_TRADOS)
    return marks.get("state") in _UNTRANSLATED or any(m.items() <= marks.items() for m in machines)


def inherited(element: Element, *keys: str) -> str | None:
    values = (each.get(key) for each in (element, *element.iterancestors()) for key in keys)
    return next(filter(None, values), None)


def languages_of(unit: Element) -> list[str | None]:
    """The languages that a unit's source and target are stated to be in."""
    target = child(unit, "target")
    return [
        inherited(unit, "source-language", "srcLang"),
        inherited(unit, "target-language", "trgLang")
        or (None if target is None else target.get(XML_LANG)),
    ]


def marked_segments(element: Element | None) -> dict[str, Element]:
    marks = [] if element is None else element.iter("{*}mrk")
    return {mark.get("mid"): mark for mark in marks if mark.get("mtype") == "seg"}


def pairs_of(unit: Element) -> list[Pair]:
    if inherited(unit, "translate") == "no":
        return []
    if name_of(unit) == "unit":
        segments = (segment for segment in unit if name_of(segment) == "segment")
        found = [Pair(child(each, "source"), child(each, "target"), each) for each in segments]
        return [pair for pair in found if pair.source is not None]
    source, target = child(unit, "source"), child(unit, "target")
    sources, targets = marked_segments(child(unit, "seg-source")), marked_segments(target)
    whole = [] if source is None else [Pair(source, target, target)]
    if not sources or (not targets and any(pair.is_translated for pair in whole)):
        return whole
    return [Pair(mark, targets.get(name), target) for name, mark in sources.items()]


def read_pairs(file: TextFile, options: ReadOptions) -> Iterator[Row]:
    seen = LanguagesSeen(options.languages)
    for unit in elements(file, UNITS):
        sides = seen.sides(languages_of(unit))
        for pair in pairs_of(unit):
            texts = plain_text(pair.source), "" if pair.target is None else plain_text(pair.target)
            if sides is None:
                yield Row(unit.sourceline, "", "", "the unit is in other languages")
            elif not pair.is_translated and texts[0].strip():
                yield Row(unit.sourceline, "", "", "the segment is not translated yet")
            elif _is_unreviewed(unit, pair):
                yield Row(unit.sourceline, "", "", "the segment is marked as an unreviewed draft")
            else:
                yield Row(unit.sourceline, texts[sides[0]], texts[sides[1]])
    seen.check(str(file))


def _parts(element: Element) -> Iterator[str | Code]:
    yield element.text or ""
    for inner in element:
        name = name_of(inner)
        if name and is_deleted(inner):
            pass
        elif name in _CONTAINERS and not _is_protected(inner):
            yield Code("open", inner, inner, is_rigid=True)
            yield from _parts(inner)
            yield Code("close", inner, inner, is_rigid=True)
        elif name in (*_STARTS, *_ENDS):
            partner = inner.get("startRef") or inner.get("rid") or inner.get("id")
            yield Code("open" if name in _STARTS else "close", inner, partner)
        elif name in ("x", "ph", *_CONTAINERS):
            yield _lone_code(inner)
        else:
            yield Code("mark", inner)
        yield inner.tail or ""


def _is_protected(element: Element) -> bool:
    return element.get("translate") == "no" or element.get("mtype") == "protected"


def _lone_code(element: Element) -> Code:
    sort = element.get("ctype") or element.get("subType") or element.get("type") or ""
    is_markup = (element.text or "").lstrip().startswith("<")
    if sort.removeprefix("xlf:") in ("lb", "pb", "fmt", "image") or is_markup:
        return Code("mark", element, gap="space")
    return Code("word", element, gap="space", in_turn=element.get("canReorder", "yes") != "yes")


def _fill(target: Element, segment: Segment) -> None:
    target.text, target[:] = None, []
    open_elements = [target]
    for part in segment:
        parent = open_elements[-1]
        if isinstance(part, str):
            if len(parent):
                parent[-1].tail = (parent[-1].tail or "") + writable(part)
            else:
                parent.text = (parent.text or "") + writable(part)
        elif not part.is_rigid:
            parent.append(copy.deepcopy(part.content))
            parent[-1].tail = None
        elif part.kind == "open":
            open_elements.append(empty_copy(part.content, parent))
        else:
            open_elements.pop()


def _new_target(after: Element) -> Element:
    target = after.makeelement(after.tag.removesuffix(name_of(after)) + "target")
    target.tail = after.tail
    after.addnext(target)
    return target


def _target_for(unit: Element, pair: Pair) -> Element | None:
    """The element to fill. None where a target has other segments, but no place for this one."""
    if pair.target is not None:
        return pair.target
    segmented, target = child(unit, "seg-source"), child(unit, "target")
    if name_of(pair.source) == "source":
        return _new_target(pair.source if segmented is None else segmented)
    if segmented is not None and not marked_segments(target):
        target = _new_target(segmented) if target is None else target
        target.text, target[:] = segmented.text, [copy.deepcopy(each) for each in segmented]
    return marked_segments(target).get(pair.source.get("mid"))


def _is_locked(unit: Element, pair: Pair) -> bool:
    entry = trados_entry(unit, pair)
    is_locked_in_trados = entry is not None and entry.get("locked") == "true"
    return (
        is_locked_in_trados
        or unit.get(f"{_MEMOQ}locked") in ("locked", "true")
        or unit.get("approved") == "yes"
    )


def _mark_as_machine_output(unit: Element, pair: Pair) -> None:
    if name_of(unit) == "unit":
        pair.source.getparent().attrib.update(MACHINE_MARKS_2)
    elif (entry := trados_entry(unit, pair)) is not None:
        entry.attrib.update(MACHINE_MARKS_TRADOS | {"origin-system": "manyways"})
    elif (target := child(unit, "target")) is not None:
        target.attrib.update(MACHINE_MARKS)
    if f"{_MEMOQ}status" in unit.attrib:
        unit.set(f"{_MEMOQ}status", "MachineTranslated")


def _unit(unit: Element, pair: Pair) -> Unit:
    names = (unit.get("resname") or unit.get("id"), pair.source.get("mid"))
    target = plain_text(pair.target) if pair.is_translated else None
    notes = tuple(note.text for note in unit.iter("{*}note") if note.text)
    key = " ".join(filter(None, names))
    return Unit(list(_parts(pair.source)), key, "", target, notes, _is_locked(unit, pair))


def open_document(file: TextFile, languages: LanguagePair, limits: Limits) -> Document:
    if root_name(file) != "xliff":
        raise InputError(f"{file} is not XLIFF. Choose another --format.")
    root = parse(file)
    holders = [each for each in root.iter() if name_of(each) in UNITS]
    places = {_unit(unit, pair): (unit, pair) for unit in holders for pair in pairs_of(unit)}

    def write(targets: Targets) -> bytes:
        for own, (segment, _) in targets.items():
            unit, pair = places[own]
            if any(segment) and (target := _target_for(unit, pair)) is not None:
                _fill(target, segment)
                _mark_as_machine_output(unit, pair)
                if XML_LANG in pair.source.attrib and XML_LANG not in target.attrib:
                    target.set(XML_LANG, languages_of(unit)[1] or languages.target)
        is_second_version = root.get("version", "").startswith("2")
        key = "trgLang" if is_second_version else "target-language"
        for element in [root] if is_second_version else root.iterchildren("{*}file"):
            element.set(key, element.get(key) or languages.target)
        return serialised(root)

    stated = dict.fromkeys(tuple(languages_of(unit)) for unit in holders)
    notices = [notice for each in stated for notice in language_notices(file, languages, each)]
    return Document(list(places), write, is_bilingual=True, notices=notices)
