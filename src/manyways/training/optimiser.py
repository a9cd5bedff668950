"""Turning gradients into new weights, in float32 or with a bfloat16 working copy."""

import copy
import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from manyways.models.recipe import Recipe
from manyways.networks.layers import FusedLinear
from manyways.networks.transformer import Transformer
from manyways.training.muon import Muon

ADAM_BETAS = (0.9, 0.98)


class _Part(NamedTuple):
    """Some rows of a weight, which are updated at one rate. `view` shares the weight's memory."""

    name: str
    rows: slice
    view: Tensor
    working: Tensor


class Optimiser:
    """Updates `network`'s float32 weights by the gradients of `worker`, its working copy.

    Autocast would convert the weights again at every use, and keep activations in float32.
    """

    def __init__(self, network: Transformer, recipe: Recipe, dtype: torch.dtype) -> None:
        if recipe.freeze_embeddings:
            network.freeze_embeddings()
        if recipe.freeze_decoder and network.shape.knows_target:
            network.freeze_decoder()
        self.network, self.clip_norm = network, recipe.clip_norm
        self.worker = network if dtype == torch.float32 else copy.deepcopy(network).to(dtype)
        self.trained = {name: p for name, p in network.named_parameters() if p.requires_grad}
        hidden = network.hidden_matrices() if recipe.optimiser == "muon" else []
        self._parts: list[_Part] = []
        groups: dict[float, list[Tensor]] = {}
        matrices = []
        for name, weight in self.trained.items():
            is_hidden = any(weight is matrix for matrix in hidden)
            for rows in _rows(network, name, splits=recipe.relative_rates and not is_hidden):
                view = weight.detach()[rows]
                self._parts.append(_Part(name, rows, view, self.worker.get_parameter(name)))
                if is_hidden:
                    matrices.append(view)
                else:
                    groups.setdefault(_rate_factor(name, view, recipe), []).append(view)
        rate, decay = recipe.learning_rate, recipe.weight_decay
        adam: list[dict[str, Any]] = [{"params": own, "size": size} for size, own in groups.items()]
        self._methods: list[torch.optim.Optimizer] = [
            torch.optim.AdamW(adam, rate, ADAM_BETAS, weight_decay=decay, fused=True)
        ]
        if matrices:
            self._methods.append(Muon(matrices, rate, decay, dtype))
        self._states = {
            id(view): method.state[view]
            for method in self._methods
            for group in method.param_groups
            for view in group["params"]
        }

    @torch.no_grad()
    def step(self, rate: float, tokens: int) -> bool:
        """Apply the summed gradients of `tokens` targets, unless they are not finite."""
        gradients = [
            torch.zeros_like(view) if working.grad is None else working.grad[rows].float()
            for _, rows, view, working in self._parts
        ]
        self.worker.zero_grad()
        norm = float(nn.utils.get_total_norm(gradients)) / tokens
        if not math.isfinite(norm):
            return False
        clipping = self.clip_norm / norm if 0 < self.clip_norm < norm else 1.0
        for part, gradient in zip(self._parts, gradients, strict=True):
            part.view.grad = gradient.mul_(clipping / tokens)
        for method in self._methods:
            for group in method.param_groups:
                group["lr"] = rate * group.get("size", 1)
            method.step()
            method.zero_grad()
        self.refresh_worker()
        return True

    @torch.no_grad()
    def refresh_worker(self) -> None:
        if self.worker is not self.network:
            for _, rows, view, working in self._parts:
                working[rows] = view

    def moments(self) -> dict[str, Tensor]:
        """Return the methods' state for each weight, with its parts' joined."""
        found: dict[str, list[Tensor]] = {}
        for part in self._parts:
            for key, value in self._states[id(part.view)].items():
                found.setdefault(f"{part.name}/{key}", []).append(value)
        return {
            key: torch.cat(values) if len(values) > 1 and values[0].ndim else values[0]
            for key, values in found.items()
        }

    def set_moments(self, moments: Mapping[str, Tensor]) -> None:
        for full_name, value in moments.items():
            name, key = full_name.split("/")
            parts = [part for part in self._parts if part.name == name]
            for number, part in enumerate(parts):
                own = value.chunk(len(parts))[number] if value.ndim else value
                self._states[id(part.view)][key] = own.to(part.view.device, copy=True)


def _rows(network: Transformer, name: str, splits: bool) -> list[slice]:
    """Return the parts of a weight that are trained. T5's queries are far smaller than its keys."""
    module = network.get_submodule(name.rpartition(".")[0])
    if splits and isinstance(module, FusedLinear):
        size = module.out_features // module.parts
        return [slice(size * part, size * (part + 1)) for part in range(module.parts)]
    return [slice(network.frozen_rows if _is_embedding(name) else 0, None)]


def _is_embedding(name: str) -> bool:
    return name.endswith("_embeddings.weight")


def _rate_factor(name: str, weight: Tensor, recipe: Recipe) -> float:
    size = max(weight.square().mean().sqrt().item(), 0.01) if recipe.relative_rates else 1.0
    return size * (recipe.embedding_rate_factor if _is_embedding(name) else 1.0)
