"""A document as data: its units of text, and a way to write their translations back."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from manyways.errors import InputError
from manyways.formats.lines import TextFile, clean
from manyways.formats.plurals import Count
from manyways.text.languages import LanguagePair, best_matches
from manyways.text.spans import Segment


class Limits(NamedTuple):
    """How large a document may be. Tags and lines take far more memory than their bytes."""

    most_bytes: int = 200 << 20
    most_tags: int = 5_000_000

    def check(self, file: TextFile, chunks: Iterable[bytes]) -> None:
        if sum(chunk.count(b"<") + chunk.count(b"\n") for chunk in chunks) > self.most_tags:
            raise InputError(
                f"{file} is over the limit of {self.most_tags:,} tags and lines. Divide it."
            )


@dataclass(frozen=True, eq=False)
class Unit:
    """What is translated as one: a paragraph, a cue or a message. A blank one ends a passage.

    The units of one message share its `key`, and each is a `variant`, such as a plural form.
    `target` is the translation that the file has already. `count` is what selects a plural form.
    `times` are a subtitle's start and end, in seconds.
    """

    source: Segment
    key: str = ""
    variant: str = ""
    target: str | None = None
    notes: tuple[str, ...] = ()
    is_locked: bool = False
    count: Count | None = None
    times: tuple[float, float] | None = None

    @property
    def is_open(self) -> bool:
        """Whether it waits for a translation."""
        return self.target is None and not self.is_locked

    @property
    def text(self) -> str:
        return text_of(self.source)


class Target(NamedTuple):
    """A unit's new translation, with notes for the formats that have a place for them.

    One that a person has confirmed is written as finished, where a format has review states.
    """

    segment: Segment
    notes: tuple[str, ...] = ()
    is_confirmed: bool = False


Targets = Mapping[Unit, Target]
# It is told whether the segments are context for each other.
Translate = Callable[[Sequence[Segment], bool], list[Target]]
_NO_NUMBER = "The model could not be shown a number for this plural form. Check its endings."


@dataclass(frozen=True)
class Document:
    """`write` gives the file with the targets in their units' places. It may be called once.

    A bilingual file keeps its sources beside them. Units `in_a_row` are context for each other.
    `drops_notes` is for a bilingual file that has no place for its targets' notes.
    """

    units: list[Unit]
    write: Callable[[Targets], bytes]
    is_bilingual: bool = False
    in_a_row: bool = True
    notices: Sequence[str] = ()
    drops_notes: bool = False

    def targets(self, translate: Translate) -> dict[Unit, Target]:
        """A translation of each unit that lacks one."""
        units = [unit for unit in self.units if unit.is_open]
        found = _plural_targets(units, translate)
        rest = [unit for unit in units if unit not in found]
        for unit, target in zip(
            rest, translate([u.source for u in rest], self.in_a_row), strict=True
        ):
            found[unit] = (
                target._replace(notes=(*target.notes, _NO_NUMBER)) if unit.count else target
            )
        return {unit: found[unit] for unit in units}

    def translated(self, translate: Translate) -> bytes:
        """The file with a translation of each unit that lacked one."""
        return self.write(self.targets(translate))


def _plural_targets(units: list[Unit], translate: Translate) -> dict[Unit, Target]:
    """Translate plural forms with one example number after another, until it comes through."""
    found: dict[Unit, Target] = {}
    waiting = {unit: unit.count for unit in units if unit.count}
    for turn in count():
        waiting = {u: own for u, own in waiting.items() if u not in found and own.examples[turn:]}
        if not waiting:
            break
        examples = [own.with_example(unit.source, turn) for unit, own in waiting.items()]
        for (unit, own), target in zip(waiting.items(), translate(examples, False), strict=True):
            if segment := own.with_field(unit.source, target.segment, turn):
                found[unit] = Target(segment, target.notes)
    return found


def changed(targets: Targets, unit: Unit) -> Segment | None:
    """A unit's translation, or None where the file's own bytes can stay."""
    segment = targets[unit].segment if unit in targets else None
    return None if segment == unit.source else segment


def text_of(segment: Segment) -> str:
    """A segment as people read it: with its fields, but without a file's markup.

    A code whose content is not text may say how it is `shown`, as inline code does.
    """
    parts = (
        part
        if isinstance(part, str)
        else part.content
        if isinstance(part.content, str)
        else getattr(part.content, "shown", "") or " " * (part.gap != "none")
        for part in segment
    )
    return clean("".join(parts))


def language_notices(file: TextFile, own: LanguagePair, stated: Sequence[str | None]) -> list[str]:
    """Where a file states other languages, which is too often wrong to refuse it for."""
    return [
        f"{file} is to be translated {way} {label}, but the model translates {way} {tag}."
        for label, tag, way in zip(stated, (own.source, own.target), ("from", "into"), strict=True)
        if label and not best_matches(tag, [label])
    ]


def check_language(name: str, stated: str | None, languages: LanguagePair) -> None:
    """Refuse an existing translation that states another language than the model's target."""
    if stated and not best_matches(languages.target, [stated.partition("@")[0]]):
        raise InputError(
            f"{name} is in '{stated}', but the model translates into {languages.target}. "
            "Name the translation into that language."
        )
