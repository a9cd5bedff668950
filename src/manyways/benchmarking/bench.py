"""`manyways.bench`: each system in turn on the same input."""

import json
import os
import shlex
import statistics
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from manyways.benchmarking.measuring import Command
from manyways.benchmarking.results import BenchResult, Measurement, plots
from manyways.benchmarking.workload import Workload, read_tests
from manyways.corpus.reading import CorpusNames, corpus_names
from manyways.errors import InputError, nearest_name
from manyways.machine import check_device, thread_count
from manyways.models.hub import open_model
from manyways.progress import log
from manyways.storage import PathLike, write_file
from manyways.text.languages import LanguagePair

# How long to wait for one answer, unless the whole job took less.
LONGEST_WAIT = 60.0


def bench(
    models: PathLike | Sequence[PathLike] = (),
    *,
    tests: CorpusNames,
    source_language: str,
    target_language: str,
    commands: Mapping[str, str] | None = None,
    model_files: Mapping[str, PathLike] | None = None,
    filler: CorpusNames = (),
    lines: int = 1_000_000,
    latency_sentences: int = 50,
    beam: int = 1,
    threads: int | None = 1,
    device: str = "cpu",
    price: float | None = None,
    out: PathLike | None = None,
    encoding: str | None = None,
) -> BenchResult:
    """Measure our `models`, and named `commands` that answer each line of standard input.

    `model_files` says where a command's model lies, for its size. `threads=None` takes all cores,
    and `price` is the machine's, in dollars an hour. The folder `out` gets JSON and plots.
    """
    languages, cores = LanguagePair.of(source_language, target_language), thread_count(threads)
    if price is not None and not price > 0:
        raise InputError(f"A price of {price} is not possible. Give dollars an hour, as in 0.05.")
    names = [models] if isinstance(models, str | os.PathLike) else models
    systems = [
        *_own_systems(names, languages, beam, cores, check_device(device)),
        *_outside_systems(commands or {}, model_files or {}, cores),
    ]
    if not systems:
        raise InputError("There is nothing to measure. Name a MODEL, or add a --command.")
    test_sets = read_tests(corpus_names(tests), languages, encoding)
    sentences = list(next(iter(test_sets.values())).sample(latency_sentences + 1).sources)
    measured: list[Measurement] = []
    with tempfile.TemporaryDirectory() as scratch:
        source, output = Path(scratch, "input.txt"), Path(scratch, "output.txt")
        fillers = corpus_names(filler) if filler else []
        work = Workload.write(source, test_sets, fillers, lines, encoding)
        for command, size in systems:
            log.info("Measuring %s on %s lines.", command.name, f"{work.lines:,}")
            usage = command.run(source, output)
            scores = work.scores(output, command.name, languages.target)
            times = command.answer_times(sentences, min(usage.wall_seconds + 2, LONGEST_WAIT))
            speed = work.words / usage.wall_seconds
            measured.append(
                Measurement(
                    name=command.name,
                    bleu=statistics.mean(scores.values()),
                    bleu_by_set=scores,
                    wall_seconds=usage.wall_seconds,
                    cpu_seconds=usage.cpu_seconds,
                    words_per_second=speed,
                    peak_megabytes=usage.peak_bytes / 1e6,
                    model_megabytes=None if size is None else size / 1e6,
                    first_answer_seconds=times[0] if times else None,
                    latency_milliseconds=1000 * statistics.mean(times[1:]) if times[1:] else None,
                    words_per_dollar=None if price is None else speed * 3600 / price,
                )
            )
            result = BenchResult(tuple(measured), work.lines, work.words, cores, device)
            if out is not None:  # After each, since one system can take hours.
                _write(result, Path(out))
    return result


def _own_systems(
    models: Sequence[PathLike], languages: LanguagePair, beam: int, cores: int, device: str
) -> Iterator[tuple[Command, int | None]]:
    short_names = [Path(model).name for model in models]
    for model, name in zip(models, short_names, strict=True):
        folder = open_model(model, languages.source, languages.target)
        command = [sys.executable, "-m", "manyways", "translate", str(folder.path.resolve())]
        command += [f"--beam={beam}", f"--threads={cores}", f"--device={device}"]
        shown = name if short_names.count(name) == 1 else str(model)
        yield Command(shown, command, cores), folder.runtime_bytes


def _outside_systems(
    commands: Mapping[str, str], model_files: Mapping[str, PathLike], cores: int
) -> Iterator[tuple[Command, int | None]]:
    for name in model_files.keys() - commands.keys():
        raise InputError(f"No --command is named '{name}'. {nearest_name(name, commands)}")
    for name, line in commands.items():
        try:
            arguments = shlex.split(line, posix=os.name == "posix")
        except ValueError as error:
            raise InputError(
                f"The command {name} cannot be read: {error}. Mend its quotes."
            ) from None
        if not arguments:
            raise InputError(f"The command {name} is empty. Write it as NAME=COMMAND.")
        size = _bytes_in(Path(model_files[name])) if name in model_files else None
        yield Command(name, arguments, cores), size


def _bytes_in(path: Path) -> int:
    files = [each for each in path.rglob("*") if each.is_file()] if path.is_dir() else [path]
    return sum(file.stat().st_size for file in files)


def _write(result: BenchResult, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    write_file(folder / "bench.json", json.dumps(result.as_dict(), indent=2) + "\n")
    write_file(folder / "bench.md", f"{result}\n")
    for name, picture in plots(result).items():
        write_file(folder / f"bench-{name}.svg", picture)
