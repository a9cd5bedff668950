"""Language detection: py3langid's naive Bayes, with a class added for each served language.

The added classes are learnt from the models' own text, so a language that py3langid lacks is told
from the 140 that it has, and from a close relative.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from py3langid import langid

from manyways.errors import InputError
from manyways.models.folder import ModelFolder
from manyways.models.kept_pairs import read_pairs
from manyways.text.languages import base_language

CHARACTERS_TO_DETECT_BY = 1000
# How much likelier a served language is than another, before the text is read.
SERVED_ODDS = 30
# The share of an added class's probability that is left for what its sample lacks.
_SMOOTHING = 0.1
_SAMPLE_PAIRS, _SAMPLE_PIECES = 2000, 32_000
_OWN = "own:"
_PY3LANGID_CODES = {"fil": "tl", "ki": "kik", "gn": "gug", "ff": "fuv"}


class Sample(NamedTuple):
    """Text of one language: sentences, or else pieces, which may be of its partner too."""

    texts: list[str]
    is_pure: bool


def samples_of(folders: Iterable[ModelFolder]) -> dict[str, Sample]:
    """Take each language's text from a model's kept pairs, or else from its vocabulary."""
    samples: dict[str, Sample] = {}
    for folder in folders:
        pairs: list[tuple[str, str]] = []
        with suppress(InputError):  # Translating does without damaged pairs too.
            pairs = list(read_pairs(folder))
        pairs, languages = pairs[:: len(pairs) // _SAMPLE_PAIRS + 1], folder.languages
        sides = folder.vocabularies.source, folder.vocabularies.target
        for side, code in enumerate((languages.source, languages.target)):
            if pairs:
                samples[code] = Sample([pair[side] for pair in pairs], is_pure=True)
            elif code not in samples:
                pieces = (each for each in sides[side].spellings[:_SAMPLE_PIECES] if each[1:])
                samples[code] = Sample([each.decode(errors="ignore") for each in pieces], False)
    return samples


class Detector:
    def __init__(self, samples: Mapping[str, Sample]) -> None:
        base = langid.LanguageIdentifier.from_model_file(langid.MODEL_FILE)
        rows, background = [row << 8 for row in base.tk_row], np.zeros(len(base.nb_ptc))
        for column in base.nb_ptc.T:
            background += np.exp(column, dtype=np.float32) / len(base.nb_classes)
        self._relatives: dict[str, list[str]] = {}
        labels, columns = list(base.nb_classes), [base.nb_ptc]
        for code, (texts, is_pure) in samples.items():
            if not is_pure and _label(code) in base.nb_classes:
                continue
            if not is_pure:
                self._relatives[code] = _relatives(base, texts)
            counts, features = np.zeros(len(background)), Counter[int]()
            for text in texts:
                features.update(
                    langid.visit_counts(base.tk_nextmove, rows, base.tk_output, text.encode())
                )
            if features:
                counts[list(features)] = list(features.values())
                shares = (1 - _SMOOTHING) * counts / counts.sum() + _SMOOTHING * background
                labels.append(_OWN + code)
                columns.append(np.log(shares).astype(base.nb_ptc.dtype)[:, None])
        self._identifier = langid.LanguageIdentifier(
            np.hstack(columns),
            np.zeros(len(labels), np.float32),
            labels,
            base.tk_nextmove,
            base.tk_output,
            norm_probs=True,
            tk_row=base.tk_row,
        )

    def rank(self, text: str, expected: Collection[str]) -> list[tuple[str, float]]:
        """Give each language's probability, the likeliest first, and ties in the order given."""
        chances = dict(self._identifier.rank(text[:CHARACTERS_TO_DETECT_BY]))
        taken = {*map(_label, expected), "zxx"}  # That one is for text in no language.
        odds = {}
        for code in expected:
            relatives = [label for label in self._relatives.get(code, ()) if label not in taken]
            labels = _OWN + code, _label(code), *relatives
            odds[code] = SERVED_ODDS * max(chances.get(label, 0) for label in labels)
        for label, chance in chances.items():
            if _label(code := label.removeprefix(_OWN)) not in taken:
                odds[code] = max(chance, odds.get(code, 0))
        total = math.fsum(odds.values())
        return sorted(((code, own / total) for code, own in odds.items()), key=lambda x: -x[1])


def _relatives(identifier: Any, pieces: list[str]) -> list[str]:
    """The known languages that many pieces look like, and whose classes fit better than pieces."""
    words = [piece for piece in pieces if len(piece) > 5][:1000]
    votes = Counter(identifier.classify(word)[0] for word in words)
    return [label for label, count in votes.items() if count >= len(words) / 10]


@lru_cache(maxsize=1024)
def _label(code: str) -> str:
    return _PY3LANGID_CODES.get(base_language(code), base_language(code))
