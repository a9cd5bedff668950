"""Transformer layers over packed tokens, laid out as CTranslate2 stores them."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from manyways.models.recipe import Recipe
from manyways.networks.dropout import Dropout
from manyways.networks.packing import Packed

_FLOATS_IN_A_VECTOR = 16 if torch.backends.cpu.get_cpu_capability() == "AVX512" else 8


@dataclass
class LayerCache:
    """Keys and values, as `[2, rows * heads, length, head width]`, for decoding step by step."""

    source: Tensor
    prefix: Tensor


class _Residual(nn.Module):
    """A branch that is added to its input, with the norm before the branch or after the sum."""

    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.norm, self.norm_first = nn.LayerNorm(recipe.width), recipe.norm == "pre"
        self.dropout = Dropout(recipe.dropout)

    def enter(self, states: Tensor) -> Tensor:
        return self.norm(states) if self.norm_first else states

    def leave(self, branch: Tensor, states: Tensor) -> Tensor:
        total = self.dropout(branch, onto=states)
        return total if self.norm_first else self.norm(total)


class _Softmax(nn.Module):
    """PyTorch's is four times slower over a last axis that is shorter than a vector register."""

    def forward(self, scores: Tensor) -> Tensor:
        if scores.shape[-1] >= _FLOATS_IN_A_VECTOR or scores.device.type != "cpu":
            return scores.softmax(-1)
        return scores.movedim(-1, 0).softmax(0).movedim(0, -1).contiguous()


class _Attention(_Residual):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__(recipe)
        self.head_width = recipe.width // recipe.heads
        self.output = nn.Linear(recipe.width, recipe.width)
        self.softmax = _Softmax()
        self.attention_dropout = Dropout(recipe.attention_dropout)

    def attend(self, queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor) -> Tensor:
        # At sentence lengths, plain products beat PyTorch's fused attention on a CPU. They are
        # small and come in countless shapes, so they stay in float32.
        scale = self.head_width**-0.5
        scores = torch.baddbmm(mask, queries.float(), keys.float().mT, alpha=scale)
        return (self.attention_dropout(self.softmax(scores)) @ values.float()).to(values.dtype)


class SelfAttention(_Attention):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__(recipe)
        self.query_key_value = nn.Linear(recipe.width, 3 * recipe.width)

    def forward(self, states: Tensor, packed: Packed, mask: Tensor) -> Tensor:
        queries, keys, values = packed.spread(self.query_key_value(self.enter(states)), parts=3)
        mixed = packed.gather(self.attend(queries, keys, values, mask))
        return self.leave(self.output(mixed), states)

    def step(self, states: Tensor, cache: LayerCache) -> Tensor:
        fused = self.query_key_value(self.enter(states)).unflatten(1, (3, -1)).transpose(0, 1)
        parts = fused.reshape(3, -1, 1, self.head_width)
        keys, values = cache.prefix = torch.cat([cache.prefix, parts[1:]], dim=2)
        mixed = self.attend(parts[0], keys, values, torch.zeros((), device=states.device))
        return self.leave(self.output(mixed.view_as(states)), states)


class CrossAttention(_Attention):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__(recipe)
        self.query = nn.Linear(recipe.width, recipe.width)
        self.key_value = nn.Linear(recipe.width, 2 * recipe.width)

    def forward(self, states: Tensor, packed: Packed, memory: Tensor, source: Packed) -> Tensor:
        queries = packed.spread(self.query(self.enter(states)), parts=1).squeeze(0)
        keys, values = source.spread(self.key_value(memory), parts=2)
        mixed = packed.gather(self.attend(queries, keys, values, source.key_mask))
        return self.leave(self.output(mixed), states)

    def step(self, states: Tensor, cache: LayerCache, mask: Tensor) -> Tensor:
        queries = self.query(self.enter(states)).view(-1, 1, self.head_width)
        keys, values = cache.source
        mixed = self.attend(queries, keys, values, mask)
        return self.leave(self.output(mixed.view_as(states)), states)


class FeedForward(_Residual):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__(recipe)
        self.expand = nn.Linear(recipe.width, recipe.feed_forward_width)
        self.contract = nn.Linear(recipe.feed_forward_width, recipe.width)
        self.activation_dropout = Dropout(recipe.activation_dropout)
        self.activation = torch.relu_ if recipe.activation == "relu" else nn.functional.gelu

    def forward(self, states: Tensor) -> Tensor:
        active = self.activation_dropout(self.activation(self.expand(self.enter(states))))
        return self.leave(self.contract(active), states)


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
