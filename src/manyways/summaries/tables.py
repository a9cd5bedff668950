"""Records about entities, and the texts that were written from them."""

import json
import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from manyways.corpus.pairs import stable_hash
from manyways.summaries.values import amount_in

_NUMBER = re.compile(r"[-+]?\d{1,15}(\.\d+)?")


def number_in(value: str) -> float | None:
    return float(value) if _NUMBER.fullmatch(value) else None


@dataclass(frozen=True)
class Entity:
    """Someone or something in a table or, with empty `names`, the table as a whole.

    `names` are its full, last and first name. `group` is the full name of the entity that it
    belongs to, as a player does to a team.
    """

    names: tuple[str, str, str]
    kind: str
    fields: dict[str, str]
    group: str = ""

    @property
    def name(self) -> str:
        return self.names[0]


class Item(NamedTuple):
    """A cell of a table or, without `field`, the name of an entity."""

    entity: int
    field: str = ""


class Cell(NamedTuple):
    entity: str
    field: str
    value: str


@dataclass(frozen=True)
class Table:
    """Entities, and the sentences about them by language, or under "" where none is named.

    Tables with the same `occasion` describe the same event. `language` is that of its numbers.
    """

    id: str
    entities: tuple[Entity, ...]
    summaries: dict[str, list[str]] = field(default_factory=dict)
    occasion: str = ""
    is_game: bool = False
    language: str = "en"

    def summary(self, language: str) -> list[str]:
        return self.summaries.get(language) or self.summaries.get("", [])

    def value(self, item: Item) -> str:
        return self.entities[item.entity].fields[item.field]

    def cell(self, item: Item) -> Cell:
        return Cell(self.entities[item.entity].name, item.field, self.value(item))

    @cached_property
    def fingerprint(self) -> int:
        return stable_hash(json.dumps([vars(entity) for entity in self.entities]))

    @cached_property
    def groups(self) -> list[int]:
        """For each entity, the one that it belongs to, or itself."""
        numbers = {entity.name: number for number, entity in enumerate(self.entities)}
        return [
            numbers.get(entity.group, own) if entity.group else own
            for own, entity in enumerate(self.entities)
        ]

    @cached_property
    def named(self) -> list[int]:
        """The entities that have a name."""
        return [number for number, entity in enumerate(self.entities) if entity.name]

    @cached_property
    def numbers(self) -> dict[Item, float]:
        """The number in each cell that holds one."""
        return {
            Item(own, name): amount.number
            for own, entity in enumerate(self.entities)
            for name, value in entity.fields.items()
            if (amount := amount_in(value, self.language))
        }

    @cached_property
    def columns(self) -> dict[str, dict[int, float]]:
        """For each field, the number that each entity has in it."""
        columns: dict[str, dict[int, float]] = {}
        for (own, name), number in self.numbers.items():
            columns.setdefault(name, {})[own] = number
        return columns

    def peers(self, item: Item) -> dict[int, float]:
        """Return the numbers that the other entities of its group have in this field."""
        group, column = self.entities[item.entity].group, self.columns.get(item.field, {})
        others = (n for n in column if n != item.entity and self.entities[n].group == group)
        return {other: column[other] for other in others}

    @cached_property
    def ranks(self) -> dict[Item, tuple[int, int]]:
        """For each number, how many of its field are higher: among its peers, and in all."""
        ranks = {}
        for name, column in self.columns.items():
            for own, number in column.items():
                higher = [self.entities[n].group for n, each in column.items() if each > number]
                ranks[Item(own, name)] = higher.count(self.entities[own].group), len(higher)
        return ranks
