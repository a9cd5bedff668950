"""A whole softmax in a few numbers, without bias.

Keeping only the likeliest pieces would make every target too sharp. The rest of the mass goes to a
few pieces sampled from it (Anshumann et al. 2025), so the expected target is the whole softmax.
"""

import torch
from torch import Tensor

LIKELIEST = 12
SAMPLED = 4
KEPT = LIKELIEST + SAMPLED
# Searching block totals, then one block, is several times faster than searching a vocabulary.
_BLOCK = 64


def likeliest(logits: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """The same as `logits.topk(count)`."""
    if logits.shape[1] < 2 * count * _BLOCK:
        top_logits, top = logits.topk(min(count, logits.shape[1]))
        return top_logits, top
    blocks = _in_blocks(logits, -torch.inf)
    best_blocks = blocks.amax(2).topk(count).indices
    top_logits, places = blocks[_rows(logits), best_blocks].flatten(1).topk(count)
    return top_logits, best_blocks.gather(1, places // _BLOCK) * _BLOCK + places % _BLOCK


def sparsify_(logits: Tensor, generator: torch.Generator) -> tuple[Tensor, Tensor]:
    """Return each row's `KEPT` columns, likeliest first, and masses. It overwrites `logits`."""
    top_logits, top = likeliest(logits, LIKELIEST)
    powers = logits.sub_(top_logits[:, :1]).exp_()
    top_mass = powers.gather(1, top)
    blocks = _in_blocks(powers.scatter_(1, top, 0), 0)
    block_mass = blocks.sum(2)
    uniform = torch.rand((2, len(logits), SAMPLED), generator=generator, device=logits.device)
    tail_blocks = _pick(block_mass, uniform[0])
    within = _pick(blocks[_rows(logits), tail_blocks], uniform[1, ..., None])[..., 0]
    tail = (tail_blocks * _BLOCK + within).clamp(max=logits.shape[1] - 1)
    tail_mass = (block_mass.sum(1, keepdim=True) / SAMPLED).expand(-1, SAMPLED)
    mass = torch.cat([top_mass, tail_mass], 1)
    return torch.cat([top, tail], 1), mass / mass.sum(1, keepdim=True)


def _in_blocks(values: Tensor, filler: float) -> Tensor:
    if padding := -values.shape[1] % _BLOCK:
        values = torch.nn.functional.pad(values, (0, padding), value=filler)
    return values.view(len(values), -1, _BLOCK)


def _rows(values: Tensor) -> Tensor:
    return torch.arange(len(values), device=values.device)[:, None]


def _pick(mass: Tensor, uniform: Tensor) -> Tensor:
    running = mass.cumsum(-1)
    picked = torch.searchsorted(running, uniform * running[..., -1:], right=True)
    return picked.clamp(max=mass.shape[-1] - 1)
