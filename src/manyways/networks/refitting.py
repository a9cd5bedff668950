"""Making up for dropped layers and neurons by least squares, before any training.

Branch by branch, the last linear layer is fitted so that the student's states become what its
next branch used to read in the teacher. That costs a few forward passes over a few hundred
sentences, and spares much of the training that a network with holes in it would need.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress

import torch
from torch import Tensor, nn

from manyways.networks.interface import Network
from manyways.networks.shrinking import Branch, branches_of, rebuilt, with_layers
from manyways.networks.transformer import Transformer
from manyways.ragged import Ragged

# The pull towards the teacher's own weights, as a share of an input's mean energy.
RIDGE = 0.01

Batches = Sequence[tuple[Ragged, Ragged]]
Listener = Callable[[Tensor, Tensor], None]


class _EnoughError(Exception):
    """Ends a forward pass whose later layers are of no interest."""


def _listen(
    network: Network, batches: Batches, listeners: Sequence[tuple[nn.Module, Listener]]
) -> None:
    """Each gets its layer's input and output, a row for each token. The last ends the pass."""

    def hook(listener: Listener, is_last: bool) -> Callable[..., None]:
        def call(_: nn.Module, inputs: tuple[Tensor], output: Tensor) -> None:
            listener(inputs[0].flatten(0, -2), output.flatten(0, -2))
            if is_last:
                raise _EnoughError

        return call

    with ExitStack() as hooks:
        for number, (layer, listener) in enumerate(listeners, 1):
            hooks.enter_context(
                layer.register_forward_hook(hook(listener, number == len(listeners)))
            )
        for batch in batches:
            with suppress(_EnoughError):
                network(*batch)


def _outputs(network: Network, batches: Batches, branches: Sequence[Branch]) -> list[Tensor]:
    found: list[list[Tensor]] = [[] for _ in branches]
    listeners = [
        (branch.last, lambda _, output, own=own: own.append(output.clone()))  # type: ignore[misc]
        for branch, own in zip(branches, found, strict=True)
    ]
    _listen(network, batches, listeners)
    return [torch.cat(found.pop(0)) for _ in branches]


def _inputs(network: Network, batches: Batches, branch: Branch) -> Tensor:
    found: list[Tensor] = []
    _listen(network, batches, [(branch.last, lambda inputs, _: found.append(inputs))])
    return torch.cat(found)


@torch.no_grad()
def shrunk(
    teacher: Network, layers: Mapping[str, Sequence[int]], width: int, batches: Batches
) -> Network:
    """With only these layers of each stack, and at most `width` neurons in each."""
    student = with_layers(teacher.eval(), layers).to(teacher.device).eval()
    for stack, kept in layers.items():
        taught = [branch for branch in branches_of(teacher) if branch.stack == stack]
        own = [branch for branch in branches_of(student) if branch.stack == stack]
        origins = [number for number, branch in enumerate(taught) if branch.layer in kept]
        wanted, added = _outputs(teacher, batches, taught), torch.zeros(())
        ends = [*origins[1:], len(taught)]
        is_changed = stack == "decoder"
        for branch, origin, end in zip(own, origins, ends, strict=True):
            total = sum(wanted[:end], torch.zeros(()))
            is_changed |= end > origin + 1 or (
                bool(branch.expand) and branch.last.in_features > width
            )
            is_changed |= kept[0] > 0
            if not is_changed:
                added = total
            elif _adds_up(teacher):
                # The norm that follows makes a token's error relative to its size.
                sizes = total.norm(dim=1, keepdim=True).clamp(min=1e-6)
                inputs = _inputs(student, batches, branch)
                added = added + _fit(branch, inputs, total - added, 1 / sizes, width)
            else:
                inputs = _inputs(student, batches, branch)
                _fit(branch, inputs, wanted[origin], torch.ones(()), width)
    return rebuilt(student)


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
    return last(inputs[:, kept])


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
