"""`manyways.distill`: a pruned copy of a teacher learns from it, in stages that resume."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from manyways.corpus.monolingual import read_monolingual
from manyways.corpus.reading import CorpusNames, corpus_names, read_corpus
from manyways.distillation.comparison import compared
from manyways.distillation.material import own_pairs, translated_pairs
from manyways.distillation.shortlist import shortlist_by_alignment
from manyways.distillation.steps import Pruning, train_student
from manyways.distillation.student import LIMIT_KEYS, check_shrinks, limits_for
from manyways.errors import InputError
from manyways.models.folder import ModelFolder
from manyways.models.hub import open_model
from manyways.models.recipe import SHAPE_KEYS, merged_settings
from manyways.models.text_profile import profile_of
from manyways.storage import PathLike
from manyways.text.languages import LanguagePair
from manyways.training.hardware import Hardware
from manyways.training.soft_targets import SoftTargets
from manyways.workflows import out_folder
from manyways.workflows.machine_translations import new_sentences
from manyways.workflows.presets import WITHOUT_ALIGNMENTS
from manyways.workflows.request import Request, Settings, base_origin, file_names, model_name
from manyways.workflows.runner import Runner
from manyways.workflows.split import training_and_validation

# The rest is the reference's, which knows words that the teacher has not quite learnt.
SOFT_SHARE_OF_OWN_PAIRS = 0.8
# A third faster than a beam of 4, for a tenth of a point of chrF (docs/speed.md).
WIDEST_BEAM = 3
_STUDENT: Settings = {"dropout": 0.0, "label_smoothing": 0.0, "extend_vocabulary": False}
_PRETRAINED_STUDENT = {
    "relative_rates": True,
    "learning_rate": 3e-3,
    "batch_tokens": 800,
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
    text: CorpusNames | None = None,
    *,
    source_language: str | None = None,
    target_language: str | None = None,
    out: PathLike,
    valid: CorpusNames | None = None,
    size: str = "small",
    steps: int = 1,
    soft_targets: float | None = None,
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
    """Train a fast student of `teacher`, or go on doing so.

    It learns from the teacher's translations of `text`, or else from the pairs that the teacher
    keeps. `soft_targets` is the share of each target that is the teacher's distribution.
    The student is cut, in `steps`, from the teacher's network or from `init`.
    """
    folder, runner = ModelFolder(out), Runner(Hardware.choose(device, threads), overwrite)
    settings = merged_settings(recipe, epochs=epochs, minutes=minutes, seed=seed)
    names = corpus_names(text) if text else []
    limits = limits_for(size, settings, has_text=bool(names))
    usual_share = 0.0 if names else SOFT_SHARE_OF_OWN_PAIRS
    share = usual_share if soft_targets is None else soft_targets
    _check(settings, steps, share, lacks_text=sentences is not None and not names)
    out_folder.check_apart(folder, {"TEACHER": teacher, "--init": init})
    with out_folder.locked(folder):
        all_text = read_monolingual(names, encoding) if names else None
        model = open_model(teacher, source_language, target_language, prompt)
        source = source_language or model.languages.source
        target = target_language or model.languages.target
        parent = model if init is None else open_model(init, source, target)
        held_out = None
        if valid:
            held_out = read_corpus(
                valid, source_language=source, target_language=target, encoding=encoding
            )
        origins = base_origin(parent) | {"teacher": model_name(teacher)}
        identity: dict[str, Any] = {"teacher": model.fingerprint, "--init": parent.fingerprint}
        identity |= {"seed": 1, **settings, **limits.sizes()}
        if steps > 1:
            identity["--steps"] = steps
        if share:
            identity["--soft-targets"] = share
        if all_text is None:
            pairs, kept = own_pairs(model)
            if init is None:
                check_shrinks(model, limits)
            held_out = held_out or kept
            identity["training data"] = pairs.fingerprint()
            identity["validation data"] = held_out.fingerprint()
        else:
            new = new_sentences(all_text, *([held_out.sources] if held_out else []))
            identity["text"], origins["text"] = new.fingerprint(), file_names(names)
            pairs = translated_pairs(model, new, sentences, identity, folder, runner)
            identity["sentences"] = len(pairs)
        request = Request(
            LanguagePair.of(source, target),
            pairs,
            {key: value for key, value in settings.items() if key not in LIMIT_KEYS},
            defaults=_defaults(parent, has_text=bool(names)),
            validation=None if names else held_out,
            soft_targets=SoftTargets(model, share) if share else None,
            keeps_pairs=not names,
            profile=profile_of(model),
            origins=origins | ({} if init is None else {"init": model_name(init)}),
            stated_identity=identity,
        )
        with runner.folder_for(request, folder) as student:
            pruning = Pruning(parent, limits, steps, all_text)
            request = train_student(request, student, pruning, runner)
            if names and not student.shortlist_file.exists():
                shortlist_by_alignment(ModelFolder(student.path), request.corpus)
        folder = ModelFolder(out)
        pairs = held_out or training_and_validation(request, folder.recipe)[1]
        table = compared(model, folder, pairs, are_true=bool(held_out) or not names)
    return DistillationResult(folder.path, table)


def _check(settings: Settings, steps: int, share: float, lacks_text: bool) -> None:
    if fixed := sorted(settings.keys() & SHAPE_KEYS - LIMIT_KEYS):
        raise InputError(f"A student has its teacher's {fixed[0]}. Leave that out of the recipe.")
    if steps < 1:
        raise InputError(f"Pruning cannot take {steps} steps. Choose at least 1.")
    if not 0 <= share <= 1:
        raise InputError(f"Soft targets cannot have a share of {share}. Choose from 0 to 1.")
    if lacks_text:
        raise InputError("--sentences chooses from a text. Name one, or leave out --sentences.")


def _defaults(parent: ModelFolder, has_text: bool) -> Settings:
    """Return the recipe keys in which a student differs from a model that is trained further."""
    is_pretrained = parent.manifest.pretrained
    defaults = _STUDENT | (_PRETRAINED_STUDENT if is_pretrained else {})
    if has_text:
        defaults |= WITHOUT_ALIGNMENTS | {"beam": 1}
        return defaults | ({"epochs": 4} if is_pretrained else {})
    # Few pairs are read many times, so they are varied as the teacher's were.
    defaults |= {"beam": min(parent.recipe.beam, WIDEST_BEAM)}
    kept = {"length_penalty", "name_swapping", "word_swapping", "piece_splitting"}
    return defaults | parent.recipe.model_dump(include=kept) | {"freeze_decoder": False}
