"""The pieces with which a multilingual network is told its languages."""

import re

from manyways.errors import InputError
from manyways.models.vocabulary import Vocabularies, Vocabulary
from manyways.text.languages import LanguagePair
from manyways.text.model_tags import model_tags

# M2M100's __de__, NLLB's deu_Latn, OPUS-MT's >>deu<< and MADLAD's <2de>.
LANGUAGE_TAG = re.compile(r"__([^\W_]\S*)__|([a-z]{3}_[A-Z][a-z]{3})|>>(\w+)<<|<2([a-z]\w+)>")


def tags_of(vocabulary: Vocabulary) -> dict[str, int]:
    """Return the piece of each language label."""
    found = enumerate(map(LANGUAGE_TAG.fullmatch, vocabulary.pieces))
    return {match[match.lastindex or 0]: number for number, match in found if match}


def tag_for(name: object, vocabulary: Vocabulary, language: str) -> int:
    """Return the piece that names this language, or refuse the model called `name`."""
    tags = tags_of(vocabulary)
    matches = model_tags(language, list(tags))
    if not matches:
        raise InputError(
            f"{name} does not know '{language}'. It has: {', '.join(tags)}. "
            "`train --parent` can teach it a new language."
        )
    if len(matches) > 1:
        raise InputError(
            f"{name} has several kinds of '{language}': {', '.join(matches)}. Name one of these."
        )
    return tags[matches[0]]


def _named(sides: Vocabularies, languages: LanguagePair) -> list[str | None]:
    """Return the language that each side's tag names. A source's lone tag names the target."""
    source, target = (
        bool(side.lead and LANGUAGE_TAG.fullmatch(side.pieces[side.lead[0]]))
        for side in (sides.source, sides.target)
    )
    if target:
        return [languages.source, languages.target]
    return [languages.target if source else None, None]


def missing_tags(sides: Vocabularies, languages: LanguagePair) -> list[str]:
    """Return new pieces for the languages that a network with tags has none for."""
    named = list(filter(None, dict.fromkeys(_named(sides, languages))))
    labels = list(tags_of(sides.source)) if named else []
    return [f"__{language}__" for language in named if not model_tags(language, labels)]


def retagged(name: object, sides: Vocabularies, languages: LanguagePair) -> Vocabularies:
    """Put these languages' tags in the place of those that the sides have, if any."""
    if not any(named := _named(sides, languages)):
        return sides
    source, target = (
        side.with_prefix(side.prompt, [tag_for(name, side, language)]) if language else side
        for side, language in zip((sides.source, sides.target), named, strict=True)
    )
    return Vocabularies(source, target)
