"""Running a plan, stage by stage. Each stage goes on where an interruption left it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from manyways.models.folder import ModelFolder
from manyways.progress import emit, log
from manyways.storage import remove
from manyways.training.distributed import SINGLE_PROCESS, ProcessGroup
from manyways.training.hardware import Hardware
from manyways.workflows import out_folder
from manyways.workflows.normalising import normalised
from manyways.workflows.plan import (
    Plan,
    StageName,
    context_request,
    make_plan,
    reverse_request,
    sentence_request,
)
from manyways.workflows.request import Request
from manyways.workflows.stages import Training


@dataclass(frozen=True)
class Runner:
    hardware: Hardware
    overwrite: bool = False
    processes: ProcessGroup = SINGLE_PROCESS
    # The `time.monotonic()` that --minutes counts from.
    started: float = field(default_factory=time.monotonic)
    # For a model that another one needs: the stages that it is trained in, the outermost first.
    within: tuple[StageName, ...] = ()

    @contextmanager
    def folder_for(
        self, request: Request, out: ModelFolder, part: str | None = None
    ) -> Iterator[ModelFolder]:
        """Yield the folder in which to make the model for `out`, and then its `part`, if any.

        A model that --overwrite replaces stays as it is until the new one is whole.
        """
        on_main, path = self.processes.on_main, out.path
        is_staged = self.overwrite and on_main(
            lambda: out_folder.is_in_the_way(ModelFolder(path), request.identity(), part)
        )
        if is_staged:
            log.info("What is in %s stays there until the new model is whole.", out)
            on_main(lambda: out.staging_folder.mkdir(exist_ok=True))
        yield ModelFolder(out.staging_folder if is_staged else path)
        if is_staged:
            on_main(lambda: out_folder.replace_with_staged(out))

    def complete(self, request: Request, folder: ModelFolder) -> None:
        """Train the model, unless it is finished. The caller holds the folder's lock."""
        on_main = self.processes.on_main
        resumes = on_main(lambda: out_folder.holds_run(folder, request.identity(), self.overwrite))
        if resumes and folder.manifest.outcome:
            log.info("This run is already finished. Its model is in %s.", folder)
        else:
            own = normalised(request, folder if resumes else None)
            plan = make_plan(own, self.hardware, folder.recipe if resumes else None)
            # Processes on different machines must agree on the recipe.
            if (recipe := on_main(lambda: plan.recipe)) != plan.recipe:
                plan = make_plan(own, self.hardware, recipe)
            with self.hardware.in_use():
                self._execute(plan, request, folder, resumes)
        on_main(lambda: remove(folder.start_folder))
        on_main(lambda: remove(folder.checkpoint_folder))

    def _complete_in(self, request: Request, path: Path) -> None:
        with self.processes.held_by_main(out_folder.locked(ModelFolder(path))):
            self.complete(request, ModelFolder(path))

    def _execute(self, plan: Plan, request: Request, folder: ModelFolder, resumes: bool) -> None:
        """`request` has the text as it was given, and the plan's has it normalised."""
        stages = [asdict(stage) for stage in plan.stages]
        emit("plan", within=list(self.within), start=plan.start.name, stages=stages)
        for notice in plan.notices:
            log.info(notice)
        machine, is_new = (self.hardware, self.processes), request.profile is None and not resumes
        training = Training(plan, folder, *machine, self.started, resumes, learns_words=is_new)
        ends_by = 0.0
        for stage in plan.stages:
            emit("stage", within=list(self.within), name=stage.name)
            ends_by += stage.share
            inner = replace(self, within=(*self.within, stage.name))
            match stage.name:
                case "sentence model":
                    log.info("First the sentence model.")
                    inner._complete_in(sentence_request(request, stage.share), folder.start_folder)
                case "context model":
                    inner.complete(context_request(request, folder.start_folder), folder)
                case "preparation":
                    training.prepare()
                case "reverse model":
                    log.info("First the model from %s.", request.languages.reversed())
                    own, split = replace(plan.request, profile=training.profile), training.split
                    reverse = reverse_request(own, split.training, split.watched, stage.share)
                    inner = replace(inner, started=time.monotonic())
                    inner._complete_in(reverse, folder.reverse_folder)
                case "paraphrases":
                    training.choose_paraphrases(ends_by)
                case "back-translation":
                    training.back_translate(ends_by)
                case "sampling":
                    training.make_examples(ends_by)
                case "training":
                    training.train()
                case "scoring":
                    self.processes.on_main(training.score)
