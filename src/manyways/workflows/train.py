"""`manyways.train`: from corpus files to a finished model folder."""

import os
import time
from collections.abc import Mapping, Sequence, Sized
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeGuard

from manyways.corpus.filtering import training_pairs
from manyways.corpus.monolingual import read_monolingual
from manyways.corpus.pairs import Texts
from manyways.corpus.reading import CorpusInput, CorpusNames, corpus_names
from manyways.errors import InputError
from manyways.models.folder import ModelFolder
from manyways.models.hub import is_hugging_face, open_model
from manyways.models.recipe import merged_settings
from manyways.paraphrasing.teacher import AUTOMATIC, automatic_teacher, open_teacher
from manyways.progress import Listener, emit
from manyways.storage import PathLike
from manyways.text.languages import LanguagePair
from manyways.training.distributed import join_process_group
from manyways.training.hardware import Hardware
from manyways.workflows import out_folder, report
from manyways.workflows.events import reporting
from manyways.workflows.parents import NO_PARENT, with_parent
from manyways.workflows.related import RelatedInput, read_related
from manyways.workflows.request import Request, file_names, model_name
from manyways.workflows.resumed_data import read_as_begun
from manyways.workflows.runner import Runner
from manyways.workflows.starting_points import starting_point

NO_TEACHER = "none"


@dataclass(frozen=True)
class TrainingResult:
    """Scores are on the validation set. `summary` is what the command prints."""

    model: Path
    bleu: float
    chrf: float
    summary: str


def train(
    corpus: CorpusInput,
    *,
    source_language: str,
    target_language: str,
    out: PathLike,
    valid: CorpusInput | None = None,
    paraphraser: PathLike | None = None,
    smrt: str | None = None,
    mono: CorpusNames | Texts | None = None,
    back_translator: PathLike | None = None,
    words: CorpusInput | None = None,
    also: PathLike | Sequence[RelatedInput] | None = None,
    both_directions: bool = False,
    parent: PathLike | None = None,
    init: PathLike | None = None,
    prompt: str | None = None,
    context: int | None = None,
    context_method: str | None = None,
    weights: Mapping[str, float] | None = None,
    size: str | None = None,
    epochs: int | None = None,
    minutes: float | None = None,
    seed: int | None = None,
    recipe: PathLike | Mapping[str, Any] | None = None,
    threads: int | None = None,
    device: str = "auto",
    encoding: str | None = None,
    columns: str | None = None,
    keep_doubtful: bool = False,
    overwrite: bool = False,
    events: PathLike | Listener | None = None,
) -> TrainingResult:
    """Train a model into the folder `out`, or go on with the same run if it was interrupted.

    `corpus`, `valid` and `words` are what `read_corpus` takes: names, pairs or a data frame.
    `also` lists corpora of another domain, or of a related language as `CORPUS:LANGUAGE` or as
    `(corpus, language)`.
    `recipe` is a TOML file or a mapping of recipe keys; the other arguments take precedence.
    `parent` is the pretrained model to start from, or "none". By default it is chosen.
    `paraphraser` is a teacher for SMRT, "auto" for one that needs no paraphrase data, or "none".
    `weights` says for some of the corpus names how often an epoch uses their pairs.
    `keep_doubtful` trains also on pairs that seem misaligned or in the wrong language.
    `events` is a callback for each event of the run, or a file to add them to as JSON Lines.
    """
    started = time.monotonic()
    settings = merged_settings(
        recipe, size=size, epochs=epochs, minutes=minutes, seed=seed, smrt=smrt
    )
    settings = merged_settings(settings, context=context or None, context_method=context_method)
    if context_method and not settings.get("context"):
        raise InputError("--context-method needs sentences to read. Add --context 1.")
    paraphraser = None if paraphraser == NO_TEACHER else paraphraser
    if smrt and paraphraser is None:
        raise InputError("--smrt needs a teacher. Add --paraphraser MODEL.")
    if back_translator is not None and mono is None:
        raise InputError("--back-translator needs text to translate. Add --mono FILE.")
    languages, folder = LanguagePair.of(source_language, target_language), ModelFolder(out)
    if both_directions and (settings.get("context") or languages.source == languages.target):
        raise InputError("--both-directions needs two languages, and no --context. Leave it out.")
    if init is not None and parent is not None and str(parent) != NO_PARENT:
        raise InputError("A run has one starting point. Leave out --init or --parent.")
    out_folder.check_apart(folder, {"--parent": parent})
    models = {"init": init, "paraphraser": paraphraser, "back-translator": back_translator}
    models = {role: name for role, name in models.items() if name not in (None, AUTOMATIC)}
    _check_models(models, folder, prompt)
    if (
        isinstance(events, str | os.PathLike)
        and events != "-"
        and Path(events).resolve().is_relative_to(folder.path.resolve())
    ):
        raise InputError("--events must name a file outside --out.")
    prompts = {role: prompt for role, name in models.items() if name and is_hugging_face(name)}
    origins = {role: model_name(name) for role, name in models.items() if name}
    for role, names in (("corpus", corpus), ("monolingual text", mono), ("word list", words)):
        if names is not None:
            is_read = isinstance(names, Texts)
            origins[role] = "the given sentences" if is_read else file_names(corpus_names(names))
    read = partial(
        read_as_begun,
        source_language=source_language,
        target_language=target_language,
        encoding=encoding,
        columns=columns,
    )
    hardware = Hardware.choose(device, threads)
    with (
        reporting(events),
        join_process_group(hardware.device) as processes,
        processes.held_by_main(out_folder.locked(folder)),
    ):
        teacher = None
        if paraphraser == AUTOMATIC:
            teacher = automatic_teacher(languages)
            origins["paraphraser"] = teacher.writer.manifest.origins["import"]
        elif paraphraser is not None:
            teacher = open_teacher(
                paraphraser, languages.target, prompts.get("paraphraser"), languages.source
            )
        if not (mono is None or isinstance(mono, Texts)):
            mono = read_monolingual(corpus_names(mono), encoding)
        reverse = None
        if back_translator is not None:
            reverse = open_model(
                back_translator, target_language, source_language, prompts.get("back-translator")
            )
        begun = {} if overwrite else out_folder.request_of(folder)
        begun_on = begun.get("training data")
        pairs = read(corpus, begun_on, weights=weights)
        validation = read(valid, begun.get("validation data")) if _is_given(valid) else None
        pairs = training_pairs(pairs, languages, keep_doubtful, begun_on, validation)
        related = tuple(
            replace(each, corpus=training_pairs(each.corpus, each.languages, keep_doubtful))
            for each in read_related(also or (), pairs, (source_language, target_language), read)
        )
        if related:
            origins["other corpora"] = file_names(each.name for each in related)
        request = Request(
            languages,
            pairs,
            settings,
            start=starting_point(init, languages, prompts.get("init")),
            validation=validation,
            words=read(words, begun.get("--words")) if _is_given(words) else None,
            related=related,
            monolingual=mono,
            back_translator=reverse,
            teacher=teacher,
            both_directions=both_directions,
            keeps_pairs=True,
            origins=origins,
        )
        request = with_parent(request, parent, hardware, None if overwrite else folder)
        runner = Runner(hardware, overwrite, processes, started)
        with runner.folder_for(request, folder) as working:
            runner.complete(request, working)
        result = processes.on_main(lambda: _result(ModelFolder(out)))
        emit("finished", **asdict(result) | {"model": str(result.model)})
        return result


def _is_given(corpus: CorpusInput | None) -> TypeGuard[CorpusInput]:
    """Whether there is anything to read. A data frame refuses to be taken as true or false."""
    return corpus is not None and not (isinstance(corpus, Sized) and len(corpus) == 0)


def _check_models(models: Mapping[str, Any], folder: ModelFolder, prompt: str | None) -> None:
    out_folder.check_apart(folder, {f"--{role}": name for role, name in models.items()})
    if prompt is not None and sum(map(is_hugging_face, models.values())) != 1:
        raise InputError(
            "--prompt is for one Hugging Face model, given as --init, --paraphraser or "
            "--back-translator. A model folder keeps its own; `manyways import --prompt` makes one."
        )


def _result(folder: ModelFolder) -> TrainingResult:
    outcome = report.outcome_of(folder)
    return TrainingResult(folder.path, outcome.bleu, outcome.chrf, report.summary(folder))
