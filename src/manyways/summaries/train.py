"""`manyways.train_summaries`: from tables and their summaries to a planner and a generator."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from manyways.corpus.pairs import Corpus
from manyways.corpus.reading import CorpusNames, corpus_names
from manyways.errors import InputError
from manyways.models.folder import ModelFolder
from manyways.models.recipe import merged_settings
from manyways.progress import counted, log
from manyways.storage import PathLike
from manyways.summaries.alignment import Aligned, align, known_words
from manyways.summaries.checking import Checker
from manyways.summaries.filtering import SentenceFilter
from manyways.summaries.planner import train_planner
from manyways.summaries.plans import plan_of, planned
from manyways.summaries.reading import fingerprint_of, training_tables
from manyways.summaries.skeletons import Marks, item_features, trait_fields
from manyways.summaries.stored import ROLE, Settings, write_part
from manyways.summaries.tables import Table
from manyways.text.languages import LanguagePair, language_tag
from manyways.text.sentences import count_words
from manyways.training.hardware import Hardware
from manyways.workflows import out_folder
from manyways.workflows.request import Request, file_names
from manyways.workflows.runner import Runner

FEWEST_SENTENCES = 30
_HELD_OUT_EVERY = 20
# Marks have nothing to be swapped with, and plans are not text.
_GENERATOR = dict.fromkeys(("name_swapping", "word_swapping", "placeholders"), 0.0)
_GENERATOR |= {"vocabulary_size": 1500, "label_smoothing": 0.05, "encoder_layers": 2}
_PIECES_TO_LEARN_FROM, _PIECES_IN_A_SENTENCE = 1.2e6, 25


@dataclass(frozen=True)
class SummaryTrainingResult:
    """The model folder, and the report that the command prints."""

    model: Path
    summary: str


def train_summaries(
    data: CorpusNames,
    *,
    out: PathLike,
    language: str = "en",
    exclude: CorpusNames | None = None,
    avoid: Sequence[str] = (),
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
    `epochs`, `minutes` and `recipe` are for the generator, as in `train`.
    """
    folder, tag = ModelFolder(out), language_tag(language)
    settings = merged_settings(recipe, epochs=epochs, minutes=minutes, seed=seed)
    runner = Runner(Hardware.choose(device, threads), overwrite)
    with out_folder.locked(folder):
        tables = training_tables(data, tag, exclude, encoding)
        summaries = align(tables, tag)
        filter_, pairs = SentenceFilter(summaries, avoid), list(zip(summaries, tables, strict=True))
        examples = [(each, table) for own, table in pairs for each in filter_.supported(own, table)]
        share = f"{len(examples):,} of {counted(sum(map(len, summaries)), 'sentence')}"
        if len(examples) < FEWEST_SENTENCES:
            raise InputError(
                f"Only {share} keep to their tables. Training needs {FEWEST_SENTENCES} that name "
                "an entity and give its values as the table spells them."
            )
        log.info("The generator learns from the %s that keep to their tables.", share)
        marks = _marks(examples, tables)
        identity = {"training data": fingerprint_of(tables, tag), "--language": tag, "seed": 1}
        request = replace(
            _generator_request(examples, marks, tag, settings),
            stated_identity=identity | {"--avoid": sorted(avoid)} | settings,
            origins={"tables": file_names(corpus_names(data))},
        )
        with runner.folder_for(request, folder, ROLE) as model, runner.hardware.in_use():
            runner.complete(request, model)
            if ROLE not in model.manifest.parts:
                plans = [planned(own, table) for own, table in pairs]
                planner = train_planner(tables, plans, model.recipe.seed)
                names = set.union(*known_words(tables))
                words = sum(count_words(text) for table in tables for text in table.summary(tag))
                part = Settings(
                    words=round(words / len(tables)),
                    fields=planner.fields,
                    marks=marks,
                    checker=Checker.learn(examples, marks, filter_.cues, names),
                )
                write_part(model, part, planner)
    return SummaryTrainingResult(
        folder.path,
        f"Trained on {counted(len(tables), 'table')}, and the {share} that keep to them.\n"
        f"Use it with: manyways summaries write {folder} DATA",
    )


def _marks(examples: Sequence[tuple[Aligned, Table]], tables: Sequence[Table]) -> Marks:
    traits = trait_fields(tables)
    rows = (row for each, table in examples for row in item_features(plan_of(each), table, traits))
    symbols = {symbol for row in rows for symbol in row if not symbol.startswith("name ")}
    return Marks(traits=traits, symbols=sorted(symbols))


def _generator_request(
    examples: Sequence[tuple[Aligned, Table]],
    marks: Marks,
    language: str,
    settings: dict[str, Any],
) -> Request:
    pairs = [(marks.source(plan_of(each), table), marks.skeleton(each)) for each, table in examples]
    epochs = round(_PIECES_TO_LEARN_FROM / _PIECES_IN_A_SENTENCE / len(pairs))
    return Request(
        LanguagePair("und", language),
        Corpus.of(pair for number, pair in enumerate(pairs) if number % _HELD_OUT_EVERY),
        settings,
        defaults=_GENERATOR | {"epochs": max(8, min(epochs, 40))},
        validation=Corpus.of(pairs[::_HELD_OUT_EVERY]),
        kind="summariser",
    )
