"""The numbers, symbols and unknown names of a sentence, which its translation must have too."""

import re
import unicodedata
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from typing import Literal, NamedTuple

import regex

from manyways.text.lexicon import STEM, Lexicon, words_of
from manyways.text.profile import Side, TextProfile, script_of

# A date, a fraction or a telephone number is one number, since the order of its parts matters.
_NUMBER = r"""(?:(?<![^\s(\[=≤≥<>"“«])[-−–+](?=\d))?
    (?:\d++(?:[-‐‑]\d++){2,}+|\d{1,3}+(?:\ \d{3}(?![\d.,]\d|\d))++|\d++(?:[.,:/٫٬]\d++)*+
    |(?<![\w.,)])\.\d++)"""
_SYMBOL = r"""[\p{Sc}\p{Sm}\p{So}%‰§¶†‡\#@](?<![\u0900-\u0b7f]\ ?\|)
    |(?<![\p{L}\p{No}])\p{No}++|(?<=\d\ ?\p{L}{1,3})[²³]"""
_SIGN = regex.compile(rf"(?P<number>{_NUMBER})|{_SYMBOL}", regex.VERBOSE)
_MAY_HAVE_SIGNS = regex.compile(r"[\p{N}\p{S}%‰§¶†‡#@]")
_SIGN_SPELLINGS = str.maketrans("−–‐‑,:٫٬ ％", "----.....%")
_DIGIT = re.compile(r"\d")
_CURRENCY = regex.compile(r"\p{Sc}")
_WORD_WITH_A_CAPITAL = regex.compile(r"\p{Lu}(?<![\p{L}\p{M}].)[\p{L}\p{M}]++")
# Also such as B12 and H2O, and a unit after its number.
_NAME = regex.compile(
    r"(?P<code>\b(?:\p{Lu}++\d++)++\p{Lu}*+\b)|(?P<unit>(?<=\d ?|°)\p{L}{1,3}+(?!\p{L}))|"
    + _WORD_WITH_A_CAPITAL.pattern
)
# As people type the first letter of !Xun.
_CLICK = regex.compile(r"(?<!\S)[!|]{1,2}", regex.REVERSE)
_INSIDE_A_SENTENCE = regex.compile(r"(?<=[^\s!?:] [(\[]?[!|]{0,2}|\w[-'’/])")
_LEAST_LIKENESS, _CLOSE_LIKENESS = 0.5, 0.75
_KEYS_OF_COMMON_WORDS = 4000

Span = tuple[int, int]


class Item(NamedTuple):
    """A stretch of a text. Two items with one `key` are the same thing."""

    kind: Literal["number", "symbol", "name"]
    key: str
    start: int
    end: int


def signs(text: str, side: Side) -> list[Item]:
    """The numbers and symbols, but for those that the language spells its words with."""
    items = []
    first = _MAY_HAVE_SIGNS.search(text)
    for found in _SIGN.finditer(text, max(first.start() - 1, 0)) if first else ():
        start, end = found.span()
        is_in_a_word = text[start - 1 : start].isalpha() or text[end : end + 1].isalpha()
        if is_in_a_word and not set(found[0]).isdisjoint(side.spells_with):
            continue
        key = in_ascii_digits(found[0]).translate(_SIGN_SPELLINGS)
        items.append(Item("number" if found["number"] else "symbol", key, start, end))
    return items


def in_ascii_digits(text: str) -> str:
    return text if text.isascii() else "".join(str(unicodedata.decimal(c, c)) for c in text)


def names(text: str, unknown: Sequence[str], profile: TextProfile, nouns: bool) -> Iterator[Item]:
    """The names among the `unknown` words, in the target's script. `nouns` have capitals too."""
    source, pattern = profile.source, _NAME if _DIGIT.search(text) else _WORD_WITH_A_CAPITAL
    if pattern is not _NAME and all(map(str.islower, unknown)):
        return
    words = text.split()
    is_headline = 3 * sum(map(str.islower, words)) < len(words) - 2
    for found in pattern.finditer(text):
        name = found[0]
        if found.lastgroup != "code":
            if name not in unknown or script_of(name[0]) != profile.target.script:
                continue
            is_plain = found.lastgroup == "unit" or not (name.istitle() or text.isupper())
            stands_out = not is_headline and _INSIDE_A_SENTENCE.match(text, found.start())
            is_sure = is_plain or (stands_out and source.copies_names and not nouns)
            if not is_sure and _may_be_a_word(name, source.lexicon):
                continue
        start = click.start() if (click := _CLICK.match(text, 0, found.start())) else found.start()
        # A full stop inside a sentence belongs to an abbreviation.
        end = found.end() + text.startswith(". ", found.end())
        yield Item("name", text[start:end].casefold(), start, end)


def _may_be_a_word(name: str, lexicon: Lexicon | None) -> bool:
    """Whether it may be a form of a known word, or a short one that a small corpus lacks."""
    if lexicon is None or lexicon.knows_stem(name):
        return True
    return len(name) <= STEM and len(lexicon.known) < _KEYS_OF_COMMON_WORDS


class Verbatim:
    """Checks translations for the `items` of one sentence, and mends those that garble one."""

    def __init__(self, text: str, items: list[Item], profile: TextProfile) -> None:
        self.text, self.items, self.profile = text, items, profile

    def faults(self, output: str) -> tuple[list[Item], list[Item]]:
        """The source's items that the output lacks, and the output's that are made up."""
        written = signs(output, self.profile.target)
        if not written:
            return [
                i for i in self.items if i.kind != "name" or not self._has_name(output, i.key)
            ], []
        spare, missing = Counter(item.key for item in written), []
        for item in self.items:
            if item.kind == "name":
                missing += [] if self._has_name(output, item.key) else [item]
            elif spare[item.key]:
                spare[item.key] -= 1
            else:
                missing.append(item)
        invented = []
        for item in reversed(written):
            if spare[item.key] and self._is_made_up(item, output):
                spare[item.key] -= 1
                invented.append(item)
        return missing, invented[::-1]

    def _has_name(self, output: str, name: str) -> bool:
        folded, place = output.casefold(), -1
        while (place := folded.find(name, place + 1)) >= 0:
            before, after = folded[place - 1 : place], folded[place + len(name) :][:1]
            # A language that inflects names may add an ending.
            if not (before.isalpha() or (after.isalnum() and self.profile.target.copies_names)):
                return True
        return False

    def _is_made_up(self, item: Item, output: str) -> bool:
        """A sign may translate a word, as $ does "dollars", and 7 "seven" where training did so."""
        if item.kind == "symbol":
            return bool(_CURRENCY.match(item.key) and _CURRENCY.search(self.text))
        lexicon = self.profile.target.lexicon
        if not lexicon or any(own.key == item.key for own in self.items):
            return True
        words = (word for word in words_of(self.text) if not word.isdigit())
        return not lexicon.translates(output[item.start : item.end], words)

    def mended(self, output: str, missing: list[Item], invented: list[Item]) -> str | None:
        """The output with each missing item in the place of its garbled copy, if each has one."""
        lost = [item for item in missing if item.kind != "name"]
        if [item.kind for item in lost] != [item.kind for item in invented]:
            return None
        places = {
            (b.start, b.end): self.copy(a.start, a.end) for a, b in zip(lost, invented, strict=True)
        }
        if len(lost) > 1 and not all(
            _likeness(a.key, b.key) for a, b in zip(lost, invented, strict=True)
        ):
            return None
        for item in (item for item in missing if item.kind == "name"):
            name = self.copy(item.start, item.end)
            if span := self._garbled_copy(item.key, output, places):
                places[span] = name
            elif (beside := self._beside_its_neighbour(item, output)) and beside[0] not in places:
                places[beside[0]] = beside[1].format(name)
            else:
                return None
        for (start, end), text in sorted(places.items(), reverse=True):
            output = output[:start] + text + output[end:]
        return None if any(self.faults(output)) else output

    @cached_property
    def _words(self) -> set[str]:
        return set(words_of(self.text.casefold()))

    def _garbled_copy(self, name: str, output: str, taken: Container[Span]) -> Span | None:
        """The word that is most like a name. A word that training saw must be very like it."""
        own, best, place = self.profile.target.lexicon, 0.0, None
        for found in _WORD_WITH_A_CAPITAL.finditer(output) if name.isalpha() else ():
            word = found[0].casefold()
            if word not in self._words and found.span() not in taken:
                likeness = _likeness(name, word)
                if likeness > best and (
                    likeness >= _CLOSE_LIKENESS or not (own and own.knows(word))
                ):
                    best, place = likeness, found.span()
        return place

    def _beside_its_neighbour(self, item: Item, output: str) -> tuple[Span, str] | None:
        """Where the lost half of a name of two words goes, and a pattern with its space."""
        for other in (other for other in self.items if other.kind == "name"):
            word = self.text[other.start : other.end]
            is_after = other.end + 1 == item.start and self.text[other.end] == " "
            is_before = item.end + 1 == other.start and self.text[item.end] == " "
            if (is_after or is_before) and (
                found := re.search(rf"(?<!\w){re.escape(word)}\b", output)
            ):
                place = found.end() if is_after else found.start()
                return (place, place), " {}" if is_after else "{} "
        return None

    def copy(self, start: int, end: int) -> str:
        """A stretch of the source, with its numbers written as the target language writes them."""
        source, target = self.profile.source, self.profile.target
        text = self.text[start:end]
        if source.script != target.script and target.script == "LATIN":
            text = in_ascii_digits(text)
        ours, theirs = source.thousands_separator, target.thousands_separator
        if ours and theirs and ours != theirs:
            grouped = (
                rf"(?<![\d.,])[1-9]\d{{0,2}}(?:[{ours}]\d{{3}})++(?:[{theirs}]\d++)?(?![.,]?\d)"
            )
            swap = str.maketrans(ours + theirs, theirs + ours)
            text = regex.sub(grouped, lambda found: found[0].translate(swap), text)
        return text


def _likeness(one: str, other: str) -> float:
    """The share of their characters that two texts have in common, or 0 if that is small."""
    if 2 * sum(map(other.__contains__, one)) < _LEAST_LIKENESS * (len(one) + len(other)):
        return 0
    share = SequenceMatcher(None, one, other).ratio()
    return share if share >= _LEAST_LIKENESS else 0
