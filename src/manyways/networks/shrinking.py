"""A smaller network, made of some of a larger one's layers and of some of its vocabulary."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from torch import Tensor, nn

from manyways.models.trimmed_vocabulary import TrimmedVocabulary
from manyways.models.vocabulary import Vocabularies
from manyways.networks.interface import Network
from manyways.networks.storage import set_weights, weights_of
from manyways.networks.transformer import Transformer

STACKS = ("encoder", "decoder")
_LAYER = re.compile(r"((?:^|\.)(encoder|decoder)\.(?:block\.|layers\.)?)(\d+)\.")
_CONTRACTS = (".wo", ".fc2", ".contract")
_EXPANDS = ("wi", "wi_0", "wi_1", "fc1", "expand")
_T5_HEADS = ("q", "k", "v")
_LEAVES_A_BRANCH = (".o", ".out_proj", ".output", *_CONTRACTS)
_PIECE_NUMBERS = ("pad", "bos", "eos", "decoder_start")


class Branch(NamedTuple):
    """An attention or feed-forward block.

    Only the latter has layers that `expand`. T5's attention lists the layers that make its `heads`.
    """

    stack: str
    layer: int
    last: nn.Linear
    expand: list[nn.Linear]
    heads: list[nn.Linear]
    is_self_attention: bool


def branches_of(network: Network) -> list[Branch]:
    """In the order in which they run."""
    branches, modules = [], dict(network.named_modules())
    for name, module in modules.items():
        if (place := _LAYER.search(name)) and name.endswith(_LEAVES_A_BRANCH):
            siblings = dict(modules[name.rpartition(".")[0]].named_children())
            expand, heads = (
                [siblings[each] for each in names if each in siblings]
                for names in (_EXPANDS, _T5_HEADS)
            )
            is_self = "SelfAttention" in name
            branches.append(Branch(place[2], int(place[3]), module, expand, heads, is_self))
    return sorted(branches, key=lambda branch: STACKS.index(branch.stack))


def depth_of(network: Network, stack: str) -> int:
    return 1 + max(branch.layer for branch in branches_of(network) if branch.stack == stack)


def with_layers(network: Network, layers: Mapping[str, Sequence[int]]) -> Network:
    """For each stack, the layers to keep."""
    weights = {}
    for name, weight in weights_of(network).items():
        place = _LAYER.search(name)
        # T5's first layer holds the position biases of them all.
        if not place or "relative_attention_bias" in name:
            weights[name] = weight
        elif int(place[3]) in layers[place[2]]:
            number = layers[place[2]].index(int(place[3]))
            weights[f"{name[: place.start(3)]}{number}{name[place.end(3) :]}"] = weight
    depths = [len(layers[stack]) for stack in STACKS]
    return _rebuilt(network, weights, network.vocabularies, depths, {})


def with_pieces(network: Network, source: Sequence[int], target: Sequence[int]) -> Network:
    """Of a pretrained network. Sides that share their embeddings need the same pieces."""
    old, weights = network.vocabularies, weights_of(network)
    for name, weight in weights.items():
        if name.endswith("final_logits_bias"):
            weights[name] = weight[:, target]
        elif name.endswith(("shared.weight", "embed_tokens.weight", "lm_head.weight")):
            weights[name] = weight[source if ".encoder." in name else target]
    sides = TrimmedVocabulary.of(old.source, source), TrimmedVocabulary.of(old.target, target)
    config = json.loads(network.config_text() or "{}")
    changes = {"vocab_size": len(source), "decoder_vocab_size": len(target)}
    for key in (f"{kind}_token_id" for kind in (*_PIECE_NUMBERS, "forced_eos", "forced_bos")):
        changes[key] = target.index(config[key]) if config.get(key) in target else None  # type: ignore[assignment]
    depths = [depth_of(network, stack) for stack in STACKS]
    return _rebuilt(network, weights, Vocabularies(*sides), depths, changes)


def special_pieces(network: Network) -> set[int]:
    """Those that a pretrained network needs, whatever the text."""
    config = json.loads(network.config_text() or "{}")
    numbers = {config.get(f"{kind}_token_id") for kind in _PIECE_NUMBERS}
    for side in (network.vocabularies.source, network.vocabularies.target):
        numbers |= {side.start, side.end, side.unknown, *side.opening}
    return numbers - {None}


def rebuilt(network: Network) -> Network:
    """With a recipe or configuration that says how narrow its layers have become."""
    depths = [depth_of(network, stack) for stack in STACKS]
    return _rebuilt(network, weights_of(network), network.vocabularies, depths, {})


def resized(
    network: Network, weights: Mapping[str, Tensor], vocabularies: Vocabularies, dropout: float
) -> Network:
    sizes = {"vocab_size": len(vocabularies.source), "decoder_vocab_size": len(vocabularies.target)}
    depths = [depth_of(network, stack) for stack in STACKS]
    return _rebuilt(network, weights, vocabularies, depths, sizes, dropout)


def _rebuilt(
    network: Network,
    weights: Mapping[str, Tensor],
    vocabularies: Vocabularies,
    depths: Sequence[int],
    changes: Mapping[str, object],
    dropout: float = 0.0,
) -> Network:
    widths = [
        next(b.last.in_features for b in branches_of(network) if b.expand and b.stack == stack)
        for stack in STACKS
    ]
    shape = {"encoder_layers": depths[0], "decoder_layers": depths[1]}
    if isinstance(network, Transformer):
        recipe = network.recipe.model_copy(update=shape | {"feed_forward_width": widths[0]})
        smaller = type(network)(recipe, vocabularies)
        set_weights(smaller, weights)
        return smaller
    from manyways.networks.pretrained import restore_pretrained  # noqa: PLC0415 (slow)

    shape |= {"num_layers": depths[0], "num_hidden_layers": depths[0]}
    shape |= {"num_decoder_layers": depths[1], "d_ff": widths[0]}
    shape |= {"encoder_ffn_dim": widths[0], "decoder_ffn_dim": widths[1]}
    config = json.loads(network.config_text() or "{}")
    if (attention := branches_of(network)[0]).heads:
        shape["num_heads"] = attention.last.in_features // config["d_kv"]
    config |= {key: value for key, value in {**shape, **changes}.items() if key in config}
    copies = {name: weight.detach().clone() for name, weight in weights.items()}
    return restore_pretrained(json.dumps(config), copies, vocabularies, dropout)
