"""`manyways.experiment`: every run of a plan that is not done yet, then the report."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from manyways.errors import InputError
from manyways.experiments.comparisons import compare
from manyways.experiments.pages import html_report, markdown_report
from manyways.experiments.plan import RunId, read_plan
from manyways.experiments.runner import Runner
from manyways.progress import log
from manyways.storage import OWNER_ONLY, PathLike, write_file


@dataclass(frozen=True)
class ExperimentResult:
    """An experiment's HTML `report`, its tables in `markdown`, and its unfinished runs."""

    report: Path
    markdown: str
    missing: tuple[str, ...]


def experiment(
    plan: PathLike,
    *,
    out: PathLike | None = None,
    only: Sequence[str] | None = None,
    threads: int | None = None,
    device: str = "auto",
    overwrite: bool = False,
) -> ExperimentResult:
    """Train the runs of a plan, or those that match a pattern in `only`, and report all done.

    Several processes can share one `out`, and each takes the next run that is free.
    """
    plan_file = Path(plan)
    folder = Path(out or f"{plan_file.stem}-runs")
    runner = Runner(read_plan(plan_file), plan_file, folder, threads, device, overwrite)
    run_ids = _chosen(list(runner.plan.runs()), [only] if isinstance(only, str) else only)
    done = {run_id for run_id in runner.plan.runs() if runner.result(run_id)}
    waiting = [run_id for run_id in run_ids if run_id not in done]
    for run_id in waiting:
        runner.data(run_id.corpus).training_pairs(run_id.pairs)
    failures = []
    for run_id in waiting:
        try:
            if runner.run(run_id) and run_id != waiting[-1]:
                _write_reports(runner)
        except InputError as error:  # One bad run must not cost the night's other runs.
            log.warning("%s failed, and the other runs go on.", run_id)
            failures.append(f"{run_id}: {error}")
    result = _write_reports(runner)
    if failures:
        raise InputError("\n".join([*failures, f"The other runs are reported in {result.report}."]))
    return result


def _chosen(run_ids: list[RunId], patterns: Sequence[str] | None) -> list[RunId]:
    if patterns is None:
        return run_ids
    chosen: list[RunId] = []
    for pattern in patterns:
        matches = [
            run_id for run_id in run_ids if fnmatchcase(f"{run_id}/", f"{pattern.rstrip('/')}/*")
        ]
        if not matches:
            raise InputError(f"No run matches --only {pattern}. Runs are named like {run_ids[0]}.")
        chosen += matches
    return list(dict.fromkeys(chosen))


def _write_reports(runner: Runner) -> ExperimentResult:
    results = {run_id: runner.result(run_id) for run_id in runner.plan.runs()}
    done = {run_id: result for run_id, result in results.items() if result}
    missing = tuple(str(run_id) for run_id in results if run_id not in done)
    comparisons = compare(runner.plan, done, lambda corpus: runner.data(corpus).test)
    markdown = markdown_report(runner.plan, comparisons, missing)
    report = runner.out / f"{runner.plan_file.stem}.html"
    runner.out.mkdir(parents=True, exist_ok=True)
    write_file(report.with_suffix(".md"), markdown)
    write_file(report, html_report(runner.plan, comparisons, missing), OWNER_ONLY)
    return ExperimentResult(report, markdown, missing)
