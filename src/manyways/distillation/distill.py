"""`manyways.distill`: sequence-level distillation (Kim and Rush 2016), in stages that resume."""

import math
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
from manyways.models.text_profile import profile_of
from manyways.networks.hierarchical import with_context_attention
from manyways.networks.storage import begin_folder, load_network, write_weights
from manyways.progress import counted, log
from manyways.storage import PathLike, cache_folder, remove
from manyways.text.languages import LanguagePair
from manyways.training.hardware import Hardware
from manyways.workflows import out_folder
from manyways.workflows.machine_translations import MachineTranslations, new_sentences
from manyways.workflows.normalising import normalised, normalised_texts
from manyways.workflows.presets import WITHOUT_ALIGNMENTS
from manyways.workflows.request import Request, base_origin, file_names, model_name
from manyways.workflows.runner import Runner
from manyways.workflows.split import training_and_validation
from manyways.workflows.starting_points import Continue

# Of --minutes. The student then reads each translation about twice.
TRANSLATING_SHARE = 0.3
FEWEST_SENTENCES = 20
_STUDENT = {"beam": 1, "dropout": 0.0, "label_smoothing": 0.0, "extend_vocabulary": False}
_STUDENT |= WITHOUT_ALIGNMENTS
_PRETRAINED_STUDENT = {
    "relative_rates": True,
    "learning_rate": 3e-3,
    "batch_tokens": 800,
    "epochs": 4,
    "patience": None,
}


@dataclass(frozen=True)
class DistillationResult:
    """A finished student.

    `table` compares the teacher and the student, and is what the command prints.
    """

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
    folder, runner = ModelFolder(out), Runner(Hardware.choose(device, threads), overwrite)
    settings = merged_settings(recipe, epochs=epochs, minutes=minutes, seed=seed)
    limits = limits_for(size, settings)
    if fixed := sorted(settings.keys() & SHAPE_KEYS - LIMIT_KEYS):
        raise InputError(f"A student has its teacher's {fixed[0]}. Leave that out of the recipe.")
    out_folder.check_apart(folder, {"TEACHER": teacher, "--init": init})
    languages: dict[str, Any] = {
        "source_language": source_language,
        "target_language": target_language,
    }
    names = corpus_names(text)
    with out_folder.locked(folder):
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
        origins = base_origin(parent) | {"teacher": model_name(teacher), "text": file_names(names)}
        identity: dict[str, Any] = {"teacher": model.fingerprint, "text": fingerprint}
        identity |= {"--init": parent.fingerprint, "seed": 1, **settings, **limits.sizes()}
        translations = MachineTranslations(model, new, cached)
        pairs = _translated(translations, count, identity, folder, runner)
        request = Request(
            LanguagePair.of(source_language, target_language),
            pairs,
            {key: value for key, value in settings.items() if key not in LIMIT_KEYS},
            defaults=_STUDENT | (_PRETRAINED_STUDENT if parent.manifest.pretrained else {}),
            profile=profile_of(model),
            origins=origins | ({} if init is None else {"init": model_name(init)}),
            stated_identity=identity | {"sentences": len(pairs)},
        )
        with runner.folder_for(request, folder) as student:
            request = _train(request, student, parent, limits, all_text, runner)
        folder = ModelFolder(out)
        pairs = held_out or training_and_validation(request, folder.recipe)[1]
        table = compared(model, folder, pairs, are_true=held_out is not None)
    return DistillationResult(folder.path, table)


def _translated(
    translations: MachineTranslations,
    count: int | None,
    identity: dict[str, Any],
    folder: ModelFolder,
    runner: Runner,
) -> Corpus:
    """Translate the text. A run that has begun keeps its count, however many the cache now has."""
    earlier_count = None
    staged = ModelFolder(folder.staging_folder)
    for path in (folder.start_folder, folder.path, staged.start_folder, staged.path):
        begun = ModelFolder(path)
        earlier = dict(begun.manifest.request) if begun.manifest_file.exists() else {}
        earlier_count = earlier.pop("sentences", earlier_count)
        if earlier == identity:
            count = count or earlier_count
    out_folder.holds_run(folder, identity | {"sentences": count or earlier_count}, runner.overwrite)
    most_seconds = 60 * TRANSLATING_SHARE * identity.get("minutes", math.inf)
    translations.translate(
        runner.hardware,
        lambda done, seconds: done >= count if count else seconds >= most_seconds,
    )
    pairs = translations.pairs()
    pairs = pairs.take(np.arange(count or len(pairs)))
    log.info("The student learns from %s.", counted(len(pairs), "translated sentence"))
    return pairs


def _train(
    request: Request,
    folder: ModelFolder,
    parent: ModelFolder,
    limits: Limits,
    text: Texts,
    runner: Runner,
) -> Request:
    """Cut the student and train it. Returns the request with the text as the student saw it."""
    start, identity = ModelFolder(folder.start_folder), request.identity()
    resumes = out_folder.holds_run(folder, identity, runner.overwrite)
    request, is_done = (
        normalised(request, folder if resumes else None),
        resumes and folder.manifest.outcome,
    )
    if not (is_done or (start.weights_file.exists() and start.manifest.request == identity)):
        log.info("Cutting the student out of %s.", parent)
        remove(start.path)
        start.path.mkdir()
        with runner.hardware.in_use():
            network = with_context_attention(load_network(parent), 0)
            if runner.hardware.device.type == "cuda":  # Apple's GPU lacks the float64 of pruning.
                network.to(runner.hardware.device)
            text = normalised_texts(text, request.profile.source) if request.profile else text
            student = first_student(network, limits, request.corpus, text)
        sizes = {"encoder_layers", "decoder_layers", "feed_forward_width"}
        recipe = parent.recipe.model_copy(update=student.shape.model_dump(include=sizes))
        languages, lengths = request.languages, parent.manifest.lengths
        begin_folder(start, student, languages, recipe, lengths, request=identity, origins={})
        write_weights(student, start)
    runner.complete(replace(request, start=Continue(start)), folder)
    if not folder.shortlist_file.exists():
        write_shortlist(folder, request.corpus)
    return request
