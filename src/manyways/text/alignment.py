"""Which source piece each target piece translates, by IBM Model 1, drawn to the diagonal.

Such statistics find a rare word's translation from one or two sentences, where a network would
rather learn those sentences by heart.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from manyways.ragged import Integers, Ragged, spans

ITERATIONS = 5
DIAGONAL_PULL = 3.0
# How much a piece may be explained by its frequency alone, as articles and the like must be.
UNALIGNED_WEIGHT = 0.1
# Counts that each source piece starts with: on itself, and spread over all other pieces.
COPY_COUNT, SPREAD_COUNT = 1.0, 3.0
# How much likelier a token is to be linked to itself, before anything is counted.
COPY_PULL = 20.0
_LEAST_COUNT = 0.01


@dataclass(frozen=True)
class _Links:
    """Every target piece of some pairs with every source piece of its own pair."""

    keys: Integers
    targets: Integers
    sources: Integers
    priors: np.ndarray


class Aligner:
    """A table of translation probabilities, learnt from pairs of token sequences.

    The tokens are numbers into `source_types` and `target_types`, which may be pieces or words. A
    type that both sides have starts out as likely to be copied.
    """

    def __init__(
        self,
        sources: Ragged,
        targets: Ragged,
        source_types: Sequence[str],
        target_types: Sequence[str],
    ) -> None:
        self.sources, self.targets = sources, targets
        self.source_size, self.target_size = len(source_types), len(target_types)
        uses = np.bincount(targets.tokens, minlength=self.target_size) + 0.1
        self.frequencies = uses / uses.sum()
        ids = {text: number for number, text in enumerate(target_types)}
        same = np.array([ids.get(text, -1) for text in source_types])
        copy_keys = (same * self.source_size + np.arange(len(same)))[same >= 0]

        links = _links(sources, targets, self.source_size)
        keys, entries = np.unique(np.concatenate([links.keys, copy_keys]), return_inverse=True)
        entries, copies = np.split(entries, [len(links.keys)])
        source_of = keys % self.source_size
        probabilities = np.full(len(keys), 1 / self.target_size, np.float32)
        probabilities[copies] += 0.01
        for _ in range(ITERATIONS):
            shares = self._shares(links, probabilities[entries], targets)
            counts = np.bincount(entries, shares, len(keys)).astype(float)
            counts[copies] += COPY_COUNT
            totals = np.bincount(source_of, counts, self.source_size) + SPREAD_COUNT
            self.floors = SPREAD_COUNT / self.target_size / totals
            probabilities = (counts / totals[source_of] + self.floors[source_of]).astype(np.float32)
        kept = counts >= min(_LEAST_COUNT, counts.max())
        self.keys, self.probabilities = keys[kept], probabilities[kept]

    def align(self, sources: Ragged, targets: Ragged) -> tuple[Integers, Integers, np.ndarray]:
        """Places in the two, and the share of the target piece that the source piece explains."""
        links = _links(sources, targets, self.source_size)
        keys, places = np.unique(links.keys, return_inverse=True)  # Sorted keys are found faster.
        entries = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        floors = self.floors[keys % self.source_size]
        found = np.where(self.keys[entries] == keys, self.probabilities[entries], floors)
        return links.sources, links.targets, self._shares(links, found[places], targets)

    def _shares(self, links: _Links, probabilities: np.ndarray, targets: Ragged) -> np.ndarray:
        joint = probabilities * links.priors
        totals = (
            np.bincount(links.targets, joint) + UNALIGNED_WEIGHT * self.frequencies[targets.tokens]
        )
        return joint / totals[links.targets]


def agreed_links(sources: Ragged, targets: Ragged) -> tuple[Integers, Integers, np.ndarray]:
    """Count how often each source token is linked to each target token in both directions.

    The two sides share their numbers. The directions are trained to agree (Liang et al. 2006).
    """
    _, entries, source_of, target_of, agreed = _agreement(sources, targets)
    return source_of, target_of, np.bincount(entries, agreed)


def agreed_shares(sources: Ragged, targets: Ragged) -> tuple[Integers, Integers, np.ndarray]:
    """Places in the two, and how surely both directions link them, as `agreed_links` counts it."""
    links, *_, agreed = _agreement(sources, targets)
    return links.sources, links.targets, np.sqrt(agreed)


def _agreement(
    sources: Ragged, targets: Ragged
) -> tuple[_Links, Integers, Integers, Integers, np.ndarray]:
    size = int(sources.tokens.max()) + 1
    links = _links(sources, targets, size)
    keys, entries = np.unique(links.keys, return_inverse=True)
    target_of, source_of = np.divmod(keys, size)
    priors = links.priors * (1 + COPY_PULL * (source_of == target_of))[entries]
    forward = backward = np.ones(len(keys))
    for _ in range(ITERATIONS):
        agreed = np.ones(len(entries))
        for table, places in ((forward, links.targets), (backward, links.sources)):
            joint = table[entries] * priors
            agreed *= joint / (np.bincount(places, joint)[places] + 1e-12)
        counts = np.bincount(entries, np.sqrt(agreed))
        forward, backward = (
            counts / (np.bincount(own, counts)[own] + 1) for own in (source_of, target_of)
        )
    return links, entries, source_of, target_of, agreed


def _links(sources: Ragged, targets: Ragged, source_size: int) -> _Links:
    widths = sources.lengths[targets.rows]
    in_source = spans(sources.starts[targets.rows], widths)
    in_target = np.repeat(np.arange(len(widths)), widths)
    distances = _relative_places(sources)[in_source] - _relative_places(targets)[in_target]
    priors = np.exp(-DIAGONAL_PULL * np.abs(distances))
    priors /= np.bincount(in_target, priors)[in_target]
    keys = targets.tokens[in_target] * source_size + sources.tokens[in_source]
    return _Links(keys, in_target, in_source, priors)


def _relative_places(sequences: Ragged) -> np.ndarray:
    return ((sequences.positions + 0.5) / sequences.lengths[sequences.rows]).astype(np.float32)
