"""What the planner and the generator learn from, out of aligned summaries."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from manyways.summaries.alignment import Aligned
from manyways.summaries.skeletons import MOST_NAMES, Plan, named_in
from manyways.summaries.tables import Item, Table

MOST_ITEMS = 20
_FEWEST_USES, _DRIFT = 6, 0.8
# A capitalised word in fewer summaries than this is taken for a name that no table has.
_COMMON_SHARE = 0.08


def plan_of(aligned: Aligned) -> Plan:
    return tuple(link.item for link in aligned.links)


def planned(summary: Sequence[Aligned], table: Table) -> list[Plan]:
    """A sentence that says "he" is planned with the name, and one without a fact not at all."""
    plans = []
    for plan in map(plan_of, summary):
        unnamed = [
            n for n, field in plan if field and n not in named_in(plan) and table.entities[n].name
        ]
        whole = (*map(Item, dict.fromkeys(unnamed)), *plan)
        if _can_be_written(whole):
            plans.append(whole)
    return plans


def _can_be_written(plan: Plan) -> bool:
    has_a_fact = any(item.field for item in plan)
    return has_a_fact and len(plan) <= MOST_ITEMS and len(named_in(plan)) <= MOST_NAMES


def own_words(aligned: Aligned) -> list[str]:
    """Its tokens, with an empty one for each name and value."""
    words = list(aligned.sentence.tokens)
    for link in reversed(aligned.links):
        words[link.span.first : link.span.end] = [""]
    return words


def phrases_of(words: Sequence[str]) -> set[str]:
    """Each word, and each two in a row, whatever punctuation stands between."""
    lower = [word.lower() for word in words if not word or word[0].isalpha()]
    return {*filter(None, lower), *(f"{a} {b}" for a, b in pairwise(lower) if a and b)}


class Sieve:
    """Tells the sentences that say only what their table says, as far as counting can.

    `drifting` phrases, such as "season", mostly come with things that the table lacks.
    """

    def __init__(self, summaries: Sequence[Sequence[Aligned]]) -> None:
        spread = Counter(
            word
            for summary in summaries
            for word in {w for each in summary for w in own_words(each)}
        )
        self.ordinary = {
            word
            for word, count in spread.items()
            if not word[:1].isupper()
            or count >= _COMMON_SHARE * len(summaries)
            or spread[word.lower()] >= count
        }
        uses: Counter[str] = Counter()
        strays: Counter[str] = Counter()
        for aligned in (each for summary in summaries for each in summary):
            phrases = phrases_of(own_words(aligned))
            uses.update(phrases)
            if aligned.has_strays or not any(link.item.field for link in aligned.links):
                strays.update(phrases)
        self.drifting = {
            phrase
            for phrase, count in strays.items()
            if count >= max(_FEWEST_USES, _DRIFT * uses[phrase])
        }

    def supported(self, summary: Sequence[Aligned], table: Table) -> Iterator[Aligned]:
        for aligned in summary:
            words = own_words(aligned)
            is_plain = self.ordinary.issuperset(words[1:]) and not self.drifting & phrases_of(words)
            if (
                is_plain
                and not aligned.has_strays
                and planned([aligned], table) == [plan_of(aligned)]
            ):
                yield aligned
