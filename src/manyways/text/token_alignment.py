"""Which source token each token of a translation comes from."""

from collections.abc import Sequence

import numpy as np

# Beside the attention, whose weight is 1: the pull of a token that is spelt alike, and of the
# diagonal, which decides where nothing else does.
SAME_TOKEN_WEIGHT = 1.5
DIAGONAL_WEIGHT = 0.1
DIAGONAL_PULL = 6


def overlaps(piece_bytes: Sequence[int], token_bytes: Sequence[int]) -> np.ndarray:
    """`[pieces, tokens]`, from their lengths without spaces. A bare space joins what follows."""
    piece_ends, token_ends = np.cumsum(piece_bytes), np.cumsum(token_bytes)
    # A foreign vocabulary normalises some letters, and drops others.
    piece_ends = piece_ends * (token_ends[-1] / max(piece_ends[-1], 1))
    piece_starts = np.concatenate([[0], piece_ends[:-1]])
    piece_ends = np.maximum(piece_ends, piece_starts + 0.1)
    shared = np.minimum(piece_ends[:, None], token_ends) - np.maximum(
        piece_starts[:, None], token_ends - token_bytes
    )
    return shared.clip(0)


def alignment(
    source: Sequence[str], target: Sequence[str], attention: np.ndarray | None
) -> np.ndarray:
    """`[target tokens, source tokens]`, like `attention`, with rows that sum to 1."""
    rows, columns = ((np.arange(len(side)) + 0.5) / len(side) for side in (target, source))
    nearness = np.exp(-DIAGONAL_PULL * np.abs(rows[:, None] - columns))
    folded = [np.array([token.casefold() for token in side], object) for side in (target, source)]
    total = DIAGONAL_WEIGHT * by_row(nearness)
    total += SAME_TOKEN_WEIGHT * by_row((folded[0][:, None] == folded[1]) * nearness**3)
    return by_row(total if attention is None else total + by_row(attention))


def by_row(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum(1, keepdims=True).clip(1e-30)


def cut_scores(share_before: np.ndarray) -> np.ndarray:
    """For each cut of a translation, how well it parts what came from before a place."""
    return np.concatenate([[0], np.cumsum(2 * share_before - 1)])
