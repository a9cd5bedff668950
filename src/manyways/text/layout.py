"""A segment, taken apart into the text that a model reads and the codes that it does not."""

from dataclasses import dataclass, field

import regex

from manyways.text.sentences import joins_a_word
from manyways.text.spans import PLACEHOLDERS, Code, Segment, joined, with_codes
from manyways.text.typography import clean, without_invisibles

# Stands in the text for a code that is a word.
SLOT = PLACEHOLDERS[0]
# Tags that are nested deeper only keep their order.
DEEPEST_PAIR = 50
_GROUP = object()
_LONGEST_FORMULA = 30
_LIST_MARK = regex.compile(
    r"""(\s*+)((?:(?:[-*+>–—·]|\#{1,6}+|\[[ xX]\]
    |\(?(?:\d{1,3}(?:\.\d{1,3})*+|[a-zA-Z]|[ivx]{1,4})\)
    |(?:\d{1,3}\.)++|(?:[a-z]|[ivx]{1,4})\.(?=\s++\p{Lu}\p{Ll}))\p{Zs}++
    |[•◦‣⁃●○■□◆►]\p{Zs}*+)++)""",
    regex.VERBOSE,
)
# The letters of H<sub>2</sub>O and m<sup>2</sup>, before and after a tag.
_FORMULA = regex.compile(r"(?:\d*+\p{Lu}\p{Ll}?)++\d*+[-+−]?|\d*+\p{L}{0,2}[-−]?\d++")
_WORD_BEFORE, _WORD_AFTER = regex.compile(r"\w{0,20}", regex.REVERSE), regex.compile(r"\w{0,20}")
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
    def of(cls, segment: Segment, invisibles: str = "") -> "Layout":
        """Take a segment apart. Of the optional invisible characters, it keeps `invisibles`."""
        parts = [
            piece
            for part in _with_list_marks(merged(segment))
            for piece in (with_codes(part) if isinstance(part, str) else [part])
        ]
        if len(parts) > 1:
            parts = _with_formulas(parts)
        edges = ["", *(part if isinstance(part, str) else "" for part in parts), ""]
        pieces: list[str] = []
        fields, marks = [], []
        length, spaced = 0, False
        for before, part, after in zip(edges, parts, edges[2:], strict=False):
            if isinstance(part, str):
                text = without_invisibles(clean(part), invisibles)
                spaced |= _is_space(part[0])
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


def _with_list_marks(segment: Segment) -> Segment:
    """With a code for the bullet or the number that opens a line."""
    parts: Segment = []
    opens_line = True
    for part in segment:
        if isinstance(part, str) and opens_line and (found := _LIST_MARK.match(part)):
            mark = Code("mark", found[2], gap="stop", is_text=True)
            parts += filter(None, [found[1], mark, part[found.end() :]])
        else:
            parts.append(part)
        if isinstance(part, str) or part.kind == "word":
            opens_line = False
        else:
            opens_line |= part.gap == "stop"
    return parts


def _with_formulas(segment: Segment) -> Segment:
    """With one field for each word that has a subscript or an exponent inside."""
    parts: Segment = []
    done = 0
    while done < len(segment):
        before = parts[-1] if parts and isinstance(parts[-1], str) else ""
        group: Segment = [found[0] if (found := _WORD_BEFORE.match(before)) else ""]
        end, rest = done, ""
        while (
            group[0]
            and not rest
            and len(group) < _LONGEST_FORMULA
            and _is_small_pair(segment[end : end + 3])
        ):
            group += segment[end : end + 3]
            end += 3
            if end < len(segment) and isinstance(after := segment[end], str):
                word = found[0] if (found := _WORD_AFTER.match(after)) else ""
                group.append(word)
                end, rest = end + 1, after[len(word) :]
        letters = "".join(part for part in group if isinstance(part, str))
        is_named = any(isinstance(part, Code) and part.name in ("sub", "sup") for part in group)
        has_digits = any(map(str.isdigit, letters))
        if end > done and (
            (has_digits and _FORMULA.fullmatch(letters)) or (is_named and len(str(group[0])) <= 2)
        ):
            parts[-1:] = filter(None, [before[: -len(str(group[0]))], grouped(group), rest])
            done = end
        else:
            parts.append(segment[done])
            done += 1
    return parts


def _is_small_pair(parts: Segment) -> bool:
    match parts:
        case [Code(kind="open", gap="none") as opener, str(text), Code(kind="close") as closer]:
            return opener.name == closer.name and bool(regex.fullmatch(r"[-+−\w]{1,4}", text))
    return False


def grouped(segment: Segment) -> Code:
    """One field for several parts. `ungrouped` gives them back."""
    if all(isinstance(part, str) or part.is_text for part in segment):
        return Code("word", joined(segment), is_text=True)
    return Code("word", segment, name=_GROUP)


def ungrouped(part: str | Code) -> Segment:
    """What stands for a part of a layout in a translated segment."""
    if isinstance(part, str):
        return [part]
    if part.name is _GROUP:
        return [each for inner in part.content for each in ungrouped(inner)]
    return [part.content if part.is_text else part]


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
