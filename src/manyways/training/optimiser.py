"""Turning gradients into new weights, in float32 or with a bfloat16 working copy."""

import copy
import math
from collections.abc import Mapping

import torch
from torch import Tensor, nn

from manyways.models.recipe import Recipe
from manyways.networks.interface import Network
from manyways.training.muon import Muon

ADAM_BETAS = (0.9, 0.98)


def _typical_size(weight: Tensor) -> float:
    return max(weight.detach().square().mean().sqrt().item(), 0.01)


class Optimiser:
    """`worker` runs the forward and backward passes; `network` keeps the float32 weights.

    Autocast would convert the weights again at every use, and keep activations in float32.
    """

    def __init__(self, network: Network, recipe: Recipe, dtype: torch.dtype) -> None:
        if recipe.freeze_embeddings:
            network.output_layer()[0].requires_grad_(False)
            for module in network.modules():
                if isinstance(module, nn.Embedding):
                    module.requires_grad_(False)
        self.network, self.clip_norm = network, recipe.clip_norm
        self.worker = network if dtype == torch.float32 else copy.deepcopy(network).to(dtype)
        self.trained = {name: p for name, p in network.named_parameters() if p.requires_grad}
        self._working = [p for p in self.worker.parameters() if p.requires_grad]

        rate, decay = recipe.learning_rate, recipe.weight_decay
        hidden = network.hidden_matrices() if recipe.optimiser == "muon" else []
        rest = [p for p in self.trained.values() if not any(p is matrix for matrix in hidden)]
        groups = [{"params": rest}]
        if recipe.relative_rates:
            groups = [{"params": [p], "size": _typical_size(p)} for p in rest]  # type: ignore[dict-item]
        self._methods: list[torch.optim.Optimizer] = [
            torch.optim.AdamW(groups, rate, ADAM_BETAS, weight_decay=decay, fused=True)
        ]
        if hidden:
            self._methods.append(Muon(hidden, rate, decay, dtype))

    @torch.no_grad()
    def step(self, rate: float, tokens: int) -> bool:
        """Apply the summed gradients of `tokens` targets, unless they are not finite."""
        weights = list(self.trained.values())
        gradients = [
            torch.zeros_like(weight) if working.grad is None else working.grad.float()
            for weight, working in zip(weights, self._working, strict=True)
        ]
        norm = float(nn.utils.get_total_norm(gradients)) / tokens
        if not math.isfinite(norm):
            return False
        clipping = self.clip_norm / norm if 0 < self.clip_norm < norm else 1.0
        for weight, gradient in zip(weights, gradients, strict=True):
            weight.grad = gradient.mul_(clipping / tokens)
        for method in self._methods:
            for group in method.param_groups:
                group["lr"] = rate * group.get("size", 1)
            method.step()
        for weight in (*weights, *self._working):
            weight.grad = None
        self.refresh_worker()
        return True

    @torch.no_grad()
    def refresh_worker(self) -> None:
        if self.worker is not self.network:
            for working, weight in zip(self._working, self.trained.values(), strict=True):
                working.copy_(weight)

    def moments(self) -> dict[str, Tensor]:
        return {
            f"{name}/{key}": value
            for method in self._methods
            for name, weight in self.trained.items()
            for key, value in method.state.get(weight, {}).items()
        }

    def set_moments(self, moments: Mapping[str, Tensor]) -> None:
        owners = {
            id(p): method
            for method in self._methods
            for group in method.param_groups
            for p in group["params"]
        }
        for full_name, value in moments.items():
            name, key = full_name.split("/")
            weight = self.trained[name]
            owners[id(weight)].state[weight][key] = value.to(weight.device, copy=True)
