"""Decoding T5 step by step, where rows fork often.

Hugging Face keeps keys and values for each row, and copies them all at each fork. Here each source
keeps those of all its rows together, and a mask says which of them lie on a row's own path.
"""

from typing import Any

import torch
from torch import Tensor, nn

from manyways.networks.packing import BFLOAT16_ROW_MULTIPLE

_HIDDEN = -1e9
# Keys and values of finished sources are dropped once fewer than this share go on.
_LEAST_IN_USE = 0.75
_SPARE_STEPS = 8


class T5Decoding:
    """Keys and values are `[sources, heads, columns, head width]` in float32, two for a layer."""

    def __init__(self, model: Any, memory: Tensor, real: Tensor) -> None:
        self.decoder, config = model.get_decoder(), model.config
        self.heads, self.device = config.num_heads, memory.device
        is_scaled = config.model_type == "t5" and config.scale_decoder_outputs
        self.output_scale = config.d_model**-0.5 if is_scaled else 1.0
        attentions = [block.layer[1].EncDecAttention for block in self.decoder.block]
        self.source = [
            layer(memory).unflatten(2, (self.heads, -1)).transpose(1, 2).contiguous().float()
            for attention in attentions
            for layer in (attention.k, attention.v)
        ]
        self.source_mask = torch.where(real, 0, _HIDDEN)[:, None, None]
        self.prefix = [store[:, :, :0] for store in self.source]
        self.source_of = torch.arange(len(memory), device=self.device)
        self.on_path = real[:, :0]
        self.column_steps, self.steps = self.source_of[:0], 0

    def step(self, tokens: Tensor) -> Tensor:
        grid = _Grid(self.source_of, len(self.source_mask), self.heads)
        prefix, prefix_mask = self._add_columns(grid)
        states = self.decoder.embed_tokens(tokens)
        if states.dtype == torch.bfloat16 and len(states) > BFLOAT16_ROW_MULTIPLE:
            states = nn.functional.pad(states, (0, 0, 0, -len(states) % BFLOAT16_ROW_MULTIPLE))
        for number, block in enumerate(self.decoder.block):
            own, source = (stores[2 * number : 2 * number + 2] for stores in (prefix, self.source))
            first, second, feed_forward = block.layer
            attention, normed = first.SelfAttention, first.layer_norm(states)
            for store, layer in zip(own, (attention.k, attention.v), strict=True):
                store[:, :, -grid.slots :] = grid.spread(layer(normed))
            states = states + grid.attend(attention, normed, own, prefix_mask)
            normed = second.layer_norm(states)
            states = states + grid.attend(second.EncDecAttention, normed, source, self.source_mask)
            states = feed_forward(states)
        self.steps += 1
        return self.decoder.final_layer_norm(states[: len(tokens)]) * self.output_scale

    def _add_columns(self, grid: "_Grid") -> tuple[list[Tensor], Tensor]:
        """The keys and values, with room for this step's, and what to add to their scores."""
        self.column_steps = nn.functional.pad(self.column_steps, (0, grid.slots), value=self.steps)
        own_column = nn.functional.one_hot(grid.slot_of, grid.slots).bool()
        self.on_path = torch.cat([self.on_path, own_column], 1)
        if (columns := len(self.column_steps)) > self.prefix[0].shape[2]:
            likely_steps = max(self.source_mask.shape[-1] - self.steps, _SPARE_STEPS)
            room = columns + likely_steps * grid.slots
            self.prefix = [_wider(store, room) for store in self.prefix]
        mask = torch.full((grid.sources, 1, grid.slots, columns), _HIDDEN, device=self.device)
        mask[self.source_of, 0, grid.slot_of] = torch.where(self.on_path, 0, _HIDDEN)
        attention, length = self.decoder.block[0].layer[0].SelfAttention, self.steps + 1
        position_bias = attention.compute_bias(length, length)[:, :, -1:, self.column_steps]
        return [store[:, :, :columns] for store in self.prefix], mask + position_bias

    def keep(self, rows: Tensor) -> None:
        self.source_of, self.on_path = self.source_of[rows], self.on_path[rows]
        in_use, renumbered = self.source_of.unique(return_inverse=True)
        if len(in_use) < _LEAST_IN_USE * len(self.source_mask):
            self.source_of, self.source_mask = renumbered, self.source_mask[in_use]
            self.source = [store.index_select(0, in_use) for store in self.source]
            self.prefix = [store.index_select(0, in_use) for store in self.prefix]


def _wider(store: Tensor, columns: int) -> Tensor:
    wider = store.new_empty((*store.shape[:2], columns, store.shape[3]))
    wider[:, :, : store.shape[2]] = store
    return wider


class _Grid:
    """Gives each row a slot among those of its source."""

    def __init__(self, source_of: Tensor, sources: int, heads: int) -> None:
        self.source_of, self.sources, self.heads = source_of, sources, heads
        so_far = nn.functional.one_hot(source_of, sources).cumsum(0)
        self.slot_of = so_far.gather(1, source_of[:, None])[:, 0] - 1
        self.slots = int(so_far[-1].max())
        self.places = source_of * self.slots + self.slot_of

    def spread(self, rows: Tensor) -> Tensor:
        """`[rows, width]` to `[sources, heads, slots, head width]`."""
        spread = torch.zeros((self.sources * self.slots, rows.shape[1]), device=rows.device)
        spread.index_copy_(0, self.places, rows[: len(self.places)].float())
        return spread.view(self.sources, self.slots, self.heads, -1).transpose(1, 2)

    def attend(self, attention: Any, states: Tensor, both: list[Tensor], mask: Tensor) -> Tensor:
        keys, values = both
        scores = (self.spread(attention.q(states)) @ keys.mT).add_(mask)
        mixed = (scores.softmax(-1) @ values)[self.source_of, :, self.slot_of].flatten(1)
        filler = len(states) - len(mixed)
        return attention.o(nn.functional.pad(mixed.to(states.dtype), (0, 0, 0, filler)))
