"""Wordings for values that the training texts seldom mention.

A generator gives them its usual words, and would call a player without a point "huge". So a
sentence that opens with such a value may use only phrases that have stood beside one.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
from pydantic import BaseModel

from manyways.summaries.alignment import Aligned
from manyways.summaries.plans import Plan, delexicalised, phrases_of, plan_of
from manyways.summaries.tables import Table, number_in

_FEWEST_USES, _TAIL = 200, 0.04


def _first_number(plan: Plan, table: Table) -> tuple[str, float] | None:
    numbers = ((item.field, number_in(table.value(item))) for item in plan if item.field)
    return next(((field, number) for field, number in numbers if number is not None), None)


class Extremes(BaseModel):
    """Each field's `usual` range, and the `phrases` that were seen below and above it."""

    usual: dict[str, tuple[float, float]]
    phrases: dict[str, list[str]]

    @classmethod
    def learn(cls, examples: Sequence[tuple[Aligned, Table]]) -> "Extremes":
        values, seen = defaultdict[str, list[float]](list), defaultdict[str, set[str]](set)
        for first in (_first_number(plan_of(aligned), table) for aligned, table in examples):
            if first:
                values[first[0]].append(first[1])
        usual = {
            field: tuple(np.quantile(own, [_TAIL, 1 - _TAIL]).tolist())
            for field, own in sorted(values.items())
            if len(own) >= _FEWEST_USES
        }
        bare = cls(usual=usual, phrases={})
        for aligned, table in examples:
            if tail := bare._tail(plan_of(aligned), table):
                seen[tail] |= phrases_of(delexicalised(aligned))
        return cls(usual=usual, phrases={tail: sorted(seen[tail]) for tail in sorted(seen)})

    def _tail(self, plan: Plan, table: Table) -> str | None:
        field, number = _first_number(plan, table) or ("", 0)
        least, most = self.usual.get(field, (number, number))
        return f"{field} low" if number < least else f"{field} high" if number > most else None

    @cached_property
    def _allowed(self) -> dict[str, set[str]]:
        return {tail: set(phrases) for tail, phrases in self.phrases.items()}

    def allow(self, phrases: Iterable[str], plan: Plan, table: Table) -> bool:
        tail = self._tail(plan, table)
        return tail is None or self._allowed.get(tail, set()).issuperset(phrases)
