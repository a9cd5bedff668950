"""Muon (Jordan et al. 2024): momentum whose update is made orthogonal.

`torch.optim.Muon` iterates in bfloat16, one matrix at a time, which is very slow on a CPU without
that type. This one stacks matrices of one shape and works in the precision that it is given.
"""

from collections import defaultdict
from collections.abc import Iterable

import torch
from torch import Tensor

# Each odd quintic is the closest to 1 on the range that the one before leaves (Amsel et al. 2025).
# Three of them take singular values from 0.01 to 1 into 0.7 to 1.3.
NEWTON_SCHULZ_STEPS = (
    (8.0179, -22.9434, 16.613),
    (3.6131, -2.6529, 0.5124),
    (2.6627, -1.9465, 0.4358),
)
ROUNDING_MARGIN = 1.03
MOMENTUM = 0.95
# A unit that no longer fires has no gradient. Left to decay, its momentum would end among the
# subnormal numbers, which many CPUs multiply tens of times more slowly. The square of this one
# is still normal, and it is too small to change a weight, as 1e-12 would.
LEAST_MOMENTUM = 1e-18
# Gives the update the size of a typical AdamW update (Liu et al. 2025), so one rate serves both.
ADAMW_UPDATE_SIZE = 0.2


def orthogonalise(matrices: Tensor) -> Tensor:
    """Push the singular values of a stack of wide matrices towards 1."""
    result = matrices / _norms(matrices).clamp(min=1e-12)
    for step, (linear, cubic, quintic) in enumerate(NEWTON_SCHULZ_STEPS):
        gram = result @ result.mT
        # The Gram matrix bounds the largest singular value more tightly, which spares a step.
        scale = (_norms(gram).clamp(min=1e-12) * ROUNDING_MARGIN) ** -0.5 if step == 0 else 1.0
        gram *= scale**2
        polynomial = torch.baddbmm(gram, gram, gram, beta=cubic, alpha=quintic)
        polynomial.diagonal(dim1=1, dim2=2).add_(linear)
        result = polynomial.mul_(scale) @ result
    return result


def _norms(matrices: Tensor) -> Tensor:
    return matrices.norm(dim=(1, 2), keepdim=True)


def _wide(matrix: Tensor) -> Tensor:
    return matrix.T if matrix.shape[0] > matrix.shape[1] else matrix


class Muon(torch.optim.Optimizer):
    def __init__(
        self, matrices: Iterable[Tensor], lr: float, weight_decay: float, dtype: torch.dtype
    ) -> None:
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay})
        self.dtype = dtype

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        by_shape = defaultdict(list)
        for matrix in group["params"]:
            by_shape[_wide(matrix).shape].append(matrix)
        for (_, columns), matrices in by_shape.items():
            directions = torch.stack([_wide(self._direction(matrix)) for matrix in matrices])
            updates = orthogonalise(directions.to(self.dtype))
            rate = group["lr"] * ADAMW_UPDATE_SIZE * columns**0.5
            for matrix, update in zip(matrices, updates, strict=True):
                matrix.mul_(1 - group["lr"] * group["weight_decay"])
                _wide(matrix).add_(update, alpha=-rate)

    def _direction(self, matrix: Tensor) -> Tensor:
        gradient = torch.zeros_like(matrix) if matrix.grad is None else matrix.grad
        state = self.state[matrix]
        if not state:
            state["momentum"] = torch.zeros_like(matrix)
        momentum = state["momentum"].lerp_(gradient, 1 - MOMENTUM)
        state["momentum"] = momentum.hardshrink(LEAST_MOMENTUM)
        return gradient.lerp(state["momentum"], MOMENTUM)
