"""Cross-entropy against any target distribution, fused with the output layer.

A reference token, a smoothed one, a bank's few probabilities and a teacher's whole softmax are all
`Targets`, so plain training and both SMRT modes share one loss.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import torch
from torch import Tensor

from manyways.ragged import Integers

# Logits are made and consumed a block at a time, so that they stay in the CPU's cache.
CPU_BLOCK_LOGITS = 1 << 20
GPU_BLOCK_LOGITS = 1 << 27


@dataclass(frozen=True)
class Targets:
    """For each position, `mass` on `pieces`, plus `uniform` shared by the whole vocabulary.

    Without `pieces`, `mass` has a column for every piece. A position's total is its weight.
    """

    pieces: Tensor | None
    mass: Tensor
    uniform: float = 0.0

    @classmethod
    def smoothed(cls, tokens: Integers, smoothing: float) -> Self:
        pieces = torch.from_numpy(tokens)[:, None]
        return cls(pieces, torch.full(pieces.shape, 1 - smoothing), smoothing)

    def __len__(self) -> int:
        return len(self.mass)

    def block(self, start: int, stop: int, device: torch.device) -> "Targets":
        pieces = None if self.pieces is None else self.pieces[start:stop].to(device)
        return Targets(pieces, self.mass[start:stop].to(device), self.uniform)

    def loss(self, log_probabilities: Tensor) -> Tensor:
        listed = log_probabilities
        if self.pieces is not None:
            listed = log_probabilities.gather(1, self.pieces)
        total = (listed * self.mass).sum()
        if self.uniform:
            total += self.uniform * log_probabilities.mean(1).sum()
        return -total

    def gradient_(self, log_probabilities: Tensor) -> Tensor:
        """Overwrite the argument with the loss's gradient for the logits: softmax minus target."""
        gradient = log_probabilities.exp_().mul_(self.mass.sum(1, keepdim=True) + self.uniform)
        if self.uniform:
            gradient.sub_(self.uniform / gradient.shape[1])
        if self.pieces is None:
            return gradient.sub_(self.mass)
        return gradient.scatter_add_(1, self.pieces, -self.mass)


def cross_entropy(
    states: Tensor, weight: Tensor, bias: Tensor | None, targets: Sequence[Targets]
) -> Tensor:
    """The summed loss. `targets` cover the rows of `states` in order, and `bias` is not trained."""
    return _FusedCrossEntropy.apply(states, weight, bias, targets, torch.is_grad_enabled())


class _FusedCrossEntropy(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        states: Tensor,
        weight: Tensor,
        bias: Tensor | None,
        targets: Sequence[Targets],
        training: bool,
    ) -> Tensor:
        device = states.device
        block_logits = CPU_BLOCK_LOGITS if device.type == "cpu" else GPU_BLOCK_LOGITS
        block_rows = max(256, block_logits // len(weight))
        loss = torch.zeros((), device=device)
        for_states = torch.empty_like(states)
        for_weight = None
        if training and weight.requires_grad:
            for_weight = torch.zeros_like(weight, dtype=torch.float32)
        done = 0
        for part in targets:
            for start in range(0, len(part), block_rows):
                block = part.block(start, start + block_rows, device)
                rows = slice(done, done + len(block))
                done += len(block)
                logits = torch.nn.functional.linear(states[rows], weight, bias)
                log_probabilities = logits.log_softmax(1, dtype=torch.float32)
                loss += block.loss(log_probabilities)
                if training:
                    for_logits = block.gradient_(log_probabilities).to(weight.dtype)
                    torch.mm(for_logits, weight, out=for_states[rows])
                    if for_weight is not None:
                        for_weight += for_logits.T @ states[rows]
        if done != len(states):
            raise ValueError(f"{done} targets for {len(states)} positions")
        ctx.save_for_backward(for_states, for_weight)
        return loss

    @staticmethod
    def backward(ctx: Any, scale: Tensor) -> tuple[Tensor | None, ...]:
        for_states, for_weight = ctx.saved_tensors
        if for_weight is not None:
            for_weight = (for_weight * scale).to(for_states.dtype)
        return for_states * scale, for_weight, None, None, None
