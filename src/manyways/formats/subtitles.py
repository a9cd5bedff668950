"""SubRip and WebVTT. Only the lines of text in cues change."""

import html
import re
from collections.abc import Iterator

import regex

from manyways.errors import InputError
from manyways.formats.cues import SPEAKER, TIME, Cue, seconds, sentence_runs, times_of
from manyways.formats.document import Document, Limits, Targets, Unit, changed
from manyways.formats.lines import TextFile, lines_and_ends
from manyways.text.languages import LanguagePair
from manyways.text.spans import Code, Segment, joined, with_codes

_TIMING = re.compile(rf"\s*{TIME}\s*-->\s*{TIME}")
_VTT_TAG = re.compile(r"(<[^\s<>][^<>]*>)")
_VTT_NAME = re.compile(r"<(/?)([A-Za-z]+)")
# A right-to-left line, with the marks before and after its words.
_RIGHT_TO_LEFT = regex.compile(
    r"([.!،,:…\s-]*+)(\p{bc=AL}.*?|\p{bc=R}.*?)((?<![.!،,:…\s-])[.!،,:…\s-]*+)"
)
_END_MARK = re.compile(r"[!،,]|(?<!\.)\.(?!\.)")


def _cues(lines: list[str], name: str) -> list[Cue]:
    cues: list[Cue] = []
    is_open = False
    for number, (line, following) in enumerate(zip(lines, [*lines[1:], ""], strict=True)):
        if timing := _TIMING.match(line):
            cues.append(Cue(seconds(*timing.groups()[:4]), seconds(*timing.groups()[4:])))
            is_open = True
        elif "-->" in line and not is_open and line.lstrip()[:1].isdigit():
            raise InputError(
                f"{name}, line {number + 1}: this is not a cue's timing. "
                "Write it like 00:01:02,500 --> 00:01:04,000."
            )
        elif line.strip().isdigit() and "-->" in following:
            is_open = False
        elif not line.strip():
            # SubRip has nothing between cues, so text after a stray blank line is still text.
            is_open &= not lines[0].startswith("WEBVTT")
        elif is_open:
            cues[-1].texts[number] = line
    if not cues and any(map(str.strip, lines)) and not lines[0].startswith("WEBVTT"):
        raise InputError(f"{name} has no cues, so it is not subtitles. Choose another --format.")
    return [cue for cue in cues if cue.texts]


def _put_marks_in_order(cues: list[Cue]) -> None:
    """Undo the custom of typing a right-to-left line's last mark first, for old players."""
    lines = [
        (cue, number, found)
        for cue in cues
        for number, text in cue.texts.items()
        if (found := _RIGHT_TO_LEFT.fullmatch(text))
    ]
    first, last = (sum(bool(_END_MARK.search(found[n])) for *_, found in lines) for n in (1, 3))
    for cue, number, found in lines if first > last + 1 else ():
        cue.texts[number] = found[3][::-1] + found[2] + found[1][::-1]


def _segment(lines: list[str], is_vtt: bool) -> Segment:
    parts: Segment = []
    for number, line in enumerate(line.strip() for line in lines):
        speaker = SPEAKER.match(line)
        if number:
            parts.append(Code("mark", "\n", gap="stop" if speaker else "space"))
        if speaker and speaker[0]:
            parts.append(Code("mark", speaker[0], gap="stop"))
        text = line[speaker.end() if speaker else 0 :]
        parts += _vtt_parts(text) if is_vtt else with_codes(text)
    return parts


def _vtt_parts(text: str) -> Iterator[str | Code]:
    """In WebVTT, all that is in angle brackets is a tag, and the text is escaped as in HTML."""
    for number, part in enumerate(_VTT_TAG.split(text)):
        name = _VTT_NAME.match(part) if number % 2 else None
        if name:
            yield Code("close" if name[1] else "open", part, name[2].lower())
        elif part:
            yield Code("mark", part) if number % 2 else html.unescape(part)


def _lines(segment: Segment, count: int, is_vtt: bool) -> list[str]:
    """A translation as so many lines, although a memory may have another number."""
    parts = (html.escape(p, quote=False) if is_vtt and isinstance(p, str) else p for p in segment)
    lines = [line.replace("\n", " ") for line in joined(list(parts)).split("\n", count - 1)]
    return lines + [""] * (count - len(lines))


def open_document(file: TextFile, languages: LanguagePair, limits: Limits) -> Document:
    text = file.text()
    lines, ends = lines_and_ends(text)
    cues, is_vtt = _cues(lines, str(file)), text.startswith("WEBVTT")
    _put_marks_in_order(cues)
    passages = {}
    for run in sentence_runs(cues):
        numbers = [number for cue in run for number in cue.texts]
        segment = _segment([line for cue in run for line in cue.texts.values()], is_vtt)
        passages[Unit(segment, times=times_of(run))] = numbers

    def write(targets: Targets) -> bytes:
        written: list[str | None] = list(lines)
        for unit, passage in passages.items():
            if segment := changed(targets, unit):
                for number, line in zip(
                    passage, _lines(segment, len(passage), is_vtt), strict=True
                ):
                    # A blank line would end the cue, and an arrow would start one.
                    written[number] = line.strip().replace("-->", "->") or None
        for cue in cues:
            if all(written[number] is None for number in cue.texts):
                written[min(cue.texts)] = "…"
        kept = (line + end for line, end in zip(written, ends, strict=True) if line is not None)
        return file.utf8_mark + "".join(kept).encode()

    return Document(list(passages), write)
