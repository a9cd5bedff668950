"""SubRip and WebVTT. Only the lines of text in cues change."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from manyways.errors import InputError
from manyways.formats.document import Document, Limits, Targets, Unit, changed
from manyways.formats.lines import TextFile
from manyways.formats.wraps import runs_on
from manyways.text.languages import LanguagePair
from manyways.text.spans import Code, Segment, joined, with_codes

_TIME = r"(?:(\d{1,4}):)?(\d{1,2}):(\d{1,2})(?:[.,:](\d{1,3}))?"
_TIMING = re.compile(rf"\s*{_TIME}\s*-->\s*{_TIME}")
_SPEAKER = re.compile(r"[-–—]\s*|>>\s*|&gt;&gt;\s*|(?=<v[ .])")
_VTT_TAG = re.compile(r"(<[^\s<>][^<>]*>)")
_VTT_NAME = re.compile(r"<(/?)([A-Za-z]+)")
# A sentence is followed through this many cues, across pauses of up to these seconds.
MOST_CUES, LONGEST_PAUSE = 4, 2.0


@dataclass
class _Cue:
    start: float
    end: float
    lines: list[int] = field(default_factory=list)


def _seconds(hours: str | None, minutes: str, seconds: str, fraction: str | None) -> float:
    return (int(hours or 0) * 60 + int(minutes)) * 60 + float(f"{seconds}.{fraction or 0}")


def _cues(lines: list[str], name: str) -> list[_Cue]:
    cues: list[_Cue] = []
    is_open = False
    for number, (line, following) in enumerate(zip(lines, [*lines[1:], ""], strict=True)):
        if timing := _TIMING.match(line):
            cues.append(_Cue(_seconds(*timing.groups()[:4]), _seconds(*timing.groups()[4:])))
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
            cues[-1].lines.append(number)
    if not cues and any(map(str.strip, lines)) and not lines[0].startswith("WEBVTT"):
        raise InputError(f"{name} has no cues, so it is not subtitles. Choose another --format.")
    return [cue for cue in cues if cue.lines]


def _passages(cues: list[_Cue], lines: list[str]) -> list[list[int]]:
    """The lines of each run of cues that one sentence holds together."""
    runs: list[list[_Cue]] = []
    for cue in cues:
        last = runs[-1][-1] if runs and len(runs[-1]) < MOST_CUES else None
        is_near = last is not None and 0 <= cue.start - last.end <= LONGEST_PAUSE
        if last and is_near and runs_on(lines[last.lines[-1]], lines[cue.lines[0]]):
            runs[-1].append(cue)
        else:
            runs.append([cue])
    return [[number for cue in run for number in cue.lines] for run in runs]


def _segment(lines: list[str], is_vtt: bool) -> Segment:
    parts: Segment = []
    for number, line in enumerate(line.strip() for line in lines):
        speaker = _SPEAKER.match(line)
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
    line_end = next(iter(re.findall(r"\r\n|\n|\r", text[:4096])), "\n")
    lines = re.split(r"\r*\n" if "\n" in line_end else "\r", text)
    cues, is_vtt = _cues(lines, str(file)), text.startswith("WEBVTT")
    passages = {
        Unit(_segment([lines[number] for number in passage], is_vtt)): passage
        for passage in _passages(cues, lines)
    }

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
            if all(written[number] is None for number in cue.lines):
                written[cue.lines[0]] = "…"
        return file.utf8_mark + line_end.join(x for x in written if x is not None).encode()

    return Document(list(passages), write)
