"""XLIFF 1.2 and 2.0, with what Trados, memoQ and Wordfast add.

A segment without a translation gets one, marked as a machine's.
"""

import copy
import re
from collections.abc import Iterator

from manyways.errors import InputError
from manyways.formats.document import Document, Limits, Targets, Unit, language_notices, text_of
from manyways.formats.inline_codes import is_deleted, plain_text
from manyways.formats.language_labels import LanguagesSeen, labels_in_xml
from manyways.formats.lines import TextFile
from manyways.formats.messages import with_gaps
from manyways.formats.recognition import root_name
from manyways.formats.rows import ReadOptions, Row
from manyways.formats.xliff_states import (
    is_locked,
    mark_as_machine_output,
    mark_as_translated,
    mark_as_untranslated,
)
from manyways.formats.xliff_units import (
    UNITS,
    Pair,
    inherited,
    is_unreviewed,
    languages_of,
    marked_segments,
    pairs_of,
)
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
from manyways.text.languages import LanguagePair
from manyways.text.spans import Code, Segment

_CONTAINERS = ("g", "pc", "mrk")
_STARTS, _ENDS = ("bpt", "bx", "sc", "sm"), ("ept", "ex", "ec", "em")
_XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


def read_pairs(file: TextFile, options: ReadOptions) -> Iterator[Row]:
    seen = LanguagesSeen(options.languages, labels_in_xml(file))
    for unit in elements(file, UNITS):
        sides = seen.sides(languages_of(unit))
        for pair in pairs_of(unit):
            texts = [
                plain_text(side, options.use == "memory") for side in (pair.source, pair.target)
            ]
            if sides is None:
                yield Row(unit.sourceline, "", "", "the unit is in other languages")
            elif not pair.is_translated and texts[0].strip():
                yield Row(unit.sourceline, "", "", "the segment is not translated yet")
            elif is_unreviewed(unit, pair):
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


def _with_spans_protected(parts: Iterator[str | Code], protecting: set[str]) -> Segment:
    """Make words of the text between `<sm translate="no"/>` and its `<em/>`.

    `protecting` holds the ids of the spans that are open, since one may end in a later segment.
    """
    segment: Segment = []
    for part in filter(None, parts):
        name = "" if isinstance(part, str) else name_of(part.content)
        if isinstance(part, str):
            word = (
                re.fullmatch(r"(\s*)(.*\S)(\s*)", part, re.DOTALL)
                if protecting and part.strip()
                else None
            )
            segment += filter(None, [word[1], Code("word", word[2]), word[3]]) if word else [part]
        elif name == "sm" and _is_protected(part.content):
            protecting.add(str(part.name))
            segment.append(part)
        elif name == "em" and part.name in protecting:
            protecting.remove(str(part.name))
            opener = segment[-2] if len(segment) > 1 else None
            if isinstance(opener, Code) and (opener.kind, opener.name) == ("open", part.name):
                segment[-2:] = [Code("word", [*segment[-2:], part])]
            else:
                segment.append(part)
        else:
            segment.append(part)
    return segment


def _ungrouped(segment: Segment) -> Iterator[str | Code]:
    """The parts to write: text, and codes that hold an element."""
    for part in segment:
        if isinstance(part, Code) and isinstance(part.content, list):
            yield from _ungrouped(part.content)
        else:
            yield part.content if isinstance(part, Code) and isinstance(part.content, str) else part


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
    for part in _ungrouped(segment):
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


def _add_note(unit: Element, text: str) -> None:
    def made(name: str, attributes: dict[str, str]) -> Element:
        return unit.makeelement(unit.tag.removesuffix(name_of(unit)) + name, attributes)

    if name_of(unit) == "unit":
        if (notes := child(unit, "notes")) is None:
            later = (
                each for each in unit if name_of(each) in ("originalData", "segment", "ignorable")
            )
            next(later).addprevious(notes := made("notes", {}))
        notes.append(note := made("note", {"category": "manyways", "appliesTo": "target"}))
    else:
        last = [each for each in unit if name_of(each) in ("target", "note")][-1]
        last.addnext(note := made("note", {"from": "manyways", "annotates": "target"}))
    note.text = writable(text)


def _units(unit: Element) -> Iterator[tuple[Unit, Pair]]:
    notes, protecting = tuple(note.text for note in unit.iter("{*}note") if note.text), set[str]()
    pairs = pairs_of(unit)
    for number, pair in enumerate(pairs, 1):
        names = (unit.get("resname") or unit.get("id"), str(number) if len(pairs) > 1 else "")
        key = " ".join(filter(None, names))
        source = _with_spans_protected(_parts(pair.source), protecting)
        if inherited(pair.source, _XML_SPACE) == "preserve":
            source = with_gaps(source)
        target = plain_text(pair.target) if pair.is_translated else None
        yield Unit(source, key, "", target, notes, is_locked(unit, pair)), pair


def open_document(file: TextFile, languages: LanguagePair, limits: Limits) -> Document:
    if root_name(file) != "xliff":
        raise InputError(f"{file} is not XLIFF. Choose another --format.")
    root = parse(file)
    holders = [each for each in root.iter() if name_of(each) in UNITS]
    places = {own: (unit, pair) for unit in holders for own, pair in _units(unit)}

    def write(targets: Targets) -> bytes:
        if not targets:
            with file.opened() as stream:
                return stream.read()
        # A state may be a whole unit's, so a draft in it must have the last word.
        for own in sorted(targets, key=lambda own: not targets[own].is_confirmed):
            segment, notes, is_confirmed = targets[own]
            unit, pair = places[own]
            if any(segment) and (target := _target_for(unit, pair)) is not None:
                _fill(target, segment)
                words = (part for part in segment if isinstance(part, str))
                if is_confirmed:
                    mark_as_translated(unit, pair)
                elif text_of(segment) == own.text and any(c.isalpha() for w in words for c in w):
                    mark_as_untranslated(unit, pair)
                else:
                    mark_as_machine_output(unit, pair)
                for note in notes:
                    _add_note(unit, note)
                if _XML_SPACE in pair.source.attrib:
                    target.set(_XML_SPACE, pair.source.get(_XML_SPACE))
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
