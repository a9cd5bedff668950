"""Whether a sentence says what its plan holds, and only what is true."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from pydantic import BaseModel

from manyways.summaries.claims import Claims, Learnt, Usage, false_claim, usages
from manyways.summaries.facts import Row
from manyways.summaries.plans import FACT, NAME, Context, Plan
from manyways.summaries.rankings import Rankings, Wording
from manyways.summaries.skeletons import MARK, Marks, words_of
from manyways.summaries.tables import Table
from manyways.summaries.words import Sentence

# Among this many sentences, a pair of words that only one has tends to suit only that one's table.
_ENOUGH_TO_ASK_FOR_TWO = 1000


class Situation(NamedTuple):
    """A plan in its table and its text, with the `rows` of facts that are true of it."""

    plan: Plan
    table: Table
    context: Context
    rows: list[Row]

    def usages(self, words: Sequence[str]) -> Iterator[Usage]:
        return usages(words, self.rows, self.table.entities[self.plan[0].entity].kind)


def _hash(words: Sequence[str]) -> int:
    return zlib.crc32(" ".join(words).encode())


def _triples(words: list[str]) -> set[tuple[str, ...]]:
    padded = ["", *words, ""]
    return {tuple(padded[n : n + 3]) for n in range(len(words))}


def _surroundings(words: list[str], plan: Plan, marks: list[str]) -> Iterator[tuple[str, int]]:
    """Yield each value's field with a hash of the two words before its mark, and of those after."""
    padded = ["", "", *words, "", ""]
    places = (place for place, word in enumerate(padded) if word in (NAME, FACT))
    for place, item, mark in zip(places, plan, marks, strict=True):
        if item.field:
            yield item.field, _hash([*padded[place - 2 : place], mark])
            yield item.field, _hash([mark, *padded[place + 1 : place + 3]])


class Checker(BaseModel):
    """Accepts or rejects a skeleton.

    `usual` holds hashes of three tokens in a row in the training sentences, and `surroundings`
    those of the words beside each field's values. `rare` are the words of only one sentence.
    """

    language: str
    claims: Claims
    leanings: Claims = {}
    usual: list[int]
    surroundings: dict[str, list[int]] = {}
    rare: list[str] = []
    rankings: Rankings = Rankings()

    @classmethod
    def learn(
        cls,
        skeletons: Sequence[tuple[str, Plan]],
        language: str,
        learnt: Learnt,
        rankings: Rankings,
    ) -> "Checker":
        texts = [words_of(skeleton, plan, language) for skeleton, plan in skeletons]
        spread = Counter(word for words in texts for word in {w.lower() for w in words})
        pairs = Counter(pair for words in texts for pair in set(pairwise(["", *words, ""])))
        fewest = 2 if len(skeletons) >= _ENOUGH_TO_ASK_FOR_TWO else 1
        usual, around = set(), defaultdict[str, set[int]](set)
        for words, (skeleton, plan) in zip(texts, skeletons, strict=True):
            usual |= {
                each
                for each in _triples(words)
                if min(map(pairs.__getitem__, pairwise(each))) >= fewest
            }
            for field, key in _surroundings(words, plan, MARK.findall(skeleton)):
                around[field].add(key)
        return cls(
            language=language,
            claims=learnt.claims,
            leanings=learnt.leanings,
            usual=sorted(set(map(_hash, usual))),
            surroundings={field: sorted(keys) for field, keys in sorted(around.items())},
            rare=sorted(
                word for word, count in spread.items() if count == fewest == 1 and word.isalpha()
            ),
            rankings=rankings,
        )

    @cached_property
    def _known(self) -> set[int]:
        return set(self.usual).union(*self.surroundings.values())

    def rare_words(self, skeleton: str) -> list[str]:
        """Return the words that only one example has, which may be true of its table alone."""
        return [w for w in Sentence(skeleton, self.language).tokens if w.lower() in self.rare]

    def is_usual(self, skeleton: str, plan: Plan) -> bool:
        """Whether a skeleton is made of pieces of the training sentences."""
        words = words_of(skeleton, plan, self.language)
        around = _surroundings(words, plan, MARK.findall(skeleton))
        keys = {key for field, key in around if field in self.surroundings}
        keys.update(map(_hash, _triples(words)))
        return keys <= self._known and skeleton.count("(") == skeleton.count(")")

    def passes(
        self, skeleton: str, situation: Situation, marks: Marks, is_needed: bool = False
    ) -> bool:
        """Whether a skeleton is true. One that `is_needed` may be rare, or against a leaning."""
        plan, table, context, _ = situation
        found, slots = MARK.findall(skeleton), list(marks.slots(plan, table))
        keeps_to_plan = len(found) == len(slots) and all(map(dict.__contains__, slots, found))
        if not (keeps_to_plan and self.is_usual(skeleton, plan)):
            return False
        if not is_needed and self.rare_words(skeleton):
            return False
        words = words_of(skeleton, plan, self.language)
        binding = [self.claims] if is_needed else [self.claims, self.leanings]
        if any(false_claim(own, usage) for usage in situation.usages(words) for own in binding):
            return False
        return not self.rankings.false_cue(Wording(words, plan, table, context))
