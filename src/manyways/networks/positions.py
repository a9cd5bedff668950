"""Sinusoidal positions."""

import math

import torch
from torch import Tensor

from manyways.models.recipe import Recipe


def sinusoids(length: int, recipe: Recipe) -> Tensor:
    """All sines, then all cosines, as CTranslate2 and fairseq lay them out."""
    half = recipe.width // 2
    frequencies = torch.exp(torch.arange(half) * (-math.log(10_000) / (half - 1)))
    angles = (recipe.first_position + torch.arange(length))[:, None] * frequencies
    return torch.cat([angles.sin(), angles.cos()], dim=1)
