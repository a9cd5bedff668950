"""`manyways.distill`: sequence-level distillation (Kim and Rush 2016), in stages that resume."""

import math
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from manyways.corpus.monolingual import read_monolingual
from manyways.corpus.pairs import Corpus, Texts
from manyways.corpus.reading import CorpusNames, corpus_names, read_corpus
from manyways.distillation.comparison import compared
from manyways.distillation.shortlist import write_shortlist
from manyways.distillation.student import LIMIT_KEYS, Limits, first_student, limits_for
from manyways.errors import InputError
from manyways.models.folder import ModelFolder
from manyways.models.hub import open_model
from manyways.models.recipe import SHAPE_KEYS, merged_settings
from manyways.networks.hierarchical import with_context_attention
from manyways.networks.storage import begin_folder, load_network, write_weights
from manyways.progress import counted, log
from manyways.storage import PathLike, cache_folder, remove
from manyways.text.languages import LanguagePair
from manyways.training.distributed import SINGLE_PROCESS
from manyways.training.hardware import Hardware
from manyways.workflows import claiming, preparation, stages
from manyways.workflows.machine_translations import MachineTranslations, new_sentences
from manyways.workflows.run import Run, file_names

# Of --minutes. The student then reads each translation about twice.
TRANSLATING_SHARE = 0.3
FEWEST_SENTENCES = 20
_STUDENT = {"beam": 1, "dropout": 0.0, "label_smoothing": 0.0, "extend_vocabulary": False}
_PRETRAINED_STUDENT = {
    "relative_rates": True,
    "learning_rate": 3e-3,
    "batch_tokens": 800,
    "epochs": 4,
    "patience": None,
}


@dataclass(frozen=True)
class DistillationResult:
    """`table` compares the teacher and the student, and is what the command prints."""

    model: Path
    table: str


def distill(
    teacher: PathLike,
    text: CorpusNames,
    *,
    source_language: str,
    target_language: str,
    out: PathLike,
    valid: CorpusNames | None = None,
    size: str = "small",
    init: PathLike | None = None,
    prompt: str | None = None,
    sentences: int | None = None,
    epochs: int | None = None,
    minutes: float | None = None,
    seed: int | None = None,
    recipe: PathLike | Mapping[str, Any] | None = None,
    threads: int | None = None,
    device: str = "auto",
    encoding: str | None = None,
    overwrite: bool = False,
) -> DistillationResult:
    """Train a fast student of `teacher` on its translations of `text`, or go on doing so.

    The student is cut from the teacher's network, or from `init`, such as an earlier student.
    """
    started, folder = time.monotonic(), ModelFolder(out)
    settings = merged_settings(recipe, epochs=epochs, minutes=minutes, seed=seed)
    limits = limits_for(size, settings)
    if fixed := sorted(settings.keys() & SHAPE_KEYS - LIMIT_KEYS):
        raise InputError(f"A student has its teacher's {fixed[0]}. Leave that out of the recipe.")
    claiming.check_apart(folder, {"TEACHER": teacher, "--init": init})
    languages: dict[str, Any] = {
        "source_language": source_language,
        "target_language": target_language,
    }
    hardware, names = Hardware.choose(device, threads), corpus_names(text)
    with claiming.claim(folder):
        all_text = read_monolingual(names, encoding)
        held_out = read_corpus(valid, **languages, encoding=encoding) if valid else None
        new = new_sentences(all_text, *([held_out.sources] if held_out else []))
        count = None if sentences is None else min(sentences, len(new))
        if (usable := len(new) if count is None else count) < FEWEST_SENTENCES:
            raise InputError(
                f"That leaves only {counted(usable, 'new sentence')}. Distilling needs at least "
                f"{FEWEST_SENTENCES}, and a good student tens of thousands."
            )
        fingerprint = new.fingerprint()
        model = open_model(teacher, **languages, prompt=prompt)
        parent = model if init is None else open_model(init, **languages)
        cached = cache_folder() / "translations" / (model.fingerprint + fingerprint)
        origins = {"teacher": str(teacher), "text": file_names(names)}
        request: dict[str, Any] = {"teacher": model.fingerprint, "text": fingerprint}
        request |= {"--init": parent.fingerprint, "seed": 1, **settings, **limits.sizes()}
        is_pretrained = parent.manifest.pretrained
        own = {key: value for key, value in settings.items() if key not in LIMIT_KEYS}
        run = Run(
            languages=LanguagePair.of(source_language, target_language),
            corpus=Corpus.of([]),
            settings=_STUDENT | (_PRETRAINED_STUDENT if is_pretrained else {}) | own,
            origins=origins | ({} if init is None else {"init": str(init)}),
            hardware=hardware,
            processes=SINGLE_PROCESS,
            initial_model=ModelFolder(folder.start_folder),
            stated_request=request,
        )
        translations = MachineTranslations(model, new, cached)
        run = _with_translations(run, folder, translations, count, overwrite)
        _train(run, folder, parent, limits, all_text, overwrite, started)
        pairs = held_out or preparation.training_and_validation(run, folder.recipe)[1]
        table = compared(model, folder, pairs, are_true=held_out is not None)
    return DistillationResult(folder.path, table)


def _with_translations(
    run: Run,
    folder: ModelFolder,
    translations: MachineTranslations,
    count: int | None,
    overwrite: bool,
) -> Run:
    """A run that has begun keeps its number of sentences, however many the cache now has."""
    request, earlier_count = run.request(), None
    for begun in (ModelFolder(folder.start_folder), folder):
        earlier = dict(begun.manifest.request) if begun.manifest_file.exists() else {}
        earlier_count = earlier.pop("sentences", earlier_count)
        if earlier == request:
            count = count or earlier_count
    claiming.holds_this_run(folder, request | {"sentences": count or earlier_count}, overwrite)
    most_seconds = 60 * TRANSLATING_SHARE * run.settings.get("minutes", math.inf)
    translations.translate(
        run.hardware.threads,
        run.hardware.device.type,
        lambda done, seconds: done >= count if count else seconds >= most_seconds,
    )
    pairs = translations.pairs()
    pairs = pairs.take(np.arange(count or len(pairs)))
    log.info("The student learns from %s.", counted(len(pairs), "translated sentence"))
    return replace(run, corpus=pairs, stated_request=request | {"sentences": len(pairs)})


def _train(
    run: Run,
    folder: ModelFolder,
    parent: ModelFolder,
    limits: Limits,
    text: Texts,
    overwrite: bool,
    started: float,
) -> None:
    start, request = ModelFolder(folder.start_folder), run.request()
    is_done = claiming.holds_this_run(folder, request, overwrite) and folder.manifest.outcome
    if not (is_done or (start.weights_file.exists() and start.manifest.request == request)):
        log.info("Cutting the student out of %s.", parent)
        remove(start.path)
        start.path.mkdir()
        with run.hardware.in_use():
            network = with_context_attention(load_network(parent), 0).to(run.hardware.device)
            student = first_student(network, limits, run.corpus, text)
        sizes = {"encoder_layers", "decoder_layers", "feed_forward_width"}
        recipe = parent.recipe.model_copy(update=student.shape.model_dump(include=sizes))
        lengths = parent.manifest.lengths
        begin_folder(start, student, run.languages, recipe, lengths, request=request, origins={})
        write_weights(student, start)
    stages.complete(run, folder, overwrite, started)
    if not folder.shortlist_file.exists():
        write_shortlist(folder, run.corpus)
    remove(start.path)
