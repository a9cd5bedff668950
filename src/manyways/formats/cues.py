"""What all subtitles share: cues, and the runs of them that one sentence holds together."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import regex

from manyways.formats.wraps import runs_on

TIME = r"(?:(\d{1,4}):)?(\d{1,2}):(\d{1,2})(?:[.,:](\d{1,3}))?"
SPEAKER = re.compile(r"[-–—―]\s*|>>\s*|&gt;&gt;\s*|(?=<v[ .])")
# A sentence is followed through this many cues, across pauses of up to these seconds.
MOST_CUES, LONGEST_PAUSE = 4, 2.0
# Subtitles in Japanese, Arabic and other scripts without capitals often have no full stops either.
_FULL_STOP = regex.compile(r"(?<!\.)[\p{Sentence_Terminal}--[?!？！؟]](?!\.)\W*$", regex.V1)
_FEWEST_FULL_STOPS = 0.1
_CASELESS_START = regex.compile(r"\W*\p{Lo}")
_PAUSE = re.compile(r"(?:[,،、，…]|\.\.\.)\s*$")
_ELLIPSIS = re.compile(r"\s*(?:…|\.\.\.)")


@dataclass
class Cue:
    """`texts` holds its text, by the number of the file's line. Only one `voice` runs on."""

    start: float
    end: float
    texts: dict[int, str] = field(default_factory=dict)
    voice: object = None

    @property
    def last_line(self) -> str:
        return self.texts[max(self.texts)]


def seconds(hours: str | None, minutes: str, whole: str, fraction: str | None) -> float:
    """The time that the groups of `TIME` give."""
    return (int(hours or 0) * 60 + int(minutes)) * 60 + float(f"{whole}.{fraction or 0}")


def sentence_runs(cues: Sequence[Cue]) -> list[list[Cue]]:
    """The cues in groups, each of which a sentence holds together."""
    stops = sum(bool(_FULL_STOP.search(cue.last_line[-20:])) for cue in cues)
    has_full_stops = stops >= _FEWEST_FULL_STOPS * len(cues)
    runs: list[list[Cue]] = []
    latest: dict[object, list[Cue]] = {}
    for cue in cues:
        run = latest.get(cue.voice)
        if run and len(run) < MOST_CUES and _goes_on(run[-1], cue, has_full_stops):
            run.append(cue)
        else:
            runs.append([cue])
            latest[cue.voice] = runs[-1]
    return runs


def _goes_on(last: Cue, cue: Cue, has_full_stops: bool) -> bool:
    before, after = last.last_line, cue.texts[min(cue.texts)]
    # Cues that were timed by hand often overlap a little.
    if not (last.start + last.end) / 2 < cue.start <= last.end + LONGEST_PAUSE:
        return False
    is_marked = _PAUSE.search(before[-20:]) or _ELLIPSIS.match(after)
    may_go_on = has_full_stops or is_marked or not _CASELESS_START.match(after)
    return bool(may_go_on) and runs_on(before, after)


def times_of(run: list[Cue]) -> tuple[float, float]:
    return run[0].start, run[-1].end
