"""Networks into and out of a model folder. A weights file carries its network's shape."""

import errno
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from manyways import __version__
from manyways.models.folder import ModelFolder, vocabulary_entries
from manyways.models.manifest import Decoding, Lengths, Manifest
from manyways.models.recipe import SHAPE_KEYS, Recipe
from manyways.models.shape import Shape
from manyways.networks.conversion import write_runtime
from manyways.networks.hierarchical import HierarchicalTransformer
from manyways.networks.transformer import Transformer
from manyways.networks.weight_names import hugging_face_shape, renamed
from manyways.storage import move_into_place, partial_path, remove, replacing
from manyways.text.languages import LanguagePair


def write_tensors(path: Path, tensors: Mapping[str, Tensor], note: str = "") -> None:
    stored = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    with replacing(path) as partial:
        try:
            save_file(stored, partial, metadata={"note": note} if note else None)
        except SafetensorError as error:
            raise OSError(errno.EIO, str(error)) from error


def read_tensors(path: Path, prefix: str = "") -> tuple[dict[str, Tensor], str]:
    """Return the tensors whose names start with `prefix`, without it, and the file's note."""
    with safe_open(path, "pt") as file:
        names, note = file.keys(), (file.metadata() or {}).get("note", "")
        tensors = {n[len(prefix) :]: file.get_tensor(n) for n in names if n.startswith(prefix)}
    # Format version 1 kept a pretrained network's tensors under Hugging Face's names.
    return renamed(tensors) if any(n.startswith("model.") for n in tensors) else tensors, note


def write_weights(network: Transformer, folder: ModelFolder) -> None:
    write_tensors(folder.weights_file, network.weights(), network.shape.model_dump_json())


def load_network(folder: ModelFolder) -> Transformer:
    """Load the folder's trainable network."""
    try:
        weights, note = read_tensors(folder.weights_file)
        shape = Shape.model_validate_json(note) if note else _version_1_shape(folder, weights)
    except (OSError, SafetensorError, ValueError, KeyError):
        raise folder.damaged(f"{folder.weights_file.name} cannot be read") from None
    kind = HierarchicalTransformer if shape.context else Transformer
    try:
        return kind.with_weights(shape, folder.vocabularies, weights)
    except ValueError:
        raise folder.damaged(f"{folder.weights_file.name} belongs to another model") from None


def _version_1_shape(folder: ModelFolder, weights: Mapping[str, Tensor]) -> Shape:
    """Find the shape in the recipe or in Hugging Face's configuration, where it used to be."""
    if folder.manifest.pretrained:
        return hugging_face_shape(json.loads(folder.pretrained_config_file.read_bytes()), weights)
    shape = {key: folder.manifest.recipe[key] for key in SHAPE_KEYS & folder.manifest.recipe.keys()}
    if "source_embeddings.weight" in weights and shape.get("tied_embeddings", "all") == "all":
        shape["tied_embeddings"] = "output"
    context = len(weights.get("context_encoder.distances", ()))
    return Shape(**shape, head_width=shape["width"] // shape["heads"], context=context)


def begin_folder(
    folder: ModelFolder,
    network: Transformer,
    languages: LanguagePair,
    recipe: Recipe,
    lengths: Lengths,
    **provenance: Any,
) -> None:
    """Write all that describes the network. `provenance` holds further fields of the manifest."""
    source_vocabulary, target_vocabulary = vocabulary_entries(network.vocabularies)
    is_pretrained = network.shape.family is not None
    manifest = Manifest(
        written_by=f"manyways {__version__}",
        pretrained=is_pretrained,
        decoding=Decoding(
            **recipe.model_dump(include={"beam", "length_penalty", "context", "context_method"}),
            placeholders=recipe.placeholders > 0 and network.vocabularies.have_placeholders,
            float16=not network.shape.float32_residuals,
        ),
        source_language=languages.source,
        target_language=languages.target,
        source_vocabulary=source_vocabulary,
        target_vocabulary=target_vocabulary,
        lengths=lengths,
        recipe=recipe.model_dump(exclude=set(SHAPE_KEYS) if is_pretrained else None),
        **provenance,
    )
    folder.write_manifest(manifest)
    folder.write_vocabularies(network.vocabularies)


def publish_network(network: Transformer, folder: ModelFolder) -> None:
    """Store the weights and their int8 copy. Each file is replaced whole, or not at all."""
    staging = partial_path(folder.runtime_folder)
    staging.mkdir()
    try:
        write_runtime(network, staging, "int8")
        write_weights(network, folder)
        folder.runtime_folder.mkdir(exist_ok=True)
        # model.bin goes last: it marks the runtime as ready, and the rest never changes.
        for file in sorted(staging.iterdir(), key=lambda path: path.name == "model.bin"):
            move_into_place(file, folder.runtime_folder / file.name)
    finally:
        remove(staging)
