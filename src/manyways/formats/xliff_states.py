"""The review states of XLIFF's segments, in each version and dialect."""

from manyways.formats.inline_codes import plain_text
from manyways.formats.xliff_units import (
    MACHINE_MARKS,
    MACHINE_MARKS_2,
    MACHINE_MARKS_TRADOS,
    Pair,
    pairs_of,
    trados_entry,
)
from manyways.formats.xml_files import Element, child, name_of

_MEMOQ = "{MQXliff}"


def is_locked(unit: Element, pair: Pair) -> bool:
    entry = trados_entry(unit, pair)
    is_locked_in_trados = entry is not None and entry.get("locked") == "true"
    return (
        is_locked_in_trados
        or unit.get(f"{_MEMOQ}locked") in ("locked", "true")
        or unit.get("approved") == "yes"
    )


def mark_as_machine_output(unit: Element, pair: Pair) -> None:
    if name_of(unit) == "unit":
        pair.source.getparent().attrib.update(MACHINE_MARKS_2)
    elif (entry := trados_entry(unit, pair)) is not None:
        entry.attrib.update(MACHINE_MARKS_TRADOS | {"origin-system": "manyways"})
    elif (target := child(unit, "target")) is not None:
        target.attrib.update(MACHINE_MARKS)
    if f"{_MEMOQ}status" in unit.attrib:
        unit.set(f"{_MEMOQ}status", "MachineTranslated")


def mark_as_untranslated(unit: Element, pair: Pair) -> None:
    if name_of(unit) == "unit":
        pair.source.getparent().attrib.pop("subState", None)
        pair.source.getparent().set("state", "initial")
        return
    target, is_trados = child(unit, "target"), trados_entry(unit, pair) is not None
    # The state is that of the whole unit, whose other segments may be translated.
    if not is_trados and target is not None and target.get("state") != MACHINE_MARKS["state"]:
        target.set("state", "needs-translation")


def mark_as_translated(unit: Element, pair: Pair) -> None:
    """Mark a segment that a person has confirmed, and in 1.2 its unit once that is whole."""
    if name_of(unit) == "unit":
        pair.source.getparent().attrib.pop("subState", None)
        pair.source.getparent().set("state", "translated")
    elif (entry := trados_entry(unit, pair)) is not None:
        entry.attrib.pop("origin-system", None)
        entry.attrib.update({"conf": "Translated", "origin": "interactive"})
    elif (target := child(unit, "target")) is not None:
        # A segment that was not filled holds a copy of its source.
        others = (own for own in pairs_of(unit) if own.source is not pair.source)
        is_whole = all(plain_text(own.target) not in ("", plain_text(own.source)) for own in others)
        target.attrib.pop("state-qualifier", None)
        target.set("state", "translated" if is_whole else "needs-translation")
        if is_whole and f"{_MEMOQ}status" in unit.attrib:
            unit.set(f"{_MEMOQ}status", "ManuallyConfirmed")
