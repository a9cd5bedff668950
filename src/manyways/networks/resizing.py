"""A network made of another's weights: with fewer layers, or with other pieces."""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from manyways.models.language_tags import tags_of
from manyways.models.shape import Shape
from manyways.models.trimmed_vocabulary import trimmed
from manyways.models.vocabulary import SentencePieceVocabulary, Vocabularies
from manyways.networks.transformer import Transformer

_LAYER = re.compile(r"(encoder|decoder)\.(\d+)(\..*)")
# New rows start among the old, but closer to their mean, so that they disturb little.
_SPREAD = 0.5
PLACEHOLDER_LETTERS = "XYZQ"


def with_layers(
    network: Transformer, encoder: Sequence[int], decoder: Sequence[int]
) -> Transformer:
    """Keep only these layers of each stack."""
    weights, kept = {}, {"encoder": encoder, "decoder": decoder}
    for name, weight in network.weights().items():
        if not (place := _LAYER.match(name)):
            weights[name] = weight
        elif int(place[2]) in (layers := kept[place[1]]):
            weights[f"{place[1]}.{layers.index(int(place[2]))}{place[3]}"] = weight
    shape = network.shape.replace(encoder_layers=len(encoder), decoder_layers=len(decoder))
    return type(network).with_weights(shape, network.vocabularies, weights)


def with_pieces(network: Transformer, source: Sequence[int], target: Sequence[int]) -> Transformer:
    """Keep only these pieces, in order. Sides that share their embeddings need the same ones."""
    old = network.vocabularies
    new, inherited = trimmed(old.source, source), None
    if isinstance(new, SentencePieceVocabulary) and network.shape.inherited_pieces:
        inherited = bisect_left(source, network.shape.inherited_pieces)
    return _with_rows(
        network,
        network.shape.replace(inherited_pieces=inherited),
        Vocabularies(new, new if old.joint and source == target else trimmed(old.target, target)),
        lambda rows, is_source: rows[source if is_source else target],
    )


def with_one_input_table(network: Transformer, is_source_piece: np.ndarray) -> Transformer:
    """Tie a joint vocabulary's two input tables. Each piece keeps the row of the side named."""
    weights, from_source = network.weights(), torch.from_numpy(is_source_piece).to(network.device)
    weights["target_embeddings.weight"] = torch.where(
        from_source[:, None], network.source_embeddings.weight, network.target_embeddings.weight
    )
    shape = network.shape.replace(tied_embeddings="inputs")
    return type(network).with_weights(shape, network.vocabularies, weights)


def with_new_pieces(network: Transformer, new: Vocabularies, seed: int) -> Transformer:
    """Add rows for the pieces with which these vocabularies end.

    A language's tag starts as the mean of the others, and a placeholder as a capital letter, which
    a network copies as it would a name.
    """
    random = torch.Generator().manual_seed(seed)

    def longer(rows: Tensor, is_source: bool) -> Tensor:
        side, old = new.source if is_source else new.target, len(rows)
        noise = torch.randn(len(side) - old, *rows.shape[1:], generator=random)
        rows = torch.cat([rows, rows.mean(0) + _SPREAD * rows.std(0) * noise])
        tags = torch.tensor(list(tags_of(side).values()), dtype=torch.int64)
        rows[tags[tags >= old]] = rows[tags[tags < old]].mean(0)
        for number, letter in zip(side.placeholders, PLACEHOLDER_LETTERS, strict=False):
            if number >= old and (own := side.ids.get(f"▁{letter}", side.ids.get(letter))):
                rows[number] = rows[own]
        return rows

    sizes = len(network.vocabularies.source), len(network.vocabularies.target)
    shape = network.shape.replace(inherited_pieces=network.shape.inherited_pieces or min(sizes))
    return _with_rows(network, shape, new, longer)


@torch.no_grad()
def _with_rows(
    network: Transformer,
    shape: Shape,
    vocabularies: Vocabularies,
    change: Callable[[Tensor, bool], Tensor],
) -> Transformer:
    """Change each tensor that has a row for each piece, given whether it is the source's."""
    weights = network.weights()
    for name, rows in weights.items():
        if name.endswith(("_embeddings.weight", "output_bias")):
            weights[name] = change(rows, name.startswith("source"))
    return type(network).with_weights(shape, vocabularies, weights)
