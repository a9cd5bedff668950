"""Dropping most neurons of the feed-forward layers, and making up for them by least squares.

Branch by branch, the last linear layer is fitted so that the states become what they were before.
That costs two forward passes over a few hundred sentences, and loses little.
"""

import json
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import partial

import torch
from torch import Tensor, nn

from manyways.networks.interface import Network
from manyways.networks.shrinking import STACKS, Branch, branches_of, rebuilt
from manyways.networks.transformer import Transformer
from manyways.ragged import Ragged

# The pull towards the old weights, as a share of an input's mean energy.
RIDGE = 0.01

Hook = Callable[[Tensor, Tensor], Tensor]


def _run(network: Network, batch: tuple[Ragged, Ragged], hooks: Mapping[nn.Module, Hook]) -> None:
    """Each hook gets its layer's input and output, a row for each token, and gives the output."""

    def call(layer: nn.Module, inputs: tuple[Tensor], output: Tensor) -> Tensor:
        return hooks[layer](inputs[0].flatten(0, -2), output.flatten(0, -2)).view_as(output)

    with ExitStack() as stack:
        for layer in hooks:
            stack.enter_context(layer.register_forward_hook(call))
        network(*batch)


class _Stack:
    """What each branch used to add, and the sums so far of the old and the new branches."""

    def __init__(self, adds_up: bool, width: int) -> None:
        self.adds_up, self.width = adds_up, width
        self.taught: list[Tensor] = []
        self.wanted = self.added = torch.zeros(())

    def note(self, _inputs: Tensor, output: Tensor) -> Tensor:
        self.taught.append(output.clone())
        return output

    def refit(self, branch: Branch, inputs: Tensor, _output: Tensor) -> Tensor:
        taught = self.taught.pop(0)
        if not self.adds_up:
            return _fit(branch, inputs, taught, torch.ones(()), self.width)
        self.wanted = self.wanted + taught
        # The norm that follows makes a token's error relative to its size.
        weights = 1 / self.wanted.norm(dim=1, keepdim=True).clamp(min=1e-6)
        output = _fit(branch, inputs, self.wanted - self.added, weights, self.width)
        self.added = self.added + output
        return output


@torch.no_grad()
def narrowed(network: Network, width: int, batch: tuple[Ragged, Ragged]) -> Network:
    """With at most `width` neurons in each layer. It uses up the network that it is given."""
    branches = branches_of(network.eval())
    if all(branch.last.in_features <= width for branch in branches if branch.expand):
        return network
    stacks = {name: _Stack(_adds_up(network), width) for name in STACKS}
    _run(network, batch, {b.last: stacks[b.stack].note for b in branches})
    _run(network, batch, {b.last: partial(stacks[b.stack].refit, b) for b in branches})
    return rebuilt(network)


def _adds_up(network: Network) -> bool:
    """Whether a stack's states are the plain sum of its branches, with no norm between them."""
    if isinstance(network, Transformer):
        return network.recipe.norm == "pre"
    return json.loads(network.config_text() or "{}")["model_type"] not in ("bart", "marian")


def _fit(branch: Branch, inputs: Tensor, wanted: Tensor, weights: Tensor, width: int) -> Tensor:
    """Returns the branch's new outputs."""
    last, bias = branch.last, 0 if branch.last.bias is None else branch.last.bias
    weighted = inputs * weights
    gram, products = weighted.T @ weighted, weighted.T @ ((wanted - bias) * weights)
    ridge = RIDGE * gram.diagonal().mean().clamp(min=1e-12)
    gram.diagonal().add_(ridge)
    products += ridge * last.weight.T
    kept = torch.arange(last.in_features, device=inputs.device)
    if branch.expand and last.in_features > width:
        kept = _most_useful(gram, products, width)
        for layer in branch.expand:
            layer.weight, layer.out_features = nn.Parameter(layer.weight[kept]), width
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
