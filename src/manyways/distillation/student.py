"""The network that a student starts as."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from itertools import combinations, product
from typing import Any, Self

import numpy as np
import torch

from manyways.corpus.pairs import Corpus, Texts
from manyways.errors import InputError, nearest_name
from manyways.models.folder import ModelFolder
from manyways.models.recipe import SHAPE_KEYS
from manyways.models.sentencepiece_form import lightened
from manyways.models.shape import Shape
from manyways.models.vocabulary import (
    BYTE_PIECES,
    RESERVED_PIECES,
    SentencePieceVocabulary,
    Vocabularies,
    Vocabulary,
)
from manyways.networks.pruning import pruned
from manyways.networks.resizing import with_layers, with_one_input_table, with_pieces
from manyways.networks.transformer import Transformer
from manyways.ragged import Integers, Ragged
from manyways.training.examples import Batch, References, piece_counts
from manyways.training.objective import cross_entropy

# Enough for about ten rows to each weight of a least-squares fit.
FITTING_PIECES = 12_000
# Layers differ enough for a few sentences to rank them.
JUDGING_PIECES = 1000
# They all go in one batch, whose padding grows with the longest.
_LONGEST_FITTING_PAIR = 64
_MOST_SHARE_KEPT = 0.8


@dataclass(frozen=True)
class Limits:
    """Upper bounds on a student's shape. It is never larger than its teacher."""

    encoder_layers: int
    decoder_layers: int
    feed_forward_width: int
    heads: int
    vocabulary_size: int
    # The sizes' numbers of heads were chosen on T5, so other networks lose heads only if asked to.
    heads_were_asked: bool = False

    def sizes(self) -> dict[str, int]:
        return {key: getattr(self, key) for key in sorted(LIMIT_KEYS)}

    def first_step(self, shape: Shape, steps: int) -> Self:
        """Return the limits after the first of so many steps, which each prune an equal share."""
        sizes: dict[str, Any] = {}
        for key in _NETWORK_KEYS:
            own, least = getattr(shape, key), getattr(self, key)
            sizes[key] = round(own * (least / own) ** (1 / steps))
        return replace(self, **sizes)


SIZES = {"small": Limits(6, 5, 512, 5, 17_000), "tiny": Limits(6, 3, 384, 3, 17_000)}
# A model from a parent misses a layer of its decoder far more than one of its encoder.
SIZES_WITHOUT_TEXT = {"small": Limits(5, 5, 320, 3, 12_500), "tiny": Limits(4, 3, 256, 3, 12_500)}
LIMIT_KEYS = frozenset(field.name for field in fields(Limits)) & SHAPE_KEYS
_NETWORK_KEYS = LIMIT_KEYS - {"vocabulary_size"}


def limits_for(size: str, settings: Mapping[str, Any], has_text: bool) -> Limits:
    if size not in SIZES:
        raise InputError(f"'{size}' is not a size of student. {nearest_name(size, SIZES)}")
    asked = {key: settings[key] for key in LIMIT_KEYS & settings.keys()}
    sizes = SIZES if has_text else SIZES_WITHOUT_TEXT
    return replace(sizes[size], **asked, heads_were_asked="heads" in asked)


def check_shrinks(teacher: ModelFolder, limits: Limits) -> None:
    """Refuse a teacher that was trained from scratch, and is nearly within the limits."""
    own, kept = teacher.recipe, 1.0
    for key in _NETWORK_KEYS if limits.heads_were_asked else _NETWORK_KEYS - {"heads"}:
        kept *= min(getattr(limits, key) / getattr(own, key), 1)
    if kept > _MOST_SHARE_KEPT and not teacher.manifest.pretrained:
        raise InputError(
            f"{teacher} is about as small as its student would be, so there is little to gain. "
            "Use it as it is, or set a smaller decoder_layers or feed_forward_width in a --recipe."
        )


def first_student(
    teacher: Transformer, limits: Limits, pairs: Corpus, text: Texts | None
) -> Transformer:
    """Prune the teacher. `pairs` are its translations of some of the `text`, or else its own."""
    drops_heads = limits.heads_were_asked or teacher.shape.family in ("t5", "mt5")
    heads = limits.heads if drops_heads else teacher.shape.heads
    narrow = pruned(teacher, limits.feed_forward_width, heads, fitting_batch(teacher, pairs))
    student = _with_best_layers(narrow, limits, _sample_batch(narrow, pairs, JUDGING_PIECES))
    if not isinstance(student.vocabularies.source, SentencePieceVocabulary):
        # It has one task only, and soon learns that without a prompt.
        source, target = map(lightened, (student.vocabularies.source, student.vocabularies.target))
        student.vocabularies = Vocabularies(source.with_prefix("", source.lead), target)
    elif text or not student.shape.family:
        return student  # This vocabulary was learnt for these languages, and has little to spare.
    return _trimmed(student, limits.vocabulary_size, text or pairs.sources, pairs.targets)


@torch.no_grad()
def _with_best_layers(network: Transformer, limits: Limits, batch: Batch) -> Transformer:
    """Drop, one after another, the layer without which the loss on the batch is lowest."""

    def loss(candidate: Transformer) -> float:
        states = candidate.eval()(batch.source, batch.prefix)
        return cross_entropy(states, *candidate.output_layer(), batch.targets).item()

    while True:
        encoder, decoder = range(network.shape.encoder_layers), range(network.shape.decoder_layers)
        if len(encoder) > limits.encoder_layers:
            choices = product(combinations(encoder, len(encoder) - 1), [tuple(decoder)])
        elif len(decoder) > limits.decoder_layers:
            choices = product([tuple(encoder)], combinations(decoder, len(decoder) - 1))
        else:
            return network
        network = min([with_layers(network, *choice) for choice in choices], key=loss)


def fitting_batch(network: Transformer, pairs: Corpus) -> tuple[Ragged, Ragged]:
    """Return the sources and prefixes that the least-squares fits are made on."""
    batch = _sample_batch(network, pairs, FITTING_PIECES)
    return batch.source, batch.prefix


def _sample_batch(network: Transformer, pairs: Corpus, pieces: int) -> Batch:
    sample, sides = pairs.sample(pieces // 5), network.vocabularies
    lengths = np.maximum(
        piece_counts(sample.sources, sides.source), piece_counts(sample.targets, sides.target)
    )
    short = np.flatnonzero(lengths <= max(_LONGEST_FITTING_PAIR, lengths.min()))
    chosen = short[: np.searchsorted(np.cumsum(lengths[short]), pieces) + 1]
    references = References(sample.take(chosen), sides, lengths[chosen])
    return references.batch(np.arange(len(chosen)), np.random.default_rng(0))


def _trimmed(network: Transformer, size: int, sources: Texts, targets: Texts) -> Transformer:
    sides = network.vocabularies
    special = [*_special_pieces(sides.source), *_special_pieces(sides.target)]
    shares = [_shares(sources, sides.source), _shares(targets, sides.target)]
    if sides.joint and network.shape.tied_embeddings == "none":
        network = with_one_input_table(network, shares[0] > shares[1])
    if network.shares_embeddings:
        shares = [shares[0] + shares[1]] * 2
    kept = []
    for share, vocabulary in zip(shares, (sides.source, sides.target), strict=True):
        # Single characters stay, so that whatever the teacher could spell can still be spelt.
        is_letter = np.array([len(piece) == 1 for piece in vocabulary.pieces])
        letters = is_letter & ((share > 0) | (is_letter.sum() < size / 4))
        worth = share + 3 * letters
        worth[[piece for piece in special if piece < len(worth)]] = np.inf
        best = np.argsort(-worth, kind="stable")[: min(size, np.count_nonzero(worth))]
        kept.append(np.sort(best).tolist())
    return with_pieces(network, kept[0], kept[0] if network.shares_embeddings else kept[1])


def _special_pieces(side: Vocabulary) -> list[int]:
    pieces = [side.start, side.end, side.unknown, *side.opening, *side.placeholders]
    if isinstance(side, SentencePieceVocabulary):
        pieces += [side.ids.get(piece) for piece in (*RESERVED_PIECES, *BYTE_PIECES)]
    return [piece for piece in pieces if piece is not None]


def _shares(texts: Texts, vocabulary: Vocabulary) -> np.ndarray:
    counts: Integers = np.zeros(len(vocabulary), np.int64)
    for chunk in texts.chunks():
        counts += np.bincount(Ragged.of(vocabulary.encode(chunk)).tokens, minlength=len(counts))
    return counts / counts.sum()
