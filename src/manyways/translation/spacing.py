"""The spaces around fields and marks, which the model does not decide."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from manyways.text.layout import SLOT, Mark
from manyways.text.sentences import takes_no_space
from manyways.text.spans import Code, Segment

_OPENING = "([{„«‹¿¡「『（\xa0\u202f"
_CLOSING = ".,;:!?…)]}\"'’“”»›،؟।、。，！？）」』\xa0\u202f"


class Token(NamedTuple):
    content: str | Code
    spaced: bool

    def parts(self) -> Segment:
        return [" ", self.content] if self.spaced else [self.content]


def spaced_around_fields(
    tokens: list[Token], surroundings: Mapping[Code, tuple[str, str]]
) -> list[Token]:
    """Set the spaces so that a field touches only punctuation, or what it did in the source."""
    result = []
    for number, (content, spaced) in enumerate(tokens):
        previous = tokens[number - 1].content if number else ""
        if isinstance(content, Code):
            before, _ = surroundings[content]
            if isinstance(previous, Code):
                spaced_now = not before.endswith(SLOT)
            else:
                last = previous[-1:]
                touches = last in _OPENING or takes_no_space(last) or before.endswith(last)
                spaced_now = not touches
            result.append(Token(content if number else _opening(content, before), spaced_now))
        elif isinstance(previous, Code):
            _, after = surroundings[previous]
            touches = content in _CLOSING or after.startswith(content) or content == "-"
            is_link = "/" in str(previous.content) or "@" in str(previous.content)
            # Letters after a link would become part of it, even behind a full stop.
            runs_on = number + 1 < len(tokens) and not tokens[number + 1].spaced
            if is_link and runs_on and content != ")":
                touches = after.startswith(content)
            touches |= takes_no_space(content[0]) and not is_link
            result.append(Token(content, spaced or not touches))
        else:
            result.append(Token(content, spaced and number > 0))
    return result


def _opening(code: Code, before: str) -> Code:
    """Capitalise a required term that opens a sentence, unless it has capitals of its own."""
    if code.name == "term" and code.content.islower() and not before[:1].islower():
        return replace(code, content=code.content[0].upper() + code.content[1:])
    return code


def spaced_marks(marks: Sequence[tuple[Mark, str]], token: Token | None, first: bool) -> Segment:
    """The marks before a token, or at the end. Each comes with its role: open, close or alone."""
    spaced = token is not None and token.spaced
    had_spaces = any(mark.space_before or mark.space_after for mark, _ in marks)
    # A line break, or a tag such as </li>, is space enough.
    if not had_spaces and any(mark.code.gap != "none" for mark, _ in marks):
        spaced = False
    gaps = [False] * (len(marks) + 1)
    for number, (mark, role) in enumerate(marks):
        if role == "alone":
            gaps[number] |= mark.space_before
            gaps[number + 1] |= mark.space_after
    gaps[0] &= not first
    if token is None or (not token.spaced and not first and str(token.content) in _CLOSING):
        gaps[-1] = False
    if spaced and not any(gaps):
        roles = [role for _, role in marks]
        gaps[roles.index("open") if "open" in roles else -1] = True
    contents: Segment = [*(mark.code for mark, _ in marks), token.content if token else ""]
    return [part for pair in zip(contents, gaps, strict=True) for part in Token(*pair).parts()]
