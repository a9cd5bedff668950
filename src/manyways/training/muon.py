"""Muon (Jordan et al. 2024): momentum whose update is made orthogonal.

`torch.optim.Muon` iterates in bfloat16, one matrix at a time, which is very slow on a CPU without
that type. This one stacks matrices of one shape and works in the precision that it is given.
"""

from collections import defaultdict
from collections.abc import Iterable

import torch
from torch import Tensor

NEWTON_SCHULZ_COEFFICIENTS = (3.4445, -4.7750, 2.0315)
NEWTON_SCHULZ_STEPS = 5
MOMENTUM = 0.95
# Gives the update the size of a typical AdamW update (Liu et al. 2025), so one rate serves both.
ADAMW_UPDATE_SIZE = 0.2


def orthogonalise(matrices: Tensor) -> Tensor:
    """Push the singular values of a stack of wide matrices towards 1."""
    linear, cubic, quintic = NEWTON_SCHULZ_COEFFICIENTS
    result = matrices / matrices.norm(dim=(1, 2), keepdim=True).clamp(min=1e-7)
    for _ in range(NEWTON_SCHULZ_STEPS):
        gram = result @ result.mT
        polynomial = torch.baddbmm(gram, gram, gram, beta=cubic, alpha=quintic)
        result = torch.baddbmm(result, polynomial, result, beta=linear)
    return result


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
        return gradient.lerp(state["momentum"].lerp_(gradient, 1 - MOMENTUM), MOMENTUM)
