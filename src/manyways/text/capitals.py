"""TEXT IN CAPITALS, which a model has seldom seen, as the same text in normal case."""

from collections.abc import Callable

import regex

_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*(?:['’]\p{L}+)?")
_RUN = regex.compile(r"(?<![\p{L}\p{M}])\p{Lu}[\p{Lu}\p{M}'’]++(?:,? \p{Lu}[\p{Lu}\p{M}'’]*+\b)++")
_FIRST_WORD = regex.compile(r"\p{Lu}[\p{Ll}\p{M}]{2,}(?=,? \p{Ll})")
# Shorter runs in a normal sentence are mostly abbreviations.
_LEAST_RUN = 9
_DOTLESS_I = ("tr", "az")


def is_in_capitals(text: str) -> bool:
    return text.isupper() and sum(map(str.isupper, text)) > 1


def in_normal_case(text: str, language: str, encode: Callable[[list[str]], list[list[int]]]) -> str:
    """Give each word the case that `encode` knows best, so that names keep a capital."""
    first = _WORD.search(text)

    def recased(word: str, start: int) -> str:
        lower = (word.replace("I", "ı") if language in _DOTLESS_I else word).replace("İ", "i")
        forms = [lower.lower(), word[0] + lower[1:].lower(), word]
        # A lower number is a more frequent piece.
        costs = [(len(pieces), sum(pieces)) for pieces in encode(forms)]
        best = min((0, 1), key=costs.__getitem__)
        if costs[2][0] < costs[best][0]:
            return word
        return forms[1 if first and start == first.start() else best]

    def recased_run(run: str, start: int) -> str:
        return _WORD.sub(lambda word: recased(word[0], start + word.start()), run)

    if is_in_capitals(text):
        return recased_run(text, 0)
    return _RUN.sub(
        lambda run: recased_run(run[0], run.start()) if len(run[0]) >= _LEAST_RUN else run[0], text
    )


def with_first_word_lowered(text: str, is_common: Callable[[str], bool]) -> str:
    """Lower a common word that has its capital only because it opens the sentence."""
    word = _FIRST_WORD.match(text)
    return word[0].lower() + text[word.end() :] if word and is_common(word[0]) else text


def has_capitals_to_lower(text: str) -> bool:
    return is_in_capitals(text) or bool(_RUN.search(text))


def in_capitals(text: str, language: str) -> str:
    return (text.replace("i", "İ") if language in _DOTLESS_I else text).upper()
