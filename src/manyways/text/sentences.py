"""Cutting text into sentences that a model can translate, and into words."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator

import regex
import sentencex

from manyways.text.spans import PLACEHOLDERS
from manyways.text.typography import APOSTROPHES

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_WORD = regex.compile(rf"[{UNSPACED}]|[^\s{UNSPACED}]+")
_SPACED_LETTER = rf"(?:(?![{UNSPACED}])[\p{{L}}\p{{N}}])"
# An apostrophe is part of its word, but for those of "Siobhan's" and "l'eau".
_INSIDE = rf"(?<!\b[DLdl]|\b[Qq]u)[{APOSTROPHES}´`′](?=\p{{L}})(?![Ss]\b)"
_TOKEN = regex.compile(
    rf"""[{PLACEHOLDERS}]
    |{_SPACED_LETTER}(?:{_SPACED_LETTER}|[\p{{M}}\u200c\u200d]|{_INSIDE}|[.,:](?=\d))*+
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
# Unicode's terminators and the ways that people type them, with the marks that close after them.
_END = regex.compile(
    r"""(?P<stop>(?:[\p{Sentence_Terminal}…\u037e\u0f0d\u0f0e]|(?<=\p{Greek});
        |(?<=[\u0900-\u0b7f]\ ?)[|৷]++|(?<=\p{Armenian}[»)]?):|(?<=\p{Ethiopic}\ ?)(?:::|፡፡))++)
    (?:[)\]」』）”’]|\ ?[»›](?!\w)|["'“‘«](?!\w)(?<!\ .))*+
    |(?<=[\p{Thai}\p{Lao}]{12})(?<!ๆ)(?=\ [\p{Thai}\p{Lao}]{10})""",
    regex.VERBOSE,
)
_MAY_END_INSIDE = regex.compile(r"[\p{Sentence_Terminal}…;:|৷፡\u037e\u0f0d\u0f0e\p{Thai}\p{Lao}].")
_LAST_WORD = regex.compile(r"[\w.]{0,20}", regex.REVERSE)
_NEXT_WORD = regex.compile(r"\W{0,5}+(\w{0,20})")
# No language is likely to have such a word, as "Jl", "Rp" and "Mrs" are.
_CONSONANTS = regex.compile(r"[B-DF-HJ-NP-TV-Z](?:[b-df-hj-np-tvxz]{1,2})")
_SHORT_WORD = regex.compile(r"(?<![\w'’.])(\p{L}[\p{L}\p{M}]{0,5})\b(\. (?=\w))?")
# Thai and Lao end a sentence with no mark.
_OPEN_END = regex.compile(rf"(?![\p{{Thai}}\p{{Lao}}])[\p{{L}}\p{{M}}\d{PLACEHOLDERS}]$")
_LONGEST_HEADING = 8
_FULL_STOP = regex.compile(r"(?<![\w.])(\w*+) ?[.。]$")


def is_heading(text: str) -> bool:
    """Whether a text is short and has no mark at its end, as a title or a button's label does."""
    return bool(_OPEN_END.match(text[-1:])) and count_words(text) <= _LONGEST_HEADING


def without_full_stop(text: str, abbreviations: Container[str]) -> str:
    """The text without its last full stop, unless that is an abbreviation's or all there is."""
    found = _FULL_STOP.search(text)
    if not found or found[1] in abbreviations or _CONSONANTS.fullmatch(found[1]):
        return text
    return text[: found.end(1)] or text


def has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def joins_a_word(character: str) -> bool:
    """Whether this letter or digit would run into one beside it."""
    return bool(_IS_SPACED_LETTER.match(character))


def takes_no_space(character: str) -> bool:
    return bool(_TAKES_NO_SPACE.match(character))


def count_words(text: str) -> int:
    """The number of words. In scripts written without spaces, each character counts as a word."""
    return len(text.split() if text.isascii() else _WORD.findall(text))


def first_words(text: str, count: int) -> str:
    if len(text) <= count or count_words(text) <= count:
        return text
    return text[: list(_WORD.finditer(text))[count - 1].end()]


def token_spans(text: str) -> list[tuple[int, int]]:
    """The words, placeholders and punctuation marks, none of which a tag may cut."""
    return [found.span() for found in _TOKEN.finditer(text)]


def sentence_spans(
    text: str, language: str, abbreviations: Container[str] = ()
) -> Iterator[tuple[int, int]]:
    """The sentences of a text with single spaces. Only spaces lie outside them."""
    start, last = len(text) - len(text.lstrip(" ")), len(text.rstrip(" "))
    for found in _END.finditer(text) if _MAY_END_INSIDE.search(text) else ():
        if start < found.start() and found.end() < last and _ends(found, language, abbreviations):
            yield start, found.end()
            start = found.end() + text.startswith(" ", found.end())
    if start < last:
        yield start, last


def _ends(found: regex.Match[str], language: str, abbreviations: Container[str]) -> bool:
    """Whether a possible end is one. Only its neighbours count, so a long line takes no longer."""
    text, stop = found.string, found["stop"] or ""
    following = _NEXT_WORD.match(text, found.end())
    after = following[1] if following else ""
    if not (stop.isascii() or stop == "…") or not stop:
        return bool(after)
    if text[found.end()] != " ":  # As in 2.5, a.m. and the click of !Xun.
        return takes_no_space(text[found.end()]) and stop != "."
    goes_on = after[:1].islower()
    if stop in ("…", "...") or found.end() > found.end("stop"):
        return not goes_on
    if stop != ".":
        return True
    preceding = _LAST_WORD.match(text, 0, found.start())
    word = preceding[0] if preceding else ""
    if text.endswith(("°", "º"), 0, found.start() - len(word)):  # The C of 8°C is no initial.
        return not goes_on
    if word in abbreviations or _CONSONANTS.fullmatch(word):
        return False
    # It has lists of abbreviations, and rules for initials and ordinals, for many languages.
    is_pronoun = (word, language) == ("I", "en")
    return (
        is_pronoun
        or not word
        or len(sentencex.segment(language, f"Aaa {word}. {after or 'Aaa'} aaa")) > 1
    )


def learn_abbreviations(texts: Iterable[str]) -> frozenset[str]:
    """The short words that nearly always have a full stop, with more of their text after it."""
    evidence: Counter[str] = Counter()
    for text in texts:
        for word, stop in _SHORT_WORD.findall(text):
            evidence[word] += 1 if stop else -4
    return frozenset(word for word, count in evidence.items() if count >= max(2, len(word) - 1))


def halves(text: str, avoided: Container[int] = ()) -> list[tuple[int, int]]:
    first, last, middle = len(text) // 5, len(text) - 1 - len(text) // 5, len(text) // 2
    for pattern in _CUTS:
        if cuts := [match.end() for match in pattern.finditer(text, first, last)]:
            cut = min(cuts, key=lambda place: (place in avoided, abs(place - middle)))
            return [(0, len(text[:cut].rstrip(" "))), (cut + text.startswith(" ", cut), len(text))]
    raise ValueError(f"{text!r} is too short to cut")
