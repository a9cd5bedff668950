"""What speaks for a link apart from its words: its shape, lengths, punctuation and times.

All of it starts from values that suit most texts, and is fitted to the links of the last pass.
Scores are logs of how much likelier something is in a link than by chance.
"""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import regex

from manyways.ragged import Integers, spans

# The numbers of source and target sentences in a link, and how often each occurs.
_USUAL_SHAPES = {
    (1, 0): 0.01, (1, 1): 0.78, (1, 2): 0.07, (2, 1): 0.07, (2, 2): 0.02, (1, 3): 0.01,
    (3, 1): 0.01, (2, 3): 0.003, (3, 2): 0.003, (1, 4): 0.002, (4, 1): 0.002, (3, 3): 0.001,
}  # fmt: skip
SHAPES = np.array(list(_USUAL_SHAPES))
LONGEST = int(SHAPES.max())
# The usual shapes count as so many links, and so does the usual spread of log length ratios.
_PRIOR_SHAPES, _PRIOR_SPREAD = 50, 10
_USUAL_SPREAD, _TAILS = 0.15, 4
# The share of links that at first are expected to end alike because they are links.
_SAME_END = 0.5
# A sentence's last mark, the next one's first letter and a paragraph's end tell much the same.
_END_WEIGHT = 0.7
_ENDING = regex.compile(
    r"(?:([?؟？])|([!！])|([:：])|([;,،；，])|(\p{Sentence_Terminal}|…))[\s\p{Pe}\p{Pi}\p{Pf}\"']*$"
)
_OPENING = regex.compile(r"(\p{Ll})|(\d)|([-–—•*])|([\p{Pi}\p{Ps}\"'»])")
_CLASSES = 6


class Sentence(NamedTuple):
    """A sentence of a document, in paragraph number `paragraph`.

    A subtitle has its `times` in seconds. `translation` is a model's, if there is one.
    """

    text: str
    paragraph: int = 0
    times: tuple[float, float] | None = None
    translation: str = ""


@dataclass(frozen=True)
class Links:
    """Runs of sentences that may translate each other. Each row is (source, target)."""

    ends: Integers
    counts: Integers
    chances: np.ndarray

    @staticmethod
    def join(parts: Sequence["Links"]) -> "Links":
        none = np.zeros((0, 2), np.int64)
        return Links(
            np.concatenate([none, *(part.ends for part in parts)]),
            np.concatenate([none, *(part.counts for part in parts)]),
            np.concatenate([[], *(part.chances for part in parts)]),
        )

    @property
    def starts(self) -> Integers:
        return self.ends - self.counts

    def take(self, indices: np.ndarray) -> "Links":
        return Links(self.ends[indices], self.counts[indices], self.chances[indices])

    def moved(self, steps: Integers) -> "Links":
        return Links(self.ends + steps, self.counts, self.chances)

    def best_path(self) -> "Links":
        """The likeliest links that neither cross nor share a sentence, in order."""
        starts, ends = self.starts.tolist(), self.ends.tolist()
        path: list[int] = []
        for link in np.argsort(-self.chances, kind="stable").tolist():
            place = bisect(path, starts[link], key=starts.__getitem__)
            steps = pairwise([*path[max(place - 1, 0) : place], link, *path[place : place + 1]])
            if all(ends[a][side] <= starts[b][side] for a, b in steps for side in (0, 1)):
                path.insert(place, link)
        return self.take(np.array(path, np.int64))


class Side:
    """The sentences of one language. `classes` tell how each ends and what follows it."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        characters = np.cumsum([0, *(len(own.text) - own.text.count(" ") for own in sentences)])
        endings = [_class_of(_ENDING.search(own.text[-12:])) for own in sentences]
        openings = [_class_of(_OPENING.match(own.text)) for own in sentences[1:]]
        breaks = np.diff([own.paragraph for own in sentences], append=-1) != 0
        self.classes = np.array([endings, [*openings, 0], breaks])
        self.times = np.array([own.times or (np.nan, np.nan) for own in sentences])
        # The log length of each run of sentences, by their number less one and the run's end.
        ends, counts = np.arange(len(sentences) + 1), np.arange(1, LONGEST + 1)[:, None]
        self.lengths = np.log(
            characters - characters[(ends - counts).clip(0)] + 5, dtype=np.float32
        )
        runs = self.lengths[:, 1:]
        self.usual_length = float(runs[0].mean())
        variances = (runs.var(1, keepdims=True) * len(sentences) + 2 / counts) / (
            len(sentences) + 4
        )
        self.by_chance = _log_density(
            self.lengths - runs.mean(1, keepdims=True), np.sqrt(variances).clip(0.2)
        )

    def __len__(self) -> int:
        return len(self.times)


def _class_of(found: regex.Match[str] | None) -> int:
    return (found.lastindex or 0) if found else 0


def _log_density(deviations: np.ndarray, spreads: np.ndarray | float) -> np.ndarray:
    """Of Student's t, but for a constant. Its tails allow for free translations."""
    return -np.log(spreads) - (_TAILS + 1) / 2 * np.log1p((deviations / spreads) ** 2 / _TAILS)


def leeway(log_lengths: np.ndarray) -> np.ndarray:
    """How much more than others the lengths of these sentences may differ."""
    return np.sqrt(0.5 + 40 * np.exp(-log_lengths))


class LinkModel:
    """The usual values for two sides or, given earlier `links`, those that fit them."""

    def __init__(self, sides: Sequence[Side], links: Links | None = None) -> None:
        self.sides = sides
        self.ratio, self.spread = sides[1].usual_length - sides[0].usual_length, 2 * _USUAL_SPREAD
        self.shapes, self.skip = np.array(list(_USUAL_SHAPES.values())), _USUAL_SHAPES[1, 0]
        if links:
            self._fit_shapes(links)
            self._fit_lengths(links)
        self._fit_ends(links or Links.join([]))

    def _fit_shapes(self, links: Links) -> None:
        """Count the shapes. A gap of any length counts as one sentence alone."""
        counts = np.array([links.chances[(links.counts == own).all(1)].sum() for own in SHAPES])
        gaps = []
        for side, size in enumerate(map(len, self.sides)):
            own = links.counts[:, side]
            linked = np.bincount(
                spans(links.starts[:, side], own), np.repeat(links.chances, own), size
            )
            gaps.append(((1 - linked[1:]) * linked[:-1]).clip(0).sum())
        counts[0], total = gaps[0], counts.sum() + sum(gaps) + _PRIOR_SHAPES
        self.shapes = (counts + _PRIOR_SHAPES * self.shapes) / total
        self.skip = (gaps[1] + _PRIOR_SHAPES * self.skip) / total

    def _fit_lengths(self, links: Links) -> None:
        source, target = (
            own.lengths[links.counts[:, n] - 1, links.ends[:, n]]
            for n, own in enumerate(self.sides)
        )
        allowed = leeway((source + target) / 2)
        weights = links.chances / allowed**2
        self.ratio = (weights @ (target - source) + self.ratio) / (weights.sum() + 1)
        deviation = links.chances @ (np.abs(target - source - self.ratio) / allowed)
        self.spread = (deviation + _PRIOR_SPREAD * _USUAL_SPREAD) / (
            links.chances.sum() + _PRIOR_SPREAD
        )

    def _fit_ends(self, links: Links) -> None:
        """Learn which classes end a link together, and which are found inside one."""
        self.together, self.inside = [], [np.zeros(len(side)) for side in self.sides]
        for classes in zip(*(side.classes for side in self.sides), strict=True):
            shares = [(np.bincount(own, None, _CLASSES) + 0.5) / (len(own) + 3) for own in classes]
            lasts = [own[links.ends[:, side] - 1] for side, own in enumerate(classes)]
            counts = np.bincount(lasts[0] * _CLASSES + lasts[1], links.chances, _CLASSES**2)
            same = _SAME_END * np.minimum(*shares)
            usual = np.diag(same) + np.outer(shares[0] - same, shares[1] - same) / (1 - same.sum())
            chance = np.outer(*shares)
            expected = chance * links.chances.sum()
            lifts = (counts.reshape(chance.shape) + 2 * usual / chance) / (expected + 2)
            self.together.append(_END_WEIGHT * np.log(lifts))
            for side, own in enumerate(classes):
                inner = links.counts[:, side] - 1
                found = np.bincount(
                    own[spans(links.starts[:, side], inner)],
                    np.repeat(links.chances, inner),
                    _CLASSES,
                )
                lifts = (found + 2) / (found.sum() * shares[side] + 2)
                self.inside[side] += _END_WEIGHT * np.log(lifts)[own]
        self.inside = [np.concatenate([[0], np.cumsum(own)]) for own in self.inside]

    def scores(self, ends: tuple[Integers, Integers], shapes: Integers) -> np.ndarray:
        """The score of a link of each shape that ends before each of these pairs of sentences."""
        found = np.empty((len(shapes), len(ends[0])), np.float32)
        lasts = [(own - 1).clip(0) for own in ends]
        source, target = (side.classes[:, own] for side, own in zip(self.sides, lasts, strict=True))
        ending = sum(map(lambda table, a, b: table[a, b], self.together, source, target))
        for score, counts, share in zip(found, shapes, self.shapes, strict=False):
            score[:] = np.log(share)
            if not counts.all():
                continue
            lengths = []
            for side, inside, own, last, count in zip(
                self.sides, self.inside, ends, lasts, counts, strict=True
            ):
                score[:] += inside[last] - inside[(own - count).clip(0)]
                score[:] -= side.by_chance[count - 1][own] / 2
                lengths.append(side.lengths[count - 1][own])
            spreads = self.spread * leeway((lengths[0] + lengths[1]) / 2)
            score[:] += _log_density(lengths[1] - lengths[0] - self.ratio, spreads) + ending
        return found
