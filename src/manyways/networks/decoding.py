"""Decoding step by step, with a cache in which rows that fork share their prefix.

A cache for each row would be copied at each fork. Here each source keeps the keys and values of all
its rows together, and a mask says which of them lie on a row's own path.
"""

from typing import Self

import torch
from torch import Tensor, nn

from manyways.networks.packing import BFLOAT16_ROW_MULTIPLE, Packed
from manyways.networks.transformer import Transformer
from manyways.ragged import Ragged

_HIDDEN = -1e9
# Keys and values of finished sources are dropped once fewer than this share go on.
_LEAST_IN_USE = 0.75
_SPARE_STEPS = 8


class CachedDecoding:
    """A batch that is decoded one token at a time. It starts with a row for each source.

    A layer's keys and values are `[2, sources * heads, columns, head width]`, in float32.
    """

    def __init__(self, network: Transformer, source: Packed, memory: Tensor) -> None:
        self.network, self.heads, self.device = network, network.shape.heads, memory.device
        self.source = [each.float() for each in network.keys_values(memory, source)]
        self.source_mask, self.sources = source.key_mask, len(source.sequences)
        self.prefix = [store[:, :, :0] for store in self.source]
        self.source_of = torch.arange(self.sources, device=self.device)
        self.on_path = torch.zeros((self.sources, 0), dtype=torch.bool, device=self.device)
        self.column_steps, self.steps = self.source_of[:0], 0

    @classmethod
    def start(cls, network: Transformer, source: Ragged) -> Self:
        packed = network.pack(source)
        return cls(network, packed, network.encode(packed))

    def step(self, tokens: Tensor) -> Tensor:
        """Read one token for each row, and return the states that predict the next ones."""
        network, rows = self.network, len(tokens)
        if (
            network.target_embeddings.weight.dtype == torch.bfloat16
            and rows > BFLOAT16_ROW_MULTIPLE
        ):
            tokens = nn.functional.pad(tokens, (0, -rows % BFLOAT16_ROW_MULTIPLE))
        grid = _Grid(self.source_of, self.sources, self.heads, filler=len(tokens) - rows)
        prefix, mask = self._add_columns(grid)
        positions = torch.full_like(tokens, self.steps)
        states = network.decoder_input(network.target_embeddings(tokens), positions)
        for layer, own, source in zip(network.decoder, prefix, self.source, strict=True):
            states = layer(states, grid, mask, source, self.source_mask, own)
        self.steps += 1
        return network.final_states(states[:rows])

    def _add_columns(self, grid: "_Grid") -> tuple[list[Tensor], Tensor]:
        """Return the keys and values, with room for this step's, and the mask for their scores."""
        self.column_steps = nn.functional.pad(self.column_steps, (0, grid.slots), value=self.steps)
        own_column = nn.functional.one_hot(grid.slot_of, grid.slots).bool()
        self.on_path = torch.cat([self.on_path, own_column], 1)
        if (columns := len(self.column_steps)) > self.prefix[0].shape[2]:
            likely_steps = max(self.source_mask.shape[-1] - self.steps, _SPARE_STEPS)
            room = columns + likely_steps * grid.slots
            self.prefix = [_wider(store, room) for store in self.prefix]
        mask = torch.full((self.sources, 1, grid.slots, columns), _HIDDEN, device=self.device)
        mask[self.source_of, 0, grid.slot_of] = torch.where(self.on_path, 0, _HIDDEN)
        if self.network.shape.positions == "relative":
            mask = mask + self.network.decoder_input.biases(self.column_steps[None] - self.steps)
        by_head = mask.expand(-1, self.heads, -1, -1).flatten(0, 1)
        return [store[:, :, :columns] for store in self.prefix], by_head

    def keep(self, rows: Tensor) -> None:
        """Go on with these rows only. A row that is named twice forks."""
        self.source_of, self.on_path = self.source_of[rows], self.on_path[rows]
        in_use, renumbered = self.source_of.unique(return_inverse=True)
        if len(in_use) < _LEAST_IN_USE * self.sources:
            kept = (in_use[:, None] * self.heads + torch.arange(self.heads).to(in_use)).flatten()
            self.source_of, self.sources = renumbered, len(in_use)
            self.source_mask = self.source_mask[kept]
            self.source = [store.index_select(1, kept) for store in self.source]
            self.prefix = [store.index_select(1, kept) for store in self.prefix]


def _wider(store: Tensor, columns: int) -> Tensor:
    wider = store.new_empty((*store.shape[:2], columns, store.shape[3]))
    wider[:, :, : store.shape[2]] = store
    return wider


class _Grid:
    """A `Layout` that gives each row a slot among those of its source."""

    def __init__(self, source_of: Tensor, sources: int, heads: int, filler: int) -> None:
        self.source_of, self.sources, self.heads, self.filler = source_of, sources, heads, filler
        so_far = nn.functional.one_hot(source_of, sources).cumsum(0)
        self.slot_of = so_far.gather(1, source_of[:, None])[:, 0] - 1
        self.slots = int(so_far[-1].max())

    def spread(self, values: Tensor, parts: int) -> Tensor:
        rows = values[: len(self.source_of)].unflatten(1, (parts, self.heads, -1))
        spread = rows.new_zeros((parts, self.sources, self.heads, self.slots, rows.shape[3]))
        spread[:, self.source_of, :, self.slot_of] = rows
        return spread.flatten(1, 2)

    def gather(self, values: Tensor) -> Tensor:
        rows = values.unflatten(0, (-1, self.heads))[self.source_of, :, self.slot_of].flatten(1)
        return nn.functional.pad(rows, (0, 0, 0, self.filler)) if self.filler else rows
