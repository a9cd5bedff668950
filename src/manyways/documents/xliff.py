"""XLIFF files. Segments without a translation get one, marked as a machine's."""

import copy
from collections.abc import Iterator

from manyways.corpus import xliff
from manyways.corpus.inline_codes import is_deleted
from manyways.corpus.xml_files import XML_LANG, Element, child, name_of, parse, root_name
from manyways.documents.task import Task
from manyways.documents.trees import empty_copy, serialised, writable
from manyways.errors import InputError
from manyways.text.spans import Code, Segment

_CONTAINERS = ("g", "pc", "mrk")
_STARTS, _ENDS = ("bpt", "bx", "sc", "sm"), ("ept", "ex", "ec", "em")
_MEMOQ = "{MQXliff}"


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


def _target_for(unit: Element, pair: xliff.Pair) -> Element | None:
    """The element to fill. None where a target has other segments, but no place for this one."""
    if pair.target is not None:
        return pair.target
    segmented, target = child(unit, "seg-source"), child(unit, "target")
    if name_of(pair.source) == "source":
        return _new_target(pair.source if segmented is None else segmented)
    if segmented is not None and not xliff.marked_segments(target):
        target = _new_target(segmented) if target is None else target
        target.text, target[:] = segmented.text, [copy.deepcopy(each) for each in segmented]
    return xliff.marked_segments(target).get(pair.source.get("mid"))


def _is_locked(unit: Element, pair: xliff.Pair) -> bool:
    entry = xliff.trados_entry(unit, pair)
    is_locked_in_trados = entry is not None and entry.get("locked") == "true"
    return (
        is_locked_in_trados
        or unit.get(f"{_MEMOQ}locked") in ("locked", "true")
        or unit.get("approved") == "yes"
    )


def _mark_as_machine_output(unit: Element, pair: xliff.Pair) -> None:
    if name_of(unit) == "unit":
        pair.source.getparent().attrib.update(xliff.MACHINE_MARKS_2)
    elif (entry := xliff.trados_entry(unit, pair)) is not None:
        entry.attrib.update(xliff.MACHINE_MARKS_TRADOS | {"origin-system": "manyways"})
    elif (target := child(unit, "target")) is not None:
        target.attrib.update(xliff.MACHINE_MARKS)
    if f"{_MEMOQ}status" in unit.attrib:
        unit.set(f"{_MEMOQ}status", "MachineTranslated")


def translate(task: Task) -> bytes:
    if root_name(task.file) != "xliff":
        raise InputError(f"{task.file} is not XLIFF. Choose another --format.")
    root = parse(task.file)
    units = [each for each in root.iter() if name_of(each) in xliff.UNITS]
    for stated in {tuple(xliff.languages_of(unit)) for unit in units}:
        task.check_languages(*stated)
    pairs = [(unit, pair) for unit in units for pair in xliff.pairs_of(unit)]
    waiting = [(u, pair) for u, pair in pairs if not (pair.is_translated or _is_locked(u, pair))]
    task.report_kept(sum(pair.is_translated for _, pair in pairs))
    results = task.translate([list(_parts(pair.source)) for _, pair in waiting])
    for (unit, pair), result in zip(waiting, results, strict=True):
        if any(result) and (target := _target_for(unit, pair)) is not None:
            _fill(target, result)
            _mark_as_machine_output(unit, pair)
            if XML_LANG in pair.source.attrib and XML_LANG not in target.attrib:
                target.set(XML_LANG, xliff.languages_of(unit)[1] or task.languages.target)
    is_second_version = root.get("version", "").startswith("2")
    key = "trgLang" if is_second_version else "target-language"
    for element in [root] if is_second_version else root.iterchildren("{*}file"):
        element.set(key, element.get(key) or task.languages.target)
    return serialised(root)
