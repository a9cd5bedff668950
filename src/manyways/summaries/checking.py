"""Whether a sentence says what its plan holds, and how its marks are filled."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import takewhile

import numpy as np
from pydantic import BaseModel

from manyways.summaries.alignment import Aligned
from manyways.summaries.filtering import HallucinationCues
from manyways.summaries.plans import FACT, NAME, Plan, delexicalised, phrases_of, plan_of
from manyways.summaries.skeletons import MARK, Marks, item_features
from manyways.summaries.tables import Table, number_in
from manyways.summaries.words import Sentence, key_of, spelt_out

_FEWEST_USES, _NEARLY_ALWAYS, _OTHERWISE_AT_MOST = 8, 0.85, 0.6
# Among this many sentences, a wording that only one has tends to suit only that one's table.
_ENOUGH_TO_ASK_FOR_TWO = 1000
_FEWEST_VALUES, _TAIL = 200, 0.04


def _first_number(plan: Plan, table: Table) -> tuple[str, float] | None:
    numbers = ((item.field, number_in(table.value(item))) for item in plan if item.field)
    return next(((field, number) for field, number in numbers if number is not None), None)


class Extremes(BaseModel):
    """Each field's `usual` range, and the `phrases` that were seen below and above it.

    A generator gives rare values its usual words, and would call a player without a point "huge".
    """

    usual: dict[str, tuple[float, float]]
    phrases: dict[str, list[str]]

    @classmethod
    def learn(cls, examples: Sequence[tuple[Aligned, Table]]) -> "Extremes":
        values, seen = defaultdict[str, list[float]](list), defaultdict[str, set[str]](set)
        for first in (_first_number(plan_of(aligned), table) for aligned, table in examples):
            if first:
                values[first[0]].append(first[1])
        usual = {
            field: tuple(np.quantile(own, [_TAIL, 1 - _TAIL]).tolist())
            for field, own in sorted(values.items())
            if len(own) >= _FEWEST_VALUES
        }
        bare = cls(usual=usual, phrases={})
        for aligned, table in examples:
            if tail := bare._tail(plan_of(aligned), table):
                seen[tail] |= phrases_of(delexicalised(aligned))
        return cls(usual=usual, phrases={tail: sorted(seen[tail]) for tail in sorted(seen)})

    def _tail(self, plan: Plan, table: Table) -> str | None:
        field, number = _first_number(plan, table) or ("", 0)
        least, most = self.usual.get(field, (number, number))
        return f"{field} low" if number < least else f"{field} high" if number > most else None

    @cached_property
    def _allowed(self) -> dict[str, set[str]]:
        return {tail: set(phrases) for tail, phrases in self.phrases.items()}

    def allow(self, phrases: Iterable[str], plan: Plan, table: Table) -> bool:
        tail = self._tail(plan, table)
        return tail is None or self._allowed.get(tail, set()).issuperset(phrases)


def _features(plan: Plan, table: Table, marks: Marks) -> tuple[str, dict[str, str]]:
    """The kind of the sentence's subject, and each feature with the slot that it is about."""
    rows = item_features(plan, table, marks.traits)
    features = {feature: slot for slot, *row in rows for feature in row}
    return table.entities[plan[0].entity].kind, features | {row[0]: "" for row in rows}


def _hash(words: list[str]) -> int:
    return zlib.crc32(" ".join(words).encode())


def _triples(words: list[str]) -> set[int]:
    padded = ["", *words, ""]
    return {_hash(padded[n : n + 3]) for n in range(len(words))}


def _opening(words: list[str]) -> int:
    """A hash of the words before the first value: subject and verb, which triples miss."""
    return _hash(["^", *takewhile(FACT.__ne__, words)])


def known_ngrams(sentences: list[list[str]]) -> list[int]:
    uses = Counter(each for words in sentences for each in _triples(words))
    fewest = 2 if len(sentences) >= _ENOUGH_TO_ASK_FOR_TWO else 1
    return sorted({*map(_opening, sentences), *(each for each in uses if uses[each] >= fewest)})


def _next_word(rest: str, language: str) -> str:
    return "".join(Sentence(MARK.sub("#", rest[:30]), language).tokens[:1]).lower()


class Checker(BaseModel):
    """Accepts or rejects a skeleton by statistics of the training sentences, and fills it.

    `claims` are phrases, such as "bench", with what was nearly always true where they stood.
    `usual` holds hashes of the training sentences' openings, and of three tokens in a row there.
    `spelt_before` are the words before which a small number is mostly written in letters.
    """

    language: str
    claims: dict[str, dict[str, str]]
    extremes: Extremes
    signs: HallucinationCues
    names: list[str]
    usual: list[int]
    spelt_before: list[str]
    after_one: list[str]

    @classmethod
    def learn(
        cls,
        examples: Sequence[tuple[Aligned, Table]],
        marks: Marks,
        signs: HallucinationCues,
        names: set[str],
    ) -> "Checker":
        language = examples[0][0].sentence.language
        together: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        votes: Counter[str] = Counter()
        after_one, slots = set(), {"": ""}
        for aligned, table in examples:
            kind, features = _features(plan_of(aligned), table, marks)
            slots |= features
            for phrase in ("", *phrases_of(delexicalised(aligned))):
                together[kind, phrase].update(["", *features])
            rests = MARK.split(marks.skeleton(aligned))[1:]
            for link, rest in zip(aligned.links, rests, strict=True):
                if link.item.field and len(link.span.key) == 1:
                    word = _next_word(rest, language)
                    votes[word] += 1 if aligned.sentence.tokens[link.span.first].isalpha() else -1
                    after_one |= {word} if link.span.key == "1" else set()
        claims = {
            f"{kind}/{phrase}": {
                feature: slots[feature]
                for feature, count in sorted(counts.items())
                if count >= max(_FEWEST_USES, _NEARLY_ALWAYS * counts[slots[feature]])
                and together[kind, ""][feature]
                <= _OTHERWISE_AT_MOST * together[kind, ""][slots[feature]]
            }
            for (kind, phrase), counts in sorted(together.items())
        }
        return cls(
            language=language,
            claims={phrase: features for phrase, features in claims.items() if features},
            spelt_before=sorted(word for word, vote in votes.items() if vote > 0),
            after_one=sorted(after_one),
            extremes=Extremes.learn(examples),
            signs=signs,
            names=sorted(names),
            usual=known_ngrams([delexicalised(aligned) for aligned, _ in examples]),
        )

    @cached_property
    def _lookups(self) -> tuple[set[str], set[int]]:
        return set(self.names), set(self.usual)

    def passes(self, skeleton: str, plan: Plan, table: Table, marks: Marks) -> bool:
        found, slots = MARK.findall(skeleton), list(marks.slots(plan))
        keeps_to_plan = len(found) == len(slots) and all(map(list.__contains__, slots, found))
        if not keeps_to_plan or skeleton.count("(") != skeleton.count(")"):
            return False
        sentence, (names, usual) = Sentence(skeleton, self.language), self._lookups
        has_number = not all(map(sentence.is_vague, sentence.numbers))
        kinds = (FACT if item.field else NAME for item in plan)
        words = [next(kinds) if MARK.match(token) else token for token in sentence.tokens]
        if has_number or any(sentence.matches(names)) or self.signs.found_in(words, plan):
            return False
        phrases, is_usual = phrases_of(words), usual >= {_opening(words), *_triples(words)}
        if not (is_usual and self.extremes.allow(phrases, plan, table)):
            return False
        kind, features = _features(plan, table, marks)
        claims = (
            claim for each in phrases for claim in self.claims.get(f"{kind}/{each}", {}).items()
        )
        if any(
            feature not in features and (not slot or slot in features) for feature, slot in claims
        ):
            return False
        return all(
            _next_word(rest, self.language) in self.after_one
            for item, rest in zip(plan, MARK.split(skeleton)[1:], strict=True)
            if item.field and key_of(table.value(item)) == "1"
        )

    def filled(self, skeleton: str, plan: Plan, table: Table, marks: Marks, known: set[int]) -> str:
        """The sentence with names and values for its marks. `known` entities were named before."""
        first, *rests = MARK.split(skeleton)
        parts, found = [first], MARK.findall(skeleton)
        for item, forms, mark, rest in zip(plan, marks.slots(plan), found, rests, strict=True):
            entity = table.entities[item.entity]
            if item.field:
                text = table.value(item)
                is_small = len(text) == 1 and text.isdecimal()
                if is_small and _next_word(rest, self.language) in self.spelt_before:
                    text = spelt_out(int(text), self.language) or text
            else:
                form = forms.index(mark)
                text = entity.names[form]
                is_shared = sum(text in other.names for other in table.entities) > 1
                if is_shared or (entity.group and (form == 2 or item.entity not in known)):
                    text = entity.name
            parts += [text, rest]
        return "".join(parts)
