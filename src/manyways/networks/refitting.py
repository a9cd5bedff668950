"""Dropping feed-forward neurons and attention heads, and making up for them by least squares.

Branch by branch, the last linear layer is fitted so that the states become what they were before.
That costs two forward passes over a few hundred sentences, and loses little.
"""

import json
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import partial

import torch
from torch import Tensor, nn

from manyways.networks.heads import best_heads, cut_position_biases, droppable_heads
from manyways.networks.interface import Network
from manyways.networks.shrinking import STACKS, Branch, branches_of, rebuilt
from manyways.networks.transformer import Transformer
from manyways.ragged import Ragged

# The pull towards the old weights, as a share of an input's mean energy.
RIDGE = 0.01

Hook = Callable[[Tensor, Tensor], Tensor]


def _run(network: Network, batch: tuple[Ragged, Ragged], hooks: Mapping[nn.Linear, Hook]) -> None:
    """Each hook gets its layer's input and output, a row for each token, and gives the output."""

    def call(layer: nn.Linear, inputs: tuple[Tensor], output: Tensor) -> Tensor:
        return hooks[layer](inputs[0].flatten(0, -2), output.flatten(0, -2)).view_as(output)

    with ExitStack() as stack:
        for layer in hooks:
            stack.enter_context(layer.register_forward_hook(call))
        network(*batch)


class _Stack:
    """What each branch used to add, and the sums so far of the old and the new branches."""

    def __init__(self, adds_up: bool, width: int) -> None:
        self.adds_up, self.width = adds_up, width
        self.wanted: list[Tensor] = []
        self.total = self.added = torch.zeros(())

    def note(
        self, grams: dict[nn.Module, Tensor] | None, branch: Branch, inputs: Tensor, output: Tensor
    ) -> Tensor:
        self.total = (self.total if self.adds_up else 0) + output
        self.wanted.append(self.total)
        if branch.heads and grams is not None:
            grams[branch.last] = _gram(inputs * self._weights(self.total))[0]
        return output

    def refit(self, kept: Tensor | None, branch: Branch, inputs: Tensor, _output: Tensor) -> Tensor:
        wanted = self.wanted.pop(0)
        output = _fit(branch, inputs, wanted - self.added, self._weights(wanted), kept, self.width)
        if self.adds_up:
            self.added = self.added + output
        return output

    def _weights(self, total: Tensor) -> Tensor:
        """The norm that follows makes a token's error relative to its size."""
        return (
            1 / total.norm(dim=1, keepdim=True).clamp(min=1e-6) if self.adds_up else torch.ones(())
        )


@torch.no_grad()
def narrowed(network: Network, width: int, heads: int, batch: tuple[Ragged, Ragged]) -> Network:
    """With at most `width` neurons in a layer, and in T5 `heads` heads. It uses up `network`."""
    branches = branches_of(network.eval())
    drops_heads = droppable_heads(network.config_text()) > heads
    if not drops_heads and all(b.last.in_features <= width for b in branches if b.expand):
        return network
    stacks = {name: _Stack(_adds_up(network), width) for name in STACKS}
    grams: dict[nn.Module, Tensor] = {}
    wanted = grams if drops_heads else None
    _run(network, batch, {b.last: partial(stacks[b.stack].note, wanted, b) for b in branches})
    kept = best_heads(network, branches, grams, heads) if drops_heads else {}
    hooks = {b.last: partial(stacks[b.stack].refit, kept.get(b.last), b) for b in branches}
    _run(network, batch, hooks)
    if drops_heads:
        cut_position_biases(network, kept)
    return rebuilt(network)


def _adds_up(network: Network) -> bool:
    """Whether a stack's states are the plain sum of its branches, with no norm between them."""
    if isinstance(network, Transformer):
        return network.recipe.norm == "pre"
    return json.loads(network.config_text() or "{}")["model_type"] not in ("bart", "marian")


def _gram(inputs: Tensor) -> tuple[Tensor, Tensor]:
    """With the ridge on its diagonal, and that ridge."""
    gram = inputs.T @ inputs
    ridge = RIDGE * gram.diagonal().mean().clamp(min=1e-12)
    gram.diagonal().add_(ridge)
    return gram, ridge


def _fit(
    branch: Branch, inputs: Tensor, wanted: Tensor, weights: Tensor, kept: Tensor | None, width: int
) -> Tensor:
    """Returns the branch's new outputs. `kept` are its inputs that stay, if they are chosen."""
    last, bias = branch.last, 0 if branch.last.bias is None else branch.last.bias
    weighted = inputs * weights
    gram, ridge = _gram(weighted)
    products = weighted.T @ ((wanted - bias) * weights) + ridge * last.weight.T
    if branch.expand and last.in_features > width:
        kept = _most_useful(gram, products, width)
    elif kept is None:
        kept = torch.arange(last.in_features, device=inputs.device)
    for layer in (*branch.expand, *branch.heads):
        layer.weight, layer.out_features = nn.Parameter(layer.weight[kept]), len(kept)
        if layer.bias is not None:
            layer.bias = nn.Parameter(layer.bias[kept])
    solved = torch.linalg.solve(gram[kept][:, kept].double(), products[kept].double())
    last.weight, last.in_features = nn.Parameter(solved.T.float().contiguous()), len(kept)
    return nn.functional.linear(inputs[:, kept], last.weight, last.bias)


def _most_useful(gram: Tensor, products: Tensor, count: int) -> Tensor:
    """One after another, the input that explains most of what the earlier ones leave."""
    energy, products = gram.diagonal().clone(), products.clone()
    factors, free = gram.new_zeros(count, len(gram)), torch.ones_like(energy, dtype=torch.bool)
    for step in range(count):
        gains = products.norm(dim=1) ** 2 / energy.clamp(min=1e-12)
        best = int(gains.masked_fill(~free, -1).argmax())
        size = energy[best].clamp(min=1e-12).sqrt()
        factors[step] = factor = (gram[best] - factors[:step, best] @ factors[:step]) / size
        products.addr_(factor, products[best] / size, alpha=-1)
        energy -= factor**2
        free[best] = False
    return (~free).nonzero()[:, 0]
