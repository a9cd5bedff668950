"""Everything but the generator: the rewriter, the filter, and how many answers to keep.

Each prompt is judged by counts that leave out its own fold, so it is as new as a user's will be.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, get_args

import numpy as np

from manyways.answers.fitting import Lessons, fit_judge
from manyways.answers.generator import Generator
from manyways.answers.judge import Verdicts
from manyways.answers.knowledge import Knowledge
from manyways.answers.pool import GENERATED, Pool, Pooler, Setting, kept_answers
from manyways.answers.scoring import Counts
from manyways.answers.search import Rewriter
from manyways.answers.sets import GoldSet, weighted_draw
from manyways.answers.stored import AnswerPart, Tuning
from manyways.answers.studying import FOLDS, Study, answers_to_edit, outcomes
from manyways.answers.wording import capitals_in, form_of, words_of
from manyways.errors import InputError
from manyways.progress import progress

MOST_PROMPTS = 1500
COVERAGES = tuple(np.geomspace(0.1, 10, 21).round(3).tolist())


class _Case(NamedTuple):
    number: int
    gold: GoldSet
    pool: Pool
    forms: list[str]

    def lessons(self) -> Lessons:
        weights = np.array([self.gold.forms.get(form, 0.0) for form in self.forms])
        return Lessons(
            self.pool.features, weights > 0, np.log((weights + 1e-9) / (weights.sum() + 1e-9))
        )


def learn(
    sets: Sequence[GoldSet],
    held_out: int,
    generator: Generator,
    sentences: Iterable[str],
    seed: int,
) -> AnswerPart:
    """`generator` has not seen the first `held_out` sets. `sentences` is further text."""
    random = np.random.default_rng(seed)
    study, judged = Study(sets, sentences, random), list(enumerate(sets[:MOST_PROMPTS]))
    folds = [study.knowledge(without_fold=fold) for fold in range(FOLDS)]
    lessons = [
        lesson for n, gold in judged for lesson in _edit_lessons(gold, folds[n % FOLDS], random)
    ]
    if not any(lesson.right.any() for lesson in lessons):
        raise InputError(
            "No rewrite of one set holds in another, so there is nothing to learn. Give more "
            "prompts, each with several answers."
        )
    edit_judge, cases = fit_judge(lessons, seed), []
    del lessons
    generated = generator.best([gold.prompt for gold in sets[:held_out]], GENERATED)
    with progress("Making candidates for the filter") as show:
        for number, gold in judged:
            rewriter, is_new = Rewriter(folds[number % FOLDS], edit_judge), number < held_out
            pooler = Pooler(rewriter, generator if is_new else None, {})
            for pool in _pools(gold, pooler, generated[number] if is_new else [], random):
                forms = [form_of(words_of(text)) for text in pool.texts]
                cases.append(_Case(number, gold, pool, forms))
            show(number / len(judged), f"{number:,} prompts")
    return AnswerPart(
        rewriter=Rewriter(study.knowledge(), edit_judge),
        filter=fit_judge([case.lessons() for case in cases], seed),
        tunings=_tunings(cases, held_out, seed),
        spellings=_usual_capitals(sets),
        lower_case=generator.lower_case,
    )


def _edit_lessons(
    gold: GoldSet, knowledge: Knowledge, random: np.random.Generator
) -> Iterator[Lessons]:
    sentences = answers_to_edit(gold, random)
    for some, prompt in ((sentences[::2], gold.prompt), (sentences[1::2], None)):
        edits, features = knowledge.described_edits(dict.fromkeys(some, 1.0), prompt)
        if edits:
            yield Lessons(features, *outcomes(edits, gold))


def _pools(
    gold: GoldSet, pooler: Pooler, generated: list[str], random: np.random.Generator
) -> Iterator[Pool]:
    """A translator tends to give a common answer, so the given one is drawn by squared weight."""
    (given,) = weighted_draw(gold.answers, 1, 2, random)
    if generated:
        yield pooler.pool(gold.prompt, None, generated)
        yield pooler.pool(None, given, [])
    yield pooler.pool(gold.prompt if generated or random.random() < 0.5 else None, given, generated)


def _tunings(cases: list[_Case], held_out: int, seed: int) -> list[Tuning]:
    """Each held-out prompt is judged by a filter that did not learn from it."""
    filters = [
        fit_judge([c.lessons() for c in cases if c.number >= held_out or c.number % 2 != odd], seed)
        for odd in (0, 1)
    ]
    tunings = []
    for setting in get_args(Setting):
        own = [case for case in cases if case.number < held_out and case.pool.setting == setting]
        filtered = [case.pool.filtered(filters[case.number % 2]) for case in own]
        for is_filtered, verdicts in ((True, filtered), (False, [c.pool.unfiltered for c in own])):
            scores = [_mean_f1(own, verdicts, coverage) for coverage in COVERAGES]
            # The curve is flat and noisy, so its neighbours have a say in each point.
            best = int(np.convolve(np.pad(scores, 2, "edge"), [1, 2, 3, 2, 1], "valid").argmax())
            tunings.append(Tuning(setting, is_filtered, COVERAGES[best], scores[best]))
    return tunings


def _mean_f1(cases: list[_Case], verdicts: list[Verdicts], coverage: float) -> float:
    total = 0.0
    for case, verdict in zip(cases, verdicts, strict=True):
        kept = {case.forms[number] for number in kept_answers(verdict, coverage)}
        total += Counts.of(case.gold.forms, kept).weighted_f1
    return total / len(cases)


def _usual_capitals(sets: Sequence[GoldSet]) -> dict[str, str]:
    uses = Counter(
        spelling for gold in sets for text in gold.answers for spelling in capitals_in(text).items()
    )
    usual = dict(spelling for spelling, _ in reversed(uses.most_common()))
    return {word: written for word, written in usual.items() if written != written.lower()}
