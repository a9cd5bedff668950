"""Checking that a program can fill a translation as it fills its message."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from manyways.formats.messages import with_fields
from manyways.text.layout import merged
from manyways.text.spans import Code, Segment

JAVA_PRINTF = r"%[%n]|%(?:\d+\$|<)?[-#+0,(]*+\d*+(?:\.\d+)?(?:[tT][A-Za-z]|[sSdfbBcCxXoeEgG])"
APPLE_PRINTF = (
    r"%%|%(?:\d+\$)?(?:#@\w+@|arg\b|(?:\(\w+\))?[-+#0']*+(?:\d+|\*)?(?:\.(?:\d+|\*))?"
    r"(?:hh|ll|[hlqLzt])?[@dDiuUxXoOfFeEgGcCsSp])|\$\{\w+\}|\$\(\w+\)|\^\[|\]\(inflect: ?true\)"
)
_POSITION = re.compile(r"^%\d+\$")


@dataclass(frozen=True, eq=False)
class Markup(Code):
    """A code that is written to its file as `written`, with no escapes."""

    written: str = ""


def checked(target: Segment, sources: Iterable[Segment], fields: re.Pattern[str]) -> Segment | None:
    """The target with codes for fields and tags that were typed as text, and with `%` escaped.

    It is None if it has a field that none of a message's `sources` has, or their tags do not nest.
    """
    sources = list(sources)
    tags = {p.content: p for own in sources for p in own if _is_markup(p) and isinstance(p, Code)}
    parts = [own for part in merged(target) for own in _typed(part, tags, fields)]
    given, found = [_fields(own, fields) for own in sources], _fields(parts, fields)
    known = {_name(code) for own in given for code in own}
    in_turn = [code.content for code in found if code.in_turn]
    orders = [[code.content for code in own if code.in_turn][: len(in_turn)] for own in given]
    if in_turn not in orders or not _is_nested(parts):
        return None
    if not all({_name(code), _POSITION.sub("%", _name(code))} & known for code in found):
        return None
    is_printf = fields.fullmatch("%%") and any(name[0] == "%" != name[1] for name in known)
    if is_printf and not any("%" in p for own in sources for p in own if isinstance(p, str)):
        return [part.replace("%", "%%") if isinstance(part, str) else part for part in parts]
    return parts


def _is_markup(part: str | Code) -> bool:
    return isinstance(part, Markup) and part.content.startswith(("<", "&"))


def _typed(
    part: str | Code, tags: dict[str, Code], fields: re.Pattern[str]
) -> Iterator[str | Code]:
    if isinstance(part, Code):
        yield part
        return
    texts = re.split(f"({'|'.join(map(re.escape, tags))})", part) if tags else [part]
    for number, text in enumerate(texts):
        yield from [tags[text]] if number % 2 else with_fields(text, fields)


def _fields(segment: Segment, fields: re.Pattern[str]) -> list[Code]:
    codes = (part for part in segment if isinstance(part, Code))
    return [c for c in codes if c.content not in ("%%", "$$") and fields.fullmatch(c.content)]


def _name(field: Code) -> str:
    return "".join(field.content.split())


def _is_nested(segment: Segment) -> bool:
    unclosed = []
    for code in (part for part in segment if isinstance(part, Markup)):
        if code.kind == "open":
            unclosed.append(code.name)
        elif code.kind == "close" and not (unclosed and unclosed.pop() == code.name):
            return False
    return not unclosed
