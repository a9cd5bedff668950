"""Plans and sentences as the generator sees them: with a mark for each name and each value.

It never writes a name or a number itself. They are copied from the table into its marks.
"""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from functools import cached_property

import regex
from pydantic import BaseModel

from manyways.summaries.alignment import Aligned
from manyways.summaries.plans import MOST_NAMES, Plan, named_in, plan_of
from manyways.summaries.tables import Item, Table, number_in

_FORMS, _FIRST_MARK, _MOST_TRAIT_VALUES = 3, 0xF0000, 4
MARK = regex.compile(f"[{chr(_FIRST_MARK)}-\U000ffffd]")


def trait_fields(tables: Sequence[Table]) -> list[str]:
    """The fields with a few values in all, which shape a sentence without standing in it."""
    values = defaultdict(set)
    for entity in (entity for table in tables for entity in table.entities):
        for field, value in entity.fields.items():
            values[field].add(value)
    return sorted(
        field
        for field, seen in values.items()
        if 1 < len(seen) <= _MOST_TRAIT_VALUES and all(number_in(each) is None for each in seen)
    )


def item_features(plan: Plan, table: Table, traits: Container[str]) -> list[list[str]]:
    """For each item, its slot, then what is true of it."""
    named, rows = named_in(plan), []
    latest: dict[str, float] = {}
    for item in plan:
        entity = table.entities[item.entity]
        place = named.index(item.entity) if item.entity in named else MOST_NAMES
        if not item.field:
            fields = table.entities[table.groups[item.entity]].fields | entity.fields
            features = [f"{field}={value}" for field, value in fields.items() if field in traits]
            together = table.groups[item.entity] == table.groups[named[0]]
            features += [f"kind {entity.kind}", *([f"with the first {together}"] if place else [])]
            rows.append([f"name {place}", *(f"{place} {feature}" for feature in features)])
            continue
        features = [f"of {place}"] if len(named) > 1 else []
        if (number := number_in(table.value(item))) is not None:
            in_group, in_all = table.ranks[item]
            is_member = bool(entity.group)
            features += ["top"] * (in_group == 0) + ["top of all"] * (is_member and in_all == 0)
            features += ["second"] * (is_member and in_group == 1)
            told = {each.entity for each in plan[: len(rows)] if each.field}
            if is_member and item.entity not in told:
                features += _leads(item, table, traits)
            features += ["two digits"] * (number >= 10)
            if (last := latest.get(item.field)) is not None:
                features.append("less" if number < last else "more" if number > last else "equal")
            latest[item.field] = number
        rows.append([f"field {item.field}", *(f"{item.field} {feature}" for feature in features)])
    return rows


def _leads(item: Item, table: Table, traits: Container[str]) -> Iterator[str]:
    """The traits among whose bearers, in its group, no entity has more: "led the bench"."""
    own, rank = table.entities[item.entity], table.ranks[item][0]
    ahead = [
        other.fields
        for number, other in enumerate(table.entities)
        if other.group == own.group and table.ranks.get(Item(number, item.field), (rank,))[0] < rank
    ]
    for field, value in own.fields.items():
        if field in traits and all(fields.get(field) != value for fields in ahead):
            yield f"top of {field}={value}"


class Marks(BaseModel):
    """The generator's marks: private-use characters for names, then for each of `symbols`."""

    traits: list[str]
    symbols: list[str]

    @cached_property
    def _marks(self) -> dict[str, str]:
        names = [
            f"name {place}" + "'" * form for place in range(MOST_NAMES) for form in range(_FORMS)
        ]
        return {symbol: chr(_FIRST_MARK + n) for n, symbol in enumerate(names + self.symbols)}

    def source(self, plan: Plan, table: Table) -> str:
        rows = item_features(plan, table, self.traits)
        return " ".join("".join(self._marks.get(symbol, "") for symbol in row) for row in rows)

    def slots(self, plan: Plan) -> Iterator[list[str]]:
        """For each item, the marks that may stand for it. A name has one for each form."""
        named = named_in(plan)
        for item in plan:
            if item.field:
                yield [self._marks.get(f"field {item.field}", "")]
            else:
                name = f"name {named.index(item.entity)}"
                yield [self._marks[name + "'" * form] for form in range(_FORMS)]

    def skeleton(self, aligned: Aligned) -> str:
        """The sentence with a mark in place of each name and value."""
        sentence, parts, done = aligned.sentence, [], 0
        slots = self.slots(plan_of(aligned))
        for link, marks in zip(aligned.links, slots, strict=True):
            parts += [sentence.text[done : sentence.places[link.span.first][0]], marks[link.form]]
            done = sentence.places[link.span.end - 1][1]
        return "".join([*parts, sentence.text[done:]])
