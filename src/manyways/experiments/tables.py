"""A report's tables, as text that Markdown and HTML both lay out."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean, stdev

from manyways.experiments.comparisons import Comparison, ScoredRun
from manyways.experiments.plan import Metric
from manyways.progress import duration
from manyways.scoring.verdicts import SIGNIFICANCE

BETTER, WORSE, UNCLEAR = "▲", "▼", "·"
LEGEND = (
    f"Test scores, as the mean and standard deviation over seeds. For each seed, {BETTER} or "
    f"{WORSE} marks a difference from the baseline with p < {SIGNIFICANCE} by the paired "
    f"bootstrap, and {UNCLEAR} marks none. Times are means, and count a bank at what it cost "
    "when it was sampled."
)
METRIC_NAMES = {"bleu": "BLEU", "chrf": "chrF"}
_P_VALUES = {"bleu": "p_value", "chrf": "chrf_p_value"}


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]


def tables_of(comparisons: list[Comparison], headline: Metric) -> list[Table]:
    metrics = [headline, *(metric for metric in METRIC_NAMES if metric != headline)]
    tables = _scores(comparisons, *metrics), _gains(comparisons, metrics)
    return [table for table in tables if table.rows]


def _scores(comparisons: list[Comparison], headline: str, other: str) -> Table:
    scores = METRIC_NAMES[headline], "p", METRIC_NAMES[other]
    header = ["Corpus", "Pairs", "Method", *scores, "Version"]
    header += ["Validation BLEU", "Epochs", "Time"]
    rows = [
        [
            *(comparison.corpus, f"{comparison.pairs:,}", method),
            _score(runs, headline),
            ", ".join(f"{_p_value(run, headline):.3f}" for run in runs if run.baseline),
            _score(runs, other),
            ", ".join(dict.fromkeys(run.result.version for run in runs)),
            *_training(runs),
        ]
        for comparison in comparisons
        for method, runs in comparison.runs.items()
    ]
    return Table("Scores", header, rows)


def _training(runs: list[ScoredRun]) -> list[str]:
    """The columns about training, which are empty for a model that was tested as it is."""
    results = [run.result for run in runs]
    if not (bleu := [own.validation_bleu for own in results if own.validation_bleu is not None]):
        return ["", "", ""]
    return [f"{fmean(bleu):.1f}", f"{fmean(own.epochs for own in results):.0f}", _time(runs)]


def _score(runs: list[ScoredRun], metric: str) -> str:
    values = [getattr(run.scores, metric) for run in runs]
    spread = f" ± {stdev(values):.1f}" if values[1:] else ""
    marks = "".join(_mark(run, metric) for run in runs if run.baseline)
    return f"{fmean(values):.1f}{spread} {marks}".strip()


def _gain(run: ScoredRun, metric: str) -> float:
    return getattr(run.scores, metric) - getattr(run.baseline, metric)


def _p_value(run: ScoredRun, metric: str) -> float:
    return getattr(run.scores, _P_VALUES[metric])


def _mark(run: ScoredRun, metric: str) -> str:
    if _p_value(run, metric) >= SIGNIFICANCE:
        return UNCLEAR
    return BETTER if _gain(run, metric) > 0 else WORSE


def _time(runs: list[ScoredRun]) -> str:
    times = [run.result.stage_seconds for run in runs]
    stages = dict.fromkeys(stage for seconds in times for stage in seconds)
    parts = (f"{stage} {duration(fmean(own.get(stage, 0) for own in times))}" for stage in stages)
    threads = sorted({run.result.threads for run in runs})
    return f"{', '.join(parts)} ({' or '.join(map(str, threads))} thread{'s' * (threads != [1])})"


def _gains(comparisons: list[Comparison], metrics: list[str]) -> Table:
    rows_of: dict[tuple[str, str], list[list[ScoredRun]]] = defaultdict(list)
    for comparison in comparisons:
        for method, runs in comparison.runs.items():
            if compared := [run for run in runs if run.baseline]:
                rows_of[method, comparison.baseline].append(compared)
    rows = []
    for (method, baseline), groups in rows_of.items():
        gains = (
            fmean(fmean(_gain(t, metric) for t in group) for group in groups) for metric in metrics
        )
        marks = [_mark(run, metrics[0]) for group in groups for run in group]
        counts = (f"{marks.count(mark)} of {len(marks)}" for mark in (BETTER, WORSE))
        rows.append([method, baseline, *(f"{gain:+.1f}" for gain in gains), *counts])
    names = (METRIC_NAMES[metric] for metric in metrics)
    header = ["Method", "Against", *names, "Significantly ahead", "Significantly behind"]
    return Table("Mean gain over corpora and sizes", header, rows)
