"""Turning gradients into new weights, in float32 or with a bfloat16 working copy."""

import copy
import math
from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn

from manyways.models.recipe import Recipe
from manyways.networks.layers import FusedLinear
from manyways.networks.transformer import Transformer
from manyways.training.muon import Muon

ADAM_BETAS = (0.9, 0.98)


def _typical_size(weight: Tensor) -> float:
    return max(weight.detach().square().mean().sqrt().item(), 0.01)


class Optimiser:
    """`worker` runs the forward and backward passes; `network` keeps the float32 weights.

    Autocast would convert the weights again at every use, and keep activations in float32.
    """

    def __init__(self, network: Transformer, recipe: Recipe, dtype: torch.dtype) -> None:
        if recipe.freeze_embeddings:
            for module in network.modules():
                if isinstance(module, nn.Embedding):
                    module.requires_grad_(False)
        self.network, self.clip_norm = network, recipe.clip_norm
        self.worker = network if dtype == torch.float32 else copy.deepcopy(network).to(dtype)
        self.trained = {name: p for name, p in network.named_parameters() if p.requires_grad}
        self._working = [p for p in self.worker.parameters() if p.requires_grad]

        rate, decay = recipe.learning_rate, recipe.weight_decay
        hidden = network.hidden_matrices() if recipe.optimiser == "muon" else []
        # The tensors that the methods update are views of the weights. A fused projection is cut
        # into its parts where rates are relative, since T5's queries are far smaller than its keys.
        parts = {id(m.weight): m.parts for m in network.modules() if isinstance(m, FusedLinear)}
        self._views: dict[str, tuple[Tensor, ...]] = {}
        groups: list[dict[str, Any]] = []
        matrices: list[Tensor] = []
        for name, weight in self.trained.items():
            is_hidden = any(weight is matrix for matrix in hidden)
            count = parts.get(id(weight), 1) if recipe.relative_rates and not is_hidden else 1
            views = self._views[name] = weight.detach().chunk(count)
            if is_hidden:
                matrices += views
            else:
                groups += [{"params": [view], "size": _typical_size(view)} for view in views]
        if not recipe.relative_rates:
            groups = [{"params": [group["params"][0] for group in groups]}]
        self._methods: list[torch.optim.Optimizer] = [
            torch.optim.AdamW(groups, rate, ADAM_BETAS, weight_decay=decay, fused=True)
        ]
        if hidden:
            self._methods.append(Muon(matrices, rate, decay, dtype))
        self._owners = {
            id(view): method
            for method in self._methods
            for group in method.param_groups
            for view in group["params"]
        }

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
        for views, gradient in zip(self._views.values(), gradients, strict=True):
            for view, part in zip(
                views, gradient.mul_(clipping / tokens).chunk(len(views)), strict=True
            ):
                view.grad = part
        for method in self._methods:
            for group in method.param_groups:
                group["lr"] = rate * group.get("size", 1)
            method.step()
            method.zero_grad()
        self.worker.zero_grad()
        self.refresh_worker()
        return True

    @torch.no_grad()
    def refresh_worker(self) -> None:
        if self.worker is not self.network:
            for working, weight in zip(self._working, self.trained.values(), strict=True):
                working.copy_(weight)

    def _states(self, name: str) -> list[dict[str, Tensor]]:
        """Return the state of each view of this weight."""
        return [self._owners[id(view)].state[view] for view in self._views[name]]

    def moments(self) -> dict[str, Tensor]:
        moments = {}
        for name in self.trained:
            first, *others = self._states(name)
            for key, value in first.items():
                parts = [value, *(state[key] for state in others)]
                moments[f"{name}/{key}"] = torch.cat(parts) if others and value.ndim else value
        return moments

    def set_moments(self, moments: Mapping[str, Tensor]) -> None:
        for full_name, value in moments.items():
            name, key = full_name.split("/")
            states = self._states(name) if name in self.trained else []
            for number, state in enumerate(states):
                part = value.chunk(len(states))[number] if value.ndim else value
                state[key] = part.to(self.network.device, copy=True)
