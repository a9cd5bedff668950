"""A model as a folder that Hugging Face's own classes load."""

from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors.torch import save_file
from torch import Tensor

from manyways.models.folder import ModelFolder
from manyways.models.shape import Shape
from manyways.models.text_profile import profile_of
from manyways.models.tokenizer_form import as_tokenizer
from manyways.models.vocabulary import Vocabulary
from manyways.networks.positions import sinusoids
from manyways.networks.storage import load_network
from manyways.networks.transformer import Transformer
from manyways.networks.weight_names import our_name

_POSITIONS = 1024
_MOST_NEW_PIECES = 256
_NEVER = -1e4
_TABLES = [f"{side}_embeddings.weight" for side in ("source", "target", "output")]


def write_hugging_face(folder: ModelFolder, path: Path) -> None:
    """Write the network, its tokenizer and its decoding settings into an existing folder."""
    network, sides = load_network(folder), folder.vocabularies
    tokenizer, pieces = as_tokenizer(sides, profile_of(folder))
    target = sides.target
    # Only the padding piece is left out of attention, so it must be one that no source has.
    pad = target.ids.get("<pad>", target.start)
    named = {"pad": pad, "eos": target.end, "unk": target.unknown}
    transformers.TokenizersBackend(
        tokenizer_object=tokenizer,
        model_input_names=["input_ids", "attention_mask"],
        **{f"{name}_token": pieces[number] for name, number in named.items() if number is not None},
    ).save_pretrained(path)

    ids = {"pad_token_id": pad, "eos_token_id": target.end, "decoder_start_token_id": target.start}
    weights = _joint_weights(network, pieces)
    is_tied = all(torch.equal(weights[name], weights[_TABLES[0]]) for name in _TABLES)
    config = _config(network.shape, is_tied, vocab_size=len(pieces), **ids)
    with torch.device("meta"):
        model = transformers.AutoModelForSeq2SeqLM.from_config(config)
    config.architectures = [type(model).__name__]
    config.manyways_prompt = sides.source.prompt  # For reading the export back in.
    config.save_pretrained(path)
    save_file(_foreign_weights(model, weights), path / "model.safetensors", {"format": "pt"})
    (path / "model.safetensors").chmod((path / "config.json").stat().st_mode)

    decoding, unwritten = folder.manifest.decoding, {target.unknown, *target.placeholders}
    beam = {"early_stopping": True, "length_penalty": decoding.length_penalty}
    transformers.GenerationConfig(
        num_beams=decoding.beam,
        max_new_tokens=_MOST_NEW_PIECES,
        forced_bos_token_id=next(iter(target.lead), None),
        suppress_tokens=[n for n in range(len(pieces)) if n in unwritten or n >= len(target)]
        or None,
        **(beam if decoding.beam > 1 else {}),
        **ids,
    ).save_pretrained(path)


def _config(shape: Shape, is_tied: bool, **vocabulary: int) -> Any:
    """The configuration of the class that computes what a network of this shape does."""
    activation = shape.activation.replace("gelu_tanh", "gelu_new")
    if shape.positions == "relative":
        return transformers.T5Config(
            d_model=shape.width,
            d_kv=shape.head_width,
            d_ff=shape.feed_forward_width,
            num_layers=shape.encoder_layers,
            num_decoder_layers=shape.decoder_layers,
            num_heads=shape.heads,
            relative_attention_num_buckets=shape.position_rows,
            relative_attention_max_distance=shape.max_distance,
            layer_norm_epsilon=shape.norm_epsilon,
            feed_forward_proj=("gated-" * shape.gated + activation).replace("-gelu_new", "-gelu"),
            tie_word_embeddings=shape.scale_output,  # To T5 that is all it says.
            **vocabulary,
        )
    # All three read their positions from a stored table, which can therefore hold our sinusoids.
    kind = "pegasus" if shape.norm == "pre" else "bart" if shape.embedding_norm else "marian"
    sizes = {
        "ffn_dim": shape.feed_forward_width,
        "attention_heads": shape.width // shape.head_width,
    }
    return transformers.AutoConfig.for_model(
        kind,
        d_model=shape.width,
        encoder_layers=shape.encoder_layers,
        decoder_layers=shape.decoder_layers,
        activation_function=activation,
        scale_embedding=shape.scale_embeddings,
        max_position_embeddings=(
            shape.position_rows - shape.first_position if shape.position_rows else _POSITIONS
        ),
        tie_word_embeddings=is_tied,
        bos_token_id=None,
        forced_eos_token_id=None,
        **{f"{side}_{key}": size for side in ("encoder", "decoder") for key, size in sizes.items()},
        **vocabulary,
    )


@torch.no_grad()
def _joint_weights(network: Transformer, pieces: list[str]) -> dict[str, Tensor]:
    """The weights with a row for each joint piece, and with tables of what we only compute."""
    source, target = network.vocabularies.source, network.vocabularies.target
    # A network never writes its start piece, so that stands in for those that only sources have.
    rows = [*range(len(target)), *[target.start] * (len(pieces) - len(target))]
    bias = torch.full((len(pieces),), _NEVER)
    bias[: len(target)] = 0 if network.output_bias is None else network.output_bias
    tables = (
        _source_rows(network.source_embeddings.weight, source, pieces),
        network.target_embeddings.weight[rows],
        network.output_embeddings.weight[rows],
    )
    weights = network.weights() | dict(zip(_TABLES, tables, strict=True)) | {"output_bias": bias}
    if network.shape.positions == "sinusoidal":
        for side in ("encoder", "decoder"):
            weights[f"{side}_input.positions.weight"] = sinusoids(_POSITIONS, network.shape)
    return weights


def _source_rows(table: Tensor, source: Vocabulary, pieces: list[str]) -> Tensor:
    """A piece that the source's vocabulary lacks gets the mean of those that spell it."""
    rows = table[[source.ids.get(piece, 0) for piece in pieces]]
    for number, piece in enumerate(pieces):
        if piece not in source.ids:
            spelling = [
                (source.unknown or 0) if n is None else n for n in source.longest_pieces(piece)
            ]
            rows[number] = table[spelling].mean(0)
    return rows


def _foreign_weights(model: Any, weights: dict[str, Tensor]) -> dict[str, Tensor]:
    """Our weights under the model's names. Tables that it ties to an equal one are left out."""
    foreign = {}
    for key, wanted in model.state_dict().items():
        name, part = our_name(key)
        weight = weights[name].detach()
        is_tied = model.config.tie_word_embeddings and name in _TABLES and "shared" not in key
        if is_tied and torch.equal(weight, weights["target_embeddings.weight"]):
            continue
        if part:
            parts = "qkv" if "query_key_value" in name else "kv"
            weight = weight.chunk(len(parts))[parts.index(part)]
        # Where heads must fill the width, those that were pruned come back as zeros.
        foreign[key] = torch.zeros(wanted.shape)
        rows, columns = torch.atleast_2d(weight).shape
        torch.atleast_2d(foreign[key])[:rows, :columns] = weight
    return foreign
