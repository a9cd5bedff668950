"""Filtering the training sentences down to those that say only what their table says."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

from pydantic import BaseModel, field_serializer

from manyways.summaries.alignment import Aligned
from manyways.summaries.plans import FACT, NAME, Plan, delexicalised, phrases_of, plan_of, planned
from manyways.summaries.tables import Table
from manyways.summaries.words import Sentence

_FEWEST_USES, _DRIFT, _AFTER_A_VALUE, _STEM = 6, 0.8, 0.4, 5
# A capitalised word in fewer summaries than this is taken for a name that no table has.
_COMMON_SHARE = 0.08
_ENDING, _MOSTLY_AN_ENDING = 3, 0.25


class HallucinationCues(BaseModel):
    """Words that show that a sentence says more than its plan.

    `drifting` phrases, such as "season", mostly come with things that the table lacks. `units` are
    the stems of words, such as "steals", that mostly follow a value, with the fields of those.
    """

    drifting: frozenset[str]
    units: dict[str, list[str]]

    @field_serializer("drifting")
    def _in_order(self, phrases: frozenset[str]) -> list[str]:
        return sorted(phrases)

    @classmethod
    def learn(cls, sentences: Sequence[Aligned], avoid: Sequence[str]) -> "HallucinationCues":
        uses, unsupported, stems = Counter[str](), Counter[str](), Counter[str]()
        after: dict[str, Counter[str]] = defaultdict(Counter)
        for aligned in sentences:
            words = delexicalised(aligned)
            uses.update(phrases_of(words))
            stems.update(_stems(words))
            if aligned.unsupported or FACT not in words:
                unsupported.update(phrases_of(words))
            for link in (link for link in aligned.links if link.item.field):
                for stem in _stems(aligned.sentence.tokens[link.span.end : link.span.end + 1]):
                    after[stem][link.item.field] += 1
        drifting = {
            p for p, count in unsupported.items() if count >= max(_FEWEST_USES, _DRIFT * uses[p])
        }
        units = {
            stem: sorted(field for field, count in fields.items() if count >= fields.total() / 50)
            for stem, fields in sorted(after.items())
            if fields.total() >= max(_FEWEST_USES, _AFTER_A_VALUE * stems[stem])
        }
        avoided = {" ".join(each.lower().split()) for each in avoid}
        return cls(drifting=frozenset(drifting | avoided), units=units)

    def found_in(self, words: Sequence[str], plan: Plan) -> bool:
        fields = {item.field for item in plan}
        units = (self.units[stem] for stem in _stems(words) if stem in self.units)
        return any(map(fields.isdisjoint, units)) or not self.drifting.isdisjoint(phrases_of(words))


def _stems(words: Sequence[str]) -> Iterator[str]:
    """The first letters of each long word, except after a hyphen, as in "three-point"."""
    for before, word in zip(["", *words], words, strict=False):
        if word.isalpha() and len(word) >= _STEM and before != "-":
            yield word[:_STEM].lower()


class SentenceFilter:
    def __init__(self, summaries: Sequence[Sequence[Aligned]], avoid: Sequence[str]) -> None:
        vocabularies = (
            {w for each in summary for w in delexicalised(each)} for summary in summaries
        )
        spread = Counter(chain.from_iterable(vocabularies))
        common = _COMMON_SHARE * len(summaries)
        self.outside_names = {
            word
            for word, count in spread.items()
            if word[0].isupper() and spread[word.lower()] < count < common
        }
        sentences = [each for summary in summaries for each in summary]
        self.cues = HallucinationCues.learn(sentences, avoid)
        texts = [tuple(delexicalised(each)) for each in sentences]
        uses = Counter(words[n : n + _ENDING] for words in texts for n in range(len(words)))
        lasts = Counter(words[-_ENDING - 1 : -1] for words in texts)
        self.endings = {
            words
            for words, count in lasts.items()
            if FACT in words and count >= max(_FEWEST_USES, _MOSTLY_AN_ENDING * uses[words])
        }

    def supported(self, summary: Sequence[Aligned], table: Table) -> Iterator[Aligned]:
        """Each sentence, or its longest start up to a comma, if that keeps to the table."""
        for whole in summary:
            prefixes = (each for each in self._prefixes(whole) if self._is_supported(each, table))
            if found := next(prefixes, None):
                yield found

    def _is_supported(self, aligned: Aligned, table: Table) -> bool:
        words, plan = delexicalised(aligned), plan_of(aligned)
        if aligned.unsupported or planned([aligned], table) != [plan]:
            return False
        return self.outside_names.isdisjoint(words[1:]) and not self.cues.found_in(words, plan)

    def _prefixes(self, whole: Aligned) -> Iterator[Aligned]:
        yield whole
        sentence = whole.sentence
        if len(sentence.tokens) < 2 or sentence.tokens[-1].isalnum():
            return
        stop = sentence.text[sentence.places[-2][1] :]
        for end in range(min([len(sentence.tokens) - 2, *whole.unsupported]), _ENDING, -1):
            links = [link for link in whole.links if link.span.end <= end]
            words = delexicalised(Aligned(sentence, links, []), end)
            ends_well = sentence.tokens[end] == "," and tuple(words[-_ENDING:]) in self.endings
            # One that opens with a name is seldom a clause that needs the rest.
            if ends_well and words.count("(") == words.count(")") and NAME in words[:2]:
                text = sentence.text[: sentence.places[end - 1][1]] + stop
                yield Aligned(Sentence(text, sentence.language), links, [])
