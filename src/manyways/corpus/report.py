"""What each file of a corpus gave, and what was left out and why."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby, islice

from manyways.progress import counted

MAX_SIDE_CHARACTERS = 1000
_LINES_SHOWN = 5


class Findings:
    """The lines at which each kind of fault was found. As text, a report of them."""

    def __init__(self, place: str = "line") -> None:
        self.lines: dict[str, array[int]] = {}
        self.place = place

    def note(self, finding: str, line: int) -> None:
        self.lines.setdefault(finding, array("q")).append(line)

    def __str__(self) -> str:
        return "".join(f"\n  {self._describe(*entry)}" for entry in self.lines.items())

    def _describe(self, finding: str, lines: Sequence[int]) -> str:
        first = [line for line, _ in islice(groupby(lines), _LINES_SHOWN + 1)]
        shown = ", ".join(map(str, first[:_LINES_SHOWN])) + (
            ", ..." if first[_LINES_SHOWN:] else ""
        )
        return f"{len(lines):,} {finding}: {self.place}{'s' if first[1:] else ''} {shown}"


@dataclass
class FileReport:
    """What came from one file, one sheet, or two files that belong together.

    `left_out` says why it gave nothing. A file `is_held_out` if a folder has it as a test or
    validation set, beside a training set.
    """

    name: str
    pairs: int = 0
    findings: Findings = field(default_factory=Findings)
    left_out: str | None = None
    is_held_out: bool = False

    def __str__(self) -> str:
        if self.left_out:
            return f"{self.name}: left out. {self.left_out}{self.findings}"
        role = ", held out: `train` does not learn from them" if self.is_held_out else ""
        return f"{self.name}: {counted(self.pairs, 'pair')}{role}{self.findings}"


def summary(files: Sequence[FileReport]) -> str:
    """A report of each file, those that were left out last, and the total if there are several."""
    lines = [str(file) for file in sorted(files, key=lambda file: bool(file.left_out))]
    if len(files) > 1:
        pairs, unread = sum(file.pairs for file in files), sum(bool(f.left_out) for f in files)
        rest = f" {counted(unread, 'file')} gave none." if unread else ""
        lines.append(f"In all: {counted(pairs, 'pair')}.{rest}")
    return "\n".join(lines)
