"""Cutting text into sentences that a model can translate, and into words."""

from collections.abc import Container, Iterator

import regex
import sentencex

from manyways.text.spans import PLACEHOLDERS

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_WORD = regex.compile(rf"[{UNSPACED}]|[^\s{UNSPACED}]+")
_SPACED_LETTER = rf"(?:(?![{UNSPACED}])[\p{{L}}\p{{N}}])"
_TOKEN = regex.compile(
    rf"""[{PLACEHOLDERS}]
    |{_SPACED_LETTER}(?:{_SPACED_LETTER}|[\p{{M}}\u200c\u200d]|['’](?=\p{{L}})|[.,:](?=\d))*+
    |[^ ]\p{{M}}*+""",
    regex.VERBOSE,
)
_IS_SPACED_LETTER = regex.compile(rf"{_SPACED_LETTER}|\p{{M}}(?<![{UNSPACED}])")
_TAKES_NO_SPACE = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\u3001\u3002\uff01\uff1f]")
# From the most to the least natural place to cut: after a clause, a word, a character.
_CUTS = tuple(
    regex.compile(pattern)
    for pattern in (r"[.!?;:,\u060c\u0964] |[\u3001\u3002\uff0c\uff1b]", r" ", r"\X", r"(?s).")
)
_MAY_END_INSIDE = regex.compile(r"[\p{Sentence_Terminal}…;\u037e].")


def has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def joins_a_word(character: str) -> bool:
    """Whether this letter or digit would run into one beside it."""
    return bool(_IS_SPACED_LETTER.match(character))


def takes_no_space(character: str) -> bool:
    return bool(_TAKES_NO_SPACE.match(character))


def count_words(text: str) -> int:
    """In scripts written without spaces, each character counts as a word."""
    return len(_WORD.findall(text))


def first_words(text: str, count: int) -> str:
    if len(text) <= count or count_words(text) <= count:
        return text
    return text[: list(_WORD.finditer(text))[count - 1].end()]


def token_spans(text: str) -> list[tuple[int, int]]:
    """The words, placeholders and punctuation marks, none of which a tag may cut."""
    return [found.span() for found in _TOKEN.finditer(text)]


def sentence_spans(text: str, language: str) -> Iterator[tuple[int, int]]:
    """Of text with single spaces. Only spaces lie outside them."""
    sentences = sentencex.segment(language, text) if _MAY_END_INSIDE.search(text) else [text]
    if "".join(sentences).replace(" ", "") != text.replace(" ", ""):
        sentences = [text]
    end = 0
    for sentence in filter(None, (sentence.strip(" ") for sentence in sentences)):
        start = end + text.startswith(" ", end)
        if not text.startswith(sentence, start):
            yield start, len(text.rstrip(" "))
            return
        end = start + len(sentence)
        yield start, end


def halves(text: str, avoided: Container[int] = ()) -> list[tuple[int, int]]:
    first, last, middle = len(text) // 5, len(text) - 1 - len(text) // 5, len(text) // 2
    for pattern in _CUTS:
        if cuts := [match.end() for match in pattern.finditer(text, first, last)]:
            cut = min(cuts, key=lambda place: (place in avoided, abs(place - middle)))
            return [(0, len(text[:cut].rstrip(" "))), (cut + text.startswith(" ", cut), len(text))]
    raise ValueError(f"{text!r} is too short to cut")
