"""English words that rank, such as "led" and "the only other", verified against the table."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pydantic import BaseModel

from manyways.summaries.plans import FACT, NAME, Context, Plan
from manyways.summaries.tables import Item, Table

_CUES = re.compile(
    r"\b(?:(?P<second>(?:second|next)(?: -)? (?:leading|highest|best|most|in|on|with|to)"
    r"|(?:was|came|finished) (?:next|second)|(?:right|close|just|far) behind|runner - up)"
    r"|(?P<unverifiable>(?:third|fourth|fifth)(?: -)? (?:leading|highest|best|most)|round\w* out"
    r"|no other|nobody else|no one else|co - \w+)"
    r"|(?P<only>(?:(?<=the )|(?<=' )|(?<=' s )|(?<=their ))(?:only|lone|sole))"
    r"|(?P<everyone>game (?:- )?(?:high|best|leading)|(?:led|lead|leading|paced) (?:all|both))"
    r"|(?P<bottom>lowest|fewest|least|worst)"
    r"|(?P<top>led|leads?|leading|leader|paced?|pacing|top|topped|best|highest|most"
    r"|team (?:- )?high|high (?:- )?(?:point|man|scorer)))\b"
)
_SCOPE_WORDS, _FEWEST_USES, _FEWEST_PEERS = 6, 2, 2
# A cue that is true less often than this has another sense, as "led" has where the least wins.
_LEAST_TRUE = 0.25
_NEARLY_ALWAYS, _LEAST_GAIN = 0.85, 0.25


class _Ranking(NamedTuple):
    """A cue in a sentence: its `kind`, the values that it ranks, and the words that follow it.

    Where no value follows closely, the `items` have the field that is usually ranked.
    """

    kind: str
    cue: str
    items: list[Item]
    words: list[str]


class Wording(NamedTuple):
    """A delexicalised sentence, with what it is about."""

    words: Sequence[str]
    plan: Plan
    table: Table
    context: Context


def is_last_with_two_digits(
    items: Sequence[Item], table: Table, context: Context, among: set[int] | None = None
) -> bool:
    """Whether these values have two digits, and all peers with as many were told of before."""
    others = _others(items, table, among)
    many = {entity for entity, number in others.items() if number >= 10}
    return bool(many) and many <= context.told and all(table.numbers[n] >= 10 for n in items)


def _others(items: Sequence[Item], table: Table, among: set[int] | None) -> dict[int, float]:
    own, peers = {item.entity for item in items}, table.peers(items[0])
    return {n: peers[n] for n in peers if n not in own and (among is None or n in among)}


def _rankings(wording: Wording, usual: str = "") -> Iterator[_Ranking]:
    """Find the cues that rank entities which have several peers."""
    words, plan, table, _ = wording
    text, kinds = " ".join(words).lower(), Counter(entity.kind for entity in table.entities)
    crowd = {n for n in table.named if kinds[table.entities[n].kind] > _FEWEST_PEERS}
    if crowd.isdisjoint(item.entity for item in plan):
        return
    for cue in _CUES.finditer(text):
        done = text.count(NAME, 0, cue.start()) + text.count(FACT, 0, cue.start())
        rest = text[cue.end() :].split()
        before, after = plan[:done], plan[done:]
        if rest[:1] == [FACT]:
            entities = [after[0].entity]
        else:
            sides = [after, before[::-1]] if "by" in rest[:3] else [before[::-1], after]
            entities = next(filter(None, (_first_names(side, crowd) for side in sides)))
        close = rest[: rest.index(FACT)] if FACT in rest[:_SCOPE_WORDS] else rest[:_SCOPE_WORDS]
        values = (item for item in after if item.entity in entities and item in table.numbers)
        is_close = FACT in rest[:_SCOPE_WORDS] and "," not in close
        field = next(values, Item(0, usual)).field if is_close else usual
        items = [Item(entity, field) for entity in entities]
        yield _Ranking(str(cue.lastgroup), cue[0], items, list(filter(str.isalpha, close)))


def _ranked_fields(wordings: Iterable[Wording]) -> Counter[str]:
    """Count how often each field is ranked."""
    fields = (ranking.items[0].field for each in wordings for ranking in _rankings(each))
    return Counter(filter(None, fields))


def _first_names(items: Plan, crowd: set[int]) -> list[int]:
    """Return the first entity of the crowd here, and those that are named along with it."""
    found: list[int] = []
    for item in (item for item in items if item.entity in crowd):
        if found and item.field:
            break
        found.append(item.entity)
        if item.field:
            break
    return found


def _holds(ranking: _Ranking, wording: Wording, scope: tuple[str, str] | None) -> bool:
    """Whether the ranking is true, among the peers that have the trait `scope`, if any."""
    (kind, _, items, words), (_, plan, table, context) = ranking, wording
    are_peers = len({table.entities[item.entity].group for item in items}) == 1
    if not (are_peers and all(item in table.numbers for item in items)):
        return False
    own, among = items[0].entity, None
    groups = {table.groups[n] for n in table.named if table.entities[n].group}
    if {item.entity for item in plan} & groups - {table.groups[own]}:
        return False
    if scope:
        among = {n for n, e in enumerate(table.entities) if e.fields.get(scope[0]) == scope[1]}
        if not among.issuperset(item.entity for item in items):
            return False
    numbers, others = [table.numbers[n] for n in items], _others(items, table, among).values()
    ahead = sum(other > min(numbers) for other in others)
    if kind == "only" and "double" not in wording.words:
        return False
    if kind == "only" and "other" in words:
        return is_last_with_two_digits(items, table, context, among)
    return {
        "top": ahead == 0,
        "everyone": all(table.ranks[item][1] == 0 for item in items),
        "second": ahead == 1,
        "bottom": all(other >= max(numbers) for other in others),
        "only": min(numbers) >= 10 > max(others, default=0),
    }.get(kind, False)


def _scopes(
    found: Sequence[tuple[_Ranking, Wording]], traits: Sequence[str]
) -> dict[str, tuple[str, str]]:
    """Find the words after which many rankings are true only among the bearers of a trait."""
    uses, bearers = Counter[str](), Counter[tuple[str, tuple[str, str]]]()
    gains = defaultdict[tuple[str, tuple[str, str]], set[int]](set)
    for number, (ranking, each) in enumerate(found):
        fields = each.table.entities[ranking.items[0].entity].fields
        uses.update(set(ranking.words))
        for scope in ((field, fields[field]) for field in traits if field in fields):
            is_gain = _holds(ranking, each, scope) and not _holds(ranking, each, None)
            for word in dict.fromkeys(ranking.words):
                bearers[word, scope] += 1
                gains[word, scope] |= {number} if is_gain else set()
    scopes, explained = dict[str, tuple[str, str]](), set[int]()
    for word, scope in sorted(gains, key=lambda key: -(len(gains[key]) ** 2) / uses[key[0]]):
        is_enough = len(gains[word, scope] - explained) >= max(
            _FEWEST_USES, _LEAST_GAIN * uses[word]
        )
        if is_enough and bearers[word, scope] >= _NEARLY_ALWAYS * uses[word]:
            scopes.setdefault(word, scope)
            explained |= gains[word, scope]
    return scopes


class Rankings(BaseModel):
    """The `kinds` of cue that are verified, and `scopes`: words that narrow one, like "bench".

    `field` is what the examples mostly rank by.
    """

    kinds: list[str] = []
    field: str = ""
    scopes: dict[str, tuple[str, str]] = {}

    @classmethod
    def learn(cls, wordings: Sequence[Wording], traits: Sequence[str]) -> "Rankings":
        fields = _ranked_fields(wordings) or Counter(
            item.field for each in wordings for item in each.plan if each.table.peers(item)
        )
        field = max(sorted(fields), key=fields.__getitem__, default="")
        found = [(ranking, each) for each in wordings for ranking in _rankings(each, field)]
        every = cls(kinds=list(_CUES.groupindex), field=field, scopes=_scopes(found, traits))
        counts = Counter(ranking.kind for ranking, _ in found)
        true = Counter(ranking.kind for ranking, each in found if every._is_true(ranking, each))
        doubtful = {kind for kind in ("top", "bottom") if true[kind] < _LEAST_TRUE * counts[kind]}
        return every.model_copy(update={"kinds": [k for k in every.kinds if k not in doubtful]})

    def _is_true(self, ranking: _Ranking, wording: Wording) -> bool:
        scope = next((self.scopes[word] for word in ranking.words if word in self.scopes), None)
        return _holds(ranking, wording, scope)

    def false_cue(self, wording: Wording) -> str | None:
        """Return the words of a ranking that the table does not bear out, if there is one."""
        checked = (each for each in _rankings(wording, self.field) if each.kind in self.kinds)
        return next((each.cue for each in checked if not self._is_true(each, wording)), None)
