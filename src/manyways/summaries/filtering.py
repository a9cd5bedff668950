"""Filtering the training sentences down to those that say only what their table says."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

from manyways.summaries.alignment import Aligned
from manyways.summaries.plans import (
    FACT,
    NAME,
    Example,
    delexicalised,
    is_plannable,
    phrases_of,
    with_names,
)
from manyways.summaries.words import Sentence
from manyways.text.languages import base_language, capitalises_nouns

_FEWEST_USES, _DRIFT, _AFTER_A_VALUE, _STEM = 6, 0.8, 0.4, 5
# A capitalised word in fewer summaries than this is taken for a name that no table has. The
# second share is for abbreviations, and for languages whose nouns have capitals.
_COMMON, _RARE, _FEWEST_TURNS = 0.6, 0.08, 3
_PRONOUNS = ({"he", "him", "his"}, {"she", "her"})
_ENDING, _MOSTLY_AN_ENDING = 3, 0.25


def _stems(words: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Yield each long word after its first letters, but not after a hyphen: "three-point"."""
    for before, word in zip(["", *words], words, strict=False):
        if word.isalpha() and len(word) >= _STEM and before != "-":
            yield word[:_STEM].lower(), word


def _drifting(sentences: Sequence[Aligned]) -> set[str]:
    """Return the phrases, such as "season", that mostly come with things that the table lacks."""
    uses, unsupported = Counter[str](), Counter[str]()
    for aligned in sentences:
        words = delexicalised(aligned)
        uses.update(phrases_of(words))
        if aligned.unsupported or FACT not in words:
            unsupported.update(phrases_of(words))
    return {p for p, count in unsupported.items() if count >= max(_FEWEST_USES, _DRIFT * uses[p])}


def _units(sentences: Sequence[Aligned]) -> dict[str, set[str]]:
    """Return the stems of words, such as "steals", that mostly follow a value, with its fields."""
    uses, after = Counter[str](), defaultdict[str, Counter[str]](Counter)
    for aligned in sentences:
        uses.update(stem for stem, _ in _stems(delexicalised(aligned)))
        for link in (link for link in aligned.links if link.item.field):
            for stem, _ in _stems(aligned.sentence.tokens[link.span.end : link.span.end + 1]):
                after[stem][link.item.field] += 1
    return {
        stem: {field for field, count in fields.items() if count >= fields.total() / 50}
        for stem, fields in after.items()
        if fields.total() >= max(_FEWEST_USES, _AFTER_A_VALUE * uses[stem])
    }


def _outside_names(summaries: Sequence[Sequence[Aligned]]) -> tuple[set[str], set[str]]:
    """Return the words that seem to be names which no table has: in a sentence, and at its start.

    At the start, a capital tells nothing. There, names are what take turns before the same words.
    """
    texts = [list(map(delexicalised, summary)) for summary in summaries]
    spread = Counter(word for own in texts for word in set(chain.from_iterable(own)))
    has_capital_nouns = capitalises_nouns(summaries[0][0].sentence.language)
    names = {
        word
        for word, count in spread.items()
        if word[0].isupper()
        and spread[word.lower()] < count
        and count / len(texts) < (_RARE if has_capital_nouns or word.isupper() else _COMMON)
    }
    turns = defaultdict(set)
    for first, *rest in chain.from_iterable(texts):
        if first in names and not spread[first.lower()] and "".join(rest[:2]).isalpha():
            turns[tuple(rest[:2])].add(first)
    return names, {word for own in turns.values() if len(own) >= _FEWEST_TURNS for word in own}


def _is_common(words: set[str], texts: Sequence[Sequence[str]]) -> bool:
    return sum(not words.isdisjoint(map(str.lower, text)) for text in texts) > len(texts) / 100


class SentenceFilter:
    """Tells which sentences keep to their tables. `avoid` are words that none may have."""

    def __init__(
        self, summaries: Sequence[Sequence[Aligned]], avoid: Sequence[str], knows_gender: bool
    ) -> None:
        self.outside_names, self.opening_names = _outside_names(summaries)
        sentences = [each for summary in summaries for each in summary]
        self.drifting, self.units = _drifting(sentences), _units(sentences)
        self.avoided = {" ".join(each.lower().split()) for each in avoid}
        texts = [tuple(delexicalised(each)) for each in sentences]
        is_english = base_language(sentences[0].sentence.language) == "en"
        is_mixed = is_english and all(_is_common(own, texts) for own in _PRONOUNS)
        self.guesses = set().union(*_PRONOUNS) if is_mixed and not knows_gender else set()
        uses = Counter(words[n : n + _ENDING] for words in texts for n in range(len(words)))
        lasts = Counter(words[-_ENDING - 1 : -1] for words in texts)
        self.endings = {
            words
            for words, count in lasts.items()
            if FACT in words and count >= max(_FEWEST_USES, _MOSTLY_AN_ENDING * uses[words])
        }

    def supported(self, whole: Example) -> Example | None:
        """Return the sentence, or its longest start up to a comma, if that keeps to the table."""
        starts = (whole._replace(aligned=each) for each in self._prefixes(whole.aligned))
        return next((each for each in starts if not self.fault(each)), None)

    def fault(self, example: Example) -> str | None:
        """Say why a sentence does not keep to its table, if it does not."""
        aligned, table, context, _ = example
        words, plan = delexicalised(aligned), example.plan
        phrases, fields = phrases_of(words), {item.field for item in plan}
        lacking = [aligned.sentence.written(span) for span in sorted(aligned.unsupported)]
        lacking += [word for word in words[:1] if word in self.opening_names]
        if lacking := lacking + [word for word in words[1:] if word in self.outside_names]:
            return f"'{lacking[0]}' was traced to no cell"
        if FACT not in words:
            return "it states no cell"
        if with_names(plan, table, context.understood(table)) != plan:
            return "it does not say whose value it gives"
        if not is_plannable(plan, table):
            return "it has too many names or values"
        if barred := phrases & self.avoided:
            return f"--avoid bars '{min(barred)}'"
        if guesses := phrases & self.guesses:
            return f"no column `gender` tells when '{min(guesses)}' is right"
        if drifting := phrases & self.drifting:
            return f"'{min(drifting)}' mostly comes with things that the tables lack"
        units = (
            word for stem, word in _stems(words) if fields.isdisjoint(self.units.get(stem, fields))
        )
        return next(
            (f"it has '{word}' without the value that goes with it" for word in units), None
        )

    def _prefixes(self, whole: Aligned) -> Iterator[Aligned]:
        yield whole
        sentence = whole.sentence
        if len(sentence.tokens) < 2 or sentence.tokens[-1].isalnum():
            return
        stop = sentence.text[sentence.places[-2][1] :]
        last = min([len(sentence.tokens) - 2, *(span.first for span in whole.unsupported)])
        for end in range(last, _ENDING, -1):
            links = [link for link in whole.links if link.span.end <= end]
            words = delexicalised(Aligned(sentence, links, []), end)
            ends_well = sentence.tokens[end] == "," and tuple(words[-_ENDING:]) in self.endings
            # One that opens with a name is seldom a clause that needs the rest.
            if ends_well and words.count("(") == words.count(")") and NAME in words[:2]:
                text = sentence.text[: sentence.places[end - 1][1]] + stop
                yield Aligned(Sentence(text, sentence.language, splits_units=True), links, [])
