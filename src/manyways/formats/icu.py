"""ICU messages, such as `{n, plural, one {# file} other {# files}}`."""

import re
from dataclasses import replace
from typing import cast

from manyways.formats.document import Document, Target, Targets, Translate, Unit
from manyways.formats.variants import Choice, Hash, Kind, Message, Part
from manyways.text.spans import Code, Segment, joined

_CHOICE = r"\{\s*(?P<name>\w+)\s*,\s*(?P<kind>plural|selectordinal|select)\s*,(?:\s*(?P<offset>offset:\s*\d+))?"  # noqa: E501
_HAS_CHOICE = re.compile(_CHOICE)
_TOKEN = re.compile(
    rf"{_CHOICE}|(?P<code>'[{{}}#](?:[^']|'')*+'|\{{[^{{}}]*+\}})|''|[^'{{}}#]+|['#]"
)
_UNQUOTED_TOKEN = re.compile(rf"{_CHOICE}|(?P<code>\{{[^{{}}]*+\}})|[^{{}}#]+|#")
_SELECTOR = re.compile(r"\s*(=?[\w.-]+)\s*\{")
_END = re.compile(r"\s*\}")
# Elsewhere an apostrophe is only itself.
_QUOTING_APOSTROPHE = re.compile(r"'(?=['{}#]|$)|(?<=')'")


def has_choice(text: str) -> bool:
    return _HAS_CHOICE.search(text) is not None


def parse_icu(text: str, has_quoting: bool = True) -> list[Part]:
    """A message's parts. A malformed one raises a ValueError.

    Without `has_quoting`, an apostrophe is only itself, as it is in Flutter.
    """
    return _parse(text, 0, None, _TOKEN if has_quoting else _UNQUOTED_TOKEN)[0]


def _parse(
    text: str, at: int, parent: Choice | None, tokens: re.Pattern[str]
) -> tuple[list[Part], int]:
    """The parts of a message or a branch, and where it ends."""
    parts: list[Part] = []
    while token := tokens.match(text, at):
        at = token.end()
        if token["name"]:
            head = f"{{{token['name']}, {token['kind']}, {token['offset'] or ''}".rstrip()
            choice = Choice(token["name"], cast(Kind, token["kind"]), head, {})
            while selector := _SELECTOR.match(text, at):
                choice.branches[selector[1]], at = _parse(text, selector.end(), choice, tokens)
                at += 1
            if not (end := _END.match(text, at)) or "other" not in choice.branches:
                raise ValueError("a choice is not whole")
            parts.append(choice)
            at = end.end()
        elif token["code"]:
            parts.append(Code("word", token[0]))
        elif token[0] == "#" and parent and parent.kind != "select":
            parts.append(Hash(parent))
        elif tokens is not _TOKEN:
            parts.append(token[0])
        elif token[0] == "#" and has_choice(text):
            parts.append(Hash(None))
        else:
            parts.append(token[0].replace("''", "'"))
    if text[at : at + 1] != ("}" if parent else ""):
        raise ValueError("the braces do not match")
    return parts, at


def quoted(text: str) -> str:
    """Text whose apostrophes quote nothing."""
    return _QUOTING_APOSTROPHE.sub("''", text)


def write_choice(choice: Choice, branches: dict[str, Segment]) -> Segment:
    parts: Segment = [Code("mark", choice.head)]
    for selector, segment in branches.items():
        parts += [Code("mark", f" {selector} {{"), *segment, Code("mark", "}")]
    return [*parts, Code("mark", "}")]


def _message(unit: Unit, language: str) -> Message | None:
    """A unit's variants, or None if it is no ICU message that can be taken apart."""
    texts = [part if isinstance(part, str) else part.content for part in unit.source]
    if not all(isinstance(text, str) for text in texts) or not has_choice("".join(texts)):
        return None
    try:
        parts = parse_icu("".join(texts))
        is_plain = not any(isinstance(part, Choice) for part in parts)
        return None if is_plain else Message(parts, replace(unit, count=None), language)
    except (ValueError, RecursionError):
        return None


def _joined(message: Message, targets: Targets) -> Target:
    whole = message.joined(targets, write_choice)
    parts = (quoted(part) if isinstance(part, str) else part for part in whole.segment)
    return whole._replace(segment=[joined(list(parts))])


def with_variants(document: Document, language: str) -> Document:
    """The document with a unit for each variant of its untranslated ICU messages."""
    open_units = (unit for unit in document.units if unit.is_open)
    messages = {unit: own for unit in open_units if (own := _message(unit, language))}

    def write(targets: Targets) -> bytes:
        whole = {unit: targets[unit] for unit in document.units if unit in targets}
        for unit, message in messages.items():
            if all(variant in targets for variant in message.units):
                whole[unit] = _joined(message, targets)
        return document.write(whole)

    units = [each for u in document.units for each in (messages[u].units if u in messages else [u])]
    return replace(document, units=units, write=write)


def translate_icu(text: str, language: str, translate: Translate) -> Target | None:
    """An ICU message's translation into `language`, or None for any other text."""
    if not (message := _message(Unit([text]), language)):
        return None
    document = Document(list(message.units), lambda _: b"", in_a_row=False)
    return _joined(message, document.targets(translate))
