"""Initial weights with which a network already translates a little, word by word.

Pieces that occur in the same sentence pairs get similar embeddings (latent semantic analysis), so
a word starts near its translation. Cross-attention starts by handing the source's embeddings to the
output layer unchanged, and the other layers start quiet. This saves the epochs that a network
otherwise spends on finding out that the source matters.
"""

import numpy as np
import torch
from torch import Tensor

from manyways.corpus.pairs import Corpus
from manyways.networks.layers import CrossAttention, FeedForward, SelfAttention
from manyways.networks.transformer import Transformer
from manyways.ragged import Ragged

MOST_PAIRS = 20_000
LATENT_DIMENSIONS = 400
LEARNT_SHARE = 0.8
QUIET = 0.3


@torch.no_grad()
def give_head_start(network: Transformer, corpus: Corpus) -> None:
    width, vocabularies = network.shape.width, network.vocabularies
    vectors = _piece_vectors(_occurrences(network, corpus.sample(MOST_PAIRS)), width)
    for_target = vectors[: len(vocabularies.target)]
    tables = {
        network.source_embeddings: vectors[-len(vocabularies.source) :],
        network.target_embeddings: for_target,
        network.output_embeddings: for_target,
    }
    for table, learnt in tables.items():
        table.weight.mul_((1 - LEARNT_SHARE**2) ** 0.5).add_(learnt, alpha=LEARNT_SHARE)

    for module in network.modules():
        if isinstance(module, CrossAttention):
            module.key_value.weight[width:] = torch.eye(width)
            module.output.weight.copy_(torch.eye(width))
        elif isinstance(module, SelfAttention):
            module.output.weight.mul_(QUIET)
        elif isinstance(module, FeedForward):
            module.contract.weight.mul_(QUIET)


def _occurrences(network: Transformer, corpus: Corpus) -> Tensor:
    """A sparse `[pieces, pairs]` matrix, in which long pairs and frequent pieces weigh less."""
    vocabularies = network.vocabularies
    sources = Ragged.of(vocabularies.source.encode(list(corpus.sources)))
    targets = Ragged.of(vocabularies.target.encode(list(corpus.targets)))
    source_offset = 0 if vocabularies.joint else len(vocabularies.target)
    pieces = np.concatenate([targets.tokens, sources.tokens + source_offset])
    pairs = np.concatenate([targets.rows, sources.rows])
    pieces, pairs = np.divmod(np.unique(pieces * len(corpus) + pairs), len(corpus))
    weights = np.bincount(pairs)[pairs] ** -0.5
    weights /= np.sqrt(np.bincount(pieces, weights**2))[pieces] + 0.5
    return torch.sparse_coo_tensor(
        torch.from_numpy(np.stack([pieces, pairs])),
        torch.from_numpy(weights).float(),
        size=(source_offset + len(vocabularies.source), len(corpus)),
        check_invariants=True,
    ).coalesce()


def _piece_vectors(occurrences: Tensor, width: int) -> Tensor:
    """Unit vectors, or zero for a piece that never occurs."""
    rank = min(LATENT_DIMENSIONS, *occurrences.shape)
    directions, strengths, _ = torch.svd_lowrank(occurrences, q=rank, niter=2)
    # The first direction only says how frequent a piece is.
    latent = (directions * strengths)[:, 1:]
    vectors = latent @ torch.nn.init.orthogonal_(torch.empty(rank - 1, width))
    return vectors / (vectors.norm(dim=1, keepdim=True) + 0.01)
