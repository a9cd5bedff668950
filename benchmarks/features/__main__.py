"""Time every feature on one core, and print a Markdown table of CPU seconds.

A command's time includes its start. A call's does not, as the package is imported first. The
server's is its own CPU time for the requests, which go to a server that is started here.
"""

import argparse
import logging
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = "1"  # numpy reads it when it is imported.

import httpx2
import psutil

import manyways
from benchmarks.features.inputs import Inputs
from benchmarks.features.table import FEATURES, Case, Feature
from manyways.benchmarking.measuring import Command
from manyways.storage import cache_folder, remove
from manyways.translation.runtime import DECODE_REPEATS

MANYWAYS = [sys.executable, "-m", "manyways"]
HEADER = [
    "Feature",
    "Small / large input",
    "Command, s",
    "Its memory, MB",
    "Python, s",
    "Server, s",
]
_NAME = re.compile(r"\{(.+?)\}")


@dataclass(frozen=True)
class Benchmark:
    data: Path
    model: Path
    reverse: Path
    folder: Path

    def case(self, feature: Feature, size: int, route: str) -> Case:
        out = self.folder / re.sub(r"\W+", "-", f"{route} {feature.name} {size}")
        return Case(Inputs(self.data, self.folder, size), out, self.model, self.reverse, self.made)

    def made(self, name: str) -> Path:
        """Give what a feature's command made of its small input, and run it if it has not run."""
        (feature,) = (own for own in FEATURES if own.name == name)
        case = self.case(feature, feature.sizes[0], "command")
        if not case.out.exists():
            self.run(feature, case)
        return case.out

    def run(self, feature: Feature, case: Case) -> tuple[float, float]:
        """Run a command, and give its CPU seconds and its peak memory in megabytes."""
        words = [_NAME.sub(lambda n: str(case[n[1]]), word) for word in feature.command.split()]
        _forget(case)
        command = Command(feature.name, [*MANYWAYS, *words], threads=1)
        usage = command.run(Path(os.devnull), self.folder / "output")
        return usage.cpu_seconds, usage.peak_bytes / 1e6

    def row(self, feature: Feature, sizes: list[int], full: bool, server: "Server") -> list[str]:
        is_brief = feature.is_slow and not full
        sizes = sizes[:1] if is_brief else sizes
        commands, memory, calls, requests = [], "", [], []
        for size in sizes:
            if feature.command:
                seconds, peak = self.run(feature, self.case(feature, size, "command"))
                commands.append(seconds)
                memory = f"{peak:,.0f}"
            case = self.case(feature, size, "call")
            if feature.call and not is_brief:
                _forget(case)
                calls.append(_timed(partial(feature.call, case), _own_seconds))
            if feature.requests:
                send = partial(feature.requests, case, server.client)
                requests.append(_timed(send, server.seconds))
        inputs = " / ".join(f"{size:,}" for size in sizes) + f" {feature.unit}"
        return [
            *(feature.name, inputs if feature.unit else ""),
            *(_cell(commands), memory, _cell(calls), _cell(requests)),
        ]


@dataclass(frozen=True)
class Server:
    process: psutil.Process
    client: httpx2.Client

    def seconds(self) -> float:
        return sum(self.process.cpu_times()[:2])


@contextmanager
def serving(model: Path) -> Iterator[Server]:
    command = Command("serve", [*MANYWAYS, "serve", str(model), "--port", "0"], threads=1)
    with command.started(stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        if not (url := process.stdout.readline().decode().strip()):
            raise SystemExit(f"The server did not start. Try: manyways serve {model}")
        with httpx2.Client(base_url=url, trust_env=False, timeout=None) as client:
            yield Server(psutil.Process(process.pid), client)


def _forget(case: Case) -> None:
    """Remove what an earlier timing made, and this one could reuse."""
    remove(case.out)
    remove(cache_folder() / "translations")


def _own_seconds() -> float:
    return sum(os.times()[:4])


def _timed(work: Callable[[], object], clock: Callable[[], float]) -> float:
    began = clock()
    work()
    return clock() - began


def _cell(times: list[float]) -> str:
    return " / ".join(f"{seconds:.2f}" for seconds in times)


def _print_row(cells: list[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument("model", type=Path, help="from Indonesian to English")
    parser.add_argument("reverse", type=Path, help="from English to Indonesian")
    parser.add_argument("--only", nargs="+", default=["*"], metavar="PATTERN", help="features")
    parser.add_argument("--sizes", nargs="+", type=int, help="in place of each feature's own")
    parser.add_argument("--full", action="store_true", help="time the slow ones in every way too")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="for the inputs and outputs")
    given = parser.parse_args()
    chosen = [own for own in FEATURES if any(fnmatchcase(own.name, each) for each in given.only)]
    for name in manyways.__all__:
        getattr(manyways, name)
    logging.getLogger("manyways").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        os.environ |= {"MANYWAYS_CACHE": str(Path(scratch, "cache")), DECODE_REPEATS: "1"}
        for model in (given.model, given.reverse):
            manyways.Translator(model, threads=1)  # An older model's text profile is made once.
        server = stack.enter_context(serving(given.model))
        (folder := given.keep or Path(scratch)).mkdir(parents=True, exist_ok=True)
        benchmark = Benchmark(given.data, given.model, given.reverse, folder)
        _print_row(HEADER)
        _print_row(["---"] * len(HEADER))
        memory = server.process.memory_info().rss / 1e6
        _print_row(
            ["serve, until it listens", "", _cell([server.seconds()]), f"{memory:.0f}", "", ""]
        )
        for feature in chosen:
            _print_row(benchmark.row(feature, given.sizes or feature.sizes, given.full, server))
    print(f"\nIn all: {_own_seconds():.0f} s of CPU time", file=sys.stderr)


if __name__ == "__main__":
    main()
