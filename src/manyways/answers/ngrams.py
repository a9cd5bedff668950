"""Features of fluency, from counts of words, endings, character n-grams, pairs and triples."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import islice, pairwise

from manyways.answers.tokens import Words

_ANSWERS_READ = 400
_LETTERS = 4


def _ending(word: str) -> str:
    return "-" + word[-2:]


def _character_ngrams(word: str) -> Iterator[str]:
    padded = f"^{word}$"
    return ("~" + padded[n : n + _LETTERS] for n in range(max(1, len(padded) - _LETTERS + 1)))


def _pairings(first: str, second: str) -> list[tuple[str, str]]:
    return [(a, b) for a in (first, _ending(first)) for b in (second, _ending(second))]


def ngrams_in(answers: Iterable[Words]) -> set[str]:
    words: set[str] = set()
    pairs: set[tuple[str, str]] = set()
    triples: set[Words] = set()
    for answer in islice(answers, _ANSWERS_READ):
        words.update(answer)
        pairs.update(pairwise(answer))
        triples.update(zip(answer, answer[1:], answer[2:], strict=False))
    runs = (run for word in words for run in _character_ngrams(word))
    paired = (" ".join(pairing) for pair in pairs for pairing in _pairings(*pair))
    return {"", *words, *map(_ending, words), *runs, *paired, *map(" ".join, triples)}


class NgramCounts:
    """How many prompts have each n-gram in their answers. The empty one counts all prompts."""

    def __init__(self, counts: Mapping[str, int]) -> None:
        self.counts = counts
        self.features = lru_cache(1 << 16)(self._features)
        self._pair = lru_cache(1 << 16)(self._measure_pair)

    def __reduce__(self) -> tuple[type, tuple[Mapping[str, int]]]:
        return NgramCounts, (self.counts,)

    @classmethod
    def counted(cls, ngrams: Iterable[set[str]]) -> "NgramCounts":
        counts: Counter[str] = Counter()
        for each in ngrams:
            counts.update(each)
        return cls(counts)

    def _measure_pair(self, first: str, second: str) -> tuple[float, ...]:
        count, prompts = self.counts.get, self.counts.get("", 1)
        associations = [
            math.log((count(f"{a} {b}", 0) + 0.3) / (count(a, 0) * count(b, 0) / prompts / 4 + 0.3))
            for a, b in _pairings(first, second)
        ]
        return (
            math.log1p(count(f"{first} {second}", 0)),
            math.log1p(count(second, 0)),
            math.log1p(min(count(run, 0) for run in _character_ngrams(second))),
            *associations,
        )

    def _features(self, words: Words) -> tuple[float, ...]:
        """The sum and the least of each measure of two or more words, then their triples."""
        measures = list(zip(*map(self._pair, words, words[1:]), strict=True))
        triples = [self.counts.get(" ".join(words[n : n + 3]), 0) for n in range(len(words) - 2)]
        unseen = triples.count(0), measures[0].count(0), measures[1].count(0)
        return (*map(sum, measures), *map(min, measures), sum(map(math.log1p, triples)), *unseen)
