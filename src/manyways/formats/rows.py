"""What a format is asked, and what it gives, when it is read as a corpus."""

from typing import NamedTuple

from manyways.text.languages import LanguagePair


class ReadOptions(NamedTuple):
    """Which pairs are wanted. `columns` are those of a table, by number or header."""

    languages: LanguagePair
    columns: tuple[str, str] | None = None


class Row(NamedTuple):
    """What a reader found at one line. `fault` is set to say why it is no pair.

    `part` names the sheet or member, in a file that has several.
    """

    line: int
    source: str
    target: str
    fault: str | None = None
    weight: float = 1.0
    document: str = ""
    part: str = ""
