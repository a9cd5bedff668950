"""Content plans and delexicalised words, from aligned summaries."""

from collections.abc import Sequence
from itertools import pairwise

from manyways.summaries.alignment import Aligned
from manyways.summaries.tables import Item, Table

# The names and cells that one sentence states, in order.
Plan = tuple[Item, ...]

MOST_ITEMS, MOST_NAMES = 20, 4
NAME, FACT = "\x01", "\x02"


def plan_of(aligned: Aligned) -> Plan:
    return tuple(link.item for link in aligned.links)


def named_in(plan: Plan) -> list[int]:
    return list(dict.fromkeys(item.entity for item in plan if not item.field))


def planned(summary: Sequence[Aligned], table: Table) -> list[Plan]:
    """The plan of each sentence that has a fact. One that says "he" gets the name."""
    plans = []
    for plan in map(plan_of, summary):
        unnamed = [
            n for n, field in plan if field and n not in named_in(plan) and table.entities[n].name
        ]
        whole = (*map(Item, dict.fromkeys(unnamed)), *plan)
        has_a_fact = any(item.field for item in whole)
        if has_a_fact and len(whole) <= MOST_ITEMS and len(named_in(whole)) <= MOST_NAMES:
            plans.append(whole)
    return plans


def delexicalised(aligned: Aligned, end: int | None = None) -> list[str]:
    """The sentence's tokens, with `NAME` for each name and `FACT` for each value."""
    words = aligned.sentence.tokens[:end]
    for link in reversed(aligned.links):
        words[link.span.first : link.span.end] = [FACT if link.item.field else NAME]
    return words


def phrases_of(words: Sequence[str]) -> set[str]:
    """Each word, and each two in a row, whatever punctuation stands between."""
    kept = [word.lower() for word in words if word[0].isalpha() or word in (NAME, FACT)]
    pairs = (f"{a} {b}" for a, b in pairwise(kept) if a[0].isalpha() and b[0].isalpha())
    return {*kept, *pairs} - {NAME, FACT}
