"""What dictionaries and transcribed texts share: glosses, gaps, and which language is which."""

import re
from collections.abc import Iterable, Iterator

import langcodes

from manyways.formats.column_kinds import seems_english
from manyways.formats.rows import ReadOptions, Row
from manyways.text.identification import language_identifier
from manyways.text.languages import LanguagePair, base_language
from manyways.text.typography import clean

# Linguists write these for what they have not understood or translated yet.
_UNKNOWN = re.compile(r"\?\?\?|\*\*\*|\b[xX]{3,}\b|^\W*\?\W*$")
_GRAMMAR = re.compile(r"(?<![^\W_])(?:[123]\.?(?:[A-Z]+|sg?|pl?|du?)|[A-Z]{2,})(?![^\W_])")
# A person alone or before a word, as in `1+2` or `1.mother`.
_PERSON = re.compile(r"[123](?:[+/][123])*(?:$|[.:-](?!\d))")
_BOUND = re.compile(r"^[-=]|[-=]$")
_ASIDE = re.compile(r"\([^()]*\)")
_FEWEST_WORDS, _MOST_CHARACTERS, _LEAST_CHANCE = 20, 5000, 1e-4


def speakers(tag: str) -> int:
    is_known = langcodes.tag_is_valid(tag)
    return langcodes.get(base_language(tag)).speaking_population() if is_known else 0


def is_vernacular_first(languages: LanguagePair) -> bool:
    """Whether the source is the language under study, which is glossed in a more widespread one."""
    return speakers(languages.source) <= speakers(languages.target)


def may_be_in(language: str, texts: list[str]) -> bool:
    """Whether translations that state no language can be in this one. Only English is known."""
    if base_language(language) != "en":
        return not seems_english(texts)
    sample = " ".join(texts)[:_MOST_CHARACTERS]
    if len(sample.split()) < _FEWEST_WORDS or seems_english(texts):
        return True
    return bool(dict(language_identifier().rank(sample))["en"] > _LEAST_CHANCE)


def sentence_row(line: int, text: str, translation: str, document: str = "") -> Row:
    has_gap = _UNKNOWN.search(text) or _UNKNOWN.search(translation)
    fault = "a side is marked as unknown, as with ???" if has_gap else None
    return Row(line, text, translation, fault, document=document)


def word_rows(
    line: int, word: str, glosses: Iterable[str], definitions: Iterable[str], options: ReadOptions
) -> Iterator[Row]:
    """A row for each gloss of a word or, if it has none, for each definition.

    A glossary's terms are written into sentences, so it gets no definitions or asides.
    """
    meanings = [
        clean(each) for gloss in glosses for each in re.split(r";(?![^()]{0,200}\))", gloss)
    ]
    is_glossary, is_glossed = options.use == "glossary", any(meanings)
    if not (is_glossed or is_glossary):
        meanings = list(map(clean, definitions))
    for meaning in dict.fromkeys(filter(None, meanings)) or [""]:
        # A gloss of several words joins them with underscores or full stops.
        text = re.sub(r"_|(?<=\w\w)\.(?=\w)" if " " not in meaning else "_", " ", meaning)
        row = sentence_row(line, word, _ASIDE.sub("", text) if is_glossary else text)
        if _BOUND.search(word):
            row = row._replace(fault="the headword is an affix")
        elif (
            is_glossed
            and " " not in meaning
            and (_GRAMMAR.search(meaning) or _PERSON.match(meaning))
        ):
            row = row._replace(fault="the gloss is a grammatical label")
        yield row


def swapped(rows: Iterable[Row]) -> Iterator[Row]:
    return (row._replace(source=row.target, target=row.source) for row in rows)
