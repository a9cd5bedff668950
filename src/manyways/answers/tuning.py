"""Tuning, on held-out prompts, how much the generator counts and how many answers are kept."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple, get_args

import numpy as np

from manyways.answers.generator import Generator
from manyways.answers.pool import N_BEST, Pool, PoolBuilder, Setting, kept_answers, setting_of
from manyways.answers.scoring import figures, overlap
from manyways.answers.search import Search
from manyways.answers.sets import GoldSet, weighted_draw
from manyways.answers.stored import Tuning
from manyways.answers.tokens import form_of, tokenize
from manyways.progress import progress
from manyways.text.sentences import has_letters

COVERAGES = tuple(np.geomspace(0.1, 10, 21).round(3).tolist())
GENERATOR_WEIGHTS = (0.0, 0.04, 0.08, 0.12, 0.18)
# Beside a given answer, the generator's best starts with this much of its chance of being right.
_SHARE_OF_ITS_ACCURACY = 0.35


class _Trial(NamedTuple):
    gold: GoldSet
    pool: Pool
    forms: list[str]
    given: set[str]


def tune(
    sets: Sequence[GoldSet], searches: Sequence[Search], generator: Generator, seed: int
) -> tuple[float, list[Tuning]]:
    """Return the generator's chance beside a given answer, and the tuning of each way to start.

    The searches take turns, and neither a set's search nor the generator may have seen that set.
    """
    random, trials = np.random.default_rng(seed), defaultdict(list)
    n_best = generator.n_best([gold.prompt for gold in sets], N_BEST)
    pairs = list(zip(sets, n_best, strict=True))
    right = sum(form_of(tokenize(texts[0])) in gold.forms for gold, texts in pairs)
    chance = _SHARE_OF_ITS_ACCURACY * (right + 0.5) / (len(sets) + 1)
    with progress("Tuning") as show:
        for number, (gold, texts) in enumerate(pairs):
            builder = PoolBuilder(searches[number % len(searches)], generator, chance, {})
            # Translators give common answers, so the weights are squared.
            given, own = weighted_draw(gold.answers, 1, 2, random), [*filter(has_letters, texts)]
            starts = [(None, given, []), (gold.prompt, given, own), (gold.prompt, [], own)]
            for prompt, known, generated in starts[: 3 if own else 2]:
                pool = builder.pool(prompt, known, generated, is_scored=True)
                forms = [form_of(tokenize(text)) for text in pool.texts]
                trial = _Trial(gold, pool, forms, set(forms[: len(known)]))
                trials[setting_of(prompt, known)].append(trial)
            show(number / len(sets), f"{number:,} prompts")
    return chance, [
        tuning for each in get_args(Setting) for tuning in _tunings(each, trials[each], len(sets))
    ]


def _tunings(setting: Setting, trials: list[_Trial], prompts: int) -> list[Tuning]:
    """The best tuning with the generator as a filter, and the best without."""
    weights = GENERATOR_WEIGHTS[: 1 if setting == "translation" else None]
    scores = np.zeros((len(weights), len(COVERAGES)))
    for trial in trials:
        scores += _scores(trial, weights) / prompts
    # The curves are flat and noisy, so its neighbours have a say in each point.
    smooth = np.array([np.convolve(np.pad(s, 2, "edge"), [1, 2, 3, 2, 1], "valid") for s in scores])
    tunings = []
    for is_filtered, row in ((True, smooth.max(1).argmax()), (False, 0)):
        best = smooth[row].argmax()
        score = float(scores[row, best])
        tunings.append(Tuning(setting, is_filtered, COVERAGES[best], score, weights[row]))
    return tunings


def _scores(trial: _Trial, weights: Sequence[float]) -> np.ndarray:
    """A prompt's weighted F1, as `[generator weights, coverages]`."""
    scores = np.zeros((len(weights), len(COVERAGES)))
    for row, predictions in enumerate(map(trial.pool.predictions, weights)):
        for column, coverage in enumerate(COVERAGES):
            kept = {trial.forms[number] for number in kept_answers(predictions, coverage)}
            scores[row, column] = figures(overlap(trial.gold.forms, kept | trial.given))[
                "weighted_f1"
            ]
    return scores
