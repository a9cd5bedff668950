"""Content selection and content ordering, as the DGT task scored them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from rapidfuzz.distance import OSA

from manyways.errors import InputError
from manyways.formats.lines import TextFile
from manyways.storage import PathLike
from manyways.summaries.tables import Cell
from manyways.summaries.words import key_of, number_words

_LEAGUE = (
    "Atlanta/Hawks, Boston/Celtics, Brooklyn/Nets, Charlotte/Hornets, Chicago/Bulls, "
    "Cleveland/Cavaliers, Dallas/Mavericks, Denver/Nuggets, Detroit/Pistons, "
    "Golden State/Warriors, Houston/Rockets, Indiana/Pacers, Los Angeles/Clippers, "
    "Los Angeles/Lakers, Memphis/Grizzlies, Miami/Heat, Milwaukee/Bucks, Minnesota/Timberwolves, "
    "New Orleans/Pelicans, New York/Knicks, Oklahoma City/Thunder, Orlando/Magic, "
    "Philadelphia/76ers, Phoenix/Suns, Portland/Trail Blazers, Sacramento/Kings, "
    "San Antonio/Spurs, Toronto/Raptors, Utah/Jazz, Washington/Wizards"
)
_TEAMS = [team.split("/") for team in _LEAGUE.split(", ")]
_CITIES_AND_NICKNAMES = frozenset(part for team in _TEAMS for part in team)


@dataclass(frozen=True)
class ContentScores:
    """Content selection and ordering, in percent, with the counts of tuples behind them."""

    cs_precision: float
    cs_recall: float
    co: float
    hits: int
    system_tuples: int
    reference_tuples: int


@lru_cache(1 << 16)
def _same_entity(first: str, second: str) -> bool:
    if first in _CITIES_AND_NICKNAMES or second in _CITIES_AND_NICKNAMES:
        names = map(" ".join, _TEAMS)
        return first == second or any(first in name and second in name for name in names)
    return first in second or second in first


def _match(first: Cell, second: Cell) -> bool:
    return first[1:] == second[1:] and _same_entity(first.entity, second.entity)


def _without_repeats(cells: Sequence[Cell]) -> list[Cell]:
    return [cell for n, cell in enumerate(cells) if not any(_match(c, cell) for c in cells[:n])]


def content_scores(
    references: Sequence[Sequence[Cell]], systems: Sequence[Sequence[Cell]]
) -> ContentScores:
    hits, in_system, in_reference, order = 0, 0, 0, 0.0
    for pair in zip(references, systems, strict=True):
        reference, system = map(_without_repeats, pair)
        hits += sum(any(_match(cell, other) for other in reference) for cell in system)
        in_system, in_reference = in_system + len(system), in_reference + len(reference)
        symbols = [
            next((n for n, other in enumerate(system) if _match(cell, other)), len(system) + own)
            for own, cell in enumerate(reference)
        ]
        order += OSA.normalized_similarity(list(range(len(system))), symbols)
    return ContentScores(
        cs_precision=100 * hits / max(in_system, 1),
        cs_recall=100 * hits / max(in_reference, 1),
        co=100 * order / max(len(references), 1),
        hits=hits,
        system_tuples=in_system,
        reference_tuples=in_reference,
    )


def read_tuples(file: TextFile) -> list[list[Cell]]:
    """Read each document's tuples. A blank line ends one, so two enclose an empty one."""
    documents: list[list[Cell]] = [[]]
    words = number_words("en") | number_words("de")
    for number, line in enumerate(file, 1):
        parts = [part.strip() for part in line.split("|")]
        if parts == [""]:
            documents += [[]] * (number > 1)
        elif len(parts) != 3:
            raise InputError(f"{file}, line {number}: write each tuple as `entity|value|type`.")
        elif parts[1] != "UNK":
            value = key_of(parts[1])
            documents[-1].append(Cell(parts[0], parts[2], words.get(value.lower(), value)))
    return documents


def score_tuples(
    reference: PathLike, system: PathLike, *, encoding: str | None = None
) -> ContentScores:
    """CS and CO of two files of extracted tuples."""
    files = [TextFile.named(name, encoding) for name in (reference, system)]
    sides = [read_tuples(file) for file in files]
    # A blank line at the end of a file is an empty document only if the other file needs one.
    fewest = max(max((n for n, cells in enumerate(side, 1) if cells), default=0) for side in sides)
    if not any(sides[0]):
        raise InputError(f"{files[0]} has no tuples. Write each as `entity|value|type`.")
    if min(map(len, sides)) < fewest:
        raise InputError(
            f"{files[0]} has {len(sides[0])} documents but {files[1]} has {len(sides[1])}. Put one "
            "blank line after each, even after an empty one."
        )
    return content_scores(sides[0][:fewest], sides[1][:fewest])
