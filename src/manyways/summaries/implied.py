"""Sentences that state a cell without spelling it, as "It will stay dry" states that rain is 0."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import comb

from manyways.summaries.alignment import FEW_ENTITIES, Aligned, Link
from manyways.summaries.plans import delexicalised, named_in, plan_of
from manyways.summaries.tables import Item, Table
from manyways.summaries.words import Span, number_key

_BY_CHANCE = 0.003


def silent_form(item: Item, table: Table) -> str:
    """Name the form in which a cell is stated by words that suit its value alone."""
    number = table.numbers.get(item)
    return f"={table.value(item).lower() if number is None else number_key(number)}"


def _cells(aligned: Aligned, table: Table) -> Iterator[tuple[tuple[str, str], Item]]:
    """Yield the cells that a sentence may be about, each after its field and silent form."""
    only = table.named if len(table.named) < FEW_ENTITIES else []
    whole = [number for number, entity in enumerate(table.entities) if not entity.name]
    for entity in (*whole, *(named_in(plan_of(aligned))[:1] or only)):
        for item in (Item(entity, field) for field in table.entities[entity].fields):
            yield (item.field, silent_form(item, table)), item


def link_implied(summaries: Sequence[Sequence[Aligned]], tables: Sequence[Table]) -> None:
    """Give a link of no tokens to each sentence without values that recurs with only one value."""
    alike = defaultdict(list)
    for summary, table in zip(summaries, tables, strict=True):
        for each in summary:
            if not (each.unsupported or any(link.item.field for link in each.links)):
                alike[tuple(delexicalised(each))].append((each, dict(_cells(each, table))))
    holders = Counter(
        key
        for table in tables
        for number, entity in enumerate(table.entities)
        for field in entity.fields
        for key in ((field, ""), (field, silent_form(Item(number, field), table)))
    )
    for uses in alike.values():
        count = len(uses)
        chances = {
            key: comb(holders[key], count) / comb(holders[key[0], ""], count)
            for key in uses[0][1]
            if count > 1 and holders[key] >= count and all(key in cells for _, cells in uses)
        }
        if chances and chances[key := min(chances, key=chances.__getitem__)] < _BY_CHANCE:
            for aligned, cells in uses:
                tokens = aligned.sentence.tokens
                end = len(tokens) - (not tokens[-1].isalnum())
                aligned.links.append(Link(Span(end, end, ""), cells[key], key[1]))
