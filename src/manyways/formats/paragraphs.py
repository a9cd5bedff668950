"""Plain text whose lines are wrapped. Each paragraph or list item comes out as one line."""

import re
from itertools import pairwise

from manyways.formats.document import Document, Limits, Unit
from manyways.formats.lines import TextFile
from manyways.formats.plain_text import lines_document
from manyways.formats.wraps import runs_on
from manyways.text.languages import LanguagePair, is_unspaced

_LIST_ITEM = re.compile(r"\s*(?:[-*+•◦▪‣–—>]|\(?(?:\d{1,3}|[a-z])[.)])\s")
_NARROWEST_WRAP, _WIDEST_WRAP = 30, 135


def open_document(file: TextFile, languages: LanguagePair, limits: Limits) -> Document:
    space, paragraphs = "" if is_unspaced(languages.source) else " ", list[list[str]]()
    for line in file:
        if line.strip() and paragraphs and paragraphs[-1][0] and not _LIST_ITEM.match(line):
            # A word that is cut at its hyphen goes on without a space.
            is_cut = re.search(r"\w[-\xad]$", paragraphs[-1][-1][-2:]) is not None
            paragraphs[-1] += ["" if is_cut else space, line.strip()]
        else:
            paragraphs.append([line.rstrip()])
    return lines_document(
        [Unit(["".join(lines)]) for lines in paragraphs], ["\n"] * len(paragraphs)
    )


def looks_wrapped(lines: list[str]) -> bool:
    """Whether many sentences run on from one line to the next, as in an e-mail."""
    pairs = [(a, b) for a, b in pairwise(lines) if len(a) >= _NARROWEST_WRAP and b.strip()]
    wraps = sum(len(a) <= _WIDEST_WRAP and " " in a and runs_on(a, b) for a, b in pairs)
    # A list of phrases, or a corpus in lower case, has no sentence ends at all.
    has_ends = any(re.search(r"\w[.!?]", line) for line in lines)
    return has_ends and wraps > 0 and wraps * 2 >= len(pairs)
