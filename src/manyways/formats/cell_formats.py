"""The text that a spreadsheet shows for a cell's value, under the cell's number format."""

import datetime
import re
from contextlib import suppress
from decimal import ROUND_HALF_UP, Decimal, localcontext
from fractions import Fraction

from babel.dates import format_datetime
from babel.numbers import format_decimal

_LITERAL = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[(?![hms]+\])[^\]]*\]|[_*].')
_DATE_FIELD = re.compile(r"(?i)AM/PM|A/P|\[h+\]|y+|m+|d+|h+|s+")
_DIGITS = re.compile(r"(?=[.,]*[0#?])[0#?,.]+(?:[eE][-+]0+)?")
_FRACTION = re.compile(r"([#0]+ +)?[#?0]+/([#?]+|\d+)")
# Literal text stands as these while the fields around it are filled.
_FIRST_STAND_IN = 0xF0000


def shown_text(value: object, number_format: str) -> str:
    """Render a number, a date, a time or a duration."""
    literals: dict[int, str] = {}

    def stand_in(found: re.Match[str]) -> str:
        literals[key := _FIRST_STAND_IN + len(literals)] = "".join(filter(None, found.groups()))
        return chr(key)

    sections = _LITERAL.sub(stand_in, number_format[:255]).split(";")
    with suppress(ValueError, ArithmeticError):
        if not isinstance(value, int | float):
            return _date(value, sections[0]).translate(literals)
        # Further sections are for negative numbers and for zero, and write their own signs.
        own = 1 if value < 0 else 2 if value == 0 else 0
        if own < len(sections) and sections[own] != "@":
            return _number(abs(value), sections[own]).translate(literals)
        return "-" * (value < 0) + _number(abs(value), sections[0]).translate(literals)
    return str(value)


def _number(value: float, pattern: str) -> str:
    number = Decimal(f"{value:.15g}") * 100 ** pattern.count("%")
    if fraction := _FRACTION.search(pattern):
        whole, size = int(number) if fraction[1] else 0, fraction[2]
        rest = Fraction(number - whole).limit_denominator(10 ** len(size) - 1)
        part = f"{round((number - whole) * int(size))}/{size}" if size.isdigit() else str(rest)
        return pattern.replace(fraction[0], f"{whole or ''} {part}".strip() if rest else str(whole))
    groups = list(_DIGITS.finditer(pattern))
    if not groups:
        return re.sub(r"(?i)general|@", f"{number:f}", pattern)
    if len(groups) > 1:  # As in a telephone number, 000-0000, which is filled from the right.
        digits, first = list(f"{number:.0f}"), groups[0].start()
        marks = list(pattern)
        for place in reversed(range(len(marks))):
            if marks[place] in "0#?":
                marks[place] = digits.pop() if digits else "0" * (marks[place] == "0")
        return "".join([*marks[:first], *digits, *marks[first:]])
    own = groups[0][0].replace("?", "#").upper()
    number /= 1000 ** (len(own) - len(own.rstrip(",")))
    with localcontext(rounding=ROUND_HALF_UP):
        return pattern.replace(groups[0][0], format_decimal(number, own.rstrip(","), "en"))


def _date(value: object, pattern: str) -> str:
    start = datetime.datetime(1900, 1, 1)
    if isinstance(value, datetime.timedelta):
        moment = start + value
    elif isinstance(value, datetime.time):
        moment = datetime.datetime.combine(start, value)
    elif isinstance(value, datetime.date):
        moment = datetime.datetime(*value.timetuple()[:6])
    else:
        return str(value)
    # Excel stores this for the short date of the user's own country, which the file does not name.
    pattern = "yyyy-mm-dd" if pattern == "mm-dd-yy" else pattern
    fields = [field.lower() for field in _DATE_FIELD.findall(pattern)]
    neighbours = zip(["", *fields], fields, [*fields[1:], ""], strict=False)

    def filled(_: re.Match[str]) -> str:
        before, field, after = next(neighbours)
        if field[0] == "[":
            return str((moment - start) // datetime.timedelta(hours=1))
        if field[0] == "m" and not (len(field) < 3 and ("h" in before or "s" in after)):
            field = field.upper()[:5]
        elif field[0] == "h" and not {"am/pm", "a/p"} & {*fields}:
            field = field.upper()[:2]
        elif field[0] == "d" and len(field) > 2:
            field = "E" * min(len(field), 4)
        return format_datetime(moment, "a" if field[0] == "a" else field, locale="en")

    return _DATE_FIELD.sub(filled, pattern)
