"""A report's tables, as text that Markdown and HTML both lay out."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean, stdev

from manyways.experiments.comparisons import Comparison, Trial
from manyways.progress import duration
from manyways.scoring.verdicts import SIGNIFICANCE

BETTER, WORSE, UNCLEAR = "▲", "▼", "·"
LEGEND = (
    f"Test scores, as the mean and standard deviation over seeds. For each seed, {BETTER} or "
    f"{WORSE} marks a difference from the baseline with p < {SIGNIFICANCE} by the paired "
    f"bootstrap, and {UNCLEAR} marks none. Times are means, and count a bank at what it cost "
    "when it was sampled."
)
_P_VALUES = {"bleu": "p_value", "chrf": "chrf_p_value"}


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]


def tables_of(comparisons: list[Comparison]) -> list[Table]:
    return [table for table in (_scores(comparisons), _gains(comparisons)) if table.rows]


def _scores(comparisons: list[Comparison]) -> Table:
    header = ["Corpus", "Pairs", "Method", "BLEU", "p", "chrF", "Validation BLEU", "Epochs", "Time"]
    rows = [
        [
            *(comparison.corpus, f"{comparison.pairs:,}", method),
            _score(trials, "bleu"),
            ", ".join(f"{trial.scores.p_value:.3f}" for trial in trials if trial.baseline),
            _score(trials, "chrf"),
            f"{fmean(trial.result.validation_bleu for trial in trials):.1f}",
            f"{fmean(trial.result.epochs for trial in trials):.0f}",
            _time(trials),
        ]
        for comparison in comparisons
        for method, trials in comparison.trials.items()
    ]
    return Table("Scores", header, rows)


def _score(trials: list[Trial], metric: str) -> str:
    values = [getattr(trial.scores, metric) for trial in trials]
    spread = f" ± {stdev(values):.1f}" if values[1:] else ""
    marks = "".join(_mark(trial, metric) for trial in trials if trial.baseline)
    return f"{fmean(values):.1f}{spread} {marks}".strip()


def _gain(trial: Trial, metric: str) -> float:
    return getattr(trial.scores, metric) - getattr(trial.baseline, metric)


def _mark(trial: Trial, metric: str) -> str:
    if getattr(trial.scores, _P_VALUES[metric]) >= SIGNIFICANCE:
        return UNCLEAR
    return BETTER if _gain(trial, metric) > 0 else WORSE


def _time(trials: list[Trial]) -> str:
    times = [trial.result.stage_seconds for trial in trials]
    stages = dict.fromkeys(stage for seconds in times for stage in seconds)
    parts = (f"{stage} {duration(fmean(own.get(stage, 0) for own in times))}" for stage in stages)
    threads = sorted({trial.result.threads for trial in trials})
    return f"{', '.join(parts)} ({' or '.join(map(str, threads))} thread{'s' * (threads != [1])})"


def _gains(comparisons: list[Comparison]) -> Table:
    rows_of: dict[tuple[str, str], list[list[Trial]]] = defaultdict(list)
    for comparison in comparisons:
        for method, trials in comparison.trials.items():
            if compared := [trial for trial in trials if trial.baseline]:
                rows_of[method, comparison.baseline].append(compared)
    rows = []
    for (method, baseline), groups in rows_of.items():
        gains = (
            fmean(fmean(_gain(t, metric) for t in group) for group in groups)
            for metric in _P_VALUES
        )
        marks = [_mark(trial, "bleu") for group in groups for trial in group]
        counts = (f"{marks.count(mark)} of {len(marks)}" for mark in (BETTER, WORSE))
        rows.append([method, baseline, *(f"{gain:+.1f}" for gain in gains), *counts])
    header = ["Method", "Against", "BLEU", "chrF", "Significantly ahead", "Significantly behind"]
    return Table("Mean gain over corpora and sizes", header, rows)
