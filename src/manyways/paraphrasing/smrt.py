"""Simulated Multiple Reference Training, as a source of examples for the trainer."""

from difflib import SequenceMatcher

import numpy as np

from manyways.models.recipe import Recipe
from manyways.models.vocabulary import Vocabulary
from manyways.paraphrasing.bridge import REFERENCES_TO_SHOW, Bridge
from manyways.paraphrasing.paths import Flags, Paths, PathSource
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
                parts.append(self._simulated_batch(indices[simulated], paths, random))
        if not simulated.all():
            parts.append(self.references.batch(indices[~simulated], random))
        return Batch.join(parts)

    def _simulated_batch(
        self, indices: Integers, paths: Paths, random: np.random.Generator
    ) -> Batch:
        references, target = self.references, self.references.vocabularies.target
        tokens, targets = self.bridge.cross(paths)
        if self.recipe.smrt_targets == "sampled":
            targets = Targets.smoothed(tokens.tokens, references.smoothing)
        rows = tokens.lists()
        texts = list(map(target.decode, rows))
        pairs = list(zip(references.corpus.sources.take(indices), texts, strict=True))
        pairs = references.varied(pairs, random)
        sources = Ragged.of(references.vocabularies.source.encode([source for source, _ in pairs]))
        context = references.context_of(indices)
        batch = Batch(sources, tokens.shifted(target.start), [targets], context=context)
        for number, (_, text) in enumerate(pairs):
            if text != texts[number]:
                # A path that was cut off must not gain an end.
                is_whole = rows[number][-1] == target.end
                rows[number] = target.encode([text])[0][: None if is_whole else -1]
        varied = Ragged.of(rows)
        return batch.rewritten(sources, varied, *_origins(tokens, varied))


def _origins(old: Ragged, new: Ragged) -> tuple[Integers, Flags]:
    """Return the old place of each new piece, and whether it has taken another piece's place."""
    places, is_new = old.starts[new.rows] + new.positions, np.zeros(len(new.tokens), bool)
    rows = zip(old.lists(), new.lists(), old.starts, new.starts, strict=True)
    for before, after, old_start, start in (row for row in rows if row[0] != row[1]):
        places[start : start + len(after)], is_new[start : start + len(after)] = old_start, True
        for was, now, length in SequenceMatcher(None, before, after, False).get_matching_blocks():
            kept = start + now + np.arange(length)
            places[kept], is_new[kept] = old_start + was + np.arange(length), False
    return places, is_new
