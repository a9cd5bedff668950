"""The report as Markdown, and as one HTML file that needs nothing else."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from manyways import __version__
from manyways.experiments.comparisons import Comparison
from manyways.experiments.plan import Metric, Plan
from manyways.experiments.tables import LEGEND, METRIC_NAMES, tables_of
from manyways.markdown import markdown_code, markdown_table, markdown_text
from manyways.progress import counted
from manyways.svg import Series, line_chart

SENTENCES_SHOWN = 12


def markdown_report(plan: Plan, comparisons: list[Comparison], missing: Sequence[str]) -> str:
    """Write the tables. They quote no sentence, so can be published where the corpus cannot."""
    lines = [f"# {markdown_text(plan.title)}", ""]
    for table in tables_of(comparisons, plan.metric):
        lines += [f"## {table.title}", "", markdown_table(table.header, table.rows), ""]
    for note in _notes(comparisons, missing, markdown_code):
        lines += [note, ""]
    return "\n".join(lines)


def html_report(plan: Plan, comparisons: list[Comparison], missing: Sequence[str]) -> str:
    templates = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
    )
    return templates.get_template("report.html").render(
        title=plan.title,
        tables=tables_of(comparisons, plan.metric),
        notes=_notes(comparisons, missing, str),
        curves=_curves(comparisons, plan.metric),
        samples=[(comparison, _side_by_side(comparison)) for comparison in comparisons],
    )


def _notes(
    comparisons: list[Comparison], missing: Sequence[str], as_code: Callable[[str], str]
) -> list[str]:
    notes = [LEGEND] if comparisons else []
    for bleu, chrf in dict.fromkeys(comparison.signatures for comparison in comparisons):
        notes.append(f"BLEU: {as_code(bleu)}. chrF: {as_code(chrf)}.")
    notes += dict.fromkeys(note for comparison in comparisons for note in comparison.notes)
    runs = (run for each in comparisons for runs in each.runs.values() for run in runs)
    if others := [run.result.version for run in runs if run.result.version != __version__]:
        notes.append(
            f"This is manyways {__version__}, and {', '.join(dict.fromkeys(others))} made "
            f"{counted(len(others), 'run')} here, so a difference may come from the version and "
            "not the method. Delete a run's folder to have it made again."
        )
    if missing:
        names = ", ".join(map(as_code, missing))
        notes.append(f"{counted(len(missing), 'run')} not done: {names}.")
    return notes


def _curves(comparisons: list[Comparison], metric: Metric) -> list[str]:
    points: dict[str, dict[str, list[tuple[float, float]]]] = defaultdict(lambda: defaultdict(list))
    for comparison in comparisons:
        for method, runs in comparison.runs.items():
            mean = fmean(getattr(run.scores, metric) for run in runs)
            points[comparison.corpus][method].append((comparison.pairs, mean))
    return [
        line_chart(
            f"Test {METRIC_NAMES[metric]} on {corpus}",
            "training pairs",
            [Series(method, sorted(own)) for method, own in methods.items()],
        )
        for corpus, methods in points.items()
        if any(own[1:] for own in methods.values())
    ]


def _side_by_side(comparison: Comparison) -> list[dict[str, Any]]:
    """Pick evenly spaced test sentences, so that none is picked for looking good."""
    test = comparison.test
    return [
        {
            "source": test.sources[line],
            "reference": test.targets[line],
            "outputs": [runs[0].result.translations[line] for runs in comparison.runs.values()],
        }
        for line in range(0, len(test), -(-len(test) // SENTENCES_SHOWN))
    ]
