"""Any examples, with the help that word alignments can give."""

from dataclasses import replace

import numpy as np
import torch

from manyways.models.recipe import Recipe
from manyways.ragged import Integers, Ragged
from manyways.training.alignment import Aligner
from manyways.training.examples import Batch, Examples, References
from manyways.training.word_swapping import WordSwapper


def with_guidance(examples: Examples, references: References, recipe: Recipe) -> Examples:
    wanted = recipe.guided_alignment or recipe.word_swapping
    return _Guided(examples, references, recipe) if wanted else examples


class _Guided:
    """Guided alignment (Garg et al. 2019) tells attention which source piece to look at."""

    def __init__(self, examples: Examples, references: References, recipe: Recipe) -> None:
        self.examples, self.lengths, self.weight = (
            examples,
            examples.lengths,
            recipe.guided_alignment,
        )
        self.aligner, self.end = Aligner(references), references.vocabularies.target.end
        self.swapper = None
        if recipe.word_swapping:
            self.swapper = WordSwapper(self.aligner, references.vocabularies, recipe.word_swapping)

    def batch(self, indices: Integers, random: np.random.Generator) -> Batch:
        batch = self.examples.batch(indices, random)
        targets = Ragged(np.roll(batch.prefix.tokens, -1), batch.prefix.lengths)
        targets.tokens[targets.starts - 1] = self.end
        if self.swapper:
            batch, targets = self.swapper.swap(batch, targets, random)
        if not self.weight:
            return batch
        sources = batch.source
        in_source, in_target, shares = self.aligner.align(sources, targets)
        guide = np.zeros((len(sources), targets.lengths.max(), sources.lengths.max()), np.float32)
        places = targets.rows[in_target], targets.positions[in_target], sources.positions[in_source]
        guide[places] = self.weight * shares
        return replace(batch, guide=torch.from_numpy(guide))
