"""An entry of a PO file as units, and their translations as an entry that gettext accepts."""

import re
from collections.abc import Sequence
from dataclasses import replace

import polib

from manyways.formats.accelerators import Accelerator, Accelerators
from manyways.formats.document import Targets, Unit
from manyways.formats.messages import (
    count_in,
    field_pattern,
    have_same_fields,
    is_field,
    with_fields,
    with_gaps,
)
from manyways.formats.plurals import PluralForm
from manyways.text.spans import Code, Segment, joined, with_codes

# Programs show this message's translation as the names of their translators.
CREDITS = ("translator-credits", "translator_credits", "Your names", "Your emails")
_LEFT_OUT = "Left untranslated, since the translation had other format fields."


class Entry:
    """`units` has the message, or each of its plural forms, without accelerator marks."""

    def __init__(
        self, entry: polib.POEntry, forms: Sequence[PluralForm], accelerators: Accelerators
    ) -> None:
        self.entry, self._fields, self._accelerators = (
            entry,
            field_pattern(entry.flags),
            accelerators,
        )
        self.units: dict[Unit, Accelerator | None] = {}
        if not entry.msgid_plural:
            self._add(entry.msgid, "", entry.msgstr or None, ())
        elif any(entry.msgstr_plural.values()):
            for number, target in sorted(entry.msgstr_plural.items()):
                is_singular = number < len(forms) and forms[number].has_one
                self._add(
                    entry.msgid if is_singular else entry.msgid_plural, str(number), target, ()
                )
        else:
            has_number = have_same_fields(entry.msgid, entry.msgid_plural, self._fields)
            for number, form in enumerate(forms):
                text = entry.msgid if form.takes_singular(has_number) else entry.msgid_plural
                self._add(text, str(number), None, form.examples)

    def _add(self, text: str, variant: str, target: str | None, examples: tuple[str, ...]) -> None:
        entry = self.entry
        if "java-format" in entry.flags:
            text = text.replace("''", "'")
        segment, accelerator = self._accelerators.take_out(with_fields(text, self._fields))
        segment = with_gaps(segment)
        if examples and not self._fields:
            segment = _with_found_fields(segment)
        unit = Unit(
            segment,
            f"{entry.msgctxt}\x04{entry.msgid}" if entry.msgctxt else entry.msgid,
            variant,
            target,
            notes=tuple(filter(None, [entry.comment, entry.tcomment])),
            is_locked=entry.msgid in CREDITS,
            count=count_in(segment, entry.msgid, entry.msgid_plural, examples),
        )
        self.units[unit] = accelerator

    def fill(self, targets: Targets) -> bool:
        """Write the translations and their notes, unless a program could not fill them."""
        entry = self.entry
        texts = [self._written(unit, targets[unit].segment) for unit in self.units]
        sources = (joined(unit.source) for unit in self.units)
        fits = not self._fields or all(
            have_same_fields(*pair, self._fields) for pair in zip(sources, texts, strict=True)
        )
        notes = dict.fromkeys(note for unit in self.units for note in targets[unit].notes)
        comments = [f"manyways: {note}" for note in (notes if fits else [_LEFT_OUT])]
        old = entry.tcomment.splitlines() if entry.tcomment else []
        entry.tcomment = "\n".join([*old, *(each for each in comments if each not in old)])
        if not fits:
            texts = [""] * len(texts)
        elif all(targets[unit].is_confirmed for unit in self.units):
            entry.flags = [flag for flag in entry.flags if flag != "fuzzy"]
        elif not entry.fuzzy:
            entry.flags.insert(0, "fuzzy")
        if entry.msgid_plural:
            entry.msgstr_plural = dict(enumerate(texts))
        else:
            entry.msgstr = texts[0]
        return fits

    def _written(self, unit: Unit, segment: Segment) -> str:
        """A translation with its accelerator, and with what would be read as a field escaped."""
        if accelerator := self.units[unit]:
            segment = accelerator.put_into(segment)
        text = joined(segment)
        if self._fields and self._fields.fullmatch("%%"):
            own = [re.escape(found[0]) for found in self._fields.finditer(joined(unit.source))]
            kept = "|".join([*sorted(own, key=len, reverse=True), r"%%|%\d+\$", "%"])
            text = re.sub(kept, lambda found: "%%" if found[0] == "%" else found[0], text)
        return re.sub("'+", "''", text) if "java-format" in self.entry.flags else text


def _with_found_fields(segment: Segment) -> Segment:
    """The segment with codes for what looks like a field, where no flag says what is one."""
    parts = (p for part in segment for p in (with_codes(part) if isinstance(part, str) else [part]))
    return [
        replace(part, is_text=False) if isinstance(part, Code) and is_field(part) else part
        for part in parts
    ]
