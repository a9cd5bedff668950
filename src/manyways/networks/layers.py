"""Transformer layers over packed tokens, laid out as CTranslate2 stores them."""

from collections.abc import Callable
from functools import partial
from typing import Protocol

import torch
from torch import Tensor, nn

from manyways.models.shape import Shape
from manyways.networks.dropout import Dropout

_FLOATS_IN_A_VECTOR = 16 if torch.backends.cpu.get_cpu_capability() == "AVX512" else 8
_ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "relu": torch.relu_,
    "gelu": nn.functional.gelu,
    "gelu_tanh": partial(nn.functional.gelu, approximate="tanh"),
    "swish": nn.functional.silu,
}


class Layout(Protocol):
    """Where each token goes in the rectangles that attention works on."""

    def spread(self, values: Tensor, parts: int) -> Tensor:
        """Turn `[tokens, parts * width]` into `[parts, sequences * heads, length, head width]`."""

    def gather(self, values: Tensor) -> Tensor:
        """Turn `[sequences * heads, length, head width]` into `[tokens, width]`."""


class _RMSNorm(nn.RMSNorm):
    """Reads states of any precision, and gives them in that of its weight."""

    def forward(self, states: Tensor) -> Tensor:
        normed = nn.functional.rms_norm(states, self.normalized_shape, eps=self.eps)
        return (normed * self.weight).to(self.weight.dtype)


def new_norm(shape: Shape) -> nn.Module:
    return (_RMSNorm if shape.rms_norm else nn.LayerNorm)(shape.width, shape.norm_epsilon)


class FusedLinear(nn.Linear):
    """Several equal projections of one input, as one product."""

    def __init__(self, shape: Shape, parts: int) -> None:
        super().__init__(shape.width, parts * shape.heads * shape.head_width, shape.biases)
        self.parts = parts


class Sublayer(nn.Module):
    """A branch that is added to its input, with the norm before the branch or after the sum."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.norm, self.norm_first = new_norm(shape), shape.norm == "pre"
        self.dropout = Dropout()

    def enter(self, states: Tensor) -> Tensor:
        return self.norm(states) if self.norm_first else states

    def leave(self, branch: Tensor, states: Tensor) -> Tensor:
        total = self.dropout(branch, onto=states)
        return total if self.norm_first else self.norm(total)


class _Softmax(nn.Module):
    """A softmax over the last axis. PyTorch's is four times slower on one shorter than a vector."""

    def forward(self, scores: Tensor) -> Tensor:
        if scores.shape[-1] >= _FLOATS_IN_A_VECTOR or scores.device.type != "cpu":
            return scores.softmax(-1)
        return scores.movedim(-1, 0).softmax(0).movedim(0, -1).contiguous()


class Attention(Sublayer):
    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.scale = shape.head_width**-0.5 if shape.scale_attention else 1.0
        self.output = nn.Linear(shape.heads * shape.head_width, shape.width, shape.biases)
        self.softmax = _Softmax()
        self.attention_dropout = Dropout()

    def attend(self, queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor) -> Tensor:
        # At sentence lengths, plain products beat PyTorch's fused attention on a CPU. They are
        # small and come in countless shapes, so they stay in float32.
        scores = torch.baddbmm(mask, queries.float(), keys.float().mT, alpha=self.scale)
        return (self.attention_dropout(self.softmax(scores)) @ values.float()).to(queries.dtype)


class SelfAttention(Attention):
    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.query_key_value = FusedLinear(shape, 3)

    def forward(
        self, states: Tensor, layout: Layout, mask: Tensor, cache: Tensor | None = None
    ) -> Tensor:
        """Attend among the states.

        `cache` holds earlier keys and values, and ends with room for these.
        """
        parts = layout.spread(self.query_key_value(self.enter(states)), parts=3)
        queries, keys, values = parts
        if cache is not None:
            cache[:, :, -parts.shape[2] :] = parts[1:]
            keys, values = cache
        mixed = layout.gather(self.attend(queries, keys, values, mask))
        return self.leave(self.output(mixed), states)


class CrossAttention(Attention):
    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.query, self.key_value = FusedLinear(shape, 1), FusedLinear(shape, 2)

    def forward(self, states: Tensor, layout: Layout, keys_values: Tensor, mask: Tensor) -> Tensor:
        queries = layout.spread(self.query(self.enter(states)), parts=1).squeeze(0)
        keys, values = keys_values
        mixed = layout.gather(self.attend(queries, keys, values, mask))
        return self.leave(self.output(mixed), states)


class FeedForward(Sublayer):
    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        inwards = partial(nn.Linear, shape.width, shape.feed_forward_width, shape.biases)
        self.expand = inwards()
        self.expand_linear = inwards() if shape.gated else None
        self.contract = nn.Linear(shape.feed_forward_width, shape.width, shape.biases)
        self.activation, self.activation_dropout = _ACTIVATIONS[shape.activation], Dropout()

    def forward(self, states: Tensor) -> Tensor:
        normed = self.enter(states)
        active = self.activation(self.expand(normed))
        if self.expand_linear:
            active = active * self.expand_linear(normed)
        return self.leave(self.contract(self.activation_dropout(active)), states)


class EncoderLayer(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.self_attention = SelfAttention(shape)
        self.feed_forward = FeedForward(shape)

    def forward(self, states: Tensor, layout: Layout, mask: Tensor) -> Tensor:
        return self.feed_forward(self.self_attention(states, layout, mask))


class DecoderLayer(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.self_attention = SelfAttention(shape)
        self.cross_attention = CrossAttention(shape)
        self.feed_forward = FeedForward(shape)

    def forward(
        self,
        states: Tensor,
        layout: Layout,
        mask: Tensor,
        source: Tensor,
        source_mask: Tensor,
        cache: Tensor | None = None,
    ) -> Tensor:
        """Run the layer. `source` holds this layer's keys and values of the encoder's states."""
        states = self.self_attention(states, layout, mask, cache)
        return self.feed_forward(self.cross_attention(states, layout, source, source_mask))
