"""Whether a line break falls inside a sentence."""

import regex

from manyways.text.spans import with_codes

_ENDS = regex.compile(r"""(?:(?<!\.)\p{Sentence_Terminal}|:)["'”’»)\]]*$""")
_GOES_ON = regex.compile(r"""(?:\.\.\.|…)?\s*["'“‘«(]?(?:[\p{Ll}\p{Lo}]|I\b)""")


def runs_on(line: str, following: str) -> bool:
    before, after = (
        "".join(part for part in with_codes(text) if isinstance(part, str)).strip()
        for text in (line, following)
    )
    if not (before and after) or _ENDS.search(before[-20:]):
        return False
    return bool(_GOES_ON.match(after)) or (before.endswith(",") and after[0].isalnum())
