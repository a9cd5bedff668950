"""Words of a batch that translate each other, and putting other pieces in their places."""

from dataclasses import dataclass

import numpy as np
import regex

from manyways.models.vocabulary import Vocabularies, Vocabulary
from manyways.ragged import Integers, Ragged
from manyways.text.alignment import Aligner
from manyways.training.examples import Batch

# The alignment must give the two words this share of each other.
LEAST_SHARE = 0.65
# Commoner words are grammar more than vocabulary.
MOST_FREQUENCY = 1 / 1000

Span = tuple[int, int]
Pieces = tuple[int, ...]
Context = tuple[int, bool]


@dataclass(frozen=True)
class Match:
    """A source word and its translation in a batch.

    `context` is the common piece before the target word, or -1, and whether it opens.
    """

    row: int
    source: Span
    target: Span
    context: Context
    is_common: bool

    def pieces(self, sources: Ragged, targets: Ragged) -> tuple[Pieces, Pieces]:
        return (
            tuple(sources.tokens[slice(*self.source)].tolist()),
            tuple(targets.tokens[slice(*self.target)].tolist()),
        )


Changes = dict[Match, tuple[Pieces, Pieces]]


class _Words:
    """Which pieces of a vocabulary make up words that stand between spaces."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        texts = [spelling.decode(errors="ignore") for spelling in vocabulary.spellings]
        self.opens = np.array([bool(regex.fullmatch(r" [\p{L}\p{M}]*", text)) for text in texts])
        self.goes_on = np.array([bool(regex.fullmatch(r"[\p{L}\p{M}]+", text)) for text in texts])

    def of(self, sequences: Ragged) -> tuple[Integers, Integers, Integers]:
        """The word that each piece is in, and each word's first piece and length."""
        starts_word = ~self.goes_on[sequences.tokens]
        starts_word[sequences.starts] = True
        words = np.cumsum(starts_word) - 1
        return words, np.flatnonzero(starts_word), np.bincount(words)


class WordMatcher:
    def __init__(self, aligner: Aligner, vocabularies: Vocabularies) -> None:
        self.aligner, self.common = aligner, aligner.frequencies > MOST_FREQUENCY
        self.source_words = _Words(vocabularies.source)
        self.target_words = _Words(vocabularies.target)

    def matches(self, sources: Ragged, targets: Ragged) -> list[Match]:
        """The words that translate each other, and nothing else."""
        in_source, in_target, shares = self.aligner.align(sources, targets)
        source_words, source_starts, source_lengths = self.source_words.of(sources)
        target_words, target_starts, target_lengths = self.target_words.of(targets)
        received = np.bincount(source_words[in_source], shares)
        likely = shares > 0.05
        keys = (
            target_words[in_target[likely]] * len(source_starts) + source_words[in_source[likely]]
        )
        keys, entries = np.unique(keys, return_inverse=True)
        target, source = np.divmod(keys, len(source_starts))
        share = np.bincount(entries, shares[likely]) / np.maximum(
            target_lengths[target], received[source]
        )
        kept = (
            (share > LEAST_SHARE)
            & self.target_words.opens[targets.tokens[target_starts[target]]]
            & self.source_words.opens[sources.tokens[source_starts[source]]]
        )
        source, target = source[kept], target[kept]
        starts = source_starts[source], target_starts[target]
        # Before a sentence's first word stands the end of another sentence.
        before = targets.tokens[starts[1] - 1]
        contexts = zip(
            np.where(self.common[before], before, -1).tolist(),
            (sources.positions[starts[0]] == 0).tolist(),
            strict=True,
        )
        is_common = (target_lengths[target] == 1) & self.common[targets.tokens[starts[1]]]
        return list(
            map(
                Match,
                sources.rows[starts[0]].tolist(),
                _spans(starts[0], source_lengths[source]),
                _spans(starts[1], target_lengths[target]),
                contexts,
                is_common.tolist(),
            )
        )


def _spans(starts: Integers, lengths: Integers) -> list[Span]:
    return list(zip(starts.tolist(), (starts + lengths).tolist(), strict=True))


def changed(batch: Batch, targets: Ragged, changes: Changes) -> tuple[Batch, Ragged]:
    """Make the changes. `targets` are the pieces that follow the batch's prefixes."""
    sources, _ = _spliced(batch.source, {match.source: new[0] for match, new in changes.items()})
    new_targets, origins = _spliced(
        targets, {match.target: new[1] for match, new in changes.items()}
    )
    is_new = np.isin(origins, [match.target[0] for match in changes])
    return batch.rewritten(sources, new_targets, origins, is_new), new_targets


def _spliced(sequences: Ragged, changes: dict[Span, Pieces]) -> tuple[Ragged, Integers]:
    """Replace the spans. Also return each piece's old place, or the start of its span."""
    repeats = np.ones(len(sequences.tokens), np.int64)
    for (start, end), pieces in changes.items():
        repeats[start:end], repeats[start] = 0, len(pieces)
    origins = np.repeat(np.arange(len(repeats)), repeats)
    tokens, new_starts = sequences.tokens[origins], np.cumsum(repeats) - repeats
    for (start, _), pieces in changes.items():
        tokens[new_starts[start] : new_starts[start] + len(pieces)] = pieces
    return Ragged(tokens, np.bincount(sequences.rows[origins])), origins
