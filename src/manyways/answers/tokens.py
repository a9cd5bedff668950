"""A sentence as the words that rewrites work on, and back."""

import unicodedata
from collections.abc import Mapping
from itertools import pairwise

import regex

from manyways.answers.scoring import normal_form
from manyways.text.sentences import UNSPACED

# Lower case, between two boundaries. Letters are decomposed, so that an ending can start inside a
# Korean syllable. In a script without spaces each character is a word, and so is a space beside it.
Words = tuple[str, ...]

START, END, QUESTION_END, SPACE = "\x02", "\x03", "\x04", "\x05"
BOUNDARIES = frozenset((START, END, QUESTION_END))
_LETTER = rf"[^\s\p{{P}}{UNSPACED}]"
_WORD = regex.compile(rf"(?!\p{{P}})[{UNSPACED}]\p{{M}}*|{_LETTER}+(?:\p{{P}}{_LETTER}+)*")
_IS_UNSPACED = regex.compile(rf"[{UNSPACED}{SPACE}]").match
_QUESTION = regex.compile(r"[?\uff1f\u061f\u1367]\W*$")


def is_unspaced(word: str) -> bool:
    return word >= "\u0e00" and bool(_IS_UNSPACED(word))


def is_question(text: str) -> bool:
    return bool(_QUESTION.search(text))


def _split(text: str) -> tuple[list[str], list[str]]:
    """The words as they are written, and what stands before, between and after them."""
    words, gaps = _WORD.findall(text), _WORD.split(text)
    for place in range(len(words) - 1, 0, -1):
        if gaps[place].isspace() and any(map(is_unspaced, words[place - 1 : place + 1])):
            words.insert(place, SPACE)
            gaps[place : place + 1] = ["", ""]
    return words, gaps


def _folded(word: str) -> str:
    return unicodedata.normalize("NFD", word.lower())


def tokenize(text: str) -> Words:
    return (START, *map(_folded, _split(text)[0]), QUESTION_END if is_question(text) else END)


def capitals_in(text: str) -> dict[str, str]:
    """How each word but the first is written, which tells names and German nouns."""
    return {_folded(word): word for word in _split(text)[0][1:]}


def form_of(words: Words) -> str:
    """A key that is equal for sentences that the task's scoring counts as one."""
    return normal_form(" ".join(words[1:-1]))


class Detokenizer:
    """Writes other wordings with the capitals and punctuation of one sentence."""

    def __init__(self, text: str, spellings: Mapping[str, str]) -> None:
        written, self.gaps = _split(text)
        self.text, self.words = text, tokenize(text)
        self.between = dict(zip(pairwise(self.words[1:-1]), self.gaps[1:-1], strict=True))
        self.own = capitals_in(text)
        self.spellings = spellings if text != text.lower() else {}
        self.starts_with_capital = bool(written) and written[0][0].isupper()

    def detokenize(self, words: Words) -> str:
        if words == self.words:
            return self.text
        parts = [self._spelt(word) for word in words[1:-1]]
        if self.starts_with_capital:
            parts[0] = parts[0][0].title() + parts[0][1:]
        gaps = [self._gap(first, second, words) for first, second in pairwise(words[1:-1])]
        ends = [*gaps, self.gaps[-1]]
        return self.gaps[0] + "".join(map("".join, zip(parts, ends, strict=True)))

    def _gap(self, first: str, second: str, words: Words) -> str:
        """What stands between two words. A comma stays where one of them has been replaced."""
        if (first, second) in self.between:
            return self.between[first, second]
        for (left, right), gap in self.between.items():
            new_after = left == first and second not in self.words
            new_before = right == second and first not in self.words and left not in words
            if gap.strip() and (new_after or new_before):
                return gap
        return "" if _IS_UNSPACED(first) or _IS_UNSPACED(second) else " "

    def _spelt(self, word: str) -> str:
        known = self.own.get(word) or self.spellings.get(word) or word
        return unicodedata.normalize("NFC", known).replace(SPACE, " ")
