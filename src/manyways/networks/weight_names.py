"""Hugging Face's and fairseq's weights under our names, which fuse attention's projections."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor

from manyways.models.shape import Shape, Tying

# Applied in order. `#N` marks part N of a fused tensor.
_RENAMINGS = {
    r"^(model\.)+": "",
    r"\.(block|layers)\.": ".",
    r"^(shared|decoder\.embed_tokens)": "target_embeddings",
    r"^encoder\.embed_tokens": "source_embeddings",
    r"^(lm_head|decoder\.output_projection)": "output_embeddings",
    r"^decoder\.embed_out$": "output_embeddings.weight",
    r"^final_logits_bias": "output_bias",
    r"coder\.(final_)?layer_norm": "coder_norm",
    r"coder\.layernorm_embedding": "coder_input.norm",
    r"coder\.(embed_positions|0\.layer\.0\.SelfAttention\.relative_attention_bias)": (
        "coder_input.positions"
    ),
    r"layer\.0\.layer_norm|self_attn_layer_norm|layer_norms\.0": "self_attention.norm",
    r"(?<=decoder\.)(\d+)\.(layer\.1\.|encoder_attn_)layer_norm": r"\1.cross_attention.norm",
    r"layer\.\d\.layer_norm|final_layer_norm|layer_norms\.1": "feed_forward.norm",
    r"layer\.0\.SelfAttention|self_attn": "self_attention",
    r"layer\.1\.EncDecAttention|encoder_attn": "cross_attention",
    r"layer\.\d\.DenseReluDense\.wi_1": "feed_forward.expand_linear",
    r"layer\.\d\.DenseReluDense\.wi(_0)?|fc1": "feed_forward.expand",
    r"layer\.\d\.DenseReluDense\.wo|fc2": "feed_forward.contract",
    r"attention\.(o|out_proj)\.": "attention.output.",
    r"cross_attention\.q(_proj)?\.": "cross_attention.query.",
    r"cross_attention\.([kv])(_proj)?\.(.*)": r"cross_attention.key_value.\3#\1",
    r"self_attention\.([qkv])(_proj)?\.(.*)": r"self_attention.query_key_value.\3#\1",
}


def our_name(foreign: str) -> tuple[str, str]:
    """Return a tensor's name here, and which of "qkv" it is if it is part of a fused one."""
    for pattern, replacement in _RENAMINGS.items():
        foreign = re.sub(pattern, replacement, foreign)
    name, _, part = foreign.partition("#")
    return name, part


def renamed(foreign: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Return the tensors under our names. Those that we have no use for keep theirs."""
    parts: dict[str, dict[str, Tensor]] = defaultdict(dict)
    for old, tensor in foreign.items():
        name, part = our_name(old)
        parts[name][part] = tensor.flatten() if name == "output_bias" else tensor
    return {name: _fused(tensors) for name, tensors in parts.items()}


def _fused(parts: Mapping[str, Tensor]) -> Tensor:
    first = next(iter(parts.values()))
    if "" in parts or first.ndim == 0:  # An optimiser's count of steps is the same for each part.
        return first
    return torch.cat([parts[part] for part in "qkv" if part in parts])


def hugging_face_shape(config: dict[str, Any], weights: Mapping[str, Tensor]) -> Shape:
    """Return a configuration's shape. Only the weights, each given once, show what is tied."""
    has_source, has_output = (
        f"{side}_embeddings.weight" in weights for side in ("source", "output")
    )
    tyings: list[list[Tying]] = [["all", "inputs"], ["output", "none"]]
    return Shape.of_hugging_face(config, tyings[has_source][has_output])
