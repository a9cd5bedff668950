"""Networks into and out of a model folder."""

import errno
import os
from collections.abc import Mapping
from itertools import chain
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from manyways import __version__
from manyways.models.folder import ModelFolder, vocabulary_entries
from manyways.models.manifest import Decoding, Lengths, Manifest
from manyways.models.recipe import SHAPE_KEYS, Recipe
from manyways.networks.hierarchical import PREFIX, HierarchicalTransformer
from manyways.networks.interface import Network
from manyways.networks.transformer import Transformer
from manyways.storage import PARTIAL_SUFFIX, move_into_place, remove, replacing, write_file
from manyways.text.languages import LanguagePair


def weights_of(network: Network) -> dict[str, Tensor]:
    """Tied weights appear once, under their first name."""
    return dict(chain(network.named_parameters(), network.named_buffers()))


@torch.no_grad()
def set_weights(network: Network, weights: Mapping[str, Tensor]) -> None:
    own = weights_of(network)
    for name, weight in weights.items():
        own[name].copy_(weight)


def write_tensors(path: Path, tensors: Mapping[str, Tensor], note: str = "") -> None:
    stored = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    with replacing(path) as partial:
        try:
            save_file(stored, partial, metadata={"note": note} if note else None)
        except SafetensorError as error:
            raise OSError(errno.EIO, str(error)) from error


def load_network(folder: ModelFolder, recipe: Recipe | None = None) -> Network:
    """The folder's trainable network. `recipe` may set other dropout rates, and context."""
    recipe = recipe or folder.recipe.model_copy(update={"context": 0})
    try:
        weights = load_file(folder.weights_file)
    except (OSError, SafetensorError):
        raise folder.damaged(f"{folder.weights_file.name} cannot be read") from None
    if (config := folder.pretrained_config) is not None:
        from manyways.networks.pretrained import restore_pretrained  # noqa: PLC0415 (slow)

        return restore_pretrained(config, weights, folder.vocabularies, recipe.dropout)
    kind = HierarchicalTransformer if recipe.is_hierarchical else Transformer
    network = kind(recipe, folder.vocabularies)
    own = weights_of(network)
    # Context attention that is new, or of another reach, starts afresh.
    kept = [name for name in weights.keys() & own.keys() if weights[name].shape == own[name].shape]
    if any(not name.startswith(PREFIX) for name in own.keys() - kept):
        raise folder.damaged(f"{folder.weights_file.name} belongs to another model")
    set_weights(network, {name: weights[name] for name in kept})
    return network


def begin_folder(
    folder: ModelFolder,
    network: Network,
    languages: LanguagePair,
    recipe: Recipe,
    lengths: Lengths,
    **provenance: Any,
) -> None:
    """Write all that describes the network. `provenance` holds further fields of the manifest."""
    source_vocabulary, target_vocabulary = vocabulary_entries(network.vocabularies)
    config = network.config_text()
    manifest = Manifest(
        written_by=f"manyways {__version__}",
        pretrained=config is not None,
        decoding=Decoding(
            **recipe.model_dump(include={"beam", "length_penalty", "context", "context_method"}),
            placeholders=recipe.placeholders > 0 and network.vocabularies.have_placeholders,
            float16=config is None,
        ),
        source_language=languages.source,
        target_language=languages.target,
        source_vocabulary=source_vocabulary,
        target_vocabulary=target_vocabulary,
        lengths=lengths,
        recipe=recipe.model_dump(exclude=set(SHAPE_KEYS) if config else None),
        **provenance,
    )
    folder.write_manifest(manifest)
    folder.write_vocabularies(network.vocabularies)
    if config:
        write_file(folder.pretrained_config_file, config)


def publish_network(network: Network, folder: ModelFolder) -> None:
    """Store the weights and their int8 copy. Each file is replaced whole, or not at all."""
    staging = folder.path / f".runtime.{os.getpid()}{PARTIAL_SUFFIX}"
    staging.mkdir()
    try:
        network.write_runtime(staging, "int8")
        write_tensors(folder.weights_file, weights_of(network))
        folder.runtime_folder.mkdir(exist_ok=True)
        # model.bin goes last: it marks the runtime as ready, and the rest never changes.
        for file in sorted(staging.iterdir(), key=lambda path: path.name == "model.bin"):
            move_into_place(file, folder.runtime_folder / file.name)
    finally:
        remove(staging)
