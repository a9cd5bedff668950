"""A segment, taken apart into the text that a model reads and the codes that it does not."""

from dataclasses import dataclass, field

from manyways.text.sentences import joins_a_word
from manyways.text.spans import PLACEHOLDERS, Code, Segment, with_codes
from manyways.text.typography import clean

# Stands in the text for a code that is a word.
SLOT = PLACEHOLDERS[0]
# Tags that are nested deeper only keep their order.
DEEPEST_PAIR = 50
_SPACE = " \t\r\n\f\v"


@dataclass
class Mark:
    """A code outside the text. One that encloses `children` has a `closer`."""

    code: Code
    offset: int
    space_before: bool
    space_after: bool
    closer: "Mark | None" = None
    children: list["Mark"] = field(default_factory=list)


@dataclass
class Layout:
    """A segment's text, fields and marks, in order. No pair encloses the `outermost` marks."""

    text: str
    fields: list[Code]
    marks: list[Mark]
    outermost: list[Mark]
    leading_space: str
    trailing_space: str

    @classmethod
    def of(cls, segment: Segment) -> "Layout":
        parts = [
            piece
            for part in merged(segment)
            for piece in (with_codes(part) if isinstance(part, str) else [part])
        ]
        edges = ["", *(part if isinstance(part, str) else "" for part in parts), ""]
        pieces: list[str] = []
        fields, marks = [], []
        length, spaced = 0, False
        for before, part, after in zip(edges, parts, edges[2:], strict=False):
            if isinstance(part, str):
                text, spaced = clean(part), spaced or _is_space(part[0])
            elif part.kind == "word" and not (joins_a_word(before[-1:]) or joins_a_word(after[:1])):
                text = SLOT
                fields.append(part)
            else:
                marks.append(Mark(part, length, _is_space(before[-1:]), _is_space(after[:1])))
                spaced |= part.gap != "none"
                continue
            if text:
                pieces.append(" " + text if spaced and length else text)
                length += len(pieces[-1])
                spaced = isinstance(part, str) and _is_space(part[-1])
        first, last = edges[1], edges[-2]
        leading, trailing = first[: -len(first.lstrip(_SPACE)) or None], last.rstrip(_SPACE)
        return cls("".join(pieces), fields, marks, _nested(marks), leading, last[len(trailing) :])


def _is_space(character: str) -> bool:
    return bool(character) and not clean(character) and character != "\ufeff"


def merged(segment: Segment) -> Segment:
    """The segment with one string, or none, between codes."""
    parts: Segment = []
    texts: list[str] = []
    for part in (*segment, None):
        if isinstance(part, str):
            texts.append(part)
            continue
        parts += filter(None, ["".join(texts), part])
        texts.clear()
    return parts


def _nested(marks: list[Mark]) -> list[Mark]:
    closers = _closers(marks)
    outermost: list[Mark] = []
    inside: list[Mark] = []
    for number, mark in enumerate(marks):
        if inside and mark is inside[-1].closer:
            inside.pop()
            continue
        (inside[-1].children if inside else outermost).append(mark)
        if number in closers and len(inside) < DEEPEST_PAIR:
            mark.closer = marks[closers[number]]
            inside.append(mark)
    return outermost


def _closers(marks: list[Mark]) -> dict[int, int]:
    """Pairs that nest. Of two that cross, one counts as two lone marks."""
    closers: dict[int, int] = {}
    unclosed: list[int] = []
    for number, code in enumerate(mark.code for mark in marks):
        if code.kind == "open":
            unclosed.append(number)
        elif code.kind == "close":
            for depth in reversed(range(len(unclosed))[0 if code.is_rigid else -DEEPEST_PAIR :]):
                opener = marks[unclosed[depth]].code
                if (opener.name, opener.is_text) == (code.name, code.is_text):
                    closers[unclosed[depth]] = number
                    del unclosed[depth:]
                    break
                if opener.is_rigid:
                    break
    return closers
