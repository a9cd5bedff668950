"""Which markers of a Toolbox file hold the two languages. The file itself seldom says."""

import re
from collections import Counter
from typing import NamedTuple

from manyways.errors import InputError, nearest_name
from manyways.formats.fieldwork import is_vernacular_first, may_be_in, speakers
from manyways.formats.rows import ReadOptions
from manyways.text.languages import best_matches, known_tag

# For each kind of pair, the markers of the vernacular and then of its translation, the likeliest
# first. MDF's end in e, n or r, for English and the national and regional languages. FLEx's end in
# the language's code, as in \g_fr.
_DICTIONARY = (("lx", "g gl d"), ("xv ex x", "x xt"))
_TEXT = (("tx t txt text utterance trs orth", "ft f fg tf tr translation"),)
_NATIONAL, _REGIONAL, _UNSTATED = "national", "regional", ""
_ENDINGS = {"e": "en", "n": _NATIONAL, "r": _REGIONAL, "": _UNSTATED}
_MANY_SPEAKERS = 10_000_000
_MOST_MARKERS_SHOWN = 30


class Field(NamedTuple):
    line: int
    marker: str
    value: str


class MarkerPair(NamedTuple):
    """The marker of a word or a sentence, and that of the translation that follows it."""

    text: str
    translation: str


def is_headword(marker: str) -> bool:
    return marker.partition("_")[0] == "lx"


def choose_markers(
    name: str, fields: list[Field], options: ReadOptions
) -> tuple[list[MarkerPair], bool]:
    """The pairs of markers to read, and whether their translations are the source."""
    counts = Counter(field.marker for field in fields if field.value)
    if options.columns:
        return _named(name, list(counts), options.columns)
    is_swapped = not is_vernacular_first(options.languages)
    languages = options.languages.reversed() if is_swapped else options.languages
    pairs: list[MarkerPair] = []
    for texts, translations in _DICTIONARY if any(map(is_headword, counts)) else _TEXT:
        own_texts = (own for start in texts.split() for own in counts if _is_vernacular(own, start))
        text = next(own_texts, None)
        stated = {
            marker: language
            for start in translations.split()
            for marker in counts
            if marker != text and (language := _language(marker, start)) is not None
        }
        possible = _translations(stated, languages.target, fields)
        is_unclear = len({stated[marker] for marker in possible}) > 1
        if is_unclear or _is_a_translation(languages.source, list(stated.values())):
            pairs.clear()
            break
        if text and possible:
            pairs.append(MarkerPair(text, possible[0]))
    title = next((field.value for field in fields[:1] if field.marker == "_sh"), "")
    named = [tag for word in re.findall(r"\b[A-Z][a-z]{4,}\b", title) if (tag := known_tag(word))]
    is_other = named and known_tag(languages.source) and not best_matches(languages.source, named)
    if not pairs or (is_other and not best_matches(languages.target, named)):
        shown = [marker for marker, _ in counts.most_common(_MOST_MARKERS_SHOWN)]
        raise InputError(
            f"{name} does not show which markers hold '{options.languages.source}' and "
            f"'{options.languages.target}'. It has: {', '.join(shown)}. Name them with --columns, "
            "as in --columns tx,ft or, for words and examples, --columns lx+xv,gn+xn."
        )
    return pairs, is_swapped


def _is_vernacular(marker: str, start: str) -> bool:
    """Whether a marker is this one, with or without the name of a writing system."""
    return marker == start or (start in ("lx", "xv", "tx") and marker.startswith(f"{start}_"))


def _language(marker: str, start: str) -> str | None:
    """The language that a marker states, or None if it is not of the kind that starts so."""
    if not marker.startswith(start):
        return None
    ending, _, code = marker.removeprefix(start).partition("_")
    return (code or _ENDINGS[ending]) if ending in _ENDINGS else None


def _is_a_translation(language: str, stated: list[str]) -> bool:
    """Whether what was taken for the vernacular may be another language of the translations."""
    is_widespread = speakers(language) >= _MANY_SPEAKERS
    return bool(best_matches(language, stated)) or (is_widespread and _NATIONAL in stated)


def _translations(stated: dict[str, str], language: str, fields: list[Field]) -> list[str]:
    """The marker that states the language or, failing that, those that may hold it."""
    markers, labels = list(stated), list(stated.values())
    if found := best_matches(language, labels):
        return [markers[found[0]]]
    is_english = bool(best_matches(language, ["en"]))
    return [
        marker
        for marker, label in stated.items()
        if label in ((_UNSTATED,) if is_english else (_NATIONAL, _REGIONAL, _UNSTATED))
        and may_be_in(language, [field.value for field in fields if field.marker == marker])
    ]


def _named(
    name: str, markers: list[str], columns: tuple[str, str]
) -> tuple[list[MarkerPair], bool]:
    """The markers that the user named. A text comes before its translation in the file."""
    sources, targets = ([own.strip("\\ ") for own in side.split("+")] for side in columns)
    for marker in (marker for marker in sources + targets if marker not in markers):
        raise InputError(f"{name} has no marker '{marker}'. {nearest_name(marker, markers)}")
    if len(sources) != len(targets):
        raise InputError("--columns needs as many markers on each side, as in lx+xv,gn+xn.")
    is_swapped = markers.index(targets[0]) < markers.index(sources[0])
    sides = (targets, sources) if is_swapped else (sources, targets)
    return [MarkerPair(*pair) for pair in zip(*sides, strict=True)], is_swapped
