"""A parent network made ready for a pair of languages, one or both of which it has never seen.

A new language gets pieces of its own. Each starts where its translations already are, so that the
parent reads the new language as a word-by-word gloss from the first update on.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from manyways.models.parent_vocabulary import Material, Pairs, Scores, child_vocabulary, knows
from manyways.models.recipe import Recipe
from manyways.models.vocabulary import WORD_START, Vocabularies, Vocabulary
from manyways.networks.resizing import PLACEHOLDER_LETTERS
from manyways.networks.transformer import Transformer
from manyways.ragged import Ragged
from manyways.text.alignment import agreed_links

# Sure links count for more than their number says.
LINK_POWER = 1.5
# Against its links, the weight of the row that a piece's spelling gives it.
SPELLING_WEIGHT = 0.05
# In nats of frequency, for each standard deviation towards the corpus's language.
_LANGUAGE_WEIGHT = 1.5
_MOST_LINKS = 12_000_000


@torch.no_grad()
def transferred(
    parent: Transformer,
    scores: Scores,
    material: Material,
    recipe: Recipe,
    vocabulary: Vocabulary | None = None,
) -> Transformer:
    """Return the parent with a vocabulary for this material, which is made unless it is given.

    `scores` are the log-probabilities of the parent's own pieces.
    """
    old, pairs = (parent.vocabularies.source, parent.vocabularies.target), material.pairs
    new_sides = [side for side in (0, 1) if not knows(old[side], (pair[side] for pair in pairs))]
    ranked = partial(_ranked, parent.output_embeddings.weight, old[1], scores)
    vocabulary = vocabulary or child_vocabulary(
        scores, material, new_sides, recipe.new_pieces, recipe.most_pieces, ranked
    )
    inherited = vocabulary.unknown
    random = torch.Generator().manual_seed(recipe.seed)
    spellings = [_spellings(vocabulary, side) for side in old]
    reads = _spelt_rows(parent.source_embeddings.weight, spellings[0], random)
    rereads = _spelt_rows(parent.target_embeddings.weight, spellings[1], random)
    writes = _spelt_rows(parent.output_embeddings.weight, spellings[1], random, keeps_norm=False)
    # A parent never writes its start piece, and so will not write those that have no text.
    never = [n for n, piece in enumerate(vocabulary.pieces) if _is_special(vocabulary, n, piece)]
    writes[never] = parent.output_embeddings.weight[old[1].start]
    if new_sides:
        links = _links(vocabulary, [*pairs, *material.related])
        if new_sides == [0]:
            reads[inherited:] = _aligned_rows(reads, links)[inherited:]
        else:
            rereads[inherited:] = _aligned_rows(rereads, links.T)[inherited:]
            writes[inherited:] = _aligned_rows(writes, links.T, keeps_norm=False)[inherited:]
    weights = parent.weights() | {
        "source_embeddings.weight": reads,
        "target_embeddings.weight": rereads,
        "output_embeddings.weight": writes,
    }
    if parent.output_bias is not None:
        weights["output_bias"] = _mean_rows(parent.output_bias[:, None], spellings[1])[:, 0]
    shape = parent.shape.replace(
        tied_embeddings="none",
        context=0,
        inherited_pieces=inherited,
        knows_target=1 not in new_sides,
    )
    return Transformer.with_weights(shape, Vocabularies(vocabulary, vocabulary), weights)


def _is_special(vocabulary: Vocabulary, number: int, piece: str) -> bool:
    has_no_text = not vocabulary.spellings[number] or piece.startswith("<0x")
    return has_no_text and number != vocabulary.end


def _ranked(outputs: Tensor, parent: Vocabulary, scores: Scores, used: set[str]) -> Iterable[str]:
    """Order the parent's pieces by their frequency, and by being of the language of those `used`.

    The languages lie apart in the output layer, along the line from its mean to that of the used.
    """
    pieces = [piece for piece in scores if piece in parent.ids]
    rows = nn.functional.normalize(outputs[[parent.ids[piece] for piece in pieces]])
    is_used = torch.tensor([piece in used for piece in pieces])
    closeness = rows @ (rows[is_used].sum(0) / max(len(used), 1) - rows.mean(0))
    worth = torch.tensor([scores[piece] for piece in pieces])
    worth += _LANGUAGE_WEIGHT * closeness / closeness.std().clamp(min=1e-6)
    return [pieces[number] for number in worth.argsort(descending=True, stable=True)]


def _spellings(vocabulary: Vocabulary, parent: Vocabulary) -> list[list[int]]:
    """Spell each piece in the parent's. The list is empty where the parent lacks a letter."""
    special = {vocabulary.start: parent.start, vocabulary.end: parent.end}
    stand_ins = dict(zip(vocabulary.placeholders, PLACEHOLDER_LETTERS, strict=True))
    spellings: list[list[Any]] = []
    for number, piece in enumerate(vocabulary.pieces):
        if number in special or piece in parent.ids:
            spellings.append([special[number] if number in special else parent.ids[piece]])
        elif _is_special(vocabulary, number, piece):
            spellings.append([])
        else:
            text = WORD_START + stand_ins[number] if number in stand_ins else piece
            spellings.append(parent.longest_pieces(text))
    return [[] if None in row else row for row in spellings]


def _mean_rows(table: Tensor, spellings: Sequence[list[int]]) -> Tensor:
    ragged = Ragged.of(spellings)
    tokens, starts = torch.from_numpy(ragged.tokens), torch.from_numpy(ragged.starts)
    return nn.functional.embedding_bag(tokens, table, starts)


def _spelt_rows(
    table: Tensor, spellings: Sequence[list[int]], random: torch.Generator, keeps_norm: bool = True
) -> Tensor:
    """Start each piece as the mean of those that spell it, or at random among the others."""
    rows = _mean_rows(table, spellings)
    if keeps_norm:
        rows = nn.functional.normalize(rows) * _mean_rows(_norms(table), spellings)
    unspelt = [number for number, row in enumerate(spellings) if not row]
    noise = torch.randn(len(unspelt), table.shape[1], generator=random)
    rows[unspelt] = table.mean(0) + table.std(0) * noise * (1 if keeps_norm else 0.5)
    return rows


def _links(vocabulary: Vocabulary, pairs: Pairs) -> Tensor:
    """Return the weight of each source piece's link to each target piece, as a sparse matrix."""
    sources, targets = (Ragged.of(vocabulary.encode(side)) for side in zip(*pairs, strict=True))
    affordable = range(
        np.searchsorted(np.cumsum(sources.lengths * targets.lengths), _MOST_LINKS) or 1
    )
    *places, counts = agreed_links(sources.take(affordable), targets.take(affordable))
    is_text = np.array([bool(spelling) for spelling in vocabulary.spellings])
    weights = torch.from_numpy(counts**LINK_POWER * is_text[places[0]] * is_text[places[1]])
    indices, size = torch.from_numpy(np.stack(places)), len(vocabulary)
    return torch.sparse_coo_tensor(indices, weights.float(), (size, size), check_invariants=True)


def _aligned_rows(rows: Tensor, links: Tensor, keeps_norm: bool = True) -> Tensor:
    """Move each row to the weighted mean of the rows that it is linked to."""

    def mean(values: Tensor) -> Tensor:
        totals = links @ torch.ones(len(values), 1) + SPELLING_WEIGHT
        return (links @ values + SPELLING_WEIGHT * values) / totals

    return nn.functional.normalize(mean(rows)) * mean(_norms(rows)) if keeps_norm else mean(rows)


def _norms(rows: Tensor) -> Tensor:
    return rows.norm(dim=1, keepdim=True)
