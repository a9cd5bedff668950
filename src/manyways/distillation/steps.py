"""Pruning and training in turn, until the student is as small as it should be."""

import math
import time
from dataclasses import dataclass, replace

from manyways.corpus.pairs import Texts
from manyways.distillation.student import Limits, first_student
from manyways.models.folder import ModelFolder
from manyways.networks.hierarchical import with_context_attention
from manyways.networks.storage import begin_folder, load_network, write_weights
from manyways.progress import log
from manyways.storage import remove
from manyways.workflows import out_folder
from manyways.workflows.defaults import choose_recipe
from manyways.workflows.normalising import normalised, normalised_texts
from manyways.workflows.request import Request
from manyways.workflows.runner import Runner
from manyways.workflows.starting_points import Continue

# However slow the work before it was, a step gets this much of an even share of --minutes.
_LEAST_SHARE_OF_TIME = 0.25


@dataclass(frozen=True)
class Pruning:
    """How a student comes from its `parent`. `text` is all of the source text, if any was given."""

    parent: ModelFolder
    limits: Limits
    steps: int
    text: Texts | None


def step_folder(folder: ModelFolder, step: int) -> ModelFolder:
    """Return the folder of a larger student, which stays until the last one is trained."""
    return ModelFolder(folder.start_folder / f"step-{step}")


def train_student(
    request: Request, folder: ModelFolder, pruning: Pruning, runner: Runner
) -> Request:
    """Make the student, or go on doing so. Returns the request with the text as it saw it."""
    resumes = out_folder.holds_run(folder, request.identity(), runner.overwrite)
    request = normalised(request, folder if resumes else None)
    if resumes and folder.manifest.outcome:
        runner.complete(request, folder)  # It only says so, and tidies up.
        return request
    parent = pruning.parent
    for step in range(1, pruning.steps + 1):
        left = pruning.steps - step + 1
        own = folder if left == 1 else step_folder(folder, step)
        own.path.mkdir(parents=True, exist_ok=True)
        start = ModelFolder(own.start_folder)
        is_done = out_folder.holds_run(own, request.identity(), runner.overwrite) and (
            own.manifest.outcome
        )
        if not is_done:
            if pruning.steps > 1:
                log.info("Step %d of %d.", step, pruning.steps)
            _prune(request, start, replace(pruning, parent=parent, steps=left), runner)
            whole = replace(request, start=Continue(start))
            own_request, own_runner = _share(whole, runner, left, pruning.steps)
            own_runner.complete(own_request, own)
        parent = ModelFolder(own.path)
    return request


def _share(request: Request, runner: Runner, left: int, steps: int) -> tuple[Request, Runner]:
    """Give the first of the steps that are `left` its share of the epochs and the time."""
    if steps == 1:
        return request, runner
    recipe, now = choose_recipe(request, runner.hardware), time.monotonic()
    # With one seed, steps of less than an epoch would all read the same pairs.
    settings = request.settings | {"seed": recipe.seed ^ (left - 1)}
    settings["epochs"] = math.ceil(recipe.epochs / steps)
    if minutes := recipe.minutes:
        unspent = minutes - (now - runner.started) / 60
        settings["minutes"] = max(unspent / left, _LEAST_SHARE_OF_TIME * minutes / steps)
    request = replace(request, settings=settings, keeps_pairs=request.keeps_pairs and left == 1)
    return request, replace(runner, started=now)


def _prune(request: Request, start: ModelFolder, pruning: Pruning, runner: Runner) -> None:
    """Write the network that the next step starts as, unless it is there."""
    parent, identity, text = pruning.parent, request.identity(), pruning.text
    if start.weights_file.exists() and start.manifest.request == identity:
        return
    log.info("Cutting the student out of %s.", parent)
    remove(start.weights_file)
    start.path.mkdir(exist_ok=True)
    with runner.hardware.in_use():
        network = with_context_attention(load_network(parent), 0)
        if runner.hardware.device.type == "cuda":  # Apple's GPU lacks the float64 of pruning.
            network.to(runner.hardware.device)
        if text and request.profile:
            text = normalised_texts(text, request.profile.source)
        limits = pruning.limits.first_step(network.shape, pruning.steps)
        student = first_student(network, limits, request.corpus, text)
    sizes = {"encoder_layers", "decoder_layers", "feed_forward_width"}
    recipe = parent.recipe.model_copy(update=student.shape.model_dump(include=sizes))
    languages, lengths = request.languages, parent.manifest.lengths
    begin_folder(start, student, languages, recipe, lengths, request=identity, origins={})
    write_weights(student, start)
