"""Which test pairs a model has been trained on, as far as its folder shows."""

from collections.abc import Iterable, Iterator

import numpy as np

from manyways.corpus.pairs import Corpus, Texts
from manyways.corpus.splitting import sentence_keys
from manyways.models.folder import ModelFolder
from manyways.models.kept_pairs import read_pairs
from manyways.progress import counted
from manyways.scoring.overlap import repeated_share
from manyways.text.sentences import sentence_spans
from manyways.translation.model import Model

# Held-out pairs seldom beat the validation pairs by so much chrF.
_SUSPICIOUS_GAIN = 10
_FEW_UNKNOWN_WORDS = 0.002


class Leakage:
    """The overlap of test pairs with a model's own. `scored` are those that it has not seen.

    If it has seen them all, the leakage `is_total`, and all are scored.
    """

    def __init__(self, folder: ModelFolder, model: Model, pairs: Corpus) -> None:
        self._model, self._outcome = model, folder.manifest.outcome
        self._training = [source for source, _ in read_pairs(folder)]
        self._keeps_all = bool(
            self._outcome and len(self._training) >= self._outcome.training_pairs
        )
        is_seen = self._are_among(pairs.sources, self._training)
        self.trained_on, self.is_total = int(is_seen.sum()), bool(is_seen.all())
        self.scored = pairs if self.is_total else pairs.take(np.flatnonzero(~is_seen))
        validation = (source for source, _ in read_pairs(folder, "validation"))
        self._validated_on = int(self._are_among(self.scored.sources, validation).sum())

    def repeated_share(self) -> float | None:
        """The share of the scored sources that nearly repeat a training source."""
        normalised = map(self._model.profile.source.normalise, self.scored.sources)
        return repeated_share(normalised, self._training) if self._training else None

    def doubts(self, chrf: float, unknown_share: float) -> list[str]:
        """The reasons to think that the scored pairs were trained on."""
        if self.is_total:
            return [
                "The model was trained on all of these pairs, so the scores show only how well it "
                "learnt them, and nothing about new text. Evaluate it on pairs that it never saw."
            ]
        knows_all = self._model.profile.source.lexicon and unknown_share < _FEW_UNKNOWN_WORDS
        is_high = self._outcome and chrf >= self._outcome.chrf + _SUSPICIOUS_GAIN
        if self._keeps_all or not (knows_all and (is_high or not self._training)):
            return []
        return [
            "The scores may flatter the model: training saw nearly every word of these pairs, as "
            "it would if it was trained on them."
        ]

    def notes(self) -> Iterator[str]:
        """What was left out, and what could not be checked."""
        if self.is_total:
            return
        if self.trained_on:
            yield f"Left out: {counted(self.trained_on, 'pair')} that the model was trained on."
        if not self._keeps_all:
            yield (
                f"This folder keeps {'only some' if self._training else 'none'} of the model's "
                "training pairs, so the scores hold only if these were not among them."
            )
        if 2 * self._validated_on >= len(self.scored):
            yield (
                "Training chose its best weights by most of these pairs, so expect a little less "
                "on new text."
            )

    def _are_among(self, texts: Texts, known: Iterable[str]) -> np.ndarray:
        """Whether each text is known, or is made up mostly of known sentences."""
        parts = (part for text in known for part in dict.fromkeys(self._parts(text)))
        keys = set(sentence_keys(Texts.of(parts)).tolist())
        own = [self._parts(text) for text in texts]
        own_keys = iter(sentence_keys(Texts.of(part for parts in own for part in parts)).tolist())
        shares = [
            sum(len(p) for p in parts if next(own_keys) in keys) / len(parts[0]) for parts in own
        ]
        return np.array(shares) > 0.5

    def _parts(self, text: str) -> list[str]:
        """The text as the model sees it, and then each of its sentences."""
        side = self._model.profile.source
        text = side.normalise(text) or text
        spans = sentence_spans(text, self._model.source_language, side.abbreviations)
        return [text, *(text[start:end] for start, end in spans)]
