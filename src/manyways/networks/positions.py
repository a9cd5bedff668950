"""How a network knows the order of its tokens: sinusoids, or T5's buckets of distances."""

import math

import torch
from torch import Tensor

from manyways.models.shape import Shape


def sinusoids(length: int, shape: Shape) -> Tensor:
    """Return all sines, then all cosines, as CTranslate2 and fairseq lay them out."""
    half = shape.width // 2
    frequencies = torch.exp(torch.arange(half) * (-math.log(10_000) / (half - 1)))
    angles = (shape.first_position + torch.arange(length))[:, None] * frequencies
    return torch.cat([angles.sin(), angles.cos()], dim=1)


def distance_buckets(offsets: Tensor, shape: Shape, causal: bool) -> Tensor:
    """Return the bucket of each key's position less its query's (Raffel et al. 2020).

    Half of a direction's buckets hold one distance each, and the rest grow logarithmically.
    """
    count = shape.position_rows if causal else shape.position_rows // 2
    distances, near = (-offsets).clamp(min=0) if causal else offsets.abs(), count // 2
    spread = (distances.clamp(min=near) / near).log() / math.log(shape.max_distance / near)
    far = (near + (spread * (count - near)).long()).clamp(max=count - 1)
    return torch.where(distances < near, distances, far) + (0 if causal else count * (offsets > 0))
