"""Simulated Multiple Reference Training, as a source of examples for the trainer."""

import numpy as np

from manyways.models.recipe import Recipe
from manyways.models.vocabulary import Vocabulary
from manyways.paraphrasing.bridge import REFERENCES_TO_SHOW, Bridge
from manyways.paraphrasing.paths import Paths, PathSource
from manyways.ragged import Integers, Ragged
from manyways.training.examples import Batch, References
from manyways.training.objective import Targets


class SimulatedReferences:
    """A coin decides between the true reference and a path with the teacher's distributions."""

    def __init__(
        self, references: References, paths: PathSource, teacher: Vocabulary, recipe: Recipe
    ) -> None:
        self.references, self.paths, self.recipe = references, paths, recipe
        self.lengths = references.lengths
        sample = list(references.corpus.sample(REFERENCES_TO_SHOW).targets)
        self.bridge = Bridge(teacher, references.vocabularies.target, sample)

    def batch(self, indices: Integers, random: np.random.Generator) -> Batch:
        coins = random.random(len(indices) if self.recipe.smrt_coin == "sentence" else 1)
        simulated = (coins < self.recipe.smrt_probability) & self.paths.available[indices]
        parts = []
        if simulated.any():
            found, paths = self.paths.draw(indices[simulated], random)
            simulated[simulated] = found
            if found.any():
                parts.append(self._simulated_batch(indices[simulated], paths))
        if not simulated.all():
            parts.append(self.references.batch(indices[~simulated], random))
        return Batch.join(parts)

    def _simulated_batch(self, indices: Integers, paths: Paths) -> Batch:
        references = self.references
        texts = list(references.corpus.sources.take(indices))
        sources = Ragged.of(references.vocabularies.source.encode(texts))
        tokens, targets = self.bridge.cross(paths)
        if self.recipe.smrt_targets == "sampled":
            targets = Targets.smoothed(tokens.tokens, references.smoothing)
        prefix = tokens.shifted(references.vocabularies.target.start)
        return Batch(sources, prefix, [targets], context=references.context_of(indices))
