"""Warnings for a text that is blank, lacks an expected fact, or rests on a single example."""

from collections.abc import Collection, Iterator, Sequence

from manyways.summaries.expectations import Expectation
from manyways.summaries.results import SummaryWarning
from manyways.summaries.tables import Item, Table

_MOST_LISTED = 8
_NO_WORDING = "No wording that was learnt is true of this table, so add examples like it."


def listed(names: Collection[str]) -> str:
    shown = ", ".join(sorted(names)[:_MOST_LISTED])
    return shown + (f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else "")


def warnings_for(
    table: Table,
    stated: Collection[Item],
    rare: Collection[str],
    expected: Sequence[Expectation],
    told: Sequence[str],
) -> Iterator[SummaryWarning]:
    """Flag a text that has `stated` these items, with these `rare` words.

    `told` are the fields that the examples state.
    """
    fields = {field for entity in table.entities for field in entity.fields}
    if not stated and fields.isdisjoint(told):
        own, known = listed(fields) or "no cells", listed(set(told) - {""})
        cause = f"The table has {own}, and the examples state {known}. Name its fields as they do."
        yield SummaryWarning("empty", f"There is no text. {cause}")
        return
    absent = {each.field or "a name" for each in expected if each.is_unmeetable(table)}
    unsaid = {each.field or "a name" for each in expected if each.wanted(table, stated)} - absent
    cause = f"The table lacks {listed(absent)}, which the examples lead with. Fill that in."
    if not stated:
        yield SummaryWarning("empty", f"There is no text. {cause if absent else _NO_WORDING}")
    elif absent:
        yield SummaryWarning("missing", cause)
    elif unsaid:
        fault = f"The text leaves out {listed(unsaid)}, which nearly every example states."
        yield SummaryWarning("missing", f"{fault} {_NO_WORDING}")
    if rare:
        fault = f"Only one example has these words: {listed(rare)}."
        yield SummaryWarning("rare", f"{fault} Check that they are true of this table.")
