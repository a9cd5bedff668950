"""Training the rewriter.

A prompt's features come from counts that leave out its fold, so it is as new as a user's will be.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from manyways.answers.classifier_training import Examples, train_classifier
from manyways.answers.edit_features import (
    FOLDS,
    EditStatistics,
    FoldCounts,
    answers_to_edit,
    outcomes,
)
from manyways.answers.generator import Generator
from manyways.answers.search import Rewriter
from manyways.answers.sets import GoldSet
from manyways.answers.stored import AnswerPart
from manyways.answers.tokens import capitals_in
from manyways.answers.tuning import tune
from manyways.errors import InputError

MOST_PROMPTS = 1500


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
    classifier = train_classifier(examples, seed)
    del examples
    searches = [Rewriter(fold, classifier).search for fold in folds]
    generator_chance, tunings = tune(sets[:held_out], searches, generator, seed)
    return AnswerPart(
        rewriter=Rewriter(counts.statistics(), classifier),
        generator_chance=generator_chance,
        tunings=tunings,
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


def _usual_capitals(sets: Sequence[GoldSet]) -> dict[str, str]:
    uses = Counter(
        spelling for gold in sets for text in gold.answers for spelling in capitals_in(text).items()
    )
    usual = dict(spelling for spelling, _ in reversed(uses.most_common()))
    return {word: written for word, written in usual.items() if written != written.lower()}
