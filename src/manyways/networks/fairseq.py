"""A fairseq Transformer, with its dictionaries and SentencePiece models, as one of our networks."""

import argparse
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from torch import Tensor

from manyways.errors import InputError
from manyways.models.foreign_vocabularies import ListedVocabulary
from manyways.models.recipe import Recipe, make_recipe
from manyways.models.shape import Shape
from manyways.models.vocabulary import Vocabularies, Vocabulary
from manyways.networks.fairseq_pickle import read_checkpoint
from manyways.networks.transformer import Transformer
from manyways.networks.weight_names import renamed
from manyways.text.languages import LanguagePair, best_matches

_SPECIALS = ("<s>", "<pad>", "</s>", "<unk>")
_END, _UNKNOWN = 2, 3
_FIRST_POSITION = 2
_UNSUPPORTED = (
    *("encoder_learned_pos", "decoder_learned_pos", "no_token_positional_embeddings"),
    *("layernorm_embedding", "adaptive_softmax_cutoff", "adaptive_input"),
    *("no_cross_attention", "cross_self_attention", "layer_wise_attention"),
)
_OF_BOTH_SIDES = ("embed_dim", "ffn_embed_dim", "attention_heads", "normalize_before")


def find_checkpoint(path: Path) -> Path | None:
    """Return the file itself, or the checkpoint in a folder that Hugging Face did not write."""
    if path.is_file():
        return path
    found = [] if (path / "config.json").exists() else sorted(path.glob("*.pt"))
    found = [file for file in found if file.name == "checkpoint_best.pt"] or found
    if len(found) > 1:
        raise InputError(f"{path} holds several checkpoints. Name one, such as {found[0]}.")
    return found[0] if found else None


def load_fairseq(checkpoint: Path, languages: LanguagePair) -> tuple[Transformer, Recipe]:
    """Return the network, and a recipe with its shape."""
    content = read_checkpoint(checkpoint)
    settings = _settings(content)
    recipe, weights = _recipe(checkpoint, settings), renamed(_unfused(content["model"]))
    sides = (
        _vocabulary(checkpoint.parent, [language, settings.get(f"{side}_lang")])
        for side, language in (("source", languages.source), ("target", languages.target))
    )
    source, target = sides
    joint = source.pieces == target.pieces and source.stored == target.stored
    shape, vocabularies = (
        Shape.of_recipe(recipe, joint),
        Vocabularies(source, source if joint else target),
    )
    try:
        return Transformer.with_weights(shape, vocabularies, weights), recipe
    except ValueError as error:
        raise InputError(
            f"In {checkpoint}, {error}. Give a plain Transformer, and put the dictionaries that "
            "it was trained with beside it."
        ) from None


def _settings(content: Mapping[str, Any]) -> dict[str, Any]:
    """Return flat settings, from the `args` of older versions or the nested `cfg` of later ones."""

    def flat(group: object, prefix: str = "") -> dict[str, Any]:
        found = vars(group) if isinstance(group, argparse.Namespace) else group
        settings: dict[str, Any] = {}
        for key, value in found.items() if isinstance(found, dict) else ():
            settings |= flat(value, f"{key}_") if isinstance(value, dict) else {prefix + key: value}
        return settings

    groups = content.get("cfg") if isinstance(content.get("cfg"), dict) else None
    return (
        flat(groups.get("task")) | flat(groups.get("model"))
        if groups
        else flat(content.get("args"))
    )


def _recipe(checkpoint: Path, settings: Mapping[str, Any]) -> Recipe:
    if "encoder_layers" not in settings or "decoder_layers" not in settings:
        raise InputError(f"{checkpoint} is not an encoder-decoder. Give a fairseq Transformer.")
    activation = settings.get("activation_fn", "relu")
    problems = [key for key in _UNSUPPORTED if settings.get(key)]
    problems += [f"activation_fn {activation}"] if activation not in ("relu", "gelu") else []
    problems += [
        f"encoder_{key} unlike decoder_{key}"
        for key in _OF_BOTH_SIDES
        if settings.get(f"encoder_{key}", False) != settings.get(f"decoder_{key}", False)
    ]
    if problems:
        raise InputError(
            f"{checkpoint} uses {', '.join(problems)}, which cannot be imported. "
            "Give a plain Transformer with sinusoidal positions."
        )
    tied = "output" if settings.get("share_decoder_input_output_embed") else "none"
    return make_recipe(
        {
            "encoder_layers": settings["encoder_layers"],
            "decoder_layers": settings["decoder_layers"],
            "width": settings.get("encoder_embed_dim"),
            "feed_forward_width": settings.get("encoder_ffn_embed_dim"),
            "heads": settings.get("encoder_attention_heads"),
            "norm": "pre" if settings.get("encoder_normalize_before") else "post",
            "activation": activation,
            "tied_embeddings": "all" if settings.get("share_all_embeddings") else tied,
            "scale_embeddings": not settings.get("no_scale_embedding"),
            "first_position": _FIRST_POSITION,
        }
    )


def _unfused(weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Split the projections that older versions store as one."""
    current: dict[str, Tensor] = {}
    for name, weight in weights.items():
        attention, fused, kind = name.partition("in_proj_")
        if fused:
            parts = zip("qkv", weight.chunk(3), strict=True)
            current |= {f"{attention}{part}_proj.{kind}": rows for part, rows in parts}
        else:
            current[name] = weight
    return current


def _vocabulary(folder: Path, language_names: Sequence[str | None]) -> Vocabulary:
    dictionary = _file_for(folder, "dict*.txt", "a dictionary (dict.LANGUAGE.txt)", language_names)
    model = _file_for(folder, "*.model", "a SentencePiece model (*.model)", language_names)
    try:
        # Read as they are, since a piece may be any character that SentencePiece kept.
        lines = dictionary.read_bytes().decode().split("\n")
        pieces = [*_SPECIALS, *(line.split(" ")[0] for line in lines if line.strip(" \r"))]
        fillers = {number for number, piece in enumerate(pieces) if piece.startswith("madeupword")}
        stored = ListedVocabulary.pack(model.read_bytes(), pieces, fillers | {0, 1})
        return ListedVocabulary(stored, len(pieces), _END, _END, _UNKNOWN)
    except (RuntimeError, ValueError):
        raise InputError(f"{dictionary} or {model} is damaged. Copy them again.") from None


def _file_for(folder: Path, pattern: str, kind: str, languages: Sequence[str | None]) -> Path:
    found = sorted(folder.glob(pattern))
    for language in filter(None, languages):
        named = [path for path in found if best_matches(language, path.stem.split("."))]
        if len(named) == 1:
            return named[0]
    if len(found) != 1:
        raise InputError(
            f"{folder} needs {kind} for '{languages[0]}', and has {len(found)} that could be it. "
            "Put it beside the checkpoint, with the language between dots in its name."
        )
    return found[0]
