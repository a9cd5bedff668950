"""What a benchmark found, as a table and as Pareto plots."""

from dataclasses import asdict, dataclass
from typing import Any

from manyways.markdown import markdown_table
from manyways.progress import counted
from manyways.svg import Point, pareto_chart


@dataclass(frozen=True)
class Measurement:
    """One system's figures. Times include the start, and only a streaming one has a latency."""

    name: str
    bleu: float
    bleu_by_set: dict[str, float]
    wall_seconds: float
    cpu_seconds: float
    words_per_second: float
    peak_megabytes: float
    model_megabytes: float | None
    first_answer_seconds: float | None
    latency_milliseconds: float | None
    words_per_dollar: float | None


_COLUMNS = {
    "bleu": ("BLEU", ".1f"),
    "words_per_second": ("Words a second", ",.0f"),
    "wall_seconds": ("Wall s", ",.1f"),
    "cpu_seconds": ("CPU s", ",.1f"),
    "peak_megabytes": ("Memory MB", ",.0f"),
    "model_megabytes": ("Model MB", ",.1f"),
    "first_answer_seconds": ("First answer s", ".2f"),
    "latency_milliseconds": ("Latency ms", ",.0f"),
    "words_per_dollar": ("Words a dollar", ",.0f"),
}
# For each plot, whether more is better.
_PLOTS = {
    "speed": ("words_per_second", True),
    "memory": ("peak_megabytes", False),
    "size": ("model_megabytes", False),
}


@dataclass(frozen=True)
class BenchResult:
    """All systems' measurements. It prints as a Markdown table."""

    systems: tuple[Measurement, ...]
    lines: int
    words: int
    threads: int
    device: str

    def as_dict(self) -> dict[str, Any]:
        return asdict(self) | {"systems": [asdict(system) for system in self.systems]}

    def __str__(self) -> str:
        systems = [asdict(system) for system in self.systems]
        keys = [key for key in _COLUMNS if any(system[key] is not None for system in systems)]
        header, rows = ["System", *(_COLUMNS[key][0] for key in keys)], []
        for system in systems:
            cells = ("" if system[k] is None else format(system[k], _COLUMNS[k][1]) for k in keys)
            rows.append([system["name"], *cells])
        sets = ", ".join(self.systems[0].bleu_by_set)
        cores = counted(self.threads, "core") + " and a GPU" * (self.device == "cuda")
        note = f"{self.lines:,} lines, {self.words:,} words, on {cores}."
        return f"{markdown_table(header, rows)}\n\n{note} BLEU is the mean over {sets}."


def plots(result: BenchResult) -> dict[str, str]:
    """Pareto plots as SVG, by the name of what BLEU is set against."""
    pictures = {}
    for name, (key, more_is_better) in _PLOTS.items():
        known = [system for system in result.systems if getattr(system, key) is not None]
        if points := [Point(system.name, getattr(system, key), system.bleu) for system in known]:
            pictures[name] = pareto_chart("BLEU", _COLUMNS[key][0], points, more_is_better)
    return pictures
