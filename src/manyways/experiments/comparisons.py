"""Each method's scores on one corpus and size, against the baseline with the same seed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from manyways.corpus.pairs import Corpus
from manyways.experiments.plan import Plan, RunId
from manyways.experiments.results import Result
from manyways.scoring.metrics import Scores, SystemScore, score


@dataclass(frozen=True)
class ScoredRun:
    """A run with its scores, and the baseline's if that is another run and is done."""

    result: Result
    scores: SystemScore
    baseline: SystemScore | None


@dataclass(frozen=True)
class Comparison:
    corpus: str
    pairs: int
    test: Corpus
    baseline: str
    # For each method, a run for each seed that is done.
    runs: dict[str, list[ScoredRun]]
    signatures: tuple[str, str]
    notes: tuple[str, ...]


@lru_cache(maxsize=64)
def _scored(
    references: tuple[str, ...], outputs: tuple[tuple[str, ...], ...], language: str
) -> Scores:
    """Score with a cache: each run rewrites the reports, and the bootstrap can outlast a run."""
    return score(list(references), *map(list, outputs), target_language=language)


def compare(
    plan: Plan, results: Mapping[RunId, Result], test_of: Callable[[str], Corpus]
) -> list[Comparison]:
    comparisons = []
    for (corpus, _), group in groupby(results, lambda run_id: (run_id.corpus, run_id.pairs)):
        methods, test = plan.methods_of(corpus), test_of(corpus)
        runs: dict[str, list[ScoredRun]] = {method: [] for method in methods}
        for _, of_one_seed in groupby(group, lambda run_id: run_id.seed):
            run_ids = list(of_one_seed)
            outputs = tuple(tuple(results[run_id].translations) for run_id in run_ids)
            scores = _scored(tuple(test.targets), outputs, plan.corpora[corpus].target_language)
            baseline = scores.systems[0] if run_ids[0].method == methods[0] else None
            for run_id, own in zip(run_ids, scores.systems, strict=True):
                against = None if own is baseline else baseline
                runs[run_id.method].append(ScoredRun(results[run_id], own, against))
        done = {method: own for method, own in runs.items() if own}
        pairs = results[run_id].training_pairs
        signatures = scores.bleu_signature, scores.chrf_signature
        comparisons.append(
            Comparison(corpus, pairs, test, methods[0], done, signatures, scores.notes)
        )
    return comparisons
