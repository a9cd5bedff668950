"""Examples with the sentences that came before them."""

from dataclasses import replace

import numpy as np
from torch.nn.functional import pad

from manyways.models.recipe import Recipe
from manyways.models.vocabulary import Vocabularies
from manyways.networks.hierarchical import ContextBatch
from manyways.ragged import Integers, Ragged
from manyways.training.examples import Batch, Examples
from manyways.translation.context import LONGEST_CONTEXT, with_context


class InContext:
    def __init__(self, examples: Examples, vocabularies: Vocabularies, recipe: Recipe) -> None:
        self.examples, self.lengths = examples, examples.lengths
        self.sides, self.method = vocabularies, recipe.context_method

    def batch(self, indices: Integers, random: np.random.Generator) -> Batch:
        batch, sides = self.examples.batch(indices, random), self.sides
        sources = [sides.source.encode([pair[0] for pair in pairs]) for pairs in batch.context]
        if self.method == "hierarchical":
            targets = [sides.target.encode([pair[1] for pair in pairs]) for pairs in batch.context]
            earlier = ContextBatch.of(sources, targets, sides.target.start, LONGEST_CONTEXT)
            return replace(batch, earlier=earlier)
        pairs = zip(batch.source.lists(), sources, strict=True)
        source, guide = (
            Ragged.of([with_context(*pair, sides.source) for pair in pairs]),
            batch.guide,
        )
        if guide is not None:
            guide = pad(guide, (0, int(source.lengths.max()) - guide.shape[2]))
        return replace(batch, source=source, guide=guide)
