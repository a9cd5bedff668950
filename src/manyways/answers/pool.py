"""The candidates for one prompt, their chances, and how many to keep."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from manyways.answers.classifier import Predictions
from manyways.answers.generator import Generator
from manyways.answers.search import Search
from manyways.answers.tokens import Detokenizer, tokenize

Setting = Literal["prompt", "translation", "both"]

N_BEST = 12
_SCORED_BY_THE_GENERATOR = 48
_LEAST_LOG_PROBABILITY = -60.0


def setting_of(prompt: str | None, given: Sequence[str]) -> Setting:
    return "prompt" if not given else "both" if prompt else "translation"


@dataclass(frozen=True)
class Pool:
    """Candidates, with the search's estimates, and the generator's log-probabilities or zeros."""

    texts: list[str]
    searched: Predictions
    log_probabilities: np.ndarray

    def predictions(self, generator_weight: float) -> Predictions:
        """The search's estimates, times the generator's relative probabilities to this power."""
        relative = generator_weight * (self.log_probabilities - self.log_probabilities.max())
        return _normalised(*(each + relative for each in self.searched))


def by_probability(log_probabilities: np.ndarray) -> Predictions:
    """Predictions from a translator's scores, flattened: its second choice is often right."""
    relative = log_probabilities - log_probabilities.max(initial=-math.inf)
    return _normalised(relative / 2, relative / 2)


def kept_answers(predictions: Predictions, coverage: float) -> np.ndarray:
    """The set with the best expected weighted F1.

    `coverage` scales the expected recall. The lower it is, the more answers are kept.
    """
    if not len(predictions.log_chance):
        return np.zeros(0, np.int64)
    # Candidates stand or fall together, so chances are those given that the best is right.
    chances = np.exp(predictions.log_chance - predictions.log_chance.max())
    recalls = coverage * np.exp(predictions.log_chance + predictions.log_weight)
    best, kept = -1.0, np.zeros(0, np.int64)
    for power in (0.0, 0.25, 0.5):
        order = np.argsort(-predictions.log_chance - power * predictions.log_weight, kind="stable")
        precision = np.cumsum(chances[order]) / np.arange(1, len(order) + 1)
        recall = np.cumsum(recalls[order])
        scores = precision * recall / (precision + recall + 1e-30)
        if scores.max() > best:
            best, kept = scores.max(), order[: scores.argmax() + 1]
    return kept


def _normalised(log_chance: np.ndarray, log_weight: np.ndarray) -> Predictions:
    return Predictions(log_chance, log_weight - np.logaddexp.reduce(log_chance + log_weight))


@dataclass(frozen=True)
class PoolBuilder:
    """Makes pools. Beside a given answer, the generator's best starts with `generator_chance`."""

    search: Search
    generator: Generator
    generator_chance: float
    spellings: Mapping[str, str]

    def pool(
        self, prompt: str | None, given: Sequence[str], generated: Sequence[str], is_scored: bool
    ) -> Pool:
        """Rewrite the given and the generated translations. The generator may score the results."""
        chances, scores = dict.fromkeys(given, 0.0), dict[str, float]()
        if prompt and generated:
            own = self.generator.log_probabilities(prompt, generated)
            scores = dict(zip(generated, own.tolist(), strict=True))
            log_chances = by_probability(own).log_chance
            log_chances += math.log(self.generator_chance) if given else 0.0
            for number in np.argsort(-log_chances, kind="stable"):
                chances.setdefault(generated[number], log_chances[number])
        detokenizers = {
            tokenize(text): Detokenizer(text, self.spellings) for text in reversed(chances)
        }
        starts = {words: chances[detokenizer.text] for words, detokenizer in detokenizers.items()}
        candidates = self.search(dict(sorted(starts.items(), key=lambda start: -start[1])), prompt)
        texts = [detokenizers[each.origin].detokenize(each.words) for each in candidates]
        searched = _normalised(*np.array([(c.log_chance, c.log_weight) for c in candidates]).T)
        if not (prompt and is_scored):
            return Pool(texts, searched, np.zeros(len(texts)))
        scored = texts[: max(len(given) - 1, 0) + _SCORED_BY_THE_GENERATOR]
        if new := [text for text in scored if text not in scores]:
            scores |= zip(new, self.generator.log_probabilities(prompt, new).tolist(), strict=True)
        known = np.array([scores[text] for text in scored]).clip(min=_LEAST_LOG_PROBABILITY)
        # The rest are the search's least promising, so they get a poor score.
        rest = np.full(len(texts) - len(scored), np.quantile(known, 0.25))
        return Pool(texts, searched, np.concatenate([known, rest]))
