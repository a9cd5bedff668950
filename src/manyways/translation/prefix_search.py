"""Finding the pieces that a model would write for a text that stops inside a word."""

import heapq
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import Any, NamedTuple

from manyways.models.vocabulary import Vocabulary

# Each step of the search runs the network once or twice.
_MOST_STEPS, _BRANCHES = 6, 6


class Prefix(NamedTuple):
    """How a translation must start: with `pieces`, and then with any that spell the `rest`.

    `fallback` is the vocabulary's own way to cut the rest.
    """

    pieces: tuple[int, ...]
    rest: bytes
    fallback: tuple[int, ...]


class PrefixSearch:
    """Best-first search over the ways to spell a prefix, whose last piece may go beyond it."""

    def __init__(self, runtime: Any, target: Vocabulary) -> None:
        self._runtime, self._target = runtime, target
        self._by_spelling = sorted(range(len(target)), key=target.spellings.__getitem__)
        self._spellings = sorted(target.spellings)

    def best(self, source: list[str], prefix: Prefix) -> tuple[int, ...]:
        """The most probable pieces for a prefix of this source's translation."""
        waiting = [(0.0, prefix.pieces, prefix.rest)]
        for _ in range(_MOST_STEPS):
            if not (waiting and waiting[0][2]):
                break
            cost, pieces, rest = heapq.heappop(waiting)
            for piece, score in self._fitting_pieces(source, pieces, rest).items():
                left = rest[len(self._target.spellings[piece]) :]
                heapq.heappush(waiting, (cost - score, (*pieces, piece), left))
        if waiting and not waiting[0][2]:
            return waiting[0][1]
        return prefix.pieces + prefix.fallback

    def _fitting_pieces(
        self, source: list[str], written: Sequence[int], rest: bytes
    ) -> dict[int, float]:
        """The best next pieces that agree with the rest, with their log-probabilities."""
        ((top, top_score),) = self._next_pieces(source, written, 1).items()
        if self._target.spellings[top].startswith(rest):
            return {top: top_score}
        fitting = set(self._spelt_between(rest, rest + b"\xff"))  # No byte of UTF-8 is as high.
        for start in (rest[:length] for length in range(1, len(rest))):
            fitting.update(self._spelt_between(start, start))
        # Suppressing pieces raises all other scores alike, and the top one shows by how much.
        allowed = fitting | {top}
        others = [[piece] for n, piece in enumerate(self._target.pieces) if n not in allowed]
        scores = self._next_pieces(source, written, min(len(allowed), _BRANCHES), others)
        rise = max(scores.values()) - top_score
        return {piece: score - rise for piece, score in scores.items() if piece in fitting}

    def _spelt_between(self, first: bytes, last: bytes) -> list[int]:
        start, end = bisect_left(self._spellings, first), bisect_right(self._spellings, last)
        return self._by_spelling[start:end]

    def _next_pieces(
        self,
        source: list[str],
        written: Sequence[int],
        count: int,
        suppressed: list[list[str]] | None = None,
    ) -> dict[int, float]:
        # The runtime reads a prefix in one pass only when it is asked for alternatives, and then
        # it gives no logits.
        (result,) = self._runtime.translate_batch(
            [source],
            [[self._target.pieces[number] for number in written]],
            beam_size=1,
            num_hypotheses=count,
            length_penalty=0,
            max_input_length=0,
            max_decoding_length=len(written) + 1,
            return_alternatives=True,
            return_scores=True,
            suppress_sequences=suppressed,
        )
        found = zip(result.hypotheses, result.scores, strict=True)
        return {self._target.ids[pieces[-1]]: score for pieces, score in found}
