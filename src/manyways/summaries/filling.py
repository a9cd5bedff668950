"""Copying names and values from the table into a skeleton's marks."""

from collections import Counter
from collections.abc import Container, Sequence

import regex
from pydantic import BaseModel

from manyways.summaries.alignment import NAME_FORMS
from manyways.summaries.plans import Example, Plan
from manyways.summaries.skeletons import MARK, Marks
from manyways.summaries.tables import Item, Table
from manyways.summaries.values import spellings, spelt_out
from manyways.summaries.words import Sentence
from manyways.text.languages import base_language

_ARTICLE = regex.compile(r"(?<=^A|[ (]a)n?(?= $)")
_VOWEL_SOUND = regex.compile(r"(?i)8|1[18](?:,?\d{3})*(?!,?\d)|(?!eu|uni|us[eu]|one\b)[aeiou]|hour")
_PLURAL = regex.compile(
    r"^( (?!(?:\w{1,2}s|this|plus|minus|versus|\w+wards)\b)[a-z]+?)"
    r"(ies|(?<=ch|sh|x|ss)es|(?<![sui])s)\b"
)


def _next_word(rest: str, language: str) -> str:
    return "".join(Sentence(MARK.sub("#", rest[:30]), language).tokens[:1]).lower()


class Filler(BaseModel):
    """Fills skeletons as the training sentences would.

    `spelt_before` are the words before which a small number is mostly written in letters, and
    `after_one` those that were seen after a 1. `singular` ones were seen after no other number.
    """

    spelt_before: list[str]
    after_one: list[str]
    singular: list[str] = []

    @classmethod
    def learn(cls, examples: Sequence[Example], marks: Marks) -> "Filler":
        votes, after_one, after_others = Counter[str](), set[str](), set[str]()
        for aligned, table, *_ in examples:
            rests = MARK.split(marks.skeleton(aligned))[1:]
            for link, rest in zip(aligned.links, rests, strict=True):
                word, number = _next_word(rest, table.language), table.numbers.get(link.item)
                (after_one if number == 1 else after_others).add(word)
                if number is not None and len(link.span.key) == 1:
                    votes[word] += 1 if aligned.sentence.tokens[link.span.first].isalpha() else -1
        spelt = sorted(word for word, vote in votes.items() if vote > 0)
        return cls(
            spelt_before=spelt,
            after_one=sorted(after_one),
            singular=sorted(after_one - after_others),
        )

    def agrees(self, skeleton: str, plan: Plan, table: Table) -> bool:
        """Whether each number has a word after it that suits it. English plurals are mended."""
        is_english = base_language(table.language) == "en"
        words = (_next_word(rest, table.language) for rest in MARK.split(skeleton)[1:])
        for number, word in zip(map(table.numbers.get, plan), words, strict=True):
            if number == 1 and not (is_english or word in self.after_one):
                return False
            if number not in (None, 1) and word in self.singular:
                return False
        return True

    def filled(
        self, skeleton: str, plan: Plan, table: Table, marks: Marks, known: Container[int]
    ) -> str:
        """Return the sentence with its names and values. `known` entities were named before."""
        (sentence, *rests), is_english = MARK.split(skeleton), base_language(table.language) == "en"
        forms = map(dict.__getitem__, marks.slots(plan, table), MARK.findall(skeleton))
        for item, form, rest in zip(plan, forms, rests, strict=True):
            if item.field:
                text = self._value(item, form, rest, table)
            else:
                text = _name(item, form, table, known)
            if is_english and text:
                sentence = _ARTICLE.sub("n" if _VOWEL_SOUND.match(text) else "", sentence)
            if not sentence and text.islower():
                text = text[:1].upper() + text[1:]
            # In "3-1 winners", the 1 does not count the noun.
            is_one = is_english and text.lower() in ("1", "one")
            is_one &= not sentence.rstrip().endswith(("-", "–", ":"))
            sentence += text + (_PLURAL.sub(_singular, rest) if is_one else rest)
        return sentence

    def _value(self, item: Item, form: str, rest: str, table: Table) -> str:
        text = spellings(table.value(item), table.language).get(form, "")
        is_small = len(text) == 1 and text.isdecimal()
        if is_small and _next_word(rest, table.language) in self.spelt_before:
            return spelt_out(int(text), table.language) or text
        return text


def _singular(plural: regex.Match[str]) -> str:
    return plural[1] + "y" * (plural[2] == "ies")


def _name(item: Item, form: str, table: Table, known: Container[int]) -> str:
    entity = table.entities[item.entity]
    text = entity.names[NAME_FORMS.index(form)]
    is_shared = sum(text in other.names for other in table.entities) > 1
    is_unclear = entity.group and (form == NAME_FORMS[2] or item.entity not in known)
    return entity.name if is_shared or is_unclear else text
