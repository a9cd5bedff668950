"""Teaching a model to carry placeholders, whether or not its corpus has any.

In some pairs a placeholder takes the place of a word and its translation, or stands before both.
"""

from itertools import groupby

import numpy as np

from manyways.models.vocabulary import Vocabularies
from manyways.ragged import Ragged
from manyways.training.word_matches import Changes, Match

# Most placeholders stand for a name, a number or a thing.
REPLACING_SHARE = 0.6
# How often a pair that has one gets another.
FURTHER_SHARE = 0.35


class PlaceholderPlanter:
    def __init__(self, vocabularies: Vocabularies, rate: float) -> None:
        source, target = vocabularies.source, vocabularies.target
        self.pieces = list(zip(source.placeholders, target.placeholders, strict=True))
        self.vocabularies, self.rate = vocabularies, rate

    def changes(
        self, matches: list[Match], sources: Ragged, targets: Ragged, random: np.random.Generator
    ) -> Changes:
        chosen = random.random(len(sources)) < self.rate
        # A pair that came with placeholders has given their numbers away.
        chosen[sources.rows[np.isin(sources.tokens, self.vocabularies.source.placeholders)]] = False
        changes: Changes = {}
        for _, group in groupby((m for m in matches if chosen[m.row]), lambda match: match.row):
            words = list(group)
            numbers = random.permutation(len(self.pieces))[: random.geometric(1 - FURTHER_SHARE)]
            for number, index in zip(numbers, random.permutation(len(words)), strict=False):
                source, target = words[index].pieces(sources, targets)
                is_name = self.vocabularies.source.spell(source) == (
                    self.vocabularies.target.spell(target)
                )
                if (is_name or not words[index].is_common) and random.random() < REPLACING_SHARE:
                    source = target = ()
                in_source, in_target = self.pieces[number]
                changes[words[index]] = (in_source, *source), (in_target, *target)
        return changes
