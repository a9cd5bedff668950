"""sacreBLEU's two metrics, with each line's statistics counted in numpy.

The tokenizers, the formulas and the signatures are sacreBLEU's own. Its counting keeps a Python
object for every n-gram, which takes most of its time and memory.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

import numpy as np
from sacrebleu.metrics import BLEU, CHRF

from manyways.ragged import Integers, Ragged
from manyways.scoring.ngrams import matches, totals

Texts = Sequence[Sequence[str]]
# So many are counted together that the arrays stay in the processor's cache.
_BATCH_CHARACTERS = 50_000


class Metric:
    """A mixin for a metric of sacreBLEU's. An empty line in a further reference is a gap."""

    def statistics(self, references: Texts, outputs: Texts) -> Integers:
        """Count the sufficient statistics, with an axis each for output, line and statistic."""
        count, batches = len(references), _batches([*references, *outputs])
        return np.concatenate([self._count(own[:count], own[count:]) for own in batches], axis=1)

    def score_of(self, statistics: Sequence[float] | np.ndarray) -> float:
        """Compute the score from the statistics of one line, or from their sum over lines."""
        return self._compute_score_from_stats(statistics).score  # type: ignore[attr-defined]

    def signature(self, references: Texts, **settings: object) -> str:
        counts = {1 + sum(map(bool, own[1:])) for own in zip(*references, strict=True)}
        self.num_refs = counts.pop() if len(counts) == 1 else -1
        signature = self.get_signature()  # type: ignore[attr-defined]
        signature.info.update(settings)
        return str(signature)

    def _count(self, references: Texts, outputs: Texts) -> Integers:
        raise NotImplementedError


class Bleu(Metric, BLEU):
    def __init__(self, tokenizer: str | None) -> None:
        super().__init__(tokenize=tokenizer)
        self._numbers: dict[str, int] = {}
        self._words: dict[str, list[int]] = {}

    def _count(self, references: Texts, outputs: Texts) -> Integers:
        wanted, written = (list(map(self._tokens, texts)) for texts in (references, outputs))
        lengths, choices = _lengths(written), _lengths(wanted)
        # Of two references that are equally near in length, the shorter counts.
        distances = 2 * abs(choices - lengths[:, None]) + (choices > lengths[:, None]).astype(float)
        gaps = np.array([[not line for line in lines] for lines in references])
        gaps[0] = False
        distances[:, gaps] = np.inf
        nearest = np.take_along_axis(choices, distances.argmin(axis=1), axis=0)
        found = matches(wanted, written, self.max_ngram_order, pooled=True)[:, 0]
        return np.dstack([lengths, nearest, found, totals(lengths, self.max_ngram_order)])

    def _tokens(self, lines: Sequence[str]) -> Ragged:
        if self.tokenizer_signature != "13a":
            return Ragged.of([self._numbered(self._preprocess_segment(line)) for line in lines])
        # No rule of 13a reaches across a space, so each word needs to be cut only once.
        words = [line.rstrip().split(" ") for line in lines]
        for word in set(chain.from_iterable(words)).difference(self._words):
            self._words[word] = self._numbered(word if word.isalnum() else self.tokenizer(word))
        return Ragged.of([[n for word in line for n in self._words[word]] for line in words])

    def _numbered(self, text: str) -> list[int]:
        return [self._numbers.setdefault(token, len(self._numbers)) for token in text.split()]


class Chrf(Metric, CHRF):
    def _count(self, references: Texts, outputs: Texts) -> Integers:
        wanted, written = (list(map(_characters, texts)) for texts in (references, outputs))
        found = matches(wanted, written, self.order, pooled=False)
        possible = np.broadcast_to(totals(_lengths(wanted), self.order), found.shape)
        made = totals(_lengths(written), self.order)[:, None] * (possible > 0)
        each = np.stack([made, possible, found], axis=-1).reshape(*found.shape[:3], -1)
        if len(references) == 1:
            return each[:, 0]
        # The first of the best references counts. A gap scores zero, so it is never that one.
        scores = [self.score_of(own) for own in each.reshape(-1, each.shape[-1]).tolist()]
        best = np.reshape(scores, (*found.shape[:3], 1)).argmax(axis=1, keepdims=True)
        return np.take_along_axis(each, best, axis=1)[:, 0]


def _characters(lines: Sequence[str]) -> Ragged:
    texts = ["".join(line.split()) for line in lines]
    points = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), "<u4")
    return Ragged(points.astype(np.int64), np.fromiter(map(len, texts), np.int64))


def _lengths(texts: Sequence[Ragged]) -> Integers:
    return np.stack([text.lengths for text in texts])


def _batches(texts: Texts) -> Iterator[Texts]:
    sizes = np.cumsum([sum(map(len, own)) for own in zip(*texts, strict=True)])
    cuts = np.flatnonzero(np.diff(sizes // _BATCH_CHARACTERS)) + 1
    for start, end in pairwise([0, *cuts.tolist(), len(sizes)]):
        yield [lines[start:end] for lines in texts]
