"""Training the rewriter and the filter, and tuning how many answers to keep.

A prompt's features come from counts that leave out its fold, so it is as new as a user's will be.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, get_args

import numpy as np

from manyways.answers.classifier import Predictions
from manyways.answers.classifier_training import Examples, train_classifier
from manyways.answers.edit_features import (
    FOLDS,
    EditStatistics,
    FoldCounts,
    answers_to_edit,
    outcomes,
)
from manyways.answers.generator import Generator
from manyways.answers.pool import N_BEST, Pool, PoolBuilder, Setting, kept_answers
from manyways.answers.scoring import figures, overlap
from manyways.answers.search import Rewriter
from manyways.answers.sets import GoldSet, weighted_draw
from manyways.answers.stored import AnswerPart, Tuning
from manyways.answers.tokens import capitals_in, form_of, tokenize
from manyways.errors import InputError
from manyways.progress import progress

MOST_PROMPTS = 1500
COVERAGES = tuple(np.geomspace(0.1, 10, 21).round(3).tolist())


class _LabelledPool(NamedTuple):
    number: int
    gold: GoldSet
    pool: Pool
    forms: list[str]

    def examples(self) -> Examples:
        weights = np.array([self.gold.forms.get(form, 0.0) for form in self.forms])
        shares = (weights + 1e-9) / (weights.sum() + 1e-9)
        return Examples(self.pool.features, weights > 0, np.log(shares))


def train_part(
    sets: Sequence[GoldSet],
    held_out: int,
    generator: Generator,
    sentences: Iterable[str],
    seed: int,
) -> AnswerPart:
    """Train all but the generator, which has not seen the first `held_out` sets.

    `sentences` is further text in the answers' language.
    """
    random = np.random.default_rng(seed)
    counts, used = FoldCounts(sets, sentences, random), list(enumerate(sets[:MOST_PROMPTS]))
    folds = [counts.statistics(without_fold=fold) for fold in range(FOLDS)]
    examples = [e for n, gold in used for e in _edit_examples(gold, folds[n % FOLDS], random)]
    if not any(each.right.any() for each in examples):
        raise InputError(
            "No rewrite of one set holds in another, so there is nothing to learn. Give more "
            "prompts, each with several answers."
        )
    edit_classifier, pools = train_classifier(examples, seed), []
    del examples
    generated = generator.n_best([gold.prompt for gold in sets[:held_out]], N_BEST)
    with progress("Making candidates for the filter") as show:
        for number, gold in used:
            rewriter, is_new = Rewriter(folds[number % FOLDS], edit_classifier), number < held_out
            builder = PoolBuilder(rewriter, generator if is_new else None, {})
            for pool in _training_pools(gold, builder, generated[number] if is_new else [], random):
                forms = [form_of(tokenize(text)) for text in pool.texts]
                pools.append(_LabelledPool(number, gold, pool, forms))
            show(number / len(used), f"{number:,} prompts")
    return AnswerPart(
        rewriter=Rewriter(counts.statistics(), edit_classifier),
        filter=train_classifier([labelled.examples() for labelled in pools], seed),
        tunings=_tunings(pools, held_out, seed),
        spellings=_usual_capitals(sets),
        lower_case=generator.lower_case,
    )


def _edit_examples(
    gold: GoldSet, statistics: EditStatistics, random: np.random.Generator
) -> Iterator[Examples]:
    sentences = answers_to_edit(gold, random)
    for some, prompt in ((sentences[::2], gold.prompt), (sentences[1::2], None)):
        edits, features = statistics.edits_with_features(dict.fromkeys(some, 1.0), prompt)
        if edits:
            yield Examples(features, *outcomes(edits, gold))


def _training_pools(
    gold: GoldSet, builder: PoolBuilder, generated: list[str], random: np.random.Generator
) -> Iterator[Pool]:
    """A pool for each way to start. Translators give common answers, so weights are squared."""
    given = weighted_draw(gold.answers, 1, 2, random)
    if generated:
        yield builder.pool(gold.prompt, [], generated)
        yield builder.pool(None, given, [])
    prompt = gold.prompt if generated or random.random() < 0.5 else None
    yield builder.pool(prompt, given, generated)


def _tunings(pools: list[_LabelledPool], held_out: int, seed: int) -> list[Tuning]:
    """The best coverage for each way to start, by filters that never saw the prompt at hand."""
    folds = ([p for p in pools if p.number >= held_out or p.number % 2 != odd] for odd in (0, 1))
    filters = [train_classifier([each.examples() for each in fold], seed) for fold in folds]
    tunings = []
    for setting in get_args(Setting):
        own = [each for each in pools if each.number < held_out and each.pool.setting == setting]
        filtered = [each.pool.filtered(filters[each.number % 2]) for each in own]
        unfiltered = [each.pool.unfiltered for each in own]
        for is_filtered, predictions in ((True, filtered), (False, unfiltered)):
            scores = [_mean_f1(own, predictions, coverage) for coverage in COVERAGES]
            # The curve is flat and noisy, so its neighbours have a say in each point.
            best = int(np.convolve(np.pad(scores, 2, "edge"), [1, 2, 3, 2, 1], "valid").argmax())
            tunings.append(Tuning(setting, is_filtered, COVERAGES[best], scores[best]))
    return tunings


def _mean_f1(pools: list[_LabelledPool], predictions: list[Predictions], coverage: float) -> float:
    total = 0.0
    for labelled, prediction in zip(pools, predictions, strict=True):
        kept = {labelled.forms[number] for number in kept_answers(prediction, coverage)}
        total += figures(overlap(labelled.gold.forms, kept))["weighted_f1"]
    return total / len(pools)


def _usual_capitals(sets: Sequence[GoldSet]) -> dict[str, str]:
    uses = Counter(
        spelling for gold in sets for text in gold.answers for spelling in capitals_in(text).items()
    )
    usual = dict(spelling for spelling, _ in reversed(uses.most_common()))
    return {word: written for word, written in usual.items() if written != written.lower()}
