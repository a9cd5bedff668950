"""A teacher's distributions as a student's targets (Hinton et al. 2015)."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor, nn

from manyways.errors import InputError
from manyways.models.folder import ModelFolder
from manyways.models.vocabulary import Vocabulary
from manyways.networks.hierarchical import with_context_attention
from manyways.networks.storage import load_network
from manyways.networks.transformer import Transformer
from manyways.ragged import Integers, Ragged
from manyways.training.examples import Batch, Examples
from manyways.training.objective import Targets

# Few enough for the logits to stay in the CPU's cache.
_POSITIONS_AT_ONCE = 128


class PieceScorer:
    """Gives a network's logits for some of its target `pieces`, with a column for each."""

    def __init__(self, network: Transformer, pieces: Integers) -> None:
        self.network, self.pieces = network, torch.from_numpy(pieces).to(network.device)
        weight, bias = network.output_layer()
        self._weight = weight.detach()[self.pieces]
        self._bias = None if bias is None else bias[self.pieces]

    def logits(self, states: Tensor) -> Tensor:
        return nn.functional.linear(states, self._weight, self._bias).float()

    def along(self, sources: Ragged, prefixes: Ragged) -> Iterator[Tensor]:
        """Yield the logits after each piece of the prefixes, a block of positions at a time."""
        return map(self.logits, self.network(sources, prefixes).split(_POSITIONS_AT_ONCE))


@dataclass(frozen=True)
class SoftTargets:
    """The `teacher` gives this `share` of each target, and the reference gives the rest."""

    teacher: ModelFolder
    share: float


class WithSoftTargets:
    """Examples that a teacher reads at each use, so that it also teaches their variations."""

    def __init__(
        self, examples: Examples, soft: SoftTargets, student: Transformer, precision: str
    ) -> None:
        self.examples, self.lengths, self.share = examples, examples.lengths, soft.share
        own, sides = student.vocabularies, soft.teacher.vocabularies
        self.source_ids = _teacher_ids(own.source, sides.source)
        self.target_ids = _teacher_ids(own.target, sides.target)
        # A student does without its teacher's prompt.
        self.opening, self.own_opening = sides.source.opening, len(own.source.opening)
        teacher = with_context_attention(load_network(soft.teacher), 0).eval()
        teacher.to(student.device, getattr(torch, precision))
        self.scorer = PieceScorer(teacher, self.target_ids)

    @torch.no_grad()
    def batch(self, indices: Integers, random: np.random.Generator) -> Batch:
        batch = self.examples.batch(indices, random)
        rows = replace(batch.source, tokens=self.source_ids[batch.source.tokens]).lists()
        sources = Ragged.of([self.opening + row[self.own_opening :] for row in rows])
        prefixes = replace(batch.prefix, tokens=self.target_ids[batch.prefix.tokens])
        given, device = Targets.join(batch.targets), self.scorer.network.device
        rest = torch.tensor(1 - self.share, device=device)
        blocks = zip(
            self.scorer.along(sources, prefixes),
            given.blocks(_POSITIONS_AT_ONCE, device),
            strict=True,
        )
        mass = [own.subtract_from_(z.softmax(1).mul_(self.share), -rest) for z, own in blocks]
        targets = Targets(None, torch.cat(mass), given.uniform * (1 - self.share))
        return replace(batch, targets=[targets])


def _teacher_ids(student: Vocabulary, teacher: Vocabulary) -> Integers:
    try:
        return np.array([teacher.ids[piece] for piece in student.pieces])
    except KeyError as piece:
        raise InputError(
            f"The student has pieces that its teacher lacks, such as {piece}, so it cannot learn "
            "the teacher's distributions. Add --soft-targets 0."
        ) from None
