"""Plural forms. A model cannot tell them apart by a field, so each is translated with a number."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from decimal import Decimal
from typing import TypeVar

from manyways.text.spans import Code, Segment

Form = TypeVar("Form", bound=Hashable)

# Models spell small numbers out, so larger ones are tried first.
_NUMBERS = (*range(21, 200), *range(2, 21), 1, 0)
_RARE_NUMBERS = (1_000_000, Decimal("1.5"))
_MOST_TRIES = 3
_NUMBER = re.compile(r"\d+(?:[.,٫٬]\d+|[ \xa0\u202f]\d{3}\b)*")


@dataclass(frozen=True)
class PluralForm:
    """A form of the target language. `examples` are numbers that select it, if it needs any."""

    examples: tuple[str, ...]
    is_only_one: bool
    has_one: bool

    def takes_singular(self, singular_has_number: bool) -> bool:
        """Whether the source's singular suits it. "One file" does not, where 21 has that form."""
        return self.is_only_one or (self.has_one and singular_has_number and not self.examples)


def plural_forms(form_of: Callable[..., Form], fractions: bool = False) -> dict[Form, PluralForm]:
    """The forms that a language's rule gives. A plain singular and plural need no examples."""
    numbers: dict[Form, list[int | Decimal]] = defaultdict(list)
    for number in _NUMBERS:
        numbers[form_of(number)].append(number)
    usual = list(numbers)
    for rare in _RARE_NUMBERS[: 1 + fractions]:
        numbers.setdefault(form_of(rare), [rare])
    return {
        form: PluralForm(
            tuple(map(str, own[:_MOST_TRIES])) if len(usual) > 2 or form not in usual else (),
            is_only_one=1 in own and set(own) <= {0, 1},
            has_one=1 in own and len(usual) > 1,
        )
        for form, own in numbers.items()
    }


@dataclass(frozen=True)
class Count:
    """The field of a message that holds its number, and numbers to try in its place."""

    field: Code
    examples: tuple[str, ...]

    def with_example(self, segment: Segment, turn: int) -> Segment:
        return [self.examples[turn] if part is self.field else part for part in segment]

    def with_field(self, source: Segment, translation: Segment, turn: int) -> Segment | None:
        """An example's translation with the field back, or None if its place is in doubt."""
        digits = _digits(self.examples[turn])
        places = [
            (index, found)
            for index, part in enumerate(translation)
            if isinstance(part, str)
            for found in _NUMBER.finditer(part)
            if _digits(found[0]) == digits
        ]
        if len(places) != 1:
            return None
        ((index, found),) = places
        parts = found.string[: found.start()], self.field, found.string[found.end() :]
        restored = [*translation[:index], *parts, *translation[index + 1 :]]
        return restored if _in_turn(restored) == _in_turn(source) else None


def _digits(number: str) -> list[int]:
    return [unicodedata.digit(each) for each in number if each.isdecimal()]


def _in_turn(segment: Segment) -> list[str]:
    return [part.content for part in segment if isinstance(part, Code) and part.in_turn]
