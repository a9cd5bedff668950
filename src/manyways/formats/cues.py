"""What all subtitles share: cues, and the runs of them that one sentence holds together."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from manyways.formats.wraps import runs_on

TIME = r"(?:(\d{1,4}):)?(\d{1,2}):(\d{1,2})(?:[.,:](\d{1,3}))?"
SPEAKER = re.compile(r"[-–—]\s*|>>\s*|&gt;&gt;\s*|(?=<v[ .])")
# A sentence is followed through this many cues, across pauses of up to these seconds.
MOST_CUES, LONGEST_PAUSE = 4, 2.0


@dataclass
class Cue:
    """`texts` holds its text, by the number of the file's line. Only one `voice` runs on."""

    start: float
    end: float
    texts: dict[int, str] = field(default_factory=dict)
    voice: object = None


def seconds(hours: str | None, minutes: str, whole: str, fraction: str | None) -> float:
    """The time that the groups of `TIME` give."""
    return (int(hours or 0) * 60 + int(minutes)) * 60 + float(f"{whole}.{fraction or 0}")


def sentence_runs(cues: Iterable[Cue]) -> list[list[Cue]]:
    runs: list[list[Cue]] = []
    latest: dict[object, list[Cue]] = {}
    for cue in cues:
        run = latest.get(cue.voice)
        if run and len(run) < MOST_CUES and _goes_on(run[-1], cue):
            run.append(cue)
        else:
            runs.append([cue])
            latest[cue.voice] = runs[-1]
    return runs


def _goes_on(last: Cue, cue: Cue) -> bool:
    is_near = 0 <= cue.start - last.end <= LONGEST_PAUSE
    return is_near and runs_on(last.texts[max(last.texts)], cue.texts[min(cue.texts)])


def times_of(run: list[Cue]) -> tuple[float, float]:
    return run[0].start, run[-1].end
