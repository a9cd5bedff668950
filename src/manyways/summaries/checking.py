"""Whether a sentence says what its plan holds, and how its marks are filled."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import takewhile

from pydantic import BaseModel

from manyways.summaries.alignment import Aligned
from manyways.summaries.extremes import Extremes
from manyways.summaries.lessons import FACT, NAME, Plan, own_words, phrases_of, plan_of
from manyways.summaries.sieve import Signs
from manyways.summaries.skeletons import MARK, Marks, described
from manyways.summaries.tables import Table
from manyways.summaries.words import Sentence, key_of, spelt

_FEWEST_USES, _NEARLY_ALWAYS, _OTHERWISE_AT_MOST = 8, 0.85, 0.6
# Among this many sentences, a wording that only one has tends to suit only that one's table.
_ENOUGH_TO_ASK_FOR_TWO = 1000


def _truths(plan: Plan, table: Table, marks: Marks) -> tuple[str, dict[str, str]]:
    """The kind of the sentence's subject, and each truth with the slot that it is about."""
    rows = described(plan, table, marks.traits)
    truths = {truth: slot for slot, *row in rows for truth in row} | {row[0]: "" for row in rows}
    return table.entities[plan[0].entity].kind, truths


def _hash(words: list[str]) -> int:
    return zlib.crc32(" ".join(words).encode())


def _triples(words: list[str]) -> set[int]:
    framed = ["", *words, ""]
    return {_hash(framed[n : n + 3]) for n in range(len(words))}


def _opening(words: list[str]) -> int:
    """Up to the first value. It holds the subject and its verb, which triples cannot match up."""
    return _hash(["^", *takewhile(FACT.__ne__, words)])


def usual_wordings(sentences: list[list[str]]) -> list[int]:
    uses = Counter(each for words in sentences for each in _triples(words))
    fewest = 2 if len(sentences) >= _ENOUGH_TO_ASK_FOR_TWO else 1
    return sorted({*map(_opening, sentences), *(each for each in uses if uses[each] >= fewest)})


def _next_word(rest: str, language: str) -> str:
    return "".join(Sentence(MARK.sub("#", rest[:30]), language).tokens[:1]).lower()


class Checker(BaseModel):
    """`claims` are phrases, such as "bench", with what was nearly always true where they stood.

    `usual` holds hashes of the training sentences' openings, and of three tokens in a row there.
    `spelt_before` are the words before which a small number is mostly written in letters.
    """

    language: str
    claims: dict[str, dict[str, str]]
    extremes: Extremes
    signs: Signs
    names: list[str]
    usual: list[int]
    spelt_before: list[str]
    after_one: list[str]

    @classmethod
    def learn(
        cls, examples: Sequence[tuple[Aligned, Table]], marks: Marks, signs: Signs, names: set[str]
    ) -> "Checker":
        language = examples[0][0].sentence.language
        together: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        votes: Counter[str] = Counter()
        after_one, slots = set(), {"": ""}
        for aligned, table in examples:
            kind, truths = _truths(plan_of(aligned), table, marks)
            slots |= truths
            for phrase in ("", *phrases_of(own_words(aligned))):
                together[kind, phrase].update(["", *truths])
            rests = MARK.split(marks.skeleton(aligned))[1:]
            for link, rest in zip(aligned.links, rests, strict=True):
                if link.item.field and len(link.span.key) == 1:
                    word = _next_word(rest, language)
                    votes[word] += 1 if aligned.sentence.tokens[link.span.first].isalpha() else -1
                    after_one |= {word} if link.span.key == "1" else set()
        claims = {
            f"{kind}/{phrase}": {
                truth: slots[truth]
                for truth, count in sorted(counts.items())
                if count >= max(_FEWEST_USES, _NEARLY_ALWAYS * counts[slots[truth]])
                and together[kind, ""][truth]
                <= _OTHERWISE_AT_MOST * together[kind, ""][slots[truth]]
            }
            for (kind, phrase), counts in sorted(together.items())
        }
        return cls(
            language=language,
            claims={phrase: truths for phrase, truths in claims.items() if truths},
            spelt_before=sorted(word for word, vote in votes.items() if vote > 0),
            after_one=sorted(after_one),
            extremes=Extremes.learn(examples),
            signs=signs,
            names=sorted(names),
            usual=usual_wordings([own_words(aligned) for aligned, _ in examples]),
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
        if has_number or any(sentence.matches(names)) or self.signs.are_in(words, plan):
            return False
        phrases, is_usual = phrases_of(words), usual >= {_opening(words), *_triples(words)}
        if not (is_usual and self.extremes.allow(phrases, plan, table)):
            return False
        kind, truths = _truths(plan, table, marks)
        claims = (
            claim for each in phrases for claim in self.claims.get(f"{kind}/{each}", {}).items()
        )
        if any(truth not in truths and (not slot or slot in truths) for truth, slot in claims):
            return False
        return all(
            _next_word(rest, self.language) in self.after_one
            for item, rest in zip(plan, MARK.split(skeleton)[1:], strict=True)
            if item.field and key_of(table.value(item)) == "1"
        )

    def filled(self, skeleton: str, plan: Plan, table: Table, marks: Marks, known: set[int]) -> str:
        """`known` are the entities that earlier sentences have named."""
        first, *rests = MARK.split(skeleton)
        parts, found = [first], MARK.findall(skeleton)
        for item, forms, mark, rest in zip(plan, marks.slots(plan), found, rests, strict=True):
            entity = table.entities[item.entity]
            if item.field:
                text = table.value(item)
                is_small = len(text) == 1 and text.isdecimal()
                if is_small and _next_word(rest, self.language) in self.spelt_before:
                    text = spelt(int(text), self.language) or text
            else:
                form = forms.index(mark)
                text = entity.names[form]
                is_shared = sum(text in other.names for other in table.entities) > 1
                if is_shared or (entity.group and (form == 2 or item.entity not in known)):
                    text = entity.name
            parts += [text, rest]
        return "".join(parts)
