"""Each method's scores on one corpus and size, against the baseline with the same seed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from manyways.corpus.pairs import Corpus
from manyways.experiments.plan import Cell, Plan
from manyways.experiments.results import Result
from manyways.scoring.metrics import Scores, SystemScore, score


@dataclass(frozen=True)
class Trial:
    """`baseline` is None for the baseline itself, and while its run with this seed is not done."""

    result: Result
    scores: SystemScore
    baseline: SystemScore | None


@dataclass(frozen=True)
class Comparison:
    corpus: str
    pairs: int
    test: Corpus
    baseline: str
    # For each method, a trial for each seed that is done.
    trials: dict[str, list[Trial]]
    signatures: tuple[str, str]


@lru_cache(maxsize=64)
def _scored(
    references: tuple[str, ...], outputs: tuple[tuple[str, ...], ...], language: str
) -> Scores:
    """Reports are rewritten after each run, and the bootstrap can take longer than the run."""
    return score(list(references), *map(list, outputs), target_language=language)


def compare(
    plan: Plan, results: Mapping[Cell, Result], test_of: Callable[[str], Corpus]
) -> list[Comparison]:
    comparisons = []
    for (corpus, _), group in groupby(results, lambda cell: (cell.corpus, cell.pairs)):
        methods, test = plan.methods_of(corpus), test_of(corpus)
        trials: dict[str, list[Trial]] = {method: [] for method in methods}
        for _, of_one_seed in groupby(group, lambda cell: cell.seed):
            cells = list(of_one_seed)
            outputs = tuple(tuple(results[cell].translations) for cell in cells)
            scores = _scored(tuple(test.targets), outputs, plan.corpora[corpus].target_language)
            baseline = scores.systems[0] if cells[0].method == methods[0] else None
            for cell, own in zip(cells, scores.systems, strict=True):
                against = None if own is baseline else baseline
                trials[cell.method].append(Trial(results[cell], own, against))
        done = {method: own for method, own in trials.items() if own}
        pairs, signatures = (
            results[cell].training_pairs,
            (scores.bleu_signature, scores.chrf_signature),
        )
        comparisons.append(Comparison(corpus, pairs, test, methods[0], done, signatures))
    return comparisons
