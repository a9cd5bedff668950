"""Drawing by weight, with stratified sampling."""

import numpy as np

from manyways.ragged import Integers


def stratified_draw(ends: np.ndarray, strata: int, places: np.ndarray) -> Integers:
    """The items at `places`, from 0 to `strata`, along weights whose cumulative sums are `ends`."""
    return ends.searchsorted(places * (ends[-1] / max(strata, 1)), "right").clip(max=len(ends) - 1)
