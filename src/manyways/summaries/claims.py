"""Which facts a phrase claims: "beat" that the first side has more, "dry" that rain is 0."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from manyways.summaries.facts import Bearing, Facts, Row
from manyways.summaries.plans import FACT, NAME, phrases_of

# For each phrase, its facts, each with the slot that a sentence must have for it to apply.
Claims = dict[str, dict[str, str]]

_NEARLY_ALWAYS, _TYPICAL, _MOST_CLAIMS, _FEWEST_FOR_A_RULE = 0.85, 0.3, 3, 10
# In nats, for facts of stated cells and for the others: chances of 1 in 100 and 1 in 1,000.
_LEAST_SURPRISE = {True: 4.6, False: 6.9}
_FIRM, _OTHERWISE_AT_MOST = 9, 0.6


class Usage(NamedTuple):
    """Phrases, and the facts that held where they stood, with their slots.

    The words around one name or value have its `slot`.
    """

    group: str
    phrases: set[str]
    facts: Facts
    slots: dict[str, str]
    slot: str = ""


def usages(words: Sequence[str], rows: Sequence[Row], kind: str) -> Iterator[Usage]:
    """Yield the sentence as a whole, then the words around each value, and each name's clause.

    `kind` is that of its first entity, since a word may mean one thing of a team and another of
    a player.
    """
    facts, slots = Facts(), dict[str, str]()
    for row in rows:
        slot = row.slot.replace("unnamed", "name", row.slot.startswith("unnamed"))
        facts |= {slot: Bearing.STATED} if slot else {}
        for symbol, bearing in row.symbols().items():
            facts[symbol], slots[symbol] = max(bearing, facts.get(symbol, bearing)), slot
    # Whichever side wins, "beat" has the greater of two fields first.
    decisive = (
        f for row in rows for f, bearing in row.facts.items() if bearing == Bearing.DECISIVE
    )
    steps = [fact for fact in decisive if fact.endswith(" than the last")]
    if steps:
        facts |= {"a step": Bearing.UNSTATED, steps[0]: Bearing.DECISIVE}
        slots[steps[0]] = "a step"
    yield Usage(kind, phrases_of(words), facts, slots)
    places = [place for place, word in enumerate(words) if word in (NAME, FACT)]
    names = [place for place in places if words[place] == NAME]
    clauses = dict(zip(names, pairwise([0, *names[1:], len(words)]), strict=False))
    for place, row in zip(places, rows, strict=False):
        before, after = _nearest(words[:place][::-1]), _nearest(words[place + 1 :])
        phrases = {f"<{' '.join(before[:n][::-1])}" for n in (1, 2) if before}
        phrases |= phrases_of(words[slice(*clauses.get(place, (0, 0)))])
        own = {fact: bearing for fact, bearing in row.facts.items() if " than " not in fact}
        if before[1:2] in (["a"], ["an"]):  # An adjective, as in "a stellar 55 percent".
            own |= dict.fromkeys(own.keys() & {"high", "low"}, Bearing.DECISIVE)
        elif before[1:2] == ["the"] and words[place] == NAME:  # As in "the visiting Hawks".
            traits = [fact for fact in own if own[fact] == Bearing.DISTINCTIVE]
            own |= dict.fromkeys(traits, Bearing.DECISIVE)
        group = f"{kind} {'value' if words[place] == FACT else 'name'}"
        yield Usage(group, phrases | {f">{word}" for word in after[:1]}, own, {}, row.slot)


def _nearest(words: Sequence[str]) -> list[str]:
    close = takewhile(lambda word: word not in (NAME, FACT), words[:3])
    return [word.lower() for word in close if word[0].isalpha()]


def false_claim(claims: Claims, usage: Usage) -> str | None:
    """Return a phrase that claims what does not hold, if there is one."""
    for phrase in sorted(usage.phrases):
        for fact, slot in claims.get(f"{usage.group}/{phrase}", {}).items():
            if fact not in usage.facts and (not slot or slot in usage.facts):
                return phrase
    return None


class Learnt(NamedTuple):
    """`leanings` are the claims that may be chance, and are about a value in plain view.

    `worth` has for each fact the most that it tells of any phrase, in nats.
    """

    claims: Claims
    leanings: Claims
    worth: Counter[str]


def learn_claims(seen: Sequence[Usage]) -> Learnt:
    groups = defaultdict(list)
    for usage in seen:
        groups[usage.group].append(usage)
    learnt = Learnt({}, {}, Counter())
    for group, own in sorted(groups.items()):
        evidence = _Evidence(own)
        for phrase, uses in sorted(evidence.phrases.items()):
            for fact, (nats, is_firm) in evidence.claimed(uses).items():
                claims = learnt.claims if is_firm else learnt.leanings
                claims.setdefault(f"{group}/{phrase}", {})[fact] = evidence.slots.get(fact, "")
                learnt.worth[fact] = max(learnt.worth[fact], int(nats))
    return learnt


class _Evidence:
    """Where each phrase stood and each fact held. A set of usages is the bits of an integer."""

    def __init__(self, seen: Sequence[Usage]) -> None:
        self.seen, self.all = seen, (1 << len(seen)) - 1
        self.phrases, self.slots = defaultdict[str, list[int]](list), dict[str, str]()
        self.holds = {bearing: defaultdict[str, int](int) for bearing in Bearing}
        self.in_slot = defaultdict[str, int](int)
        for number, usage in enumerate(seen):
            self.in_slot[usage.slot] |= 1 << number
            self.slots |= usage.slots
            for phrase in usage.phrases:
                self.phrases[phrase].append(number)
            for fact, bearing in usage.facts.items():
                for least in range(bearing + 1):
                    self.holds[Bearing(least)][fact] |= 1 << number

    def _where(self, fact: str, least: Bearing = Bearing.UNSTATED) -> int:
        return self.holds[least][fact] if fact else self.all

    def claimed(self, numbers: list[int]) -> dict[str, tuple[float, bool]]:
        """Return the facts that these usages depend on, how surprising and whether firm.

        Each is judged only among the usages that have the earlier ones. So "lost" claims fewer
        goals, and nothing that merely goes with fewer goals.
        """
        uses, found = sum(1 << number for number in numbers), {}
        pool = sum(self.in_slot[slot] for slot in {self.seen[number].slot for number in numbers})
        counts = Counter(fact for number in numbers for fact in self.seen[number].facts)
        scopes = {fact: self._where(self.slots.get(fact, "")) for fact in counts}
        totals = {fact: (uses & scope).bit_count() for fact, scope in scopes.items()}
        typical = (fact for fact in sorted(counts) if totals[fact] >= _TYPICAL * len(numbers))
        likely = [fact for fact in typical if counts[fact] >= _NEARLY_ALWAYS * totals[fact]]
        likely.sort(key=len)  # Of two that tell as much, the plainer is taken.

        def is_always(fact: str, least: Bearing) -> bool:
            return (uses & self._where(fact, least)).bit_count() == totals[fact]

        def surprise(fact: str) -> float:
            within = pool & scopes[fact]
            share = (within & self._where(fact)).bit_count() / max(within.bit_count(), 1)
            return _surprise(counts[fact], totals[fact], share)

        def is_stated(fact: str) -> bool:
            return bool(uses & self._where(fact, Bearing.STATED))

        def margin(fact: str) -> float:
            return surprise(fact) - _LEAST_SURPRISE[is_stated(fact)]

        for fact in likely:
            is_a_rule = totals[fact] >= _FEWEST_FOR_A_RULE and is_always(fact, Bearing.DISTINCTIVE)
            if is_a_rule or is_always(fact, Bearing.DECISIVE):
                found[fact] = surprise(fact), True
        for fact in found:
            pool &= self._where(fact) | ~scopes[fact]
        others = [fact for fact in likely if fact not in found and totals[fact] > 1]
        for slot in sorted({self.slots.get(fact, "") for fact in others}):
            own, before = [fact for fact in others if self.slots.get(fact, "") == slot], pool
            for _ in range(_MOST_CLAIMS):
                if margin(best := max(own, key=margin)) <= 0 or best in found:
                    break
                found[best] = surprise(best), surprise(best) >= _FIRM or not is_stated(best)
                pool &= self._where(best) | ~scopes[best]
            pool = before if slot else pool  # The fields that a sentence has explain much.
        return found


def _surprise(hits: int, trials: int, share: float) -> float:
    """Return how unlikely so many hits are, in nats, if each has the chance `share`.

    What mostly holds anyway is no surprise.
    """
    rate = hits / trials
    if not 0 < share <= (_OTHERWISE_AT_MOST if hits < trials else _NEARLY_ALWAYS):
        return 0.0
    misses = (trials - hits) * math.log((1 - share) / (1 - rate)) if hits < trials else 0
    return -hits * math.log(share / rate) - misses
