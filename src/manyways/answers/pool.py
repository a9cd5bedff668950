"""The candidates for one prompt, and what the filter is told about each."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from manyways.answers.generator import Generator
from manyways.answers.judge import Judge, Verdicts
from manyways.answers.search import Candidate, Rewriter
from manyways.answers.usage import Usage
from manyways.answers.wording import Style, words_of

Setting = Literal["prompt", "translation", "both"]

GENERATED = 12
_TRUST_IN_THE_FILTER = 0.6
# Beside a given translation, the generator's own start with this much less chance.
_LOG_DISTRUST = math.log(0.04)
_SCORED_BY_THE_GENERATOR = 50
_LEAST_LOG_PROBABILITY = -60.0


@dataclass(frozen=True)
class Pool:
    """A given translation is the first candidate. `unfiltered` is what the search thinks."""

    setting: Setting
    texts: list[str]
    features: np.ndarray
    unfiltered: Verdicts

    def filtered(self, judge: Judge) -> Verdicts:
        """The filter has learnt from few prompts, so the search keeps some of its say."""
        trust = _TRUST_IN_THE_FILTER
        pairs = zip(judge(self.features), self.unfiltered, strict=True)
        return _normalised(*(trust * own + (1 - trust) * searched for own, searched in pairs))


def by_probability(log_probabilities: np.ndarray) -> Verdicts:
    """A translator's second choice is right far more often than its probability says."""
    relative = log_probabilities - log_probabilities.max()
    return _normalised(relative / 2, relative / 2)


def kept_answers(verdicts: Verdicts, coverage: float) -> np.ndarray:
    """The set with the best expected weighted F1.

    `coverage` scales the expected recall. The lower it is, the more answers are kept.
    """
    # Candidates stand or fall together, so chances are those given that the best is right.
    chances = np.exp(verdicts.log_chance - verdicts.log_chance.max())
    recalls = coverage * np.exp(verdicts.log_chance + verdicts.log_weight)
    best, kept = -1.0, np.zeros(0, np.int64)
    for power in (0.0, 0.25, 0.5):
        order = np.argsort(-verdicts.log_chance - power * verdicts.log_weight, kind="stable")
        precision = np.cumsum(chances[order]) / np.arange(1, len(order) + 1)
        recall = np.cumsum(recalls[order])
        scores = precision * recall / (precision + recall + 1e-30)
        if scores.max() > best:
            best, kept = scores.max(), order[: scores.argmax() + 1]
    return kept


def _normalised(log_chance: np.ndarray, log_weight: np.ndarray) -> Verdicts:
    return Verdicts(log_chance, log_weight - np.logaddexp.reduce(log_chance + log_weight))


@dataclass(frozen=True)
class Pooler:
    """There is no `generator` for a prompt that it was trained on, and knows by heart."""

    rewriter: Rewriter
    generator: Generator | None
    spellings: Mapping[str, str]

    def pool(self, prompt: str | None, given: str | None, generated: Sequence[str]) -> Pool:
        chances = {} if given is None else {given: 0.0}
        if self.generator and prompt is not None and generated:
            verdicts = by_probability(self.generator.fits(prompt, generated)[:, 0])
            distrust = 0.0 if given is None else _LOG_DISTRUST
            for number in np.argsort(-verdicts.log_chance, kind="stable"):
                chances.setdefault(generated[number], distrust + verdicts.log_chance[number])
        styles = {words_of(text): Style(text, self.spellings) for text in reversed(chances)}
        starts = {words: chances[style.text] for words, style in styles.items()}
        ranked = dict(sorted(starts.items(), key=lambda start: -start[1]))
        candidates = self.rewriter.search(ranked, prompt)
        texts = [styles[each.origin].written(each.words) for each in candidates]
        setting: Setting = "prompt" if given is None else "both" if prompt else "translation"
        log_chance = np.array([each.log_chance for each in candidates])
        unfiltered = _normalised(log_chance, np.array([each.log_weight for each in candidates]))
        columns = [
            _search_features(candidates, unfiltered),
            _wording_features(candidates, self.rewriter.knowledge.usage),
            self._generator_features(prompt, texts),
            np.tile([setting == "prompt", setting == "translation"], (len(texts), 1)),
        ]
        return Pool(setting, texts, np.column_stack(columns).astype(np.float32), unfiltered)

    def _generator_features(self, prompt: str | None, texts: list[str]) -> np.ndarray:
        features = np.zeros((len(texts), 10))
        if self.generator and prompt is not None:
            scored = texts[:_SCORED_BY_THE_GENERATOR]
            fits = self.generator.fits(prompt, scored).clip(min=_LEAST_LOG_PROBABILITY)
            columns = [fits, fits - fits[0], fits - fits.max(0), np.ones(len(scored))]
            features[: len(scored)] = np.column_stack(columns)
        return features


def _search_features(candidates: list[Candidate], verdicts: Verdicts) -> np.ndarray:
    own = [
        (
            *(each.log_weight, each.edits, each.weakest_edit, each.is_edited, each.edits == 0),
            *(math.log1p(each.routes), each.route_chances, each.parent_chances),
            (each.route_chances + 0.01) / (each.parent_chances + 0.1),
            each.origin == candidates[0].words,
        )
        for each in candidates
    ]
    chances = np.exp(verdicts.log_chance)
    ranks = np.log1p(np.arange(len(chances)))
    expected_count = np.full(len(chances), np.log(chances.sum()))
    return np.column_stack([own, *verdicts, chances, ranks, expected_count])


def _wording_features(candidates: list[Candidate], usage: Usage) -> np.ndarray:
    """Of the whole sentence, against its origin."""
    rows = []
    for each in candidates:
        words, origin = set(each.words), set(each.origin)
        repeats = len(each.words) - len(words) - (len(each.origin) - len(origin))
        letters = sum(map(len, each.words)) / sum(map(len, each.origin))
        sizes = (len(words - origin), len(origin - words), math.log(len(each.origin)))
        rows.append((*sizes, len(each.words) - len(each.origin), repeats, math.log(letters)))
    own = np.array([usage.of(each.words) for each in candidates])
    origins = np.array([usage.of(each.origin) for each in candidates])
    return np.column_stack([rows, own - origins])
