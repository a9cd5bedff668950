"""Teaching a model that words translate one by one, not only in the sentences that it has seen.

A word and its translation are sometimes replaced, together, by another such pair from the corpus.
The new word is one that has followed the same piece somewhere, so the sentence often stays
grammatical (compare Fadaee et al. 2017).
"""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import regex

from manyways.models.vocabulary import Vocabularies, Vocabulary
from manyways.ragged import Integers, Ragged
from manyways.training.alignment import Aligner
from manyways.training.examples import Batch

# The alignment must give the two words this share of each other.
LEAST_SHARE = 0.65
# Commoner words are grammar more than vocabulary.
MOST_FREQUENCY = 1 / 1000
_PAIRS_AT_ONCE = 500

Span = tuple[int, int]
Context = tuple[int, bool]


@dataclass(frozen=True)
class _Match:
    source: Span
    target: Span
    context: Context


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


class WordSwapper:
    def __init__(self, aligner: Aligner, vocabularies: Vocabularies, rate: float) -> None:
        self.aligner, self.rate = aligner, rate
        self.source_words, self.target_words = (
            _Words(vocabularies.source),
            _Words(vocabularies.target),
        )
        self.common = aligner.frequencies > MOST_FREQUENCY
        found: dict[Context, dict[tuple[tuple[int, ...], ...], None]] = defaultdict(dict)
        for start in range(0, len(aligner.sources), _PAIRS_AT_ONCE):
            rows = range(start, min(start + _PAIRS_AT_ONCE, len(aligner.sources)))
            sources, targets = aligner.sources.take(rows), aligner.targets.take(rows)
            for match in self._matches(sources, targets):
                words = sources.tokens[slice(*match.source)], targets.tokens[slice(*match.target)]
                found[match.context][tuple(tuple(word.tolist()) for word in words)] = None
        self.word_pairs = {context: list(pairs) for context, pairs in found.items()}

    def swap(
        self, batch: Batch, targets: Ragged, random: np.random.Generator
    ) -> tuple[Batch, Ragged]:
        """`targets` are the pieces that follow the batch's prefixes."""
        source_changes, target_changes = {}, {}
        for match in self._matches(batch.source, targets):
            if random.random() < self.rate and (pairs := self.word_pairs.get(match.context)):
                new = pairs[random.integers(len(pairs))]
                source_changes[match.source], target_changes[match.target] = new
        sources, _ = _spliced(batch.source, source_changes)
        new_targets, origins = _spliced(targets, target_changes)
        is_new = np.zeros(len(targets.tokens), bool)
        is_new[[start for start, _ in target_changes]] = True
        parts, first = [], 0
        for part in batch.targets:
            own = (origins >= first) & (origins < first + len(part))
            rows = np.flatnonzero(is_new[origins[own]])
            parts.append(
                part.take(origins[own] - first).certain_(rows, new_targets.tokens[own][rows])
            )
            first += len(part)
        prefix = new_targets.shifted(batch.prefix.tokens[0])
        return Batch(sources, prefix, parts), new_targets

    def _matches(self, sources: Ragged, targets: Ragged) -> list[_Match]:
        """The uncommon words that translate each other, and nothing else."""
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
        first_piece = targets.tokens[target_starts[target]]
        kept = (
            (share > LEAST_SHARE)
            & self.target_words.opens[first_piece]
            & self.source_words.opens[sources.tokens[source_starts[source]]]
            & ((target_lengths[target] > 1) | ~self.common[first_piece])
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
        source_spans = zip(starts[0], starts[0] + source_lengths[source], strict=True)
        target_spans = zip(starts[1], starts[1] + target_lengths[target], strict=True)
        return list(map(_Match, source_spans, target_spans, contexts))


def _spliced(sequences: Ragged, changes: dict[Span, tuple[int, ...]]) -> tuple[Ragged, Integers]:
    """With the spans replaced; and for each piece its old place, or the start of its span."""
    repeats = np.ones(len(sequences.tokens), np.int64)
    for (start, end), pieces in changes.items():
        repeats[start:end], repeats[start] = 0, len(pieces)
    origins = np.repeat(np.arange(len(repeats)), repeats)
    tokens, new_starts = sequences.tokens[origins], np.cumsum(repeats) - repeats
    for (start, _), pieces in changes.items():
        tokens[new_starts[start] : new_starts[start] + len(pieces)] = pieces
    return Ragged(tokens, np.bincount(sequences.rows[origins])), origins
