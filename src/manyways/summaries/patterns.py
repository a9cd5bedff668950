"""The training sentences as patterns, which can be fitted to another table."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, product
from statistics import mean

from pydantic import BaseModel

from manyways.summaries.plans import Example, Plan
from manyways.summaries.tables import Item, Table

_MOST_SKELETONS, _MOST_CASTS = 8, 2000

# A plan with roles 0, 1, ... for its entities, and the kind of each role.
Shape = tuple[Plan, tuple[str, ...]]


def _kind(entity: int, table: Table) -> str:
    return f"{table.entities[entity].kind} {'named' if table.entities[entity].name else 'whole'}"


def shape_of(plan: Plan, table: Table) -> Shape:
    roles = list(dict.fromkeys(item.entity for item in plan))
    items = tuple(Item(roles.index(item.entity), item.field) for item in plan)
    return items, tuple(_kind(entity, table) for entity in roles)


def fields_of(plan: Plan) -> tuple[str, ...]:
    return tuple(sorted(item.field for item in plan if item.field))


class Pattern(BaseModel):
    """A shape of plan, its commonest `skeletons`, and its mean `position` in a summary."""

    items: Plan
    kinds: tuple[str, ...]
    skeletons: list[str]
    position: float

    def fitted(self, table: Table, entities: Sequence[int]) -> Iterator[Plan]:
        """Yield the plan for each way in which some of these entities can take its roles."""
        casts = []
        for role, kind in enumerate(self.kinds):
            needed = {item.field for item in self.items if item.entity == role and item.field}
            able = (n for n in entities if needed <= table.entities[n].fields.keys())
            casts.append([entity for entity in able if _kind(entity, table) == kind])
        for cast in islice(product(*casts), _MOST_CASTS):
            if len(set(cast)) == len(cast):
                yield tuple(Item(cast[role], field) for role, field in self.items)


def learn_patterns(examples: Sequence[tuple[Example, str]]) -> list[Pattern]:
    """Group sentences and their skeletons by shape, with the commonest shape first."""
    alike = defaultdict(list)
    for example, skeleton in examples:
        alike[shape_of(example.plan, example.table)].append((skeleton, example.position))
    return [
        Pattern(
            items=items,
            kinds=kinds,
            skeletons=[
                text for text, _ in Counter(text for text, _ in own).most_common(_MOST_SKELETONS)
            ],
            position=round(mean(position for _, position in own), 2),
        )
        for (items, kinds), own in sorted(alike.items(), key=lambda pair: -len(pair[1]))
    ]
