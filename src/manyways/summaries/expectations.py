"""The facts that nearly every training summary states, and whether a text lacks any."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence

from pydantic import BaseModel

from manyways.summaries.plans import Plan
from manyways.summaries.tables import Item, Table

NEARLY_EVERY, MOST = 0.9, 0.5
_USUALLY, _FEWEST_TABLES = 0.85, 5


def _cells(field: str, table: Table) -> list[Item]:
    if not field:
        return list(map(Item, table.named))
    return [Item(n, field) for n, entity in enumerate(table.entities) if field in entity.fields]


def _tops(field: str, table: Table) -> list[set[Item]]:
    """Return for each group the cells that hold its highest value."""
    tops = defaultdict(set)
    for entity in table.columns.get(field, ()):
        if table.ranks[Item(entity, field)][0] == 0:
            tops[table.entities[entity].group].add(Item(entity, field))
    return list(tops.values())


def _usual_count(counts: list[int], share: float) -> int:
    """Return the highest count that this share of them reach."""
    return sorted(counts)[len(counts) - math.ceil(share * len(counts))]


class Expectation(BaseModel):
    """Nearly every summary states `count` cells of `field`, or as many names if that is empty.

    With `top`, each group's highest is among them. `leading` of them are in its first sentence.
    """

    field: str
    count: int
    top: bool
    leading: int

    def shortened(self) -> "Expectation":
        """Return what is expected of a text that may stop after its first sentence."""
        return self.model_copy(update={"count": self.leading, "top": self.top and self.leading > 0})

    def wanted(self, table: Table, stated: Collection[Item]) -> set[Item]:
        """Return the cells of which a text that has `stated` these should state more."""
        cells = _cells(self.field, table)
        tops = _tops(self.field, table) if self.top else []
        if lacking := [own for own in tops if own.isdisjoint(stated)]:
            return set().union(*lacking)
        unstated = {item for item in cells if item not in stated}
        return unstated if len(cells) - len(unstated) < self.count else set()

    def is_unmeetable(self, table: Table) -> bool:
        """Whether the table lacks a cell that summaries lead with."""
        return len(_cells(self.field, table)) < self.leading


def learn_expectations(
    summaries: Sequence[tuple[Table, Sequence[Plan]]], share: float
) -> list[Expectation]:
    """Find what this share of the summaries state, with what they lead with first."""
    stated = [{item for plan in plans for item in plan} for _, plans in summaries]
    found = []
    for field in sorted({item.field for items in stated for item in items}):
        able = [(t, own) for (t, _), own in zip(summaries, stated, strict=True) if _cells(field, t)]
        count = _usual_count([sum(item.field == field for item in own) for _, own in able], share)
        if count and len(able) >= _FEWEST_TABLES:
            hits = [not top.isdisjoint(own) for table, own in able for top in _tops(field, table)]
            firsts = [set(plans[0] if plans else ()) for _, plans in summaries]
            leading = _usual_count(
                [sum(item.field == field for item in own) for own in firsts], share
            )
            top = sum(hits) > _USUALLY * len(hits)
            found.append(Expectation(field=field, count=count, top=top, leading=leading))
    return sorted(found, key=lambda each: (not each.leading, not each.field))
