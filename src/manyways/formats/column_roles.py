"""Columns that are headed by their role: source, target, or the language that these are in."""

import re
from collections.abc import Callable

from manyways.formats.language_labels import LanguagesSeen
from manyways.text.languages import LanguagePair, known_tag

_SOURCE_NAME = re.compile(
    r"(source|src|input|original)(text|sentence)?|text|sentence|(text|sentence|question)[1a]"
)
_TARGET_NAME = re.compile(
    r"(target|tgt|trg|output|translation|translated|reference|paraphrase)(text|sentence)?"
    r"|(text|sentence|question)[2b]"
)
# The headers of columns that state each row's languages.
_LANGUAGE = r"lang(uage)?(code|id)?"
_SOURCE_LANGUAGE = re.compile(rf"(source|src|original|from){_LANGUAGE}|{_LANGUAGE}(1|a|source|src)")
_TARGET_LANGUAGE = re.compile(
    rf"(target|tgt|trg|translation|to){_LANGUAGE}|{_LANGUAGE}(2|b|target|tgt|trg)"
)
_BOTH_LANGUAGES = re.compile(rf"lp|direction|{_LANGUAGE}pair")


def _named(pattern: re.Pattern[str], names: list[str]) -> int | None:
    """The one column whose header fits, whatever its case and punctuation."""
    plain = (re.sub(r"[\W_]", "", name.lower()) for name in names)
    found = [index for index, name in enumerate(plain) if pattern.fullmatch(name)]
    return found[0] if len(found) == 1 else None


def role_column(names: list[str], side: int) -> int | None:
    """The column that is headed as the source, which is side 0, or as the target."""
    return _named((_SOURCE_NAME, _TARGET_NAME)[side], names)


def role_columns(names: list[str]) -> tuple[int, int] | None:
    """The columns that are headed as source and as target."""
    source, target = role_column(names, 0), role_column(names, 1)
    return None if source is None or target is None else (source, target)


def states_languages(names: list[str]) -> bool:
    patterns = _SOURCE_LANGUAGE, _TARGET_LANGUAGE, _BOTH_LANGUAGES
    return any(_named(pattern, names) is not None for pattern in patterns)


def pair_reader(
    languages: LanguagePair, names: list[str], body: list[list[str]], source: int, target: int
) -> Callable[[list[str]], tuple[str, str, str | None]]:
    """What gives a row's source, target and fault, heeding columns that state languages."""
    texts = role_columns(names)
    own = _named(_SOURCE_LANGUAGE, names), _named(_TARGET_LANGUAGE, names)
    both, lone = _named(_BOTH_LANGUAGES, names), _named(re.compile(_LANGUAGE), names)
    if not texts or set(texts) != {source, target} or (*own, both, lone) == (None,) * 4:
        return lambda row: (row[source], row[target], None)

    def labels(row: list[str]) -> list[str | None]:
        if own != (None, None):
            return [None if index is None else row[index].strip() or None for index in own]
        pair = re.split(r"\s*(?:->|[-_>→2/|])\s*", "" if both is None else row[both].strip())
        return list(pair) if len(pair) == 2 and all(map(known_tag, pair)) else [None, None]

    whole = (row for row in body if len(row) >= len(names))
    stated = {label for row in whole for label in labels(row) if label}
    seen = LanguagesSeen(languages, lambda: stated)

    def pair(row: list[str]) -> tuple[str, str, str | None]:
        sides = seen.sides(labels(row))
        # A lone column does not say which side it is about, so it can only rule a row out.
        if lone is not None and known_tag(row[lone]) and not seen.sides([None, row[lone]]):
            sides = None
        if sides is None:
            return "", "", "the row is in other languages"
        if not any(labels(row)):
            return row[source], row[target], None
        return row[texts[sides[0]]], row[texts[sides[1]]], None

    return pair
