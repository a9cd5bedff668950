"""The published mode: a fresh path at every use, with the teacher's whole distribution."""

from dataclasses import replace

import numpy as np

from manyways.corpus.pairs import Corpus, Texts
from manyways.models.recipe import Recipe
from manyways.paraphrasing.paths import Flags, Paths, faithful
from manyways.paraphrasing.sampling import PathSampler, SamplingSettings
from manyways.paraphrasing.teacher import Teacher
from manyways.ragged import Integers
from manyways.training.hardware import Hardware


class ExactPaths:
    def __init__(
        self, teacher: Teacher, references: Texts, recipe: Recipe, hardware: Hardware
    ) -> None:
        settings = replace(SamplingSettings.of(recipe), paths=1)
        self.sampler = PathSampler(teacher, references, settings, hardware.device, recipe.precision)
        self.teacher, self.faithful_only = teacher, recipe.smrt_faithful_only
        self.pairs = Corpus.of(
            pair
            for chunk in references.chunks()
            for pair in zip(teacher.inputs(chunk, hardware.threads), chunk, strict=True)
        )
        self.available = np.concatenate(list(map(teacher.can_paraphrase, references.chunks())))

    def draw(self, indices: Integers, random: np.random.Generator) -> tuple[Flags, Paths]:
        pairs = self.pairs.take(indices)
        references, seed = list(pairs.targets), int(random.integers(2**62))
        paths = self.sampler.sample(list(pairs.sources), references, seed, whole=True)
        if not self.faithful_only:
            return np.ones(len(indices), bool), paths
        kept = faithful(references, paths.texts(self.teacher.vocabulary), self.teacher.language)
        return kept, paths.take(np.flatnonzero(kept))
