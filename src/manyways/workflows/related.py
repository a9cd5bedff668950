"""Pairs of a related language or of another domain, which a run learns from for its own sake."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import regex

from manyways.corpus.opus import SCHEME
from manyways.corpus.pairs import Corpus, Texts
from manyways.corpus.reading import CorpusInput, corpus_names
from manyways.corpus.splitting import sentence_keys
from manyways.errors import InputError
from manyways.storage import PathLike
from manyways.text.languages import LanguagePair, language_tag

# The first two tags mark back-translations and the reverse direction.
TAGS = tuple(f"<tag{number}>" for number in range(2, 15))
_WITH_LANGUAGE = regex.compile(r"(..+):([A-Za-z][\w -]*)")
_WORD = regex.compile(r"[\p{L}\p{M}]+")
_PAIRS_TO_COMPARE = 2000


@dataclass(frozen=True)
class Related:
    name: str
    languages: LanguagePair
    corpus: Corpus

    def reversed(self) -> "Related":
        return Related(self.name, self.languages.reversed(), self.corpus.reversed())

    def without(self, held_out: Corpus) -> "Related":
        """Leave out the pairs that have a held-out sentence, whose answer they would give away."""
        sides = (self.corpus.sources, held_out.sources), (self.corpus.targets, held_out.targets)
        leaks = [np.isin(sentence_keys(own), sentence_keys(other)) for own, other in sides]
        return replace(self, corpus=self.corpus.take(np.flatnonzero(~np.any(leaks, axis=0))))


# `CORPUS`, `CORPUS:LANGUAGE`, or what `read_corpus` takes with its language.
RelatedInput = PathLike | tuple[CorpusInput, str | None] | Related


def read_related(
    given: PathLike | Sequence[RelatedInput],
    main: Corpus,
    languages: tuple[str, str],
    read: Callable[..., Corpus],
) -> tuple[Related, ...]:
    """Read each corpus with `read`, a `read_corpus`. `languages` are the run's, as typed."""
    each = [given] if isinstance(given, str | os.PathLike) else given
    if len(each) > len(TAGS):
        raise InputError(
            f"--also takes at most {len(TAGS)} corpora. Put those of one language in one folder."
        )
    return tuple(
        one if isinstance(one, Related) else _read(*_parts(one), main, languages, read)
        for one in each
    )


def _parts(given: PathLike | tuple[CorpusInput, str | None]) -> tuple[CorpusInput, str | None]:
    if isinstance(given, tuple):
        return given
    named = _WITH_LANGUAGE.fullmatch(str(given))
    if named is None or f"{named[1]}:" == SCHEME or Path(given).exists():
        return given, None
    return named[1], named[2]


def _read(
    corpus: CorpusInput,
    language: str | None,
    main: Corpus,
    languages: tuple[str, str],
    read: Callable[..., Corpus],
) -> Related:
    """Read a corpus whose `language` stands in for one of the run's. Its words tell for which."""
    (source, target), name = languages, ", ".join(corpus_names(corpus))
    choices = {languages: (1, 1)}
    if language and language_tag(language) not in map(language_tag, languages):
        # The side that stays must be like the main corpus's, and the other may be.
        choices = {(language, target): (1, 2), (source, language): (2, 1)}
    readings, errors = [], []
    for own, (source_weight, target_weight) in choices.items():
        try:
            pairs = read(corpus, source_language=own[0], target_language=own[1])
        except InputError as error:
            errors.append(str(error))
            continue
        some, known = pairs.sample(_PAIRS_TO_COMPARE), main.sample(_PAIRS_TO_COMPARE)
        likeness = source_weight * _shared_words(some.sources, known.sources)
        likeness += target_weight * _shared_words(some.targets, known.targets)
        readings.append((likeness, Related(name, LanguagePair.of(*own), pairs)))
    if not readings:
        advice = f"If it is in another language, write --also {name}:LANGUAGE."
        raise InputError("\n".join([*dict.fromkeys(errors), *([] if language else [advice])]))
    return max(readings, key=lambda reading: reading[0])[1]


def _shared_words(texts: Texts, others: Texts) -> float:
    words, known = (_WORD.findall(" ".join(side).casefold()) for side in (texts, others))
    return sum(map(set(known).__contains__, words)) / max(len(words), 1)
