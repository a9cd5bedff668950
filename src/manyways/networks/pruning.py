"""Pruning feed-forward neurons and attention heads, and making up for them by least squares.

Branch by branch, the last linear layer is fitted so that the states become what they were before.
That costs two forward passes over a few hundred sentences, and loses little.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor, nn

from manyways.networks.layers import Attention, FeedForward, SelfAttention
from manyways.networks.transformer import Transformer
from manyways.ragged import Ragged

STACKS = ("encoder", "decoder")
# The pull towards the old weights, as a share of an input's mean energy.
RIDGE = 0.01

Hook = Callable[[Tensor, Tensor], Tensor]


class Branch(NamedTuple):
    """An attention or feed-forward block: its `last` linear layer, and those that feed it."""

    stack: str
    module: nn.Module
    last: nn.Linear
    first: list[nn.Linear]


def branches_of(network: Transformer) -> list[Branch]:
    """Return the branches in the order in which they run."""
    branches = []
    for stack in STACKS:
        for module in network.get_submodule(stack).modules():
            if isinstance(module, Attention | FeedForward):
                last = module.output if isinstance(module, Attention) else module.contract
                linears = (each for each in module.children() if isinstance(each, nn.Linear))
                branches.append(Branch(stack, module, last, [e for e in linears if e is not last]))
    return branches


@torch.no_grad()
def pruned(
    network: Transformer, width: int, heads: int, batch: tuple[Ragged, Ragged]
) -> Transformer:
    """Keep at most `width` neurons and `heads` heads in each layer. This uses up `network`."""
    branches, old = branches_of(network.eval()), network.shape
    shape = old.replace(
        feed_forward_width=min(width, old.feed_forward_width), heads=min(heads, old.heads)
    )
    if shape == old:
        return network
    stacks = {name: _Stack(old.norm == "pre", width) for name in STACKS}
    grams: dict[nn.Module, Tensor] | None = {} if heads < old.heads else None
    _run(network, batch, {b.last: partial(stacks[b.stack].note, grams, b) for b in branches})
    kept = _best_heads(network, branches, grams, heads) if grams else {}
    _run(network, batch, {b.last: partial(stacks[b.stack].refit, kept, b) for b in branches})
    for branch in branches:
        inputs = kept.get(branch.last)
        for layer in branch.first if inputs is not None else ():
            for name, own in layer.named_parameters():
                by_part = own.unflatten(0, (getattr(layer, "parts", 1), -1))
                setattr(layer, name, nn.Parameter(by_part[:, inputs].flatten(0, 1)))
    weights = network.weights()
    if old.positions == "relative" and heads < old.heads:
        for stack in STACKS:
            inputs = kept[next(branch.last for branch in branches if branch.stack == stack)]
            name = f"{stack}_input.positions.weight"
            weights[name] = weights[name][:, inputs[:: old.head_width] // old.head_width]
    return type(network).with_weights(shape, network.vocabularies, weights)


def _run(
    network: Transformer, batch: tuple[Ragged, Ragged], hooks: Mapping[nn.Linear, Hook]
) -> None:
    """Run the batch. Each hook gets its layer's input and output, and gives the output."""
    with ExitStack() as stack:
        for layer, hook in hooks.items():
            stack.enter_context(layer.register_forward_hook(partial(_call, hook)))
        network(*batch)


def _call(hook: Hook, _: nn.Module, inputs: tuple[Tensor], output: Tensor) -> Tensor:
    return hook(inputs[0], output)


class _Stack:
    """What each branch used to add, and the sums so far of the old and the new branches."""

    def __init__(self, adds_up: bool, width: int) -> None:
        self.adds_up, self.width = adds_up, width
        self.wanted: list[Tensor] = []
        self.total = self.added = torch.zeros(())

    def note(
        self, grams: dict[nn.Module, Tensor] | None, branch: Branch, inputs: Tensor, output: Tensor
    ) -> Tensor:
        """Record the branch's output, and fill any `grams` for choosing heads."""
        self.total = (self.total if self.adds_up else 0) + output
        self.wanted.append(self.total)
        if grams is not None and isinstance(branch.module, Attention):
            grams[branch.last] = _gram(inputs * self._weights(self.total))[0]
        return output

    def refit(
        self, kept: dict[nn.Module, Tensor], branch: Branch, inputs: Tensor, _output: Tensor
    ) -> Tensor:
        wanted = self.wanted.pop(0)
        output = _fit(branch, inputs, wanted - self.added, self._weights(wanted), kept, self.width)
        if self.adds_up:
            self.added = self.added + output
        return output

    def _weights(self, total: Tensor) -> Tensor:
        """Weigh each token's error by its size, as the norm that follows does."""
        return (
            1 / total.norm(dim=1, keepdim=True).clamp(min=1e-6) if self.adds_up else torch.ones(())
        )


def _best_heads(
    network: Transformer, branches: Sequence[Branch], grams: Mapping[nn.Module, Tensor], count: int
) -> dict[nn.Module, Tensor]:
    """Return, for the last layer of each attention branch, the inputs that its best heads give.

    A stack's self-attention layers may share position biases, and so keep the same heads.
    """
    groups = defaultdict(list)
    for stack, module, last, _ in branches:
        if last in grams:
            groups[stack if isinstance(module, SelfAttention) else last].append(last)
    kept: dict[nn.Module, Tensor] = {}
    for layers in groups.values():
        inputs = torch.arange(layers[0].in_features, device=network.device)
        inputs = inputs.view(network.shape.heads, -1)
        while len(inputs) > count:
            costs = torch.stack([_costs(layer, grams[layer], inputs) for layer in layers]).sum(0)
            inputs = inputs[torch.arange(len(inputs), device=costs.device) != costs.argmin()]
        kept |= dict.fromkeys(layers, inputs.flatten())
    return kept


def _costs(layer: nn.Linear, gram: Tensor, inputs: Tensor) -> Tensor:
    """Return the error that each head's loss adds, after the others have made up for it."""
    gram, (heads, size) = gram[inputs.flatten()].double(), inputs.shape
    inverse = torch.linalg.inv(gram[:, inputs.flatten()])
    weights = (inverse @ gram @ layer.weight.T.double()).view(heads, size, -1)
    blocks = inverse.view(heads, size, heads, size).diagonal(dim1=0, dim2=2).permute(2, 0, 1)
    return (weights * torch.linalg.solve(blocks, weights)).sum((1, 2))


def _gram(inputs: Tensor) -> tuple[Tensor, Tensor]:
    """Return the Gram matrix with a ridge on its diagonal, and that ridge."""
    gram = inputs.T @ inputs
    ridge = RIDGE * gram.diagonal().mean().clamp(min=1e-12)
    gram.diagonal().add_(ridge)
    return gram, ridge


def _fit(
    branch: Branch,
    inputs: Tensor,
    wanted: Tensor,
    weights: Tensor,
    kept: dict[nn.Module, Tensor],
    width: int,
) -> Tensor:
    """Refit the last layer to its `kept` inputs, choosing any neurons, and return its outputs."""
    last, bias = branch.last, 0 if branch.last.bias is None else branch.last.bias
    weighted = inputs * weights
    gram, ridge = _gram(weighted)
    products = weighted.T @ ((wanted - bias) * weights) + ridge * last.weight.T
    if isinstance(branch.module, FeedForward) and last.in_features > width:
        kept[last] = _most_useful(gram, products, width)
    own = kept.get(last, torch.arange(last.in_features, device=inputs.device))
    solved = torch.linalg.solve(gram[own][:, own].double(), products[own].double())
    last.weight = nn.Parameter(solved.T.float().contiguous())
    return nn.functional.linear(inputs[:, own], last.weight, last.bias)


def _most_useful(gram: Tensor, products: Tensor, count: int) -> Tensor:
    """Choose, one after another, the input that explains most of what the earlier ones leave."""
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
