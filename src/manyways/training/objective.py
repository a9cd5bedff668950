"""Cross-entropy against any target distribution, fused with the output layer.

A reference token, a smoothed one, a bank's few probabilities and a teacher's whole softmax are all
`Targets`, so plain training and both SMRT modes share one loss.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import torch
from torch import Tensor

from manyways.ragged import Integers

# Logits are made and consumed a block at a time, so that they stay in the CPU's cache.
CPU_BLOCK_LOGITS = 1 << 20
GPU_BLOCK_LOGITS = 1 << 27
# Softmax denominators within this factor of 1 lose nothing in float32.
_SAFE_RANGE = 1e20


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
        return cls(pieces, torch.full(pieces.shape, 1.0 - smoothing), smoothing)

    def __len__(self) -> int:
        return len(self.mass)

    @classmethod
    def join(cls, parts: Sequence["Targets"]) -> Self:
        """Join parts that are alike in all but their positions."""
        if len(parts) == 1:
            return cls(parts[0].pieces, parts[0].mass, parts[0].uniform)
        listed = [part.pieces for part in parts if part.pieces is not None]
        mass = torch.cat([part.mass for part in parts])
        return cls(torch.cat(listed) if listed else None, mass, parts[0].uniform)

    def take(self, rows: Tensor | Integers) -> "Targets":
        rows = torch.as_tensor(rows, device=self.mass.device)
        pieces = None if self.pieces is None else self.pieces.index_select(0, rows)
        return Targets(pieces, self.mass.index_select(0, rows), self.uniform)

    def certain_(self, rows: Integers, tokens: Integers) -> "Targets":
        """Move all the mass of these rows to one piece each."""
        pieces, totals = torch.from_numpy(tokens).to(self.mass.device), self.mass[rows].sum(1)
        self.mass[rows] = 0
        if self.pieces is None:
            self.mass[rows, pieces] = totals
        else:
            self.pieces[rows, 0], self.mass[rows, 0] = pieces, totals
        return self

    def blocks(self, rows: int, device: torch.device) -> Iterator["Targets"]:
        for start in range(0, len(self), rows):
            pieces = None if self.pieces is None else self.pieces[start : start + rows].to(device)
            yield Targets(pieces, self.mass[start : start + rows].to(device), self.uniform)

    def weigh(self, logits: Tensor) -> Tensor:
        listed = logits if self.pieces is None else logits.gather(1, self.pieces)
        return (listed * self.mass).sum()

    def subtract_from_(self, values: Tensor, row_factors: Tensor) -> Tensor:
        if self.pieces is None:
            return values.addcmul_(self.mass, row_factors, value=-1)
        return values.scatter_add_(1, self.pieces, -self.mass * row_factors)


def cross_entropy(
    states: Tensor, weight: Tensor, bias: Tensor | None, targets: Sequence[Targets], frozen: int = 0
) -> Tensor:
    """Return the summed loss. `targets` cover the rows of `states` in order.

    The first `frozen` rows of `weight` get no gradient, and neither does `bias`.
    """
    if (covered := sum(map(len, targets))) != len(states):
        raise ValueError(f"{covered} targets for {len(states)} positions")
    return _FusedCrossEntropy.apply(states, weight, bias, targets, frozen, torch.is_grad_enabled())


class _FusedCrossEntropy(torch.autograd.Function):
    """The output layer and its loss, with the gradients made in the forward pass.

    Each pass over the logits costs a good part of a matrix product, so there are only two.

    The softmax is never normalised: its denominators scale the much smaller states. Label
    smoothing needs no logits at all, only the output layer's mean row.
    """

    @staticmethod
    def forward(
        ctx: Any,
        states: Tensor,
        weight: Tensor,
        bias: Tensor | None,
        targets: Sequence[Targets],
        frozen: int,
        training: bool,
    ) -> Tensor:
        device, dtype = states.device, states.dtype
        block_logits = CPU_BLOCK_LOGITS if device.type == "cpu" else GPU_BLOCK_LOGITS
        block_rows = max(256, block_logits // len(weight))
        loss, uniform = torch.zeros((), device=device), torch.zeros(len(states), device=device)
        for_states, for_weight, done = torch.zeros_like(states), None, 0
        if training and weight.requires_grad:
            for_weight = torch.zeros_like(weight[frozen:], dtype=torch.float32)
        for block in (block for part in targets for block in part.blocks(block_rows, device)):
            rows = slice(done, done + len(block))
            done, uniform[rows] = rows.stop, block.uniform
            powers, sums, shifts, listed = _exponentiate(states[rows], weight, bias, block)
            weights = block.mass.sum(1, keepdim=True) + block.uniform
            loss += (weights * (sums.log() + shifts)).sum() - listed
            if training:
                scale = weights.clamp(min=1e-6) / sums
                unscaled = block.subtract_from_(powers, 1 / scale).to(dtype)
                for_states[rows] = (unscaled @ weight) * scale
                if for_weight is not None:
                    _add_product(
                        for_weight, unscaled[:, frozen:].T, (states[rows] * scale).to(dtype)
                    )
        if any(part.uniform for part in targets):
            mean_row, smoothed = weight.mean(0, dtype=torch.float32), uniform @ states.float()
            loss -= smoothed @ mean_row + (0 if bias is None else uniform.sum() * bias.mean())
            for_states -= torch.outer(uniform, mean_row)
            if for_weight is not None:
                for_weight -= smoothed / len(weight)
        ctx.frozen = frozen
        ctx.save_for_backward(for_states, for_weight)
        return loss

    @staticmethod
    def backward(ctx: Any, scale: Tensor) -> tuple[Tensor | None, ...]:
        for_states, for_weight = ctx.saved_tensors
        if for_weight is not None:
            for_weight = (for_weight * scale).to(for_states.dtype)
            if ctx.frozen:
                for_weight = torch.nn.functional.pad(for_weight, (0, 0, ctx.frozen, 0))
        return for_states * scale, for_weight, None, None, None, None


def _exponentiate(
    states: Tensor, weight: Tensor, bias: Tensor | None, targets: Targets
) -> tuple[Tensor, Tensor, Tensor | float, Tensor]:
    """exp(logits - shifts), its row sums, the shifts, and the targets' weighted sum of logits."""
    logits = torch.nn.functional.linear(states, weight, bias).float()
    listed = targets.weigh(logits)
    if states.device.type == "cpu":
        sums = logits.exp_().sum(1, keepdim=True)
        if sums.min() > 1 / _SAFE_RANGE and sums.max() < _SAFE_RANGE:
            return logits, sums, 0.0, listed
        logits = torch.nn.functional.linear(states, weight, bias).float()
    shifts = logits.amax(1, keepdim=True)
    return logits, logits.sub_(shifts).exp_().sum(1, keepdim=True), shifts, listed


def _add_product(total: Tensor, left: Tensor, right: Tensor) -> None:
    if left.dtype == total.dtype:
        total.addmm_(left, right)
    else:
        total += left @ right
