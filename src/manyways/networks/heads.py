"""Which attention heads a smaller T5 keeps. In other networks, the heads must fill the width."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from manyways.networks.interface import Network
from manyways.networks.shrinking import Branch


def droppable_heads(config_text: str | None) -> int:
    """The heads in each layer, or 0 if the network cannot do with fewer."""
    config = json.loads(config_text or "{}")
    return config["num_heads"] if config.get("model_type") in ("t5", "mt5") else 0


def best_heads(
    network: Network, branches: Sequence[Branch], grams: Mapping[nn.Module, Tensor], count: int
) -> dict[nn.Module, Tensor]:
    """For the last layer of each attention branch, the inputs that its best heads give.

    `grams` are of those inputs. The self-attention layers of a stack share their position biases,
    and so must keep the same heads.
    """
    heads, groups = droppable_heads(network.config_text()), defaultdict(list)
    for branch in branches:
        if branch.heads:
            groups[branch.stack if branch.is_self_attention else branch.last].append(branch.last)
    kept: dict[nn.Module, Tensor] = {}
    for layers in groups.values():
        inputs = torch.arange(layers[0].in_features, device=network.device).view(heads, -1)
        while len(inputs) > count:
            costs = torch.stack([_costs(layer, grams[layer], inputs) for layer in layers]).sum(0)
            inputs = inputs[torch.arange(len(inputs), device=costs.device) != costs.argmin()]
        kept |= dict.fromkeys(layers, inputs.flatten())
    return kept


def _costs(layer: nn.Linear, gram: Tensor, inputs: Tensor) -> Tensor:
    """The error that each head's loss adds, after the others have made up for it."""
    gram, (heads, size) = gram[inputs.flatten()].double(), inputs.shape
    inverse = torch.linalg.inv(gram[:, inputs.flatten()])
    weights = (inverse @ gram @ layer.weight.T.double()).view(heads, size, -1)
    blocks = inverse.view(heads, size, heads, size).diagonal(dim1=0, dim2=2).permute(2, 0, 1)
    return (weights * torch.linalg.solve(blocks, weights)).sum((1, 2))


def cut_position_biases(network: Network, kept: Mapping[nn.Module, Tensor]) -> None:
    attention: Any
    for attention in network.modules():
        if biases := getattr(attention, "relative_attention_bias", None):
            size = attention.key_value_proj_dim
            biases.weight = nn.Parameter(biases.weight[:, kept[attention.o][::size] // size])
