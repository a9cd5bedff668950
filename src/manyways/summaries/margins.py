"""The rows of a sheet that describe its columns: units below the header, and totals at the foot."""

import math
from collections.abc import Iterable, Mapping, Sequence

import regex

from manyways.summaries.values import amount_in

BLANKS = ("", "-", "–", "—")
_TOTAL = regex.compile(
    r"(?i)(grand )?(total[aeis]*|totaal|sum(me|a)?|gesamt|jumlah?|итого|合[计計]|average|mean)\W*"
)
# A mean is shown rounded.
_ROUNDING = 0.051

Cells = Mapping[str, str]


def are_units(row: Cells, below: Sequence[Cells]) -> bool:
    """Whether a row has words over columns of numbers, and nothing else."""
    filled = [key for key, cell in row.items() if cell not in BLANKS]
    return all(not amount_in(row[key], "en") and _numbers(key, below) for key in filled)


def are_totals(row: Cells, above: Sequence[Cells]) -> bool:
    """Whether a row has only the sums or means of its columns, and at most a label that says so."""
    labels = [cell for cell in row.values() if cell not in BLANKS and not amount_in(cell, "en")]
    amounts = {key: found.number for key, cell in row.items() if (found := amount_in(cell, "en"))}
    # Without a label, only a gap where the others have names tells it from a row that adds up.
    has_gap = any(not row.get(key) and not _numbers(key, above) for key in _filled(above))
    if len(above) < 2 or not amounts or not all(map(_TOTAL.fullmatch, labels)):
        return False
    return bool(labels or has_gap) and all(
        _sums_up(number, _numbers(key, above)) for key, number in amounts.items()
    )


def _filled(rows: Sequence[Cells]) -> list[str]:
    return [key for row in rows[:1] for key in row if all(each.get(key) for each in rows)]


def column_of(key: str, rows: Iterable[Cells]) -> list[str]:
    """Return a column's cells, without the blank ones."""
    return [cell for row in rows if (cell := row.get(key, "")) not in BLANKS]


def _numbers(key: str, rows: Sequence[Cells]) -> list[float]:
    """Return a column's numbers, or none if it has anything else."""
    amounts = [amount_in(cell, "en") for cell in column_of(key, rows)]
    return [each.number for each in amounts if each] if all(amounts) else []


def _sums_up(number: float, column: list[float]) -> bool:
    return bool(column) and any(
        math.isclose(number, sum(column) / count, abs_tol=_ROUNDING) for count in (1, len(column))
    )
