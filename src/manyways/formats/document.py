"""A document as data: its units of text, and a way to write their translations back."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from manyways.errors import InputError
from manyways.formats.lines import TextFile, clean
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
    `target` is the translation that the file has already.
    """

    source: Segment
    key: str = ""
    variant: str = ""
    target: str | None = None
    notes: tuple[str, ...] = ()
    is_locked: bool = False

    @property
    def text(self) -> str:
        return text_of(self.source)


class Target(NamedTuple):
    """A unit's new translation, with notes for the formats that have a place for them."""

    segment: Segment
    notes: tuple[str, ...] = ()


Targets = Mapping[Unit, Target]


@dataclass(frozen=True)
class Document:
    """`write` gives the file with the targets in their units' places. It may be called once.

    A bilingual file keeps its sources beside them. Units `in_a_row` are context for each other.
    """

    units: list[Unit]
    write: Callable[[Targets], bytes]
    is_bilingual: bool = False
    in_a_row: bool = True
    notices: Sequence[str] = ()

    def translated(self, translate: Callable[[Sequence[Segment], bool], list[Target]]) -> bytes:
        """Write the file with a translation of each unit that lacks one."""
        units = [unit for unit in self.units if unit.target is None and not unit.is_locked]
        targets = translate([unit.source for unit in units], self.in_a_row)
        return self.write(dict(zip(units, targets, strict=True)))


def changed(targets: Targets, unit: Unit) -> Segment | None:
    """A unit's translation, or None where the file's own bytes can stay."""
    segment = targets[unit].segment if unit in targets else None
    return None if segment == unit.source else segment


def text_of(segment: Segment) -> str:
    """A segment as people read it: with its fields, but without a file's markup."""
    parts = (
        part
        if isinstance(part, str)
        else part.content
        if isinstance(part.content, str)
        else " " * (part.gap != "none")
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
