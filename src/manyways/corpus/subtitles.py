"""Telling subtitles from other text."""

import re

_FIRST_CUE = re.compile(r"\s*\d+\s+\d+:\d+:[\d.,:]+ *-->")


def subtitle_format(head: str) -> str | None:
    if head.startswith("WEBVTT"):
        return "vtt"
    return "srt" if _FIRST_CUE.match(head) else None
