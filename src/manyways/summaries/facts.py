"""What is true of a plan's names and values: their ranks, comparisons, sizes and traits."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from manyways.summaries.plans import MOST_NAMES, Context, Plan, named_in, subjects_of
from manyways.summaries.rankings import is_last_with_two_digits
from manyways.summaries.tables import Item, Table
from manyways.summaries.values import SCORE

MOST_TRAIT_VALUES = 4
RANKING_FACTS = ("top", "top of all", "second", "last with two digits")
_FLOOR, _FEWEST_FOR_A_FLOOR = 0.05, 200
_FEWEST_VALUES, _MOST_ROWS, _CORRELATED = 8, 500, 0.6


class Bearing(IntEnum):
    """How readily a wording that always came with a fact is taken to claim it."""

    UNSTATED = 0  # It is about a cell that the sentence does not give.
    STATED = 1
    DISTINCTIVE = 2  # It sets an entity apart from others in its table.
    DECISIVE = 3  # A direction, such as more or less, for which one use is evidence enough.


Facts = dict[str, Bearing]


class Row(NamedTuple):
    """The `facts` about one name or value. `slot` says which that is, and `about` prefixes them."""

    slot: str
    about: str
    facts: Facts

    def symbols(self) -> Facts:
        return {f"{self.about} {fact}": bearing for fact, bearing in self.facts.items()}


def _compared(number: float, other: float) -> str:
    return "less" if number < other else "more" if number > other else "equal"


class Measures(BaseModel):
    """What the training tables show of each field, and the facts that follow for a plan.

    `traits` have only a few values in all. `quartiles` are of the values that summaries state.
    Few of those are below `floors`. `signed` fields can be negative. `alike` gives the fields
    that each can be compared with.
    """

    traits: list[str]
    quartiles: dict[str, tuple[float, float, float]] = {}
    floors: dict[str, float] = {}
    signed: list[str] = []
    alike: dict[str, list[str]] = {}

    @classmethod
    def learn(cls, tables: Sequence[Table], plans: Sequence[Sequence[Plan]]) -> "Measures":
        stated = defaultdict(list)
        for table, own in zip(tables, plans, strict=True):
            for item in (item for plan in own for item in plan if item in table.numbers):
                stated[item.field].append(table.numbers[item])
        negative = {item.field for table in tables for item, n in table.numbers.items() if n < 0}
        return cls(
            traits=list(trait_values(tables)),
            quartiles={
                field: tuple(np.quantile(numbers, [0.25, 0.5, 0.75]).tolist())
                for field, numbers in sorted(stated.items())
                if len(numbers) >= _FEWEST_VALUES
            },
            floors={
                field: float(np.quantile(numbers, _FLOOR))
                for field, numbers in sorted(stated.items())
                if len(numbers) >= _FEWEST_FOR_A_FLOOR
            },
            signed=sorted(negative),
            alike={field: _alike(field, tables) for field in sorted(stated)},
        )

    def rows(self, plan: Plan, table: Table, context: Context) -> list[Row]:
        """Return a row for each item, then for each unnamed subject and for the whole table."""
        subjects, rows = subjects_of(plan, table), []
        for number, item in enumerate(plan):
            if item.field:
                facts = self._of_value(item, plan[:number], plan, table, context)
                rows.append(Row(f"field {item.field}", item.field, facts))
            else:
                place = subjects.index(item.entity)
                rows.append(
                    Row(f"name {place}", str(place), self._of_entity(item.entity, plan, table))
                )
        for place, entity in list(enumerate(subjects))[len(named_in(plan)) :]:
            facts = self._of_entity(entity, plan, table)
            if len(context.subjects) > 1 and entity in context.subjects:
                facts[f"was name {context.subjects.index(entity)}"] = Bearing.DECISIVE
            rows.append(Row(f"unnamed {place}", str(place), facts))
        whole = [number for number, entity in enumerate(table.entities) if not entity.name]
        return rows + [Row("", "whole", self._of_cells(entity, table)) for entity in whole]

    def _of_cells(self, entity: int, table: Table) -> Facts:
        """Return the traits of an entity and of its group, and the signs of its numbers."""
        own, facts = table.entities[entity], Facts()
        others = [e for e in table.entities if e.kind == own.kind and e.name and e is not own]
        for field, value in (table.entities[table.groups[entity]].fields | own.fields).items():
            if field in self.traits:
                is_rare = 2 * sum(each.fields.get(field) == value for each in others) < len(others)
                is_distinctive = is_rare and field in own.fields
                facts[f"{field}={value}"] = (
                    Bearing.DISTINCTIVE if is_distinctive else Bearing.UNSTATED
                )
            elif not own.group and (number := table.numbers.get(Item(entity, field))) is not None:
                facts[f"{field} {_compared(number, 0)} than 0"] = Bearing.UNSTATED
        return facts

    def _of_entity(self, entity: int, plan: Plan, table: Table) -> Facts:
        first, facts = subjects_of(plan, table)[0], self._of_cells(entity, table)
        facts[f"kind {table.entities[entity].kind}"] = Bearing.UNSTATED
        if entity == first:
            return facts
        together = table.groups[entity] == table.groups[first]
        facts[f"with the first {together}"] = Bearing.STATED
        for field, column in table.columns.items():
            if entity in column and first in column:
                is_stated = Item(entity, field) in plan and Item(first, field) in plan
                comparison = f"{field} {_compared(column[entity], column[first])} than the first"
                facts[comparison] = Bearing.DECISIVE if is_stated else Bearing.DISTINCTIVE
        return facts

    def _of_value(
        self, item: Item, before: Plan, plan: Plan, table: Table, context: Context
    ) -> Facts:
        subjects, facts = subjects_of(plan, table), Facts()
        if len(subjects) > 1:
            place = subjects.index(item.entity) if item.entity in subjects else MOST_NAMES
            facts[f"of {place}"] = Bearing.STATED
        if (number := table.numbers.get(item)) is None:
            if score := SCORE.fullmatch(table.value(item)):
                facts[f"first {_compared(int(score[1]), int(score[3]))}"] = Bearing.DECISIVE
            is_trait = item.field in self.traits
            return facts | ({f"is {table.value(item)}": Bearing.STATED} if is_trait else {})
        is_first = all(each.entity != item.entity for each in before if each.field)
        facts |= self._ranks(item, table, is_first)
        facts |= {"two digits": Bearing.STATED} if number >= 10 else {}
        earlier = [each for each in before if each in table.numbers]
        if same := [table.numbers[each] for each in earlier if each.field == item.field]:
            facts[_compared(number, same[-1])] = Bearing.DECISIVE
            facts |= self._margin(item.field, number - same[-1])
        for field in self.alike.get(item.field, ()):
            is_next = [Item(item.entity, field)] == earlier[-1:]
            other = table.numbers.get(Item(item.entity, field))
            # A member is compared with its peers, and seldom with itself.
            is_member = bool(table.entities[item.entity].group)
            if other is not None and (is_next or not is_member):
                bearing = Bearing.DECISIVE if is_next and not is_member else Bearing.UNSTATED
                facts[f"{_compared(number, other)} than {field}"] = bearing
                if is_next:
                    facts[f"{_compared(number, other)} than the last"] = bearing
                    facts |= self._margin(item.field, number - other)
        if is_first and is_last_with_two_digits([item], table, context):
            facts["last with two digits"] = Bearing.STATED
        if is_first and number > self.floors.get(item.field, number):
            facts["above the floor"] = Bearing.DECISIVE  # Or four points would be called "huge".
        sign = "negative" if number < 0 else "positive" if number else "zero"
        facts[sign] = Bearing.DECISIVE if item.field in self.signed else Bearing.STATED
        return facts | dict.fromkeys(self._sizes(item.field, number), Bearing.STATED)

    def _ranks(self, item: Item, table: Table, is_first: bool) -> Facts:
        own, number, peers = table.entities[item.entity], table.numbers[item], table.peers(item)
        (in_group, in_all), is_member = table.ranks[item], bool(own.group)
        names = ["top"] * (in_group == 0) + ["top of all"] * (is_member and in_all == 0)
        names += ["second"] * (is_member and in_group == 1)
        ahead = [table.entities[n].fields for n, other in peers.items() if other > number]
        for field, value in own.fields.items() if is_member and is_first else ():
            if field in self.traits and all(fields.get(field) != value for fields in ahead):
                names.append(f"top of {field}={value}")
        names += ["bottom"] * (bool(peers) and number <= min(peers.values()))
        return dict.fromkeys(names, Bearing.DISTINCTIVE if peers else Bearing.STATED)

    def _margin(self, field: str, difference: float) -> Facts:
        low, _, high = self.quartiles.get(field, (0, 0, 0))
        size = abs(difference) / (high - low) if high > low else 0
        return {"far" if size > 0.75 else "near": Bearing.STATED} if size else {}

    def _sizes(self, field: str, number: float) -> Iterator[str]:
        yield from ["one"] * (number == 1)
        if field in self.quartiles:
            low, middle, high = self.quartiles[field]
            sizes = {"high": number > middle, "low": number <= middle}
            sizes |= {"not low": number > low, "not high": number < high}
            yield from (size for size, holds in sizes.items() if holds)


def trait_values(tables: Iterable[Table]) -> dict[str, list[str]]:
    """Return the values of each field that has only a few, none of them a number."""
    values, numeric = defaultdict(set), set[str]()
    for table in tables:
        numeric |= table.columns.keys()
        for field, value in (pair for each in table.entities for pair in each.fields.items()):
            values[field].add(value)
    few = (field for field in sorted(values) if 1 < len(values[field]) <= MOST_TRAIT_VALUES)
    return {field: sorted(values[field]) for field in few if field not in numeric}


def _alike(field: str, tables: Sequence[Table]) -> list[str]:
    """Return the fields of the same entities whose values are of the same size, or go with it."""
    pairs = defaultdict(list)
    holders = ((table, n) for table in tables for n in table.columns.get(field, ()))
    for _, (table, entity) in zip(range(_MOST_ROWS), holders, strict=False):
        for other in table.entities[entity].fields.keys() - {field}:
            if (number := table.numbers.get(Item(entity, other))) is not None:
                pairs[other].append((table.numbers[Item(entity, field)], number))
    found = []
    for other, own in sorted(pairs.items()):
        values = np.array(own).T
        spreads, gap = values.std(1), abs(np.subtract(*values.mean(1)))
        if spreads.min() > 0:
            goes_with = np.corrcoef(values)[0, 1] > _CORRELATED and gap < 3 * spreads.min()
            found += [other] * bool(goes_with or gap < spreads.mean())
    return found
