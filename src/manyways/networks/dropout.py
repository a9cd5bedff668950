"""Dropout that costs one multiplication.

On a CPU, drawing a fresh mask takes longer than the layer that it masks. A mask is therefore a
slice, at a random offset, of one long mask that is drawn once.
"""

from functools import lru_cache

import torch
from torch import Tensor, nn

POOL_SIZE = 1 << 22


@lru_cache(maxsize=4)
def _pool(rate: float, dtype: torch.dtype) -> Tensor:
    kept = torch.rand(POOL_SIZE, generator=torch.Generator().manual_seed(0)) >= rate
    return (kept / (1 - rate)).to(dtype)


class Dropout(nn.Module):
    def __init__(self, rate: float = 0.0) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, values: Tensor, onto: Tensor | None = None) -> Tensor:
        """Drop from `values`, and add what is left to `onto` in the same pass."""
        if not self.training or self.rate == 0:
            return values if onto is None else onto + values
        mask = self._mask(values)
        return values * mask if onto is None else torch.addcmul(onto, values, mask)

    def _mask(self, values: Tensor) -> Tensor:
        size = values.numel()
        if values.device.type != "cpu" or size > POOL_SIZE // 2:
            return nn.functional.dropout(torch.ones_like(values), self.rate)
        offset = int(torch.randint(POOL_SIZE - size, ()))
        return _pool(self.rate, values.dtype)[offset : offset + size].view(values.shape)
