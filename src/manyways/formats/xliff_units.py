"""XLIFF's units: their segments, languages and states, in each version and dialect."""

from typing import NamedTuple

from manyways.formats.inline_codes import plain_text
from manyways.formats.xml_files import XML_LANG, Element, child, name_of

UNITS = ("trans-unit", "unit")
# How machine output is marked in 1.2, in 2.0 and by Trados.
MACHINE_MARKS = {"state": "needs-review-translation", "state-qualifier": "mt-suggestion"}
MACHINE_MARKS_2 = {"state": "translated", "subState": "manyways:machine"}
MACHINE_MARKS_TRADOS = {"conf": "Draft", "origin": "mt"}
_TRADOS = "{http://sdl.com/FileTypes/SdlXliff/1.0}"
_UNTRANSLATED = ("new", "needs-translation")


class Pair(NamedTuple):
    """One segment. `holder` is the element that says what state it is in, if there is one."""

    source: Element
    target: Element | None
    holder: Element | None

    @property
    def is_translated(self) -> bool:
        """Whether the target is a translation. Tools often put the source there, or its codes."""
        target = plain_text(self.target).strip()
        state = None if self.holder is None else self.holder.get("state")
        is_open = state in (*_UNTRANSLATED, "initial")
        return bool(target) and not (is_open and target == plain_text(self.source).strip())


def trados_entry(unit: Element, pair: Pair) -> Element | None:
    name = (pair.source.get("mid") or "").replace("_x0020_", " ")
    return next((each for each in unit.iter(f"{_TRADOS}seg") if each.get("id") == name), None)


def is_unreviewed(unit: Element, pair: Pair) -> bool:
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
