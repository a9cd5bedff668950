"""The network that a student starts as."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from manyways.corpus.pairs import Corpus, Texts
from manyways.errors import InputError, nearest_name
from manyways.models.recipe import SHAPE_KEYS
from manyways.models.sentencepiece_form import lightened
from manyways.models.vocabulary import SentencePieceVocabulary, Vocabularies, Vocabulary
from manyways.networks.pruning import pruned
from manyways.networks.resizing import with_layers, with_pieces
from manyways.networks.transformer import Transformer
from manyways.ragged import Integers, Ragged
from manyways.training.examples import References, piece_counts

# Enough for about ten rows to each weight of a least-squares fit.
FITTING_PIECES = 12_000
# They all go in one batch, whose padding grows with the longest.
_LONGEST_FITTING_PAIR = 64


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


SIZES = {"small": Limits(6, 5, 512, 5, 17_000), "tiny": Limits(6, 3, 384, 3, 17_000)}
LIMIT_KEYS = frozenset(field.name for field in fields(Limits)) & SHAPE_KEYS


def limits_for(size: str, settings: Mapping[str, Any]) -> Limits:
    if size not in SIZES:
        raise InputError(f"'{size}' is not a size of student. {nearest_name(size, SIZES)}")
    asked = {key: settings[key] for key in LIMIT_KEYS & settings.keys()}
    return replace(SIZES[size], **asked, heads_were_asked="heads" in asked)


def first_student(teacher: Transformer, limits: Limits, pairs: Corpus, text: Texts) -> Transformer:
    """Prune the teacher. `pairs` are its translations, and `text` is all of the source text."""
    drops_heads = limits.heads_were_asked or teacher.shape.family in ("t5", "mt5")
    heads = limits.heads if drops_heads else teacher.shape.heads
    narrow = pruned(teacher, limits.feed_forward_width, heads, fitting_batch(teacher, pairs))
    student = with_layers(
        narrow,
        chosen_layers(narrow.shape.encoder_layers, limits.encoder_layers),
        chosen_layers(narrow.shape.decoder_layers, limits.decoder_layers),
    )
    if isinstance(student.vocabularies.source, SentencePieceVocabulary):
        return student  # This vocabulary was learnt for these languages, and has nothing to spare.
    # It has one task only, and soon learns that without a prompt.
    source, target = map(lightened, (student.vocabularies.source, student.vocabularies.target))
    student.vocabularies = Vocabularies(source.with_prefix("", source.lead), target)
    return _trimmed(student, limits.vocabulary_size, text, pairs.targets)


def chosen_layers(depth: int, count: int) -> list[int]:
    """Choose evenly spread layers, from the first on, which a network would miss most."""
    count = min(count, depth)
    return [int(depth * number / count + 0.5) for number in range(count)]


def fitting_batch(network: Transformer, pairs: Corpus) -> tuple[Ragged, Ragged]:
    sample, sides = pairs.sample(FITTING_PIECES // 5), network.vocabularies
    lengths = np.maximum(
        piece_counts(sample.sources, sides.source), piece_counts(sample.targets, sides.target)
    )
    short = np.flatnonzero(lengths <= max(_LONGEST_FITTING_PAIR, lengths.min()))
    chosen = short[: np.searchsorted(np.cumsum(lengths[short]), FITTING_PIECES) + 1]
    references = References(sample.take(chosen), sides, lengths[chosen])
    batch = references.batch(np.arange(len(chosen)), np.random.default_rng(0))
    return batch.source, batch.prefix


def _trimmed(network: Transformer, size: int, sources: Texts, targets: Texts) -> Transformer:
    sides = network.vocabularies
    special = [
        piece
        for side in (sides.source, sides.target)
        for piece in (side.start, side.end, side.unknown, *side.opening, *side.placeholders)
        if piece is not None
    ]
    shares = [_shares(sources, sides.source), _shares(targets, sides.target)]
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


def _shares(texts: Texts, vocabulary: Vocabulary) -> np.ndarray:
    counts: Integers = np.zeros(len(vocabulary), np.int64)
    for chunk in texts.chunks():
        counts += np.bincount(Ragged.of(vocabulary.encode(chunk)).tokens, minlength=len(counts))
    return counts / counts.sum()
