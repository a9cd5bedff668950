"""The candidates for one prompt, their features for the filter, and how many to keep."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from manyways.answers.classifier import Classifier, Predictions
from manyways.answers.generator import Generator
from manyways.answers.ngrams import NgramCounts
from manyways.answers.search import Candidate, Rewriter
from manyways.answers.tokens import Detokenizer, tokenize

Setting = Literal["prompt", "translation", "both"]

N_BEST = 12
_TRUST_IN_THE_FILTER = 0.6
# Beside a given translation, the generator's own start with this much less chance.
_LOG_DISTRUST = math.log(0.04)
_SCORED_BY_THE_GENERATOR = 50
_LEAST_LOG_PROBABILITY = -60.0


@dataclass(frozen=True)
class Pool:
    """Candidates, with any given translation first. `unfiltered` is the search's own estimate."""

    setting: Setting
    texts: list[str]
    features: np.ndarray
    unfiltered: Predictions

    def filtered(self, classifier: Classifier) -> Predictions:
        """The filter's estimate mixed with the search's, as it has learnt from few prompts."""
        trust = _TRUST_IN_THE_FILTER
        pairs = zip(classifier(self.features), self.unfiltered, strict=True)
        return _normalised(*(trust * own + (1 - trust) * searched for own, searched in pairs))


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
    """Makes pools. There is no `generator` for a prompt that it was trained on."""

    rewriter: Rewriter
    generator: Generator | None
    spellings: Mapping[str, str]

    def pool(self, prompt: str | None, given: Sequence[str], generated: Sequence[str]) -> Pool:
        chances = dict.fromkeys(given, 0.0)
        if self.generator and prompt is not None and generated:
            predictions = by_probability(self.generator.log_probabilities(prompt, generated)[:, 0])
            distrust = _LOG_DISTRUST if given else 0.0
            for number in np.argsort(-predictions.log_chance, kind="stable"):
                chances.setdefault(generated[number], distrust + predictions.log_chance[number])
        detokenizers = {
            tokenize(text): Detokenizer(text, self.spellings) for text in reversed(chances)
        }
        starts = {words: chances[detokenizer.text] for words, detokenizer in detokenizers.items()}
        ranked = dict(sorted(starts.items(), key=lambda start: -start[1]))
        candidates = self.rewriter.search(ranked, prompt)
        texts = [detokenizers[each.origin].detokenize(each.words) for each in candidates]
        setting: Setting = "prompt" if not given else "both" if prompt else "translation"
        log_chance = np.array([each.log_chance for each in candidates])
        unfiltered = _normalised(log_chance, np.array([each.log_weight for each in candidates]))
        columns = [
            _search_features(candidates, unfiltered),
            _wording_features(candidates, self.rewriter.statistics.ngrams),
            self._generator_features(prompt, texts),
            np.tile([setting == "prompt", setting == "translation"], (len(texts), 1)),
        ]
        return Pool(setting, texts, np.column_stack(columns).astype(np.float32), unfiltered)

    def _generator_features(self, prompt: str | None, texts: list[str]) -> np.ndarray:
        features = np.zeros((len(texts), 10))
        if self.generator and prompt is not None:
            scored = texts[:_SCORED_BY_THE_GENERATOR]
            scores = self.generator.log_probabilities(prompt, scored).clip(
                min=_LEAST_LOG_PROBABILITY
            )
            columns = [scores, scores - scores[0], scores - scores.max(0), np.ones(len(scored))]
            features[: len(scored)] = np.column_stack(columns)
        return features


def _search_features(candidates: list[Candidate], predictions: Predictions) -> np.ndarray:
    own = [
        (
            *(each.log_weight, each.edits, each.weakest_edit, each.is_edited, each.edits == 0),
            *(math.log1p(each.routes), each.route_chances, each.parent_chances),
            (each.route_chances + 0.01) / (each.parent_chances + 0.1),
            each.origin == candidates[0].words,
        )
        for each in candidates
    ]
    chances = np.exp(predictions.log_chance)
    ranks = np.log1p(np.arange(len(chances)))
    expected_count = np.full(len(chances), np.log(chances.sum()))
    return np.column_stack([own, *predictions, chances, ranks, expected_count])


def _wording_features(candidates: list[Candidate], ngrams: NgramCounts) -> np.ndarray:
    """How each candidate's words and n-gram counts differ from those of its origin."""
    rows = []
    for each in candidates:
        words, origin = set(each.words), set(each.origin)
        repeats = len(each.words) - len(words) - (len(each.origin) - len(origin))
        letters = sum(map(len, each.words)) / sum(map(len, each.origin))
        sizes = (len(words - origin), len(origin - words), math.log(len(each.origin)))
        rows.append((*sizes, len(each.words) - len(each.origin), repeats, math.log(letters)))
    own = np.array([ngrams.features(each.words) for each in candidates])
    origins = np.array([ngrams.features(each.origin) for each in candidates])
    return np.column_stack([rows, own - origins])
