"""Sampling paths from a teacher.

The paths of one reference share their first pieces, and often many more. They are therefore walked
as a tree, in which the network reads each distinct prefix once.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import torch
from torch import Tensor

from manyways.corpus.pairs import Texts
from manyways.models.recipe import Recipe
from manyways.networks.decoding import CachedDecoding
from manyways.networks.storage import load_network
from manyways.paraphrasing.alternatives import Alternatives
from manyways.paraphrasing.paths import Paths
from manyways.paraphrasing.sparse import KEPT, likeliest, sparsify_
from manyways.paraphrasing.teacher import LONGEST_REFERENCE, Teacher
from manyways.ragged import Ragged
from manyways.training.objective import Targets
from manyways.training.soft_targets import PieceScorer
from manyways.translation.runtime import similar_lengths

# Bounds the decoder's cache of keys and values.
BATCH_PIECES = 8000
# Few enough for the activations to stay in the CPU's cache.
_FOLLOWED_PIECES = 1200
# Fewer references than this lack too many everyday words.
FEWEST_TO_KNOW_PIECES = 1000


@dataclass(frozen=True)
class SamplingSettings:
    paths: int
    top_k: int
    temperature: float
    known_pieces_only: bool

    @classmethod
    def of(cls, recipe: Recipe) -> Self:
        return cls(
            recipe.smrt_paths,
            recipe.smrt_top_k,
            recipe.smrt_temperature,
            recipe.smrt_known_pieces_only,
        )


class PathSampler:
    def __init__(
        self,
        teacher: Teacher,
        all_references: Texts,
        settings: SamplingSettings,
        device: torch.device | str = "cpu",
        precision: str = "float32",
    ) -> None:
        self.network = load_network(teacher.writer).to(device, getattr(torch, precision)).eval()
        self.vocabularies, self.settings = teacher.writer.vocabularies, settings
        self.keeps_to_reference = teacher.keeps_to_reference
        restricted = settings.known_pieces_only and len(all_references) >= FEWEST_TO_KNOW_PIECES
        writable = np.full(len(teacher.vocabulary), not restricted)
        for chunk in all_references.chunks() if restricted else ():
            writable[Ragged.of(teacher.vocabulary.encode(chunk)).tokens] = True
        if writable.sum() < KEPT:
            writable[:] = True
        self.scorer = PieceScorer(self.network, np.flatnonzero(writable))
        # The pieces that the columns of the logits stand for.
        self.pieces = self.scorer.pieces

    @cached_property
    def alternatives(self) -> Alternatives:
        return Alternatives(self.vocabularies.target, self.pieces.cpu().numpy())

    @torch.no_grad()
    def sample(self, inputs: list[str], references: list[str], seed: int, whole: bool) -> Paths:
        """The paths of each reference in turn, with `whole` distributions or sparse ones."""
        sources = [ids[: 2 * LONGEST_REFERENCE] for ids in self.vocabularies.source.encode(inputs)]
        targets = Ragged.of(self.vocabularies.target.encode(references))
        write = self._follow if self.keeps_to_reference else self._walk
        generator, each = (
            torch.Generator(self.network.device).manual_seed(seed),
            self.settings.paths,
        )
        pieces = _FOLLOWED_PIECES if self.keeps_to_reference else BATCH_PIECES // each
        batches = list(similar_lengths([len(ids) for ids in sources], pieces))
        parts = [
            write(Ragged.of([sources[n] for n in batch]), targets.take(batch), generator, whole)
            for batch in batches
        ]
        numbers = (np.concatenate(batches)[:, None] * each + np.arange(each)).ravel()
        tokens = Ragged.join([part.tokens for part in parts])
        paths = Paths(tokens, Targets.join([part.distributions for part in parts]))
        parts.clear()
        return paths.take(np.argsort(numbers))

    def _follow(
        self, sources: Ragged, references: Ragged, generator: torch.Generator, whole: bool
    ) -> Paths:
        """Take each reference as its own path, which needs one pass of the network."""
        logits = self.scorer.along(sources, references.shifted(self.vocabularies.target.start))
        allowed = self.alternatives.restricted(logits, references)
        blocks = (block / self.settings.temperature for block in allowed)
        distributions = Targets.join([self._distributions(own, generator, whole) for own in blocks])
        rows = np.arange(len(references)).repeat(self.settings.paths)
        return Paths(references, distributions).take(rows)

    def _walk(
        self, sources: Ragged, references: Ragged, generator: torch.Generator, whole: bool
    ) -> Paths:
        limits = 2 * references.lengths + 3  # As in the authors' code.
        network, target, each = self.network, self.vocabularies.target, self.settings.paths
        decoding = CachedDecoding.start(network, sources)
        # Each path is a walker, which stands on one of the distinct prefixes that are being read.
        walkers = torch.arange(len(sources) * each, device=network.device)
        prefixes, walker_limits = walkers // each, torch.from_numpy(limits.repeat(each)).to(walkers)
        last_pieces = torch.full_like(walkers[: len(sources)], target.start)
        steps: list[tuple[Tensor, Tensor]] = []
        distributions: list[Targets] = []
        while True:
            logits = self.scorer.logits(decoding.step(last_pieces))
            pieces = self._choose(logits, prefixes, len(steps), generator)
            steps.append((walkers, pieces))
            distributions.append(self._distributions(logits, generator, whole).take(prefixes))
            going_on = (pieces != target.end) & (walker_limits[walkers] > len(steps))
            if not going_on.any():
                break
            longer = (prefixes * len(target) + pieces)[going_on]
            distinct, prefixes = longer.unique(return_inverse=True)
            walkers, last_pieces = walkers[going_on], distinct % len(target)
            decoding.keep(distinct // len(target))
        walkers, pieces = (torch.cat(column) for column in zip(*steps, strict=True))
        by_path = walkers.argsort(stable=True)
        tokens = Ragged(pieces[by_path].cpu().numpy(), walkers.bincount().cpu().numpy())
        return Paths(tokens, Targets.join(distributions).take(by_path))

    def _distributions(self, logits: Tensor, generator: torch.Generator, whole: bool) -> Targets:
        if not whole:
            columns, mass = sparsify_(logits, generator)
            return Targets(self.pieces[columns], mass)
        mass, size = logits.softmax(1), len(self.vocabularies.target)
        if len(self.pieces) < size:
            mass = mass.new_zeros(len(mass), size).index_copy_(1, self.pieces, mass)
        return Targets(None, mass)

    def _choose(
        self, logits: Tensor, prefixes: Tensor, step: int, generator: torch.Generator
    ) -> Tensor:
        target, top_k = self.vocabularies.target, self.settings.top_k
        if step < len(target.lead):
            return torch.full_like(prefixes, target.lead[step])
        banned = [] if target.unknown is None else [target.unknown]
        banned += [target.end] if step == len(target.lead) else []
        top_logits, columns = likeliest(logits, top_k + len(banned))
        top = self.pieces[columns]
        allowed = ~torch.isin(top, torch.tensor(banned).to(top))
        top_logits = top_logits.masked_fill(~allowed | (allowed.cumsum(1) > top_k), -torch.inf)
        chances = (top_logits / self.settings.temperature).softmax(1)[prefixes]
        return top[prefixes, chances.multinomial(1, generator=generator)[:, 0]]
