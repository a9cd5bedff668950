"""Content plans and delexicalised words, from aligned summaries."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from manyways.summaries.alignment import FEW_ENTITIES, Aligned
from manyways.summaries.tables import Item, Table

# The names and cells that one sentence states, in order.
Plan = tuple[Item, ...]

MOST_ITEMS, MOST_NAMES = 20, 4
NAME, FACT = "\x01", "\x02"


class Context(NamedTuple):
    """What came before a sentence: the entities with a fact `told`, and the last `subjects`."""

    told: frozenset[int] = frozenset()
    subjects: tuple[int, ...] = ()

    def after(self, plan: Plan, table: Table) -> "Context":
        told = self.told | {item.entity for item in plan if item.field}
        return Context(told, tuple(subjects_of(plan, table)) or self.subjects)

    def understood(self, table: Table) -> Sequence[int]:
        """Return the entities whose facts the next sentence may give without naming them."""
        if len(table.named) <= FEW_ENTITIES:
            return table.named
        return self.subjects if len(self.subjects) == 1 else ()


class Example(NamedTuple):
    """A training sentence, the `position`th with a plan in its summary."""

    aligned: Aligned
    table: Table
    context: Context
    position: int

    @property
    def plan(self) -> Plan:
        return plan_of(self.aligned)


def plan_of(aligned: Aligned) -> Plan:
    return tuple(link.item for link in aligned.links)


def named_in(plan: Plan) -> list[int]:
    return list(dict.fromkeys(item.entity for item in plan if not item.field))


def subjects_of(plan: Plan, table: Table) -> list[int]:
    """Return the entities that a plan names, then those that it only gives facts of."""
    told = (item.entity for item in plan if table.entities[item.entity].name)
    return list(dict.fromkeys([*named_in(plan), *told]))


def with_names(plan: Plan, table: Table, understood: Sequence[int] = ()) -> Plan:
    """Put first the names that the plan lacks, but for those that are `understood`."""
    unnamed = subjects_of(plan, table)[len(named_in(plan)) :]
    return (*(Item(entity) for entity in unnamed if entity not in understood), *plan)


def is_plannable(plan: Plan, table: Table) -> bool:
    fits = len(plan) <= MOST_ITEMS and len(subjects_of(plan, table)) <= MOST_NAMES
    return fits and any(item.field for item in plan)


def planned(summary: Sequence[Aligned], table: Table) -> Iterator[tuple[Example, Plan]]:
    """Yield each sentence with its plan, which is empty if it has no fact or is too long."""
    context, position = Context(), 0
    for aligned in summary:
        plan = with_names(plan_of(aligned), table, context.understood(table))
        plan = plan if is_plannable(plan, table) else ()
        yield Example(aligned, table, context, position), plan
        context, position = context.after(plan, table), position + bool(plan)


def delexicalised(aligned: Aligned, end: int | None = None) -> list[str]:
    """Return the sentence's tokens, with `NAME` for each name and `FACT` for each value."""
    words = aligned.sentence.tokens[:end]
    for link in reversed(aligned.links):
        words[link.span.first : link.span.end] = [FACT if link.item.field else NAME]
    return words


def phrases_of(words: Sequence[str]) -> set[str]:
    """Return each word, and each two in a row, whatever punctuation stands between."""
    kept = [word.lower() for word in words if word[0].isalpha() or word in (NAME, FACT)]
    pairs = (f"{a} {b}" for a, b in pairwise(kept) if a[0].isalpha() and b[0].isalpha())
    return {*kept, *pairs} - {NAME, FACT}
