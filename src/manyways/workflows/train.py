"""`manyways.train`: from corpus files to a finished model folder."""

import math
import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from manyways import __version__
from manyways.corpus.languages import LanguagePair
from manyways.corpus.pairs import Corpus
from manyways.corpus.reading import CorpusNames, corpus_paths, read_corpus
from manyways.errors import InputError
from manyways.models.folder import ModelFolder, vocabulary_entries
from manyways.models.manifest import Manifest
from manyways.models.recipe import SHAPE_KEYS, Recipe, check_settings, read_settings
from manyways.networks.transformer import Transformer
from manyways.progress import counted, log
from manyways.storage import PathLike, remove, write_file
from manyways.training.checkpoints import Checkpoints
from manyways.training.hardware import Hardware
from manyways.training.loop import Trainer
from manyways.training.team import Team, join_team
from manyways.workflows import claiming, defaults, preparation, report
from manyways.workflows.preparation import Start

# Of a --minutes budget, the most that sampling the bank may take.
SAMPLING_SHARE = 0.5


@dataclass(frozen=True)
class TrainingResult:
    """Scores are on the validation set. `summary` is what the command prints."""

    model: Path
    bleu: float
    chrf: float
    summary: str


@dataclass(frozen=True)
class _Run:
    languages: LanguagePair
    corpus: Corpus
    given_validation: Corpus | None
    settings: dict[str, Any]
    origins: dict[str, str]
    initial_model: ModelFolder | None
    teacher: ModelFolder | None
    hardware: Hardware
    team: Team

    def request(self) -> dict[str, Any]:
        request = {
            "languages": str(self.languages),
            "training data": self.corpus.fingerprint(),
            "validation data": self.given_validation and self.given_validation.fingerprint(),
            "--init": self.initial_model.fingerprint
            if self.initial_model
            else self.origins.get("init"),
            "--paraphraser": self.teacher and self.teacher.fingerprint,
            "seed": Recipe().seed,
        }
        return {key: value for key, value in (request | self.settings).items() if value is not None}


def train(
    corpus: CorpusNames,
    *,
    source_language: str,
    target_language: str,
    out: PathLike,
    valid: CorpusNames | None = None,
    paraphraser: PathLike | None = None,
    smrt: str | None = None,
    init: PathLike | None = None,
    size: str | None = None,
    epochs: int | None = None,
    minutes: float | None = None,
    seed: int | None = None,
    recipe: PathLike | Mapping[str, Any] | None = None,
    threads: int | None = None,
    device: str = "auto",
    encoding: str | None = None,
    columns: str | None = None,
    overwrite: bool = False,
) -> TrainingResult:
    """Train a model into the folder `out`, or go on with the same run if it was interrupted.

    `recipe` is a TOML file or a mapping of recipe keys; the other arguments take precedence.
    """
    started = time.monotonic()
    settings = _settings(recipe, size=size, epochs=epochs, minutes=minutes, seed=seed, smrt=smrt)
    if smrt and paraphraser is None:
        raise InputError("--smrt needs a teacher. Add --paraphraser MODEL.")
    languages, folder = LanguagePair.of(source_language, target_language), ModelFolder(out)
    models = {"init": init, "paraphraser": paraphraser}
    origins = {role: str(name) for role, name in models.items() if name is not None}
    for role, name in origins.items():
        if Path(name).resolve() == folder.path.resolve():
            raise InputError(f"--out is the same folder as --{role}. Choose another --out.")
    read = partial(
        read_corpus,
        source_language=source_language,
        target_language=target_language,
        encoding=encoding,
        columns=columns,
    )
    hardware = Hardware.choose(device, threads)
    with join_team(hardware.device) as team, team.leader_holds(claiming.claim(folder)):
        teacher = preparation.open_paraphraser(str(paraphraser), languages) if paraphraser else None
        run = _Run(
            teacher=teacher,
            initial_model=preparation.open_initial_model(str(init)) if init else None,
            languages=languages,
            corpus=read(corpus),
            given_validation=read(valid) if valid else None,
            settings=settings,
            origins=origins | {"corpus": ", ".join(path.name for path in corpus_paths(corpus))},
            hardware=hardware,
            team=team,
        )
        resuming = team.lead(lambda: claiming.holds_this_run(folder, run.request(), overwrite))
        if resuming and folder.manifest.outcome:
            log.info("This run is already finished. Its model is in %s.", folder)
        else:
            with hardware.in_use():
                _train(run, folder, resuming, started)
        team.lead(lambda: remove(folder.checkpoint_folder))
        return team.lead(lambda: _result(folder))


def _result(folder: ModelFolder) -> TrainingResult:
    outcome = report.outcome_of(folder)
    return TrainingResult(folder.path, outcome.bleu, outcome.chrf, report.summary(folder))


def _settings(recipe: PathLike | Mapping[str, Any] | None, **options: Any) -> dict[str, Any]:
    base = recipe or {} if isinstance(recipe, Mapping | None) else read_settings(Path(recipe))
    settings = {**base, **{key: value for key, value in options.items() if value is not None}}
    check_settings(settings)
    return settings


def _train(run: _Run, folder: ModelFolder, resuming: bool, started: float) -> None:
    team = run.team
    recipe = team.lead(lambda: folder.recipe if resuming else _choose_recipe(run))
    corpus, held_out = preparation.training_and_validation(run.corpus, run.given_validation, recipe)
    state = Checkpoints(folder.checkpoint_folder).read_state() if resuming else None
    if "init" in run.origins:
        start = preparation.start_from_model(run.origins["init"], run.initial_model, recipe)
    elif state:
        start = Start(Transformer(recipe, folder.vocabularies), folder.vocabularies)
    else:
        start = preparation.start_from_scratch(corpus, recipe, run.teacher)
    preparation.warn_of_unknown_letters(corpus, start.vocabularies)
    references = preparation.references_of(corpus, start.vocabularies, recipe)
    validation = preparation.references_of(held_out, start.vocabularies, recipe)

    deadline = math.inf
    if recipe.minutes is not None:
        deadline = started if state else started + 60 * recipe.minutes * SAMPLING_SHARE
    examples = preparation.training_examples(
        references, recipe, run.teacher, run.hardware, team, deadline
    )
    if state is None:
        team.lead(lambda: _begin_folder(folder, run, recipe, start, references.corpus))
    log.info(
        "Training %s parameters on %s, with %s in %s.",
        f"{sum(weight.numel() for weight in start.network.parameters()):,}",
        *(counted(len(references.corpus), "pair"), run.hardware, recipe.precision),
    )
    network = start.network.to(run.hardware.device)
    trained = Trainer(network, examples, validation, folder, team, started).run()
    pairs, threads = len(references.corpus), run.hardware.threads
    team.lead(lambda: report.finish(folder, trained, pairs, validation.corpus, threads))


def _choose_recipe(run: _Run) -> Recipe:
    job = defaults.Job(run.corpus, run.hardware, run.settings)
    if "init" in run.origins:
        return defaults.recipe_for_fine_tuning(job, run.initial_model)
    return defaults.recipe_from_scratch(job)


def _begin_folder(
    folder: ModelFolder, run: _Run, recipe: Recipe, start: Start, corpus: Corpus
) -> None:
    source_vocabulary, target_vocabulary = vocabulary_entries(start.vocabularies)
    earlier_lengths = run.initial_model.manifest.lengths if run.initial_model else None
    manifest = Manifest(
        written_by=f"manyways {__version__}",
        network="pretrained" if start.pretrained_config else "transformer",
        source_language=run.languages.source,
        target_language=run.languages.target,
        source_vocabulary=source_vocabulary,
        target_vocabulary=target_vocabulary,
        lengths=preparation.measure_lengths(corpus, start.vocabularies, earlier_lengths),
        recipe=recipe.model_dump(exclude=set(SHAPE_KEYS) if start.pretrained_config else None),
        request=run.request(),
        origins=run.origins,
    )
    claiming.clear(folder)
    folder.write_manifest(manifest)
    folder.write_vocabularies(start.vocabularies)
    if start.pretrained_config:
        write_file(folder.pretrained_config_file, start.pretrained_config)
