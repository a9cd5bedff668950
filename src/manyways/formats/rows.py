"""What a format gives when it is read as a corpus."""

from typing import NamedTuple


class Row(NamedTuple):
    """What a reader found at one line. `fault` is set to say why it is no pair."""

    line: int
    source: str
    target: str
    fault: str | None = None
    weight: float = 1.0
    document: str = ""
