"""From the native Transformer to a CTranslate2 model."""

from pathlib import Path
from typing import Any

from ctranslate2 import specs
from torch import Tensor

from manyways.models.recipe import Recipe
from manyways.models.vocabulary import Vocabularies
from manyways.networks.positions import sinusoids

BUILT_IN_FIRST_POSITION = 1
MOST_POSITIONS = 2048


def write_transformer(
    network: Any, recipe: Recipe, vocabularies: Vocabularies, folder: Path, quantization: str
) -> None:
    layers = (recipe.encoder_layers, recipe.decoder_layers)
    activation = specs.Activation.RELU if recipe.activation == "relu" else specs.Activation.GELU
    spec = specs.TransformerSpec.from_config(
        layers,
        recipe.heads,
        pre_norm=recipe.norm == "pre",
        activation=activation,
        alignment_heads=recipe.aligning_heads,
    )
    spec.encoder.embeddings[0].weight = _array(network.source_embeddings.weight)
    spec.decoder.embeddings.weight = _array(network.target_embeddings.weight)
    spec.decoder.projection.weight = _array(network.output_embeddings.weight)
    for side, norm in ((spec.encoder, network.encoder_norm), (spec.decoder, network.decoder_norm)):
        side.scale_embeddings = recipe.scale_embeddings
        if recipe.norm == "pre":
            _set_norm(side.layer_norm, norm)
        if recipe.first_position != BUILT_IN_FIRST_POSITION:
            side.position_encodings.encodings = _array(sinusoids(MOST_POSITIONS, recipe))
    for layer_spec, layer in zip(spec.encoder.layer, network.encoder, strict=True):
        _set_self_attention_and_feed_forward(layer_spec, layer)
    for layer_spec, layer in zip(spec.decoder.layer, network.decoder, strict=True):
        _set_self_attention_and_feed_forward(layer_spec, layer)
        cross = layer.cross_attention
        _set_norm(layer_spec.attention.layer_norm, cross.norm)
        _set_linears(layer_spec.attention.linear, [cross.query, cross.key_value, cross.output])
    save_spec(spec, vocabularies, folder, quantization)


def save_spec(spec: Any, vocabularies: Vocabularies, folder: Path, quantization: str) -> None:
    target = vocabularies.target
    spec.register_source_vocabulary(vocabularies.source.pieces)
    spec.register_target_vocabulary(target.pieces)
    spec.config.decoder_start_token = target.pieces[target.start]
    spec.config.eos_token = target.pieces[target.end]
    if target.unknown is not None:
        spec.config.unk_token = target.pieces[target.unknown]
    spec.validate()
    spec.optimize(quantization=quantization)
    spec.save(str(folder))


def _set_self_attention_and_feed_forward(spec: Any, layer: Any) -> None:
    attention, feed_forward = layer.self_attention, layer.feed_forward
    _set_norm(spec.self_attention.layer_norm, attention.norm)
    _set_linears(spec.self_attention.linear, [attention.query_key_value, attention.output])
    _set_norm(spec.ffn.layer_norm, feed_forward.norm)
    _set_linears(
        [spec.ffn.linear_0, spec.ffn.linear_1], [feed_forward.expand, feed_forward.contract]
    )


def _set_norm(spec: Any, norm: Any) -> None:
    spec.gamma, spec.beta = _array(norm.weight), _array(norm.bias)


def _set_linears(linear_specs: list[Any], linears: list[Any]) -> None:
    for spec, linear in zip(linear_specs, linears, strict=True):
        spec.weight, spec.bias = _array(linear.weight), _array(linear.bias)


def _array(weight: Tensor) -> Any:
    """A copy, because CTranslate2 quantises in place."""
    return weight.detach().float().cpu().numpy().copy()
