"""`manyways.train_summaries`: from tables and their summaries to a planner and a generator."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from manyways.corpus.reading import CorpusNames, corpus_names
from manyways.errors import InputError
from manyways.models.folder import ModelFolder
from manyways.models.recipe import merged_settings
from manyways.progress import log
from manyways.storage import PathLike
from manyways.summaries.generator import generator_request, with_start
from manyways.summaries.learning import Learner
from manyways.summaries.material import Reading, read_summaries
from manyways.summaries.planner import train_planner
from manyways.summaries.reading import fingerprint_of, training_tables
from manyways.summaries.stored import FORMAT_VERSION, ROLE, write_part
from manyways.summaries.verdict import kept_share, rejections, report
from manyways.summaries.writer import Writer
from manyways.text.languages import language_tag
from manyways.training.hardware import Hardware
from manyways.workflows import out_folder
from manyways.workflows.request import file_names
from manyways.workflows.runner import Runner
from manyways.workflows.starting_points import Scratch, Unfinished

FEWEST_SENTENCES = 15
_HELD_OUT_EVERY, _MOST_HELD_OUT = 10, 30


@dataclass(frozen=True)
class SummaryTrainingResult:
    """The model folder, and the report that the command prints, with samples and a verdict."""

    model: Path
    summary: str


def train_summaries(
    data: CorpusNames,
    *,
    out: PathLike,
    language: str = "en",
    exclude: CorpusNames | None = None,
    avoid: Sequence[str] = (),
    parent: PathLike | None = None,
    epochs: int | None = None,
    minutes: float | None = None,
    seed: int | None = None,
    recipe: PathLike | Mapping[str, Any] | None = None,
    threads: int | None = None,
    device: str = "auto",
    encoding: str | None = None,
    overwrite: bool = False,
) -> SummaryTrainingResult:
    """Learn to write summaries like those in `data`, or go on doing so.

    `avoid` are words, or pairs of words, that no table can bear out.
    `parent`, `epochs`, `minutes` and `recipe` are for the generator, as in `train`.
    """
    folder, tag = ModelFolder(out), language_tag(language)
    settings = merged_settings(recipe, epochs=epochs, minutes=minutes, seed=seed)
    runner = Runner(Hardware.choose(device, threads), overwrite)
    out_folder.check_apart(folder, {"--parent": parent})
    use = f"Use it with: manyways summaries write {folder} DATA"
    with out_folder.locked(folder):
        tables = training_tables(data, tag, exclude, encoding)
        identity = {"training data": fingerprint_of(tables, tag), "--language": tag, "seed": 1}
        identity |= {"--avoid": sorted(avoid)} | settings
        start = Scratch()
        if not overwrite and out_folder.request_of(folder) == identity:  # As version 1 put it.
            if ROLE in folder.manifest.parts:
                return SummaryTrainingResult(folder.path, f"This run is already finished.\n{use}")
            if parent is None and out_folder.has_work(folder):
                log.info("An earlier release began this run. Its weights go on, with new plans.")
                start = Unfinished(folder)
            runner = replace(runner, overwrite=True)
        readings, rankings = read_summaries(tables, tag, avoid)
        training, held_out = _split(readings)
        learner = Learner(training, held_out, rankings)
        request = generator_request(learner.pairs(training), learner.pairs(held_out), tag, settings)
        request = replace(request, start=start, origins={"tables": file_names(corpus_names(data))})
        request = with_start(request, parent, runner.hardware, None if runner.overwrite else folder)
        identity |= request.start.identity() | {"planner": FORMAT_VERSION}
        request = replace(request, stated_identity=identity)
        with runner.folder_for(request, folder, ROLE) as model, runner.hardware.in_use():
            runner.complete(request, model)
            if ROLE not in model.manifest.parts:
                plans = [each.plans for each in training]
                planner = train_planner([each.table for each in training], plans, model.recipe.seed)
                rejected = (each for reading in readings for each in reading.rejected)
                write_part(model, learner.settings(planner.fields), planner, rejected)
        writer = Writer(ModelFolder(out), threads)
        summaries = [writer.write(each.table) for each in held_out]
    return SummaryTrainingResult(
        folder.path, f"{report(folder, training, held_out, summaries)}\n{use}"
    )


def _split(readings: list[Reading]) -> tuple[list[Reading], list[Reading]]:
    """Hold out tables from all through the data, if enough sentences are left to train on."""
    step = max(_HELD_OUT_EVERY, len(readings) // _MOST_HELD_OUT)
    held = range(step // 2, len(readings), step)[:_MOST_HELD_OUT]
    training = [each for number, each in enumerate(readings) if number not in held]
    if sum(len(each.examples) for each in training) < FEWEST_SENTENCES:
        advice = (
            f"Only {kept_share(readings)} keep to their tables. Training needs {FEWEST_SENTENCES} "
            "outside the held-out tables, with no name or number that is not in a cell."
        )
        raise InputError("\n".join([advice, *rejections(readings)]))
    log.info("%s keep to their tables.", kept_share(readings))
    return training, [readings[number] for number in held]
