"""Plural forms. A model cannot tell them apart by a field, so each is translated with a number."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import TypeVar

from manyways.text.spans import Code, Segment

Form = TypeVar("Form", bound=Hashable)

CATEGORIES = ("zero", "one", "two", "few", "many", "other")
# Models spell small numbers out, so larger ones are tried first.
_NUMBERS = (*range(21, 200), *range(2, 21), 1, 0)
_RARE_NUMBERS = (1_000_000, Decimal("1.5"))
_MOST_TRIES = 3
_NUMBER = re.compile(r"\d+(?:[.,٫٬]\d+|[ \xa0\u202f]\d{3}\b)*")


@dataclass(frozen=True)
class PluralForm:
    """A form of the target language. `examples` are numbers that select it, if it needs any.

    `only` is its number, if it has just one. One that `is_rare` is for millions or fractions.
    """

    examples: tuple[str, ...]
    is_only_one: bool
    has_one: bool
    only: int | None = None
    is_rare: bool = False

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
            only=int(own[0]) if len(own) == 1 and form in usual else None,
            is_rare=form not in usual,
        )
        for form, own in numbers.items()
    }


@lru_cache
def cldr_forms(language: str, ordinal: bool = False) -> dict[str, PluralForm] | None:
    """A language's CLDR categories in their order, or None if CLDR does not have it."""
    from babel import Locale, UnknownLocaleError  # noqa: PLC0415 (plain text starts without it)

    base = language.partition("-")[0]
    for tag in (language, base) if base != "und" else ():
        try:
            locale = Locale.parse(tag, sep="-")
        except (UnknownLocaleError, ValueError):
            continue
        rule = locale.ordinal_form if ordinal else locale.plural_form
        # A locale without rules gives `other` for every number, as Japanese does.
        forms = plural_forms(rule, fractions=not ordinal)
        return {category: forms[category] for category in CATEGORIES if category in forms}
    return None


def form_sources(
    forms: Mapping[str, PluralForm], given: Collection[str], singular_has_number: bool
) -> dict[str, str]:
    """For each category of the target, the `given` one of the source to translate it from."""

    def suits(category: str, form: PluralForm) -> bool:
        if len(forms) > 2 and set(forms) == set(given):
            return True
        if category == "one":
            return form.takes_singular(singular_has_number)
        return category != "zero" or form.only == 0

    return {c: c if c in given and suits(c, form) else "other" for c, form in forms.items()}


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
