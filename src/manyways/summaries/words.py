"""The tokens, numbers and names in a sentence."""

from collections.abc import Container, Iterable, Iterator
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import regex

from manyways.summaries.tables import Table, number_in
from manyways.summaries.values import amount_in, spelt_out
from manyways.text.languages import base_language
from manyways.text.sentences import UNSPACED, sentence_spans

_TOKEN = regex.compile(
    rf"(?<![^\s(])-\d+(?:\.\d+)?|\d+(?:[.,:]\d+)+|[{UNSPACED}]|(?:(?![{UNSPACED}])\w)+|\S"
)
_TOKEN_OR_UNIT = regex.compile(rf"(?!3P[Tt])\d+(?=\p{{L}})(?!(?:st|nd|rd|th)\b)|{_TOKEN.pattern}")
_LOOSE_END = regex.compile(r"(?<= [.!?]) ")
_NOT_LETTERS = regex.compile(r"\W+")
_THREE_POINTS = regex.compile(r"(three|3|drei)\W*(pointer|point(?!s)|pt|punkt(?!e\b)|punkte-)")
_IN_NAMES = frozenset(".-'’")
_MOST_TOKENS = 8
_SPELT_UP_TO = 200
_VAGUE_NUMBERS = frozenset({"one", "ein", "eine", "einen", "einem"})


class Span(NamedTuple):
    """Tokens from `first` up to `end`."""

    first: int
    end: int
    key: str


def is_tokenised(text: str) -> bool:
    return " . " in f"{text} "


def sentences_of(text: str, language: str) -> list[str]:
    if is_tokenised(text):
        return _LOOSE_END.split(text)
    return [text[a:b] for a, b in sentence_spans(text, base_language(language or "en"))]


@lru_cache(1 << 14)
def key_of(text: str) -> str:
    """A key that is equal for `J.R. Smith` and `JR Smith`, and for `7` and `7.0`."""
    number = number_in(text)
    return _NOT_LETTERS.sub("", text) if number is None else number_key(number)


def number_key(number: float) -> str:
    return f"{number:.15g}"


@cache
def number_words(language: str) -> dict[str, str]:
    spellings = {n: spelt_out(n, language) for n in range(_SPELT_UP_TO)}
    words = {key_of(word): str(number) for number, word in spellings.items() if word}
    if base_language(language) == "en":
        words |= {word.replace("hundredand", "hundred"): n for word, n in words.items()}
    if base_language(language) == "de":
        words |= {word.replace("einhundert", "hundert"): n for word, n in words.items()}
        words |= dict.fromkeys(_VAGUE_NUMBERS - {"one"}, "1")
    return words


def name_keys(table: Table) -> dict[str, tuple[int, int]]:
    """For each way to name an entity: which, and by which of its names. Fuller names win."""
    found: dict[str, tuple[int, int]] = {}
    for form in range(3):
        keys = [key_of(entity.names[form]) for entity in table.entities]
        for number, key in enumerate(keys):
            # Of two with one last name, the task takes the first. A shared first name is nobody's.
            is_clear = form < 2 or keys.count(key) == 1 or not table.entities[number].group
            if len(key) > 1 and is_clear:
                found.setdefault(key, (number, form))
    return found


class Sentence:
    """A sentence's tokens. With `splits_units`, `12mm` is two."""

    def __init__(self, text: str, language: str, splits_units: bool = False) -> None:
        found = list((_TOKEN_OR_UNIT if splits_units else _TOKEN).finditer(text))
        self.text, self.language = text, language
        self.tokens, self.places = [each[0] for each in found], [each.span() for each in found]

    def written(self, span: Span) -> str:
        return self.text[self.places[span.first][0] : self.places[span.end - 1][1]]

    def is_vague(self, number: Span) -> bool:
        """Whether it is a word such as "one", which is more often an article or a pronoun."""
        return self.written(number).lower() in _VAGUE_NUMBERS

    def names_and_numbers(self, *name_keys: Container[str]) -> tuple[list[Span], list[Span]]:
        """The names that have these keys, and the numbers that are no part of one."""
        names = list(self.matches(*name_keys))
        return names, outside(self.numbers, names)

    def matches(self, *keys: Container[str], lower: bool = False) -> Iterator[Span]:
        """The longest spans that have one of these keys, from left to right."""
        done = 0
        for first, ngrams in enumerate(self._ngrams):
            for end, key in ngrams if first >= done else ():
                folded = key.lower() if lower else key
                if any(folded in each for each in keys):
                    yield Span(first, end, folded)
                    done = end
                    break

    @cached_property
    def _ngrams(self) -> list[list[tuple[int, str]]]:
        ngrams = []
        for first, opening in enumerate(self.tokens):
            key, own = "", []
            for end, token in enumerate(self.tokens[first : first + _MOST_TOKENS], first + 1):
                if token[0].isalnum():
                    key += token
                    own.append((end, key))
                elif token not in _IN_NAMES or not opening[0].isalnum():
                    break
            ngrams.append(own[::-1])
        return ngrams

    @cached_property
    def numbers(self) -> list[Span]:
        """The numbers, with their values as keys. The three of a three-pointer is none."""
        words = number_words(self.language)
        spans = [Span(a, b, words[key]) for a, b, key in self.matches(words, lower=True)]
        for place, token in enumerate(self.tokens):
            if token[-1].isdigit() and (amount := amount_in(token, self.language)):
                spans.append(Span(place, place + 1, number_key(amount.number)))
        return sorted(filter(self._is_a_value, spans))

    @cached_property
    def figures(self) -> list[Span]:
        """The tokens with a digit, which include times and codes."""
        spans = (Span(n, n + 1, token) for n, token in enumerate(self.tokens))
        return [s for s in spans if any(map(str.isdigit, s.key)) and self._is_a_value(s)]

    def _is_a_value(self, span: Span) -> bool:
        return not _THREE_POINTS.match(self.text[self.places[span.first][0] :][:16].lower())


def outside(spans: Iterable[Span], taken: Iterable[Span]) -> list[Span]:
    used = {place for span in taken for place in range(span.first, span.end)}
    return [span for span in spans if used.isdisjoint(range(span.first, span.end))]
