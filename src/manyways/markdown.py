"""Markdown for people to read, in which users' text stays text."""

import re
from collections.abc import Iterable, Sequence

# An underscore inside a word, and a lone < or &, mean nothing to Markdown.
_MARKUP = re.compile(r"[\\`*\[\]|~$#]|<(?!\s)|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")


def markdown_text(text: str) -> str:
    """Escape text for a heading, a table's cell or the inside of a line."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def markdown_code(text: str) -> str:
    """Write text as a code span, whatever backticks it has."""
    text = " ".join(text.splitlines())
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Lay out a table whose cells are plain text."""
    lines = (header, ["---"] * len(header), *rows)
    return "\n".join(f"| {' | '.join(map(markdown_text, line))} |" for line in lines)
