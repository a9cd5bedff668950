"""Any examples, varied at each use, and with the help that word alignments can give."""

from dataclasses import replace

import numpy as np
import torch

from manyways.models.recipe import Recipe
from manyways.ragged import Integers, Ragged
from manyways.training.examples import Batch, Examples, References
from manyways.training.piece_splitting import PieceSplitter
from manyways.training.placeholders import PlaceholderPlanter
from manyways.training.word_matches import WordMatcher, changed
from manyways.training.word_swapping import WordSwapper


def with_guidance(examples: Examples, references: References, recipe: Recipe) -> Examples:
    wanted = recipe.guided_alignment, recipe.word_swapping, recipe.piece_splitting
    return (
        _Guided(examples, references, recipe) if any(wanted) or references.masks_spans else examples
    )


class _Guided:
    """Examples with words swapped, placeholders planted, pieces split and attention guided.

    Guided alignment (Garg et al. 2019) tells attention which source piece to look at.
    """

    def __init__(self, examples: Examples, references: References, recipe: Recipe) -> None:
        self.examples, self.lengths = examples, examples.lengths
        self.weight, vocabularies = recipe.guided_alignment, references.vocabularies
        self.aligner, self.end = references.aligner(), vocabularies.target.end
        self.matcher = WordMatcher(self.aligner, vocabularies)
        rate = recipe.word_swapping
        self.swapper = WordSwapper(self.matcher, rate) if rate else None
        sides, rate = (vocabularies.source, vocabularies.target), recipe.piece_splitting
        self.splitters = [PieceSplitter(side, rate) for side in sides if rate]
        self.planter = None
        if references.masks_spans:
            self.planter = PlaceholderPlanter(vocabularies, recipe.placeholders)

    def batch(self, indices: Integers, random: np.random.Generator) -> Batch:
        batch = self.examples.batch(indices, random)
        targets = Ragged(np.roll(batch.prefix.tokens, -1), batch.prefix.lengths)
        targets.tokens[targets.starts - 1] = self.end
        if self.swapper or self.planter:
            matches = self.matcher.matches(batch.source, targets)
            changes = self.swapper.changes(matches, random) if self.swapper else {}
            if self.planter:
                changes |= self.planter.changes(matches, batch.source, targets, random)
            batch, targets = changed(batch, targets, changes)
        if self.splitters:
            sources, _ = self.splitters[0].split(batch.source, random)
            targets, origins = self.splitters[1].split(targets, random)
            batch = batch.rewritten(sources, targets, origins, np.bincount(origins)[origins] > 1)
        if not self.weight:
            return batch
        sources = batch.source
        in_source, in_target, shares = self.aligner.align(sources, targets)
        guide = np.zeros((len(sources), targets.lengths.max(), sources.lengths.max()), np.float32)
        places = targets.rows[in_target], targets.positions[in_target], sources.positions[in_source]
        guide[places] = self.weight * shares
        return replace(batch, guide=torch.from_numpy(guide))
