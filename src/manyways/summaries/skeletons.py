"""Plans and sentences as the generator sees them: with a mark for each name and each value.

It never writes a name or a number itself. They are copied from the table into its marks.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

import regex
from pydantic import BaseModel

from manyways.summaries.alignment import NAME_FORMS, Aligned, Link
from manyways.summaries.facts import Row
from manyways.summaries.implied import silent_form
from manyways.summaries.plans import FACT, MOST_NAMES, NAME, Plan, named_in, plan_of
from manyways.summaries.tables import Item, Table
from manyways.summaries.values import spellings
from manyways.summaries.words import Sentence

_FIRST_MARK = 0xF0000
MARK = regex.compile(f"[{chr(_FIRST_MARK)}-\U000ffffd]")


def value_symbol(item: Item, form: str) -> str:
    return f"field {item.field}" + (f" as {form}" if form else "")


def words_of(skeleton: str, plan: Plan, language: str) -> list[str]:
    """Return a skeleton's tokens, with `NAME` for each name and `FACT` for each value."""
    kinds = (FACT if item.field else NAME for item in plan)
    return [
        next(kinds) if MARK.match(each) else each for each in Sentence(skeleton, language).tokens
    ]


class Marks(BaseModel):
    """The generator's marks: private-use characters for names, then for each of `symbols`."""

    symbols: list[str]

    @cached_property
    def _marks(self) -> dict[str, str]:
        names = [f"name {place}{form}" for place in range(MOST_NAMES) for form in NAME_FORMS]
        return {symbol: chr(_FIRST_MARK + n) for n, symbol in enumerate(names + self.symbols)}

    def source(self, rows: Sequence[Row]) -> str:
        """Return a plan as the generator reads it: a word of marks for each row of facts."""
        words = ((self._marks.get(s, "") for s in (row.slot, *row.symbols())) for row in rows)
        return " ".join(filter(None, map("".join, words)))

    def slots(self, plan: Plan, table: Table) -> Iterator[dict[str, str]]:
        """Yield for each item the marks that may stand for it, with the form that each means."""
        named = named_in(plan)
        for item in plan:
            if item.field:
                forms = *spellings(table.value(item), table.language), silent_form(item, table)
                symbols = {value_symbol(item, form): form for form in forms}
            else:
                symbols = {f"name {named.index(item.entity)}{form}": form for form in NAME_FORMS}
            yield {self._marks[s]: form for s, form in symbols.items() if s in self._marks}

    def skeleton(self, aligned: Aligned) -> str:
        """Return the sentence with a mark in place of each name and value."""
        sentence, named, parts, done = aligned.sentence, named_in(plan_of(aligned)), [], 0
        for link in aligned.links:
            end = sentence.places[link.span.end - 1][1]
            start = end if link.span.first == link.span.end else sentence.places[link.span.first][0]
            parts += [sentence.text[done:start], self._marks[_symbol(link, named)]]
            done = end
        return "".join([*parts, sentence.text[done:]])


def _symbol(link: Link, named: list[int]) -> str:
    if link.item.field:
        return value_symbol(link.item, link.form)
    return f"name {named.index(link.item.entity)}{link.form}"
