"""ICU messages, such as `{n, plural, one {# file} other {# files}}`.

The words around a choice move into each of its branches, so that each variant is a whole sentence.
A plural gets the categories of the target language.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from manyways.formats.document import Document, Target, Targets, Translate, Unit
from manyways.formats.messages import with_gaps
from manyways.formats.plurals import Count, plural_forms
from manyways.text.spans import Code, Segment, joined

_CHOICE = r"\{\s*(?P<name>\w+)\s*,\s*(?P<kind>plural|selectordinal|select)\s*,(?:\s*(?P<offset>offset:\s*\d+))?"  # noqa: E501
_HAS_CHOICE = re.compile(_CHOICE)
_TOKEN = re.compile(
    rf"{_CHOICE}|(?P<code>'[{{}}#](?:[^']|'')*+'|\{{[^{{}}]*+\}})|''|[^'{{}}#]+|['#]"
)
_SELECTOR = re.compile(r"\s*(=?[\w.-]+)\s*\{")
_END = re.compile(r"\s*\}")
# Elsewhere an apostrophe is only itself.
_QUOTING_APOSTROPHE = re.compile(r"'(?=['{}#]|$)|(?<=')'")
_CATEGORIES = ("zero", "one", "two", "few", "many", "other")
_MOST_VARIANTS = 200


@dataclass(eq=False)
class _Choice:
    name: str
    kind: str
    offset: str
    branches: dict[str, list["_Part"]]


@dataclass(frozen=True)
class _Number:
    """A `#`, which stands for the number of its choice."""

    choice: _Choice


_Part = str | Code | _Number | _Choice


def _parse(text: str, at: int, parent: _Choice | None) -> tuple[list[_Part], int]:
    """The parts of a message or a branch, and where it ends."""
    parts: list[_Part] = []
    while token := _TOKEN.match(text, at):
        at = token.end()
        if token["name"]:
            choice = _Choice(token["name"], token["kind"], token["offset"] or "", {})
            while selector := _SELECTOR.match(text, at):
                choice.branches[selector[1]], at = _parse(text, selector.end(), choice)
                at += 1
            if not (end := _END.match(text, at)) or "other" not in choice.branches:
                raise ValueError("a choice is not whole")
            parts.append(choice)
            at = end.end()
        elif token["code"]:
            parts.append(Code("word", token[0]))
        elif token[0] == "#" and parent and parent.kind != "select":
            parts.append(_Number(parent))
        else:
            parts.append(token[0].replace("''", "'"))
    if text[at : at + 1] != ("}" if parent else ""):
        raise ValueError("the braces do not match")
    return parts, at


def _branches(choice: _Choice, language: str) -> Iterator[tuple[str, list[_Part], tuple[str, ...]]]:
    """Each selector that the target needs, with its source text and any example numbers."""
    from babel import Locale, UnknownLocaleError  # noqa: PLC0415 (plain text starts without it)

    try:
        rule = Locale.parse(language.partition("-")[0]).plural_form
    except (UnknownLocaleError, ValueError):
        rule = None
    for selector, branch in choice.branches.items():
        if choice.kind != "plural" or rule is None or selector.startswith("="):
            yield selector, branch, ()
    if choice.kind == "plural" and rule:
        forms, other = plural_forms(rule, fractions=True), choice.branches["other"]
        one = choice.branches.get("one") or choice.branches.get("=1") or other
        for category in filter(forms.__contains__, _CATEGORIES):
            is_singular = forms[category].takes_singular(_Number(choice) in one)
            yield category, one if is_singular else other, forms[category].examples


def _pieces(
    parts: list[_Part], unit: Unit, language: str, inside: list[tuple[_Choice, tuple[str, ...]]]
) -> Iterator[str | Unit]:
    """The translated message in order: its syntax, and a unit for each variant."""
    choices = ((n, part) for n, part in enumerate(parts) if isinstance(part, _Choice))
    index, choice = next(choices, (0, None))
    if choice is None:
        yield _variant(parts, unit, inside)
        return
    yield f"{{{choice.name}, {choice.kind}, {choice.offset}".rstrip()
    for selector, branch, examples in _branches(choice, language):
        own = replace(unit, variant=f"{unit.variant} {choice.name}:{selector}".lstrip())
        yield f" {selector} {{"
        whole = [*parts[:index], *branch, *parts[index + 1 :]]
        yield from _pieces(whole, own, language, [*inside, (choice, examples)])
        yield "}"
    yield "}"


def _variant(parts: list[_Part], unit: Unit, inside: list[tuple[_Choice, tuple[str, ...]]]) -> Unit:
    segment, count, innermost = Segment(), None, inside[-1][0]
    for part in parts:
        if isinstance(part, _Number):
            if part.choice is not innermost and part.choice.offset:
                raise ValueError("a number with an offset cannot be named")
            own = "#" if part.choice is innermost else f"{{{part.choice.name}, number}}"
            segment.append(Code("word", own))
        elif part == "#" and innermost.kind != "select":
            segment.append(Code("word", "'#'"))
        elif isinstance(part, str) and segment and isinstance(segment[-1], str):
            segment[-1] += part
        elif not isinstance(part, _Choice):
            segment.append(part)
        for choice, examples in inside:
            is_named = isinstance(part, Code) and re.match(rf"\{{\s*{choice.name}\b", part.content)
            if examples and isinstance(segment[-1], Code) and (is_named or part == _Number(choice)):
                count = Count(segment[-1], examples)
    return replace(unit, source=with_gaps(segment), count=count)


def _split(unit: Unit, language: str) -> list[str | Unit] | None:
    """A unit's pieces, or None if it is no ICU message that can be taken apart."""
    texts = [part if isinstance(part, str) else part.content for part in unit.source]
    if not all(isinstance(text, str) for text in texts) or not _HAS_CHOICE.search("".join(texts)):
        return None
    pieces: list[str | Unit] = []
    try:
        parts = _parse("".join(texts), 0, None)[0]
        if not any(isinstance(part, _Choice) for part in parts):
            return None
        for piece in _pieces(parts, unit, language, []):
            pieces.append(piece)
            if len(pieces) > 3 * _MOST_VARIANTS:
                return None
    except (ValueError, RecursionError):
        return None
    return pieces


def _joined(pieces: list[str | Unit], targets: Targets) -> Target:
    texts, notes = [], dict[str, None]()
    for piece in pieces:
        if isinstance(piece, str):
            texts.append(piece)
            continue
        notes |= dict.fromkeys(targets[piece].notes)
        for part in targets[piece].segment:
            is_text = isinstance(part, str)
            texts.append(_QUOTING_APOSTROPHE.sub("''", part) if is_text else joined([part]))  # type: ignore[arg-type]
    return Target(["".join(texts)], tuple(notes))


def with_variants(document: Document, language: str) -> Document:
    """The document with a unit for each variant of its untranslated ICU messages."""
    open_units = (unit for unit in document.units if unit.is_open)
    messages = {unit: pieces for unit in open_units if (pieces := _split(unit, language))}
    variants = {unit: [p for p in own if isinstance(p, Unit)] for unit, own in messages.items()}

    def write(targets: Targets) -> bytes:
        whole = {unit: targets[unit] for unit in document.units if unit in targets}
        for unit, pieces in messages.items():
            if all(variant in targets for variant in variants[unit]):
                whole[unit] = _joined(pieces, targets)
        return document.write(whole)

    units = [each for unit in document.units for each in variants.get(unit, [unit])]
    return replace(document, units=units, write=write)


def translate_icu(text: str, language: str, translate: Translate) -> Target | None:
    """An ICU message's translation into `language`, or None for any other text."""
    if not (pieces := _split(Unit([text]), language)):
        return None
    units = [piece for piece in pieces if isinstance(piece, Unit)]
    return _joined(pieces, Document(units, lambda _: b"", in_a_row=False).targets(translate))
