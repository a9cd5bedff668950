"""What the times of two sets of subtitles say for a link, also when one runs early or fast."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from manyways.ragged import Integers

# Subtitles that translate each other start within about so many seconds, and others do not.
_CUE_SECONDS, _CHANCE_SECONDS = 0.5, 10.0
# The share of links whose times disagree all the same.
_UNTIMELY = 0.01
_NEIGHBOURS = 7
_WRONG_DELAYS = (-7.3, -4.1, -1.7, 1.7, 4.1, 7.3)


def on_one_clock(source: np.ndarray, target: np.ndarray, links: Integers) -> np.ndarray | None:
    """The source's start and end times on the target's clock, or None if no clock fits.

    `links` are pairs of sentences that, by their text, start together.
    """
    if np.isnan(source).any() or np.isnan(target).any():
        return None
    own, other = source[links[:, 0], 0], target[links[:, 1], 0]
    if len(links) >= _NEIGHBOURS and np.ptp(own) > 0 and (np.diff(own) >= 0).all():
        # One frame rate for the whole, and a delay that may change, as it does after a cut.
        half = len(own) // 2
        rate = np.median((other[-half:] - other[:half]) / (own[-half:] - own[:half]).clip(0.1))
        delays = np.pad(other - rate * own, _NEIGHBOURS, "symmetric")
        delays = np.median(sliding_window_view(delays, 2 * _NEIGHBOURS + 1), axis=1)
        if _timely(other - rate * own - delays) > max(0.5, _timely(other - own) + 0.25):
            return rate * source + np.interp(source[:, :1], own, delays)
    # Too few links are sure for that, but each suggests a delay that the times alone can confirm.
    tried = [0.0, *(other - own)[:_NEIGHBOURS]]
    shares = [_share_in_time(source + delay, target) for delay in tried]
    chance = np.mean([_share_in_time(source + delay, target) for delay in _WRONG_DELAYS])
    best = int(np.argmax(shares)) if max(shares) > shares[0] + 0.25 else 0
    return source + tried[best] if shares[best] > max(0.5, chance + 0.25) else None


def _share_in_time(source: np.ndarray, target: np.ndarray) -> float:
    """The share of the shorter side's sentences that start when one of the other side does."""
    fewer, more = sorted((np.sort(source[:, 0]), np.sort(target[:, 0])), key=len)
    return _timely(more[np.interp(fewer, more, np.arange(len(more))).round().astype(int)] - fewer)


def _timely(differences: np.ndarray) -> float:
    return float((np.abs(differences) <= _CUE_SECONDS).mean())


def time_scores(
    times: tuple[np.ndarray, np.ndarray], ends: tuple[Integers, Integers], counts: Integers
) -> np.ndarray:
    """How much likelier than by chance the start and the end are, of links of one shape."""
    starts = [(own - count).clip(0) for own, count in zip(ends, counts, strict=True)]
    differences = np.stack(
        [
            times[0][starts[0], 0] - times[1][starts[1], 0],
            times[0][ends[0] - 1, 1] - times[1][ends[1] - 1, 1],
        ]
    )
    densities = np.exp(-np.abs(differences) / _CUE_SECONDS) / (2 * _CUE_SECONDS)
    return np.log(densities * _CHANCE_SECONDS + _UNTIMELY).sum(0)
