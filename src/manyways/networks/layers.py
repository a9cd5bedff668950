"""Pre-norm Transformer layers over packed tokens, laid out as CTranslate2 stores them."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from manyways.models.recipe import Recipe
from manyways.networks.dropout import Dropout
from manyways.networks.packing import Packed


@dataclass
class LayerCache:
    """Keys and values, as `[2, rows * heads, length, head width]`, for decoding step by step."""

    source: Tensor
    prefix: Tensor


class _Attention(nn.Module):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.head_width = recipe.width // recipe.heads
        self.norm = nn.LayerNorm(recipe.width)
        self.output = nn.Linear(recipe.width, recipe.width)
        self.attention_dropout = Dropout(recipe.attention_dropout)
        self.dropout = Dropout(recipe.dropout)

    def attend(self, queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor) -> Tensor:
        # At sentence lengths, plain products beat PyTorch's fused attention on a CPU. They are
        # small and come in countless shapes, so they stay in float32.
        scale = self.head_width**-0.5
        scores = torch.baddbmm(mask, queries.float(), keys.float().mT, alpha=scale)
        return (self.attention_dropout(scores.softmax(-1)) @ values.float()).to(values.dtype)


class SelfAttention(_Attention):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__(recipe)
        self.query_key_value = nn.Linear(recipe.width, 3 * recipe.width)

    def forward(self, states: Tensor, packed: Packed, mask: Tensor) -> Tensor:
        queries, keys, values = packed.spread(self.query_key_value(self.norm(states)), parts=3)
        mixed = packed.gather(self.attend(queries, keys, values, mask))
        return self.dropout(self.output(mixed), onto=states)

    def step(self, states: Tensor, cache: LayerCache) -> Tensor:
        fused = self.query_key_value(self.norm(states)).unflatten(1, (3, -1)).transpose(0, 1)
        parts = fused.reshape(3, -1, 1, self.head_width)
        keys, values = cache.prefix = torch.cat([cache.prefix, parts[1:]], dim=2)
        mixed = self.attend(parts[0], keys, values, torch.zeros((), device=states.device))
        return states + self.output(mixed.view_as(states))


class CrossAttention(_Attention):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__(recipe)
        self.query = nn.Linear(recipe.width, recipe.width)
        self.key_value = nn.Linear(recipe.width, 2 * recipe.width)

    def forward(self, states: Tensor, packed: Packed, memory: Tensor, source: Packed) -> Tensor:
        queries = packed.spread(self.query(self.norm(states)), parts=1).squeeze(0)
        keys, values = source.spread(self.key_value(memory), parts=2)
        mixed = packed.gather(self.attend(queries, keys, values, source.key_mask))
        return self.dropout(self.output(mixed), onto=states)

    def step(self, states: Tensor, cache: LayerCache, mask: Tensor) -> Tensor:
        queries = self.query(self.norm(states)).view(-1, 1, self.head_width)
        keys, values = cache.source
        return states + self.output(self.attend(queries, keys, values, mask).view_as(states))


class FeedForward(nn.Module):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(recipe.width)
        self.expand = nn.Linear(recipe.width, recipe.feed_forward_width)
        self.contract = nn.Linear(recipe.feed_forward_width, recipe.width)
        self.activation_dropout = Dropout(recipe.activation_dropout)
        self.dropout = Dropout(recipe.dropout)

    def forward(self, states: Tensor) -> Tensor:
        active = self.activation_dropout(self.expand(self.norm(states)).relu_())
        return self.dropout(self.contract(active), onto=states)


class EncoderLayer(nn.Module):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.self_attention = SelfAttention(recipe)
        self.feed_forward = FeedForward(recipe)

    def forward(self, states: Tensor, source: Packed) -> Tensor:
        return self.feed_forward(self.self_attention(states, source, source.key_mask))


class DecoderLayer(nn.Module):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.self_attention = SelfAttention(recipe)
        self.cross_attention = CrossAttention(recipe)
        self.feed_forward = FeedForward(recipe)

    def forward(self, states: Tensor, prefix: Packed, memory: Tensor, source: Packed) -> Tensor:
        states = self.self_attention(states, prefix, prefix.causal_mask())
        return self.feed_forward(self.cross_attention(states, prefix, memory, source))

    def start_decoding(self, memory: Tensor, source: Packed) -> LayerCache:
        keys_values = source.spread(self.cross_attention.key_value(memory), parts=2)
        return LayerCache(source=keys_values, prefix=keys_values[:, :, :0])

    def step(self, states: Tensor, cache: LayerCache, mask: Tensor) -> Tensor:
        states = self.self_attention.step(states, cache)
        return self.feed_forward(self.cross_attention.step(states, cache, mask))
