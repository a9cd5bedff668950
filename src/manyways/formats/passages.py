"""Stretches of a marked-up text file, each written back in its place. Other bytes stay."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from manyways.formats.document import Targets, Unit, changed
from manyways.text.spans import Code, Segment


class Translatable(Protocol):
    """A stretch of a file that has units, and can be written with their translations."""

    def units(self) -> Iterator[Unit]: ...

    def written(self, targets: Targets) -> str: ...


@dataclass(frozen=True)
class Markup:
    """What a code holds: the file's own syntax. A note or a picture has text `inside` as well."""

    start: str
    inside: "Passage | None" = None
    end: str = ""

    def written(self, targets: Targets) -> str:
        return self.start + (self.inside.written(targets) if self.inside else "") + self.end


@dataclass(frozen=True)
class Passage:
    """A unit, with the file's text for it and a way to write another in the file's syntax."""

    unit: Unit
    original: str
    syntax: Callable[[Segment, Targets], str]

    def units(self) -> Iterator[Unit]:
        """Its own unit, and those inside its codes."""
        yield self.unit
        for part in self.unit.source:
            if isinstance(part, Code) and isinstance(part.content, Markup) and part.content.inside:
                yield from part.content.inside.units()

    def written(self, targets: Targets) -> str:
        if not any(changed(targets, unit) for unit in self.units()):
            return self.original
        return self.syntax(changed(targets, self.unit) or self.unit.source, targets)


class Placed(NamedTuple):
    """A stretch, and where it lies in the file's text."""

    start: int
    end: int
    content: Translatable


def units_of(stretches: Iterable[Placed]) -> list[Unit]:
    return [unit for stretch in stretches for unit in stretch.content.units()]


def spliced(text: str, stretches: Iterable[Placed], targets: Targets) -> str:
    """The text with each stretch translated. They must be in order, and not overlap."""
    parts, done = [], 0
    for start, end, content in stretches:
        parts += [text[done:start], content.written(targets)]
        done = end
    return "".join([*parts, text[done:]])
