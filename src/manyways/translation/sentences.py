"""Cutting a line into parts that a model can translate, and counting its words."""

import regex
import sentencex

from manyways.corpus.languages import base_language
from manyways.models.vocabulary import Vocabulary

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_WORD = regex.compile(rf"[{_UNSPACED}]|[^\s{_UNSPACED}]+")
_ENDS_WITHOUT_SPACE = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\u3001\u3002\uff01\uff1f]$")
# From the most to the least natural place to cut: after a clause, a word, a character.
_CUTS = tuple(
    regex.compile(pattern)
    for pattern in (r"[.!?;:,\u060c\u0964] |[\u3001\u3002\uff0c\uff1b]", r"\s", r"\X", r"(?s).")
)


def has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def count_words(text: str) -> int:
    """In scripts written without spaces, each character counts as a word."""
    return len(_WORD.findall(text))


def first_words(text: str, count: int) -> str:
    words = list(_WORD.finditer(text))
    return text if len(words) <= count else text[: words[count - 1].end()]


def split_line(line: str, language: str, vocabulary: Vocabulary, most_pieces: int) -> list[str]:
    """Sentences, with any that is longer than `most_pieces` cut further. No text is lost."""
    sentences = [sentence.strip() for sentence in sentencex.segment(base_language(language), line)]
    if "".join("".join(sentences).split()) != "".join(line.split()):
        sentences = [line]
    parts, waiting = [], [sentence for sentence in reversed(sentences) if sentence]
    while waiting:
        text = waiting.pop()
        if len(text) == 1 or len(vocabulary.encode([text])[0]) <= most_pieces:
            parts.append(text)
        else:
            waiting += reversed(_halves(text))
    return parts


def _halves(text: str) -> tuple[str, str]:
    first, last, middle = len(text) // 5, len(text) - 1 - len(text) // 5, len(text) // 2
    for pattern in _CUTS:
        if cuts := [match.end() for match in pattern.finditer(text, first, last)]:
            cut = min(cuts, key=lambda place: abs(place - middle))
            return text[:cut].strip(), text[cut:].strip()
    raise ValueError(f"{text!r} is too short to cut")


def join_parts(parts: list[str]) -> str:
    spaced = (part if _ENDS_WITHOUT_SPACE.search(part) else f"{part} " for part in parts if part)
    return "".join(spaced).rstrip(" ")
