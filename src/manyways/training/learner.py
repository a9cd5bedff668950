"""The loss of a network on examples, and its gradients, summed over the processes."""

from collections.abc import Callable
from contextlib import nullcontext

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from manyways.networks.transformer import Transformer
from manyways.ragged import Integers
from manyways.training.batching import cut_by_length
from manyways.training.distributed import ProcessGroup
from manyways.training.examples import Batch, Examples
from manyways.training.objective import cross_entropy

VALIDATION_BATCH_TOKENS = 1500
_LEAST_ATTENTION = 1e-6


class _NetworkWithLoss(nn.Module):
    """DistributedDataParallel must see every use of a weight, the output layer's included."""

    def __init__(self, network: Transformer) -> None:
        super().__init__()
        self.network = network

    def states(self, batch: Batch) -> Tensor:
        return self.network(batch.source, batch.prefix, *filter(None, [batch.earlier]))

    def forward(self, batch: Batch) -> Tensor:
        network, guidance = self.network, torch.zeros(())
        if batch.guide is None or batch.earlier:
            states = self.states(batch)
        else:
            states, attention = network.with_alignment(batch.source, batch.prefix)
            guidance = -(batch.guide.to(attention) * (attention + _LEAST_ATTENTION).log()).sum()
        loss = cross_entropy(states, *network.output_layer(), batch.targets, network.frozen_rows)
        # Only the guidance's gradient counts, so that training and validation losses compare.
        return loss + (guidance - guidance.detach())


class Learner:
    def __init__(self, network: Transformer, processes: ProcessGroup) -> None:
        self.processes, self.loss = processes, _NetworkWithLoss(network)
        self.shared_loss = None
        if processes.size > 1:
            self.shared_loss = DistributedDataParallel(self.loss)

    def backward(
        self, examples: Examples, batches: list[Integers], random: np.random.Generator
    ) -> tuple[float, int]:
        """Leave the gradients of the summed loss in the network; return it and its token count."""
        torch.manual_seed(int(random.integers(2**62)))
        self.loss.train()
        total, tokens, shared = 0.0, 0, self.shared_loss
        for number, indices in enumerate(batches, 1):
            own = indices[self.processes.rank :: self.processes.size]
            # A process with no share of this batch must still take part, with no weight.
            weight = min(len(own), 1)
            batch = examples.batch(own if weight else indices[:1], random)
            with shared.no_sync() if shared and number < len(batches) else nullcontext():
                loss = (shared or self.loss)(batch) * weight
                # The processes' gradients are then averaged.
                (loss * self.processes.size).backward()
            total += loss.item()
            tokens += weight * len(batch.prefix.tokens)
        return self._summed(total, tokens)

    def mean_loss(self, examples: Examples) -> float:
        return self._mean(examples, self.loss)

    def accuracy(self, examples: Examples) -> float:
        """How often the likeliest piece is the reference's."""
        network = self.loss.network

        def right(batch: Batch) -> Tensor:
            guesses = network.logits(self.loss.states(batch)).argmax(1).cpu()
            pieces = torch.cat([part.pieces for part in batch.targets if part.pieces is not None])
            return (guesses == pieces[:, 0]).sum()

        return self._mean(examples, right)

    @torch.no_grad()
    def _mean(self, examples: Examples, summed: Callable[[Batch], Tensor]) -> float:
        self.loss.eval()
        batches = cut_by_length(examples.lengths, examples.lengths, VALIDATION_BATCH_TOKENS)
        total, tokens, random = 0.0, 0, np.random.default_rng(0)
        for indices in batches[self.processes.rank :: self.processes.size]:
            batch = examples.batch(indices, random)
            total += summed(batch).item()
            tokens += len(batch.prefix.tokens)
        total, tokens = self._summed(total, tokens)
        return total / tokens

    def _summed(self, total: float, tokens: int) -> tuple[float, int]:
        total, count = self.processes.all_reduce(total, tokens)
        return total, round(count)
