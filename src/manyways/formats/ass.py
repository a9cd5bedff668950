"""ASS and SSA subtitles. Only the text of Dialogue lines changes, between its override tags."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from manyways.errors import InputError
from manyways.formats.cues import SPEAKER, TIME, Cue, seconds, sentence_runs, times_of
from manyways.formats.document import Document, Limits, Targets, Unit, changed
from manyways.formats.lines import TextFile, lines_and_ends
from manyways.formats.passages import Markup
from manyways.text.languages import LanguagePair
from manyways.text.sentences import has_letters
from manyways.text.spans import Code, Segment

_USUAL_FIELDS = "layer,start,end,style,name,marginl,marginr,marginv,effect,text"
_CODE = re.compile(r"(\{[^{}]*+\}|\\[Nnh])")
_SWITCH = re.compile(r"\{\\([bius])([01])\}")
_DRAWING = re.compile(r"\\p(\d+)")
_PLACED = re.compile(r"\\(?:pos|move)\(")
_NEXT_CUE = Markup("\n")


class _Dialogue(NamedTuple):
    """A line's segment, and what stays before and after it."""

    before: str
    segment: Segment
    after: str


def open_document(file: TextFile, languages: LanguagePair, limits: Limits) -> Document:
    lines, ends = lines_and_ends(file.text())
    events = {number: (cue, own) for number, cue, own in _events(lines, str(file))}
    passages = {}
    for run in sentence_runs(sorted((cue for cue, _ in events.values()), key=lambda c: c.start)):
        numbers = [number for cue in run for number in cue.texts]
        segment: Segment = []
        for number in numbers:
            segment += [Code("mark", _NEXT_CUE, gap="space"), *events[number][1].segment]
        passages[Unit(segment[1:], times=times_of(run))] = numbers

    def write(targets: Targets) -> bytes:
        written = list(lines)
        for unit, numbers in passages.items():
            if segment := changed(targets, unit):
                texts = iter("".join(map(_as_ass, segment)).split("\n", len(numbers) - 1))
                for number in numbers:
                    before, _, after = events[number][1]
                    text = next(texts, "").replace("\n", " ").strip()
                    written[number] = before + (text or "…") + after
        return file.utf8_mark + "".join(map("".join, zip(written, ends, strict=True))).encode()

    return Document(list(passages), write)


def _events(lines: list[str], name: str) -> Iterator[tuple[int, Cue, _Dialogue]]:
    """The lines of dialogue that have words, each with its number."""
    fields, section, has_events = _USUAL_FIELDS.split(","), "", False
    for number, line in enumerate(lines):
        kind, _, rest = line.partition(":")
        kind = kind.strip().lower()
        if re.fullmatch(r"\[.*\]", kind):
            section = kind
            has_events |= section == "[events]"
        elif kind == "format" and section == "[events]":
            fields = [field.strip().lower() for field in rest.split(",")]
        elif kind == "dialogue":
            values = dict(zip(fields, rest.split(",", len(fields) - 1), strict=False))
            start, end = (re.search(TIME, values.get(key, "")) for key in ("start", "end"))
            if not (start and end and "text" in values and fields[-1] == "text"):
                raise InputError(
                    f"{name}, line {number + 1}: this Dialogue lacks its times or its text. "
                    f"Give it the fields {', '.join(fields)}, with the text last."
                )
            has_events, text = True, values["text"]
            dialogue = _dialogue(line[: len(line) - len(text)], text)
            plain = Unit(dialogue.segment).text
            if has_letters(plain):
                # Text that is placed on the picture is a sign, and no part of a sentence.
                voice = [values.get(key) for key in ("layer", "style", "name", "actor")]
                own = number if _PLACED.search(text) else tuple(voice)
                cue = Cue(seconds(*start.groups()), seconds(*end.groups()), {number: plain}, own)
                yield number, cue, dialogue
    if not has_events:
        raise InputError(f"{name} has no [Events], so it is not ASS. Choose another --format.")


def _dialogue(fields: str, text: str) -> _Dialogue:
    """Take a line apart. Tags at its edges are for the whole line, and stay there."""
    parts = _with_pairs(list(_parts(text)))
    inner = [
        number
        for number, part in enumerate(parts)
        if (part.strip() if isinstance(part, str) else part.kind != "mark")
    ]
    first, last = (inner[0], inner[-1] + 1) if inner else (0, 0)
    before, after = ("".join(map(_as_written, own)) for own in (parts[:first], parts[last:]))
    return _Dialogue(fields + before, parts[first:last], after)


def _parts(text: str) -> Iterator[str | Code]:
    is_drawing, opens_line = False, True
    pieces = _CODE.split(text)
    for number, piece in enumerate(pieces):
        if number % 2 and piece.startswith("{"):
            is_drawing = any(scale.strip("0") for scale in _DRAWING.findall(piece)[-1:]) or (
                is_drawing and not _DRAWING.search(piece)
            )
            yield Code("mark", Markup(piece))
        elif number % 2 or (is_drawing and piece):
            opens_line |= piece == "\\N"
            yield Code("mark", Markup(piece), gap="space")
        elif piece:
            speaker = SPEAKER.match(piece) if opens_line else None
            if speaker and speaker[0]:
                yield Code("mark", Markup(speaker[0]), gap="stop")
            opens_line = False
            yield from filter(None, [piece[speaker.end() if speaker else 0 :]])


def _with_pairs(parts: Segment) -> Segment:
    """With a pair of codes wherever a style is switched on and off again, as italics are."""
    opened: dict[str, tuple[int, Code]] = {}
    for number, part in enumerate(parts):
        if isinstance(part, Code) and (switch := _SWITCH.fullmatch(part.content.start)):
            if switch[2] == "1":
                opened[switch[1]] = number, part
            elif switch[1] in opened:
                start, opener = opened.pop(switch[1])
                parts[start] = replace(opener, kind="open", name=opener.content)
                parts[number] = replace(part, kind="close", name=opener.content)
    return parts


def _as_written(part: str | Code) -> str:
    return part if isinstance(part, str) else part.content.start


def _as_ass(part: str | Code) -> str:
    """A part of a translation. Braces would hide what they hold, and ASS cannot escape them."""
    if isinstance(part, str):
        return part.replace("{", "(").replace("}", ")").replace("\n", "\\N")
    return part.content.start
