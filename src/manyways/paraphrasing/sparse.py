"""A whole softmax in a few numbers, without bias.

Keeping only the likeliest pieces would make every target too sharp. The rest of the mass goes to a
few pieces sampled from it (Anshumann et al. 2025), so the expected target is the whole softmax.
"""

import numpy as np
import torch
from torch import Tensor

LIKELIEST = 12
SAMPLED = 4
KEPT = LIKELIEST + SAMPLED
# Searching block totals, then one block, is several times faster than searching a vocabulary.
_BLOCK = 64


def sparsify(logits: Tensor, random: np.random.Generator) -> tuple[Tensor, Tensor]:
    """`[positions, KEPT]` pieces, and their masses."""
    count, vocabulary = logits.shape
    if padding := max(-vocabulary % _BLOCK, LIKELIEST * _BLOCK - vocabulary):
        logits = torch.nn.functional.pad(logits, (0, padding), value=-torch.inf)
    probabilities = logits.softmax(1)
    blocks, rows = probabilities.view(count, -1, _BLOCK), torch.arange(count)[:, None]

    best_blocks = blocks.amax(2).topk(LIKELIEST).indices
    top_mass, places = blocks[rows, best_blocks].flatten(1).topk(LIKELIEST)
    top = best_blocks.gather(1, places // _BLOCK) * _BLOCK + places % _BLOCK

    probabilities.scatter_(1, top, 0)
    block_mass = blocks.sum(2)
    uniform = torch.from_numpy(random.random((2, count, SAMPLED), np.float32))
    tail_blocks = _pick(block_mass, uniform[0])
    tail = tail_blocks * _BLOCK + _pick(blocks[rows, tail_blocks], uniform[1, ..., None])[..., 0]
    tail_mass = (block_mass.sum(1, keepdim=True) / SAMPLED).expand(-1, SAMPLED)
    return torch.cat([top, tail], 1).clamp(max=vocabulary - 1), torch.cat([top_mass, tail_mass], 1)


def _pick(mass: Tensor, uniform: Tensor) -> Tensor:
    running = mass.cumsum(-1)
    picked = torch.searchsorted(running, uniform * running[..., -1:], right=True)
    return picked.clamp(max=mass.shape[-1] - 1)
