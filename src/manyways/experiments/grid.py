"""`manyways.experiment`: every run of a plan that is not done yet, then the report."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from manyways.errors import InputError
from manyways.experiments.comparisons import compare
from manyways.experiments.pages import html_report, markdown_report
from manyways.experiments.plan import Cell, read_plan
from manyways.experiments.runner import Runner
from manyways.progress import log
from manyways.storage import PathLike, write_file


@dataclass(frozen=True)
class ExperimentResult:
    """`report` is the HTML file, and `markdown` the tables. `missing` names unfinished runs."""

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
    cells = _chosen(list(runner.plan.cells()), [only] if isinstance(only, str) else only)
    done = {cell for cell in runner.plan.cells() if runner.result(cell)}
    waiting = [cell for cell in cells if cell not in done]
    for cell in waiting:
        runner.data(cell.corpus).training_pairs(cell.pairs)
    failures = []
    for cell in waiting:
        try:
            if runner.run(cell) and cell != waiting[-1]:
                _write_reports(runner)
        except InputError as error:  # One bad run must not cost the night's other runs.
            log.warning("%s failed, and the other runs go on.", cell)
            failures.append(f"{cell}: {error}")
    result = _write_reports(runner)
    if failures:
        raise InputError("\n".join([*failures, f"The other runs are reported in {result.report}."]))
    return result


def _chosen(cells: list[Cell], patterns: Sequence[str] | None) -> list[Cell]:
    if patterns is None:
        return cells
    chosen: list[Cell] = []
    for pattern in patterns:
        matches = [cell for cell in cells if fnmatchcase(f"{cell}/", f"{pattern.rstrip('/')}/*")]
        if not matches:
            raise InputError(f"No run matches --only {pattern}. Runs are named like {cells[0]}.")
        chosen += matches
    return list(dict.fromkeys(chosen))


def _write_reports(runner: Runner) -> ExperimentResult:
    results = {cell: runner.result(cell) for cell in runner.plan.cells()}
    done = {cell: result for cell, result in results.items() if result}
    missing = tuple(str(cell) for cell in results if cell not in done)
    comparisons = compare(runner.plan, done, lambda corpus: runner.data(corpus).test)
    markdown = markdown_report(runner.plan, comparisons, missing)
    report = runner.out / f"{runner.plan_file.stem}.html"
    runner.out.mkdir(parents=True, exist_ok=True)
    write_file(report.with_suffix(".md"), markdown)
    write_file(report, html_report(runner.plan, comparisons, missing))
    return ExperimentResult(report, markdown, missing)
