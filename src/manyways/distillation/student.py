"""The network that a student starts as."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from manyways.corpus.pairs import Corpus, Texts
from manyways.errors import InputError, nearest_name
from manyways.models.sentencepiece_form import lightened
from manyways.models.vocabulary import Vocabularies, Vocabulary
from manyways.networks import shrinking
from manyways.networks.interface import Network
from manyways.networks.refitting import narrowed
from manyways.networks.transformer import Transformer
from manyways.ragged import Integers, Ragged
from manyways.training.examples import References, piece_counts

# Enough for about ten rows to each weight of a least-squares fit.
FITTING_PIECES = 12_000
# They all go in one batch, whose padding grows with the longest.
_LONGEST_FITTING_PAIR = 64


@dataclass(frozen=True)
class Shape:
    """Upper bounds: a student is never larger than the network that it is cut from."""

    encoder_layers: int
    decoder_layers: int
    feed_forward_width: int
    heads: int
    vocabulary_size: int


SHAPES = {"small": Shape(6, 5, 512, 5, 17_000), "tiny": Shape(6, 3, 384, 3, 17_000)}
SHAPE_SETTINGS = frozenset(field.name for field in fields(Shape))


def shape_for(size: str, settings: Mapping[str, Any]) -> Shape:
    if size not in SHAPES:
        raise InputError(f"'{size}' is not a size of student. {nearest_name(size, SHAPES)}")
    return replace(SHAPES[size], **{key: settings[key] for key in SHAPE_SETTINGS & settings.keys()})


def first_student(teacher: Network, shape: Shape, pairs: Corpus, text: Texts) -> Network:
    """`pairs` are the teacher's translations, and `text` is all of the source text."""
    wanted = {"encoder": shape.encoder_layers, "decoder": shape.decoder_layers}
    layers = {
        stack: chosen_layers(shrinking.depth_of(teacher, stack), count)
        for stack, count in wanted.items()
    }
    narrow = narrowed(teacher, shape.feed_forward_width, shape.heads, fitting_batch(teacher, pairs))
    student = shrinking.with_layers(narrow, layers)
    if isinstance(student, Transformer):  # Its vocabulary was learnt for these languages.
        return student
    # It has one task only, and soon learns that without a prompt.
    source, target = map(lightened, (student.vocabularies.source, student.vocabularies.target))
    student.vocabularies = Vocabularies(source.with_prefix("", source.lead), target)
    return _trimmed(student, shape.vocabulary_size, text, pairs.targets)


def chosen_layers(depth: int, count: int) -> list[int]:
    """Evenly spread, from the first on. A network misses its first layer most, then its last."""
    count = min(count, depth)
    return [int(depth * number / count + 0.5) for number in range(count)]


def fitting_batch(network: Network, pairs: Corpus) -> tuple[Ragged, Ragged]:
    sample, sides = pairs.sample(FITTING_PIECES // 5), network.vocabularies
    lengths = np.maximum(
        piece_counts(sample.sources, sides.source), piece_counts(sample.targets, sides.target)
    )
    short = np.flatnonzero(lengths <= max(_LONGEST_FITTING_PAIR, lengths.min()))
    chosen = short[: np.searchsorted(np.cumsum(lengths[short]), FITTING_PIECES) + 1]
    references = References(sample.take(chosen), sides, lengths[chosen])
    batch = references.batch(np.arange(len(chosen)), np.random.default_rng(0))
    return batch.source, batch.prefix


def _trimmed(network: Network, size: int, sources: Texts, targets: Texts) -> Network:
    sides, special = network.vocabularies, list(shrinking.special_pieces(network))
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
    return shrinking.with_pieces(
        network, kept[0], kept[0] if network.shares_embeddings else kept[1]
    )


def _shares(texts: Texts, vocabulary: Vocabulary) -> np.ndarray:
    counts: Integers = np.zeros(len(vocabulary), np.int64)
    for chunk in texts.chunks():
        counts += np.bincount(Ragged.of(vocabulary.encode(chunk)).tokens, minlength=len(counts))
    return counts / counts.sum()
