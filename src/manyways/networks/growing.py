"""A network with rows for the pieces that its vocabularies have gained."""

import torch

from manyways.corpus.pairs import Corpus
from manyways.models.extension import extended
from manyways.models.vocabulary import Vocabularies
from manyways.networks.interface import Network
from manyways.networks.shrinking import resized
from manyways.networks.storage import weights_of

_SOURCE_ROWS = ("encoder.embed_tokens.weight", "source_embeddings.weight")
_ROWS = (
    *_SOURCE_ROWS,
    "shared.weight",
    "embed_tokens.weight",
    "lm_head.weight",
    "embeddings.weight",
)
# New rows start among the old, but closer to their mean, so that they disturb little.
_SPREAD = 0.5


def vocabularies_for(old: Vocabularies, shared: bool, corpus: Corpus) -> Vocabularies:
    sources, targets = list(corpus.sources), list(corpus.targets)
    if not shared:
        return Vocabularies(extended(old.source, sources), extended(old.target, targets))
    source = extended(old.source, sources + targets)
    if old.joint:
        return Vocabularies(source, source)
    if old.source.stored == old.target.stored:
        return Vocabularies(source, source.with_prefix(old.target.prompt, old.target.lead))
    return Vocabularies(source, extended(old.target, sources + targets))


def grown(network: Network, new: Vocabularies, seed: int, dropout: float) -> Network:
    weights, random = weights_of(network), torch.Generator().manual_seed(seed)
    for name, weight in weights.items():
        size = len(new.source if name.endswith(_SOURCE_ROWS) else new.target)
        if name.endswith("final_logits_bias"):
            weights[name] = torch.nn.functional.pad(weight, (0, size - weight.shape[1]))
        elif name.endswith(_ROWS):
            noise = torch.randn(size - len(weight), weight.shape[1], generator=random)
            weights[name] = torch.cat([weight, weight.mean(0) + _SPREAD * weight.std(0) * noise])
    larger = resized(network, weights, new, dropout)
    larger.has_new_pieces = True
    return larger
