"""From a network to a CTranslate2 model."""

from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2 import specs
from torch import Tensor

from manyways.models.shape import Shape
from manyways.networks.positions import sinusoids
from manyways.networks.transformer import StackInput, Transformer

BUILT_IN_FIRST_POSITION = 1
MOST_POSITIONS = 2048
_ACTIVATIONS = {"relu": "RELU", "gelu": "GELU", "gelu_tanh": "GELUTanh", "swish": "SWISH"}


def write_runtime(network: Transformer, folder: Path, quantization: str) -> None:
    """Write the network into an existing folder, as a CTranslate2 model."""
    shape, source, target = network.shape, network.vocabularies.source, network.vocabularies.target
    both = {
        "num_heads": shape.heads,
        "head_dim": shape.head_width,
        "pre_norm": shape.norm == "pre",
        "activation": specs.Activation[_ACTIVATIONS[shape.activation]],
        "layernorm_embedding": shape.embedding_norm,
        "relative_attention_bias": shape.positions == "relative",
        "ffn_glu": shape.gated,
        "rms_norm": shape.rms_norm,
    }
    layer, heads = shape.alignment
    spec = specs.TransformerSpec(
        specs.TransformerEncoderSpec(shape.encoder_layers, **both),
        specs.TransformerDecoderSpec(
            shape.decoder_layers, alignment_layer=layer, alignment_heads=heads, **both
        ),
    )
    spec.encoder.embeddings[0].weight = _array(network.source_embeddings.weight)
    spec.decoder.embeddings.weight = _array(network.target_embeddings.weight)
    _set_linear(spec.decoder.projection, *network.output_layer())
    if shape.scale_output:
        spec.decoder.scale_outputs = shape.width**-0.5
    _set_stack(spec.encoder, network.encoder_input, network.encoder, network.encoder_norm, shape)
    _set_stack(spec.decoder, network.decoder_input, network.decoder, network.decoder_norm, shape)
    spec.register_source_vocabulary(source.pieces)
    spec.register_target_vocabulary(target.pieces)
    spec.config.decoder_start_token = target.pieces[target.start]
    spec.config.eos_token = target.pieces[target.end]
    spec.config.layer_norm_epsilon = shape.norm_epsilon
    if target.unknown is not None:
        spec.config.unk_token = target.pieces[target.unknown]
    spec.validate()
    spec.optimize(quantization=quantization)
    spec.save(str(folder))


def _set_stack(spec: Any, first: StackInput, layers: Any, last_norm: Any, shape: Shape) -> None:
    spec.scale_embeddings = shape.scale_embeddings
    if shape.embedding_norm:
        _set_norm(spec.layernorm_embedding, first.norm)
    if shape.norm == "pre":
        _set_norm(spec.layer_norm, last_norm)
    if shape.positions == "learnt":
        spec.position_encodings.encodings = _array(first.positions.weight[shape.first_position :])
    elif shape.positions == "sinusoidal" and shape.first_position != BUILT_IN_FIRST_POSITION:
        spec.position_encodings.encodings = _array(sinusoids(MOST_POSITIONS, shape))
    for layer_spec, layer in zip(spec.layer, layers, strict=True):
        own, feed_forward = layer.self_attention, layer.feed_forward
        _set_attention(layer_spec.self_attention, own, [own.query_key_value])
        if shape.positions == "relative":
            layer_spec.self_attention.relative_attention_bias = _array(first.positions.weight)
            layer_spec.self_attention.relative_attention_max_distance = np.int32(shape.max_distance)
        if cross := getattr(layer, "cross_attention", None):
            _set_attention(layer_spec.attention, cross, [cross.query, cross.key_value])
        _set_norm(layer_spec.ffn.layer_norm, feed_forward.norm)
        for name, linear in (
            ("linear_0", feed_forward.expand),
            ("linear_0_noact", feed_forward.expand_linear),
            ("linear_1", feed_forward.contract),
        ):
            if linear:
                _set_linear(getattr(layer_spec.ffn, name), linear.weight, linear.bias)


def _set_attention(spec: Any, attention: Any, projections: list[Any]) -> None:
    spec.queries_scale = attention.scale
    _set_norm(spec.layer_norm, attention.norm)
    for linear_spec, linear in zip(spec.linear, [*projections, attention.output], strict=True):
        _set_linear(linear_spec, linear.weight, linear.bias)


def _set_norm(spec: Any, norm: Any) -> None:
    spec.gamma = _array(norm.weight)
    if hasattr(norm, "bias"):
        spec.beta = _array(norm.bias)


def _set_linear(spec: Any, weight: Tensor, bias: Tensor | None) -> None:
    spec.weight = _array(weight)
    if bias is not None:
        spec.bias = _array(bias)


def _array(weight: Tensor) -> Any:
    """Return a copy for CTranslate2, which quantises in place."""
    return weight.detach().float().cpu().numpy().copy()
