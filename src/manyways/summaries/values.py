"""The number in a cell, and the ways in which a text may spell a cell's value."""

from contextlib import suppress
from datetime import date
from functools import cache, lru_cache
from typing import NamedTuple

import regex
from babel import Locale, UnknownLocaleError
from babel.dates import format_date, format_skeleton
from babel.numbers import format_decimal, get_group_symbol
from num2words import num2words

from manyways.text.languages import base_language

TRUTH_VALUES = frozenset({"yes", "no", "true", "false"})
ORDINALS = ("ordinal", "ordinal_num")
_AMOUNT = regex.compile(
    r"(?P<sign>[-+−]?)\p{Sc}? ?(?P<inner_sign>[-−]?)"
    r"(?P<digits>\d{1,3}(?P<group>[,.\s'’])\d{3}(?:(?P=group)\d{3}){0,3}(?:(?!(?P=group))[.,]\d+)?"
    r"|\d{1,15}(?:[.,]\d+)?)"
    r"(?: ?[%°\p{Sc}]\p{L}?| ?(?!st$|nd$|rd$|th$|am$|pm$)\p{Ll}{1,3}(?:/\p{Ll})?)?"
)
# A result in one cell, as in 4-1 or 4:1, but not a time.
SCORE = regex.compile(r"(\d{1,3})( ?[-–] ?|:(?!\d\d$))(\d{1,3})")
_ISO_DATE = regex.compile(r"(\d{4}-\d\d-\d\d)(?:[ T]00:00(?::00)?)?")


class Amount(NamedTuple):
    """A number, and its digits as they were written, without any sign or unit."""

    number: float
    digits: str


@cache
def _locale(language: str) -> Locale:
    with suppress(ValueError, UnknownLocaleError):
        return Locale.parse(base_language(language))
    return Locale("en")


@lru_cache(1 << 14)
def amount_in(value: str, language: str) -> Amount | None:
    """Read a value such as `-3`, `19,9`, `$1,250` or `45%`. The language decides on `1.250`."""
    if not (found := _AMOUNT.fullmatch(value)):
        return None
    plain, group = found["digits"], found["group"]
    is_unclear = group in (".", ",") and sum(map(str.isdigit, plain)) == len(plain) - 1
    if is_unclear and (plain[0] == "0" or group != get_group_symbol(_locale(language))):
        group = None
    number = float((plain.replace(group, "") if group else plain).replace(",", "."))
    is_negative = found["sign"] in ("-", "−") or bool(found["inner_sign"])
    return Amount(0 - number if is_negative else number, found["digits"])


def spelt_out(number: int, language: str, form: str = "cardinal") -> str | None:
    try:
        return num2words(number, lang=base_language(language), to=form)
    except (NotImplementedError, AttributeError):  # The second, for a form that it lacks.
        return None


@lru_cache(1 << 14)
def spellings(value: str, language: str) -> dict[str, str]:
    """Return a value's spellings by the names of their forms. The form "" is the cell's own."""
    if amount := amount_in(value, language):
        return {"": value, **_of_a_number(amount, language)}
    forms, words = {"": value, "lower": value.lower()}, value.split()
    forms["title"] = value.title() if value.isupper() or value.islower() else value
    if found := _ISO_DATE.fullmatch(value):
        with suppress(ValueError):
            return forms | _of_a_date(date.fromisoformat(found[1]), _locale(language))
    if score := SCORE.fullmatch(value):
        return {"": value, "reversed": "".join(score.groups()[::-1])}
    if value[0].isupper() and words[-1][0].isupper():
        forms |= {"last": words[-1], "first": words[0]}
    return forms


def _of_a_number(amount: Amount, language: str) -> dict[str, str]:
    number, digits = amount
    decimals = len(digits) - len(digits.rstrip("0123456789"))
    has_decimals = not digits.isdecimal() and (decimals != 3 or not number.is_integer())
    pattern = "#,##0" + ("." + "0" * decimals if has_decimals else "")
    local = format_decimal(abs(number), pattern, locale=_locale(language))
    forms = {"bare": "-" * (number < 0) + digits, "local": "-" * (number < 0) + local}
    if number < 0:  # As in "fell 3%".
        forms |= {"unsigned": digits, "local unsigned": local}
    elif number.is_integer() and 1 <= number < 200:
        forms |= {
            form: str(own) for form in ORDINALS if (own := spelt_out(int(number), language, form))
        }
    return forms


def _of_a_date(day: date, locale: Locale) -> dict[str, str]:
    patterns = ("long", "d MMMM y", "d MMMM", "EEEE")
    forms = {pattern: format_date(day, pattern, locale) for pattern in patterns}
    return forms | {"day and month": format_skeleton("MMMMd", day, locale=locale)}
