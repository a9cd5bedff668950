"""A translation with what a reviewer wants to know about it."""

from dataclasses import dataclass

from manyways.text.spans import joined
from manyways.text.typography import as_typed, has_invisibles
from manyways.translation.engine import Job
from manyways.translation.warnings import TranslationWarning

_FURTHEST_SHIFT = 2000


@dataclass(frozen=True)
class Translation:
    """A translated text or sentence.

    `confidence` runs from 0 to 1. A whole text has the lowest among its `sentences`, and all their
    `warnings`. It is `from_memory` if all of it is an exact match in the translation memory.
    """

    source: str
    translation: str
    confidence: float
    alternatives: tuple[str, ...] = ()
    sentences: tuple["Translation", ...] = ()
    from_memory: bool = False
    warnings: tuple[TranslationWarning, ...] = ()

    def as_dict(self) -> dict[str, object]:
        return self._own_fields() | {"sentences": [each._own_fields() for each in self.sentences]}

    def _own_fields(self) -> dict[str, object]:
        return {
            "source": self.source,
            "translation": self.translation,
            "confidence": round(self.confidence, 4),
            "alternatives": list(self.alternatives),
            "from_memory": self.from_memory,
            "warnings": [warning.as_dict() for warning in self.warnings],
        }


def translation_of(job: Job) -> Translation:
    """The result of a job whose codes all hold text."""
    most, sentences = job.input.alternatives, []
    source = joined(job.input.segment)
    is_plain = not has_invisibles(source)
    for sentence, (best, *others), warnings in zip(
        job.sentences, job.drafts, job.sentence_warnings, strict=True
    ):
        texts = tuple(dict.fromkeys(draft.text for draft in (best, *others)))
        typed = sentence.unchanged(1.0).text
        if not is_plain:
            # Codes and invisible characters only move a sentence further on in the source.
            start = max(sentence.start - len(job.layout.marks), 0)
            typed = as_typed(typed, source[start : start + len(typed) + _FURTHEST_SHIFT])
        sentences.append(
            Translation(
                typed,
                texts[0],
                best.confidence,
                texts[1 : most + 1],
                (),
                best.is_remembered,
                warnings,
            )
        )
    whole = dict.fromkeys([joined(job.best())])
    for alternative in job.alternatives():
        if len(whole) > most:
            break
        whole[joined(alternative)] = None
    translation, *alternatives = whole
    confidence = min(
        (drafts[0].confidence for each in (job, *job.variants) for drafts in each.drafts),
        default=1.0,
    )
    return Translation(
        source,
        translation,
        confidence,
        tuple(alternatives),
        tuple(sentences),
        job.is_remembered,
        job.warnings,
    )
