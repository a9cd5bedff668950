"""From an exercise's candidates to its answers."""

from collections.abc import Sequence

import numpy as np

from manyways.answers.classifier import Predictions
from manyways.answers.exercises import Exercise
from manyways.answers.output import Answer
from manyways.answers.pool import kept_answers
from manyways.answers.tokens import form_of, tokenize


def chosen_answers(
    exercise: Exercise,
    texts: Sequence[str],
    predictions: Predictions,
    coverage: float,
    count: int | None,
) -> list[Answer]:
    """All the given answers and the best new ones, by weight. `count` is for both together."""
    shares = np.exp(predictions.log_chance + predictions.log_weight)
    forms = [form_of(tokenize(text)) for text in texts]
    given = {form_of(tokenize(text)) for text in exercise.given}
    known = given | {form_of(tokenize(text)) for text in exercise.rejected}
    order = np.argsort(-shares, kind="stable") if count else kept_answers(predictions, coverage)
    new = [number for number in order.tolist() if forms[number] not in known]
    new = new[: count and max(count - len(exercise.given), 0)]
    # The given answers divide their estimated share as the author weighted them.
    own_share = shares[[form in given for form in forms]].sum() or 1.0
    weights = np.array(list(exercise.given.values())) + 1e-12
    weights *= own_share / (weights.sum() or 1)
    total = weights.sum() + shares[new].sum()
    answers = [
        Answer(text, float(weight / total), 1.0)
        for text, weight in zip(exercise.given, weights, strict=True)
    ]
    answers += [
        Answer(texts[n], float(shares[n] / total), float(np.exp(predictions.log_chance[n])))
        for n in new
    ]
    return sorted(answers, key=lambda answer: -answer.weight)
