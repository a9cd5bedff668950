"""Batches without padding.

Every per-token layer works on a `[tokens, width]` matrix. Only attention needs rectangles, so
tokens are spread into one for each head just before it, and gathered just after.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from manyways.ragged import Ragged

# oneDNN builds a bfloat16 kernel for each shape that it meets, so token counts are rounded up.
BFLOAT16_ROW_MULTIPLE = 32


@dataclass(frozen=True)
class _Selection:
    """Rows picked from a matrix, with zeros at `gaps`."""

    picks: Tensor
    gaps: Tensor

    def __call__(self, rows: Tensor) -> Tensor:
        return rows.index_select(0, self.picks).index_fill_(0, self.gaps, 0)


class _Rearrange(torch.autograd.Function):
    """The way back is the gradient, which spares autograd a slow scatter-add."""

    @staticmethod
    def forward(ctx: Any, rows: Tensor, there: _Selection, back: _Selection) -> Tensor:
        ctx.back = back
        return there(rows)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return ctx.back(gradient), None, None


class Packed:
    def __init__(self, sequences: Ragged, heads: int, like: Tensor) -> None:
        self.sequences, self.heads, self.device = sequences, heads, like.device
        self.longest = int(sequences.lengths.max())
        self.filler = 0
        if like.dtype == torch.bfloat16:
            self.filler = -len(sequences.tokens) % BFLOAT16_ROW_MULTIPLE
        self.tokens = self._tensor(np.pad(sequences.tokens, (0, self.filler)))
        self.positions = self._tensor(np.pad(sequences.positions, (0, self.filler)))
        beyond_end = np.arange(self.longest) >= sequences.lengths.repeat(heads)[:, None, None]
        self.key_mask = self._tensor(np.where(beyond_end, -np.inf, 0).astype(np.float32))
        self._selections: dict[int, tuple[_Selection, _Selection]] = {}

    def causal_mask(self) -> Tensor:
        return torch.full((self.longest, self.longest), -torch.inf, device=self.device).triu(1)

    def spread(self, values: Tensor, parts: int) -> Tensor:
        """Turn `[tokens, parts * width]` into `[parts, sequences * heads, longest, head width]`."""
        head_width = values.shape[1] // (parts * self.heads)
        rows = _Rearrange.apply(values.view(-1, head_width), *self._there_and_back(parts))
        return rows.view(parts, -1, self.longest, head_width)

    def gather(self, values: Tensor) -> Tensor:
        """Turn `[sequences * heads, longest, head width]` into `[tokens, width]`."""
        there, back = self._there_and_back(1)
        return _Rearrange.apply(values.flatten(0, 1), back, there).view(len(self.tokens), -1)

    def _there_and_back(self, parts: int) -> tuple[_Selection, _Selection]:
        if parts not in self._selections:
            sequences, heads = self.sequences, self.heads
            first_slots = sequences.rows * heads * self.longest + sequences.positions
            rectangles = np.arange(parts)[:, None] * len(sequences) * heads + np.arange(heads)
            slots = (first_slots[:, None] + rectangles.ravel() * self.longest).ravel()
            rows = np.full(parts * len(sequences) * heads * self.longest, -1)
            rows[slots] = np.arange(len(slots))
            slots = np.pad(slots, (0, self.filler * parts * heads), constant_values=-1)
            self._selections[parts] = self._selection(rows), self._selection(slots)
        return self._selections[parts]

    def _selection(self, picks: np.ndarray) -> _Selection:
        return _Selection(self._tensor(picks.clip(0)), self._tensor(np.flatnonzero(picks < 0)))

    def _tensor(self, values: np.ndarray) -> Tensor:
        return torch.from_numpy(values).to(self.device)
