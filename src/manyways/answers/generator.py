"""A translator as a source of candidates, and of their probabilities."""

from collections.abc import Sequence

import numpy as np

from manyways.machine import thread_count
from manyways.models.folder import ModelFolder
from manyways.translation.engine import Engine, TranslatorInput, segment_of
from manyways.translation.results import translation_of
from manyways.translation.runtime import BATCH_PIECES, RuntimeDecoder, load_runtime


class Generator:
    """A translator that lists and scores answers. With `lower_case` it is shown no capitals."""

    def __init__(self, folder: ModelFolder, threads: int | None, lower_case: bool = False) -> None:
        self.sides, self.lower_case = folder.vocabularies, lower_case
        self.runtime = load_runtime(folder, "cpu", workers=thread_count(threads))
        decoder = RuntimeDecoder(folder, self.runtime, folder.manifest.decoding.beam)
        self.engine = Engine(folder, decoder)

    def _cased(self, prompt: str) -> str:
        return prompt.lower() if self.lower_case else prompt

    def n_best(self, prompts: Sequence[str], count: int) -> list[list[str]]:
        inputs = [TranslatorInput(segment_of(self._cased(p)), count - 1, True) for p in prompts]
        reviews = map(translation_of, self.engine.start(inputs)())
        return [[review.translation, *review.alternatives] for review in reviews]

    def log_probabilities(self, prompt: str, answers: Sequence[str]) -> np.ndarray:
        """The natural logarithm of each answer's probability."""
        source, target, profile = self.sides.source, self.sides.target, self.engine.model.profile
        (shown,) = source.encode([profile.source.normalise(self._cased(prompt))])
        written = target.encode([profile.target.normalise(self._cased(each)) for each in answers])
        results = self.runtime.score_batch(
            [[source.pieces[piece] for piece in shown]] * len(answers),
            [[target.pieces[piece] for piece in pieces[:-1]] for pieces in written],
            max_batch_size=BATCH_PIECES // 4,
            batch_type="tokens",
        )
        return np.array([sum(result.log_probs[len(target.lead) :]) for result in results])
