"""The training loop."""

import math
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import torch

from manyways.errors import InputError
from manyways.models.folder import ModelFolder
from manyways.networks.storage import publish_network
from manyways.networks.transformer import Transformer
from manyways.progress import emit, log, progress
from manyways.ragged import Integers
from manyways.training.batching import plan_epoch
from manyways.training.checkpoints import Checkpoints
from manyways.training.distributed import ProcessGroup
from manyways.training.examples import Examples
from manyways.training.hardware import release_freed_memory
from manyways.training.interrupts import deferred_interrupts
from manyways.training.learner import Learner
from manyways.training.optimiser import Optimiser
from manyways.training.schedule import Ending, RunState, Schedule

MOST_SECONDS_BETWEEN_SAVES = 300
SECONDS_BETWEEN_RELEASES = 20
# Averaging and translating the validation set take about as long as training on it this often.
FINISH_IN_VALIDATION_EPOCHS = 2
# Cooled-down weights translate much better than early ones of the same accuracy.
ACCURACY_WORTH_LOSING = 0.01
OPENING_SHARE = 0.7
_PLANNING, _UPDATING = 0, 1


@dataclass(frozen=True)
class Trained:
    state: RunState
    stopped_by: Ending
    averaged_checkpoints: int
    validation_loss: float


class Trainer:
    """Trains into a model folder, going on from its checkpoint if it has one.

    `started` is the `time.monotonic()` at which this process began to spend the run's budget.
    Any `opening` examples stand in for `examples` until the run's last stretch.
    """

    def __init__(
        self,
        network: Transformer,
        examples: Examples,
        validation: Examples,
        folder: ModelFolder,
        processes: ProcessGroup,
        started: float,
        opening: Examples | None = None,
    ) -> None:
        self.opening = opening
        self.examples, self.validation, self.processes = examples, validation, processes
        self.folder, self.recipe = folder, folder.recipe
        network.set_dropout(self.recipe)
        processes.broadcast_weights(network)
        self.optimiser = Optimiser(network, self.recipe, getattr(torch, self.recipe.precision))
        self.learner = Learner(self.optimiser.worker, processes)
        self.checkpoints = Checkpoints(folder.checkpoint_folder)
        if resumed := self.checkpoints.read_state():
            self.checkpoints.restore(self.optimiser)
            log.info("Going on from update %d, in epoch %d.", resumed.update, resumed.epoch + 1)
        setup = processes.on_main(lambda: time.monotonic() - started)
        self.state = resumed or RunState(seconds=setup, setup_seconds=setup)
        validation_in_epochs = float(validation.lengths.sum() / examples.lengths.sum())
        finish_epochs = FINISH_IN_VALIDATION_EPOCHS * validation_in_epochs
        self.schedule = Schedule(self.recipe, self.state, finish_epochs)
        self._clock_zero = time.monotonic() - self.state.seconds
        self._last_saved = self._last_released = self.state.seconds

    def run(self) -> Trained:
        state, schedule, every = self.state, self.schedule, self.recipe.validate_every
        updates, stopping = self._updates(), False
        with deferred_interrupts() as stop, progress("Training", schedule.progress()[0]) as show:
            while schedule.progress()[0] < 1 and not stopping:
                self._update(*next(updates))
                if (state.update % every if every else state.update_in_epoch) == 0:
                    self._validate()
                elif state.seconds - self._last_saved > MOST_SECONDS_BETWEEN_SAVES:
                    self._save()
                stopping = self._agree(stop.is_set())
                show(schedule.progress()[0], self._status())
            if state.loss_tokens and not stopping:
                self._validate()
            elif state.loss_tokens:
                self._save()
            if self._agree(stop.is_set()):
                self._stop_for_now()
        release_freed_memory()
        return self._finish()

    def _updates(self) -> Iterator[tuple[Examples, list[Integers], int]]:
        """Yield each update's examples and batches, with the number of updates in its epoch."""
        state = self.state
        while self.opening and not state.is_closing:
            plan = self._plan(self.opening)
            for batches in plan[state.update_in_epoch :]:
                if self.schedule.progress()[0] >= OPENING_SHARE:
                    state.is_closing = True
                    state.update_in_epoch = int(state.epoch_share * len(self._plan(self.examples)))
                    break
                yield self.opening, batches, len(plan)
        while True:
            plan = self._plan(self.examples)
            yield from ((self.examples, own, len(plan)) for own in plan[state.update_in_epoch :])

    def _plan(self, examples: Examples) -> list[list[Integers]]:
        random = np.random.default_rng([self.recipe.seed, _PLANNING, self.state.epoch])
        return plan_epoch(examples.lengths, self.recipe.batch_tokens, random, self.recipe.context)

    def _update(self, examples: Examples, batches: list[Integers], updates_in_epoch: int) -> None:
        seed = [self.recipe.seed, _UPDATING, self.state.update, self.processes.rank]
        loss, tokens = self.learner.backward(examples, batches, np.random.default_rng(seed))
        if not (math.isfinite(loss) and self.optimiser.step(self.schedule.learning_rate(), tokens)):
            raise self._diverged()
        self.state.count_update(loss, tokens, updates_in_epoch)
        if self.state.seconds - self._last_released > SECONDS_BETWEEN_RELEASES:
            release_freed_memory()
            self._last_released = self.state.seconds

    def _validate(self) -> None:
        state, loss = self.state, self.learner.mean_loss(self.validation)
        if not math.isfinite(loss):
            raise self._diverged()
        self._agree()
        validation = state.count_validation(loss)
        emit("validation", **validation.model_dump(exclude={"seconds"}))
        self.schedule.note_validation()
        self._save()
        if state.best(1) == [validation] and self.schedule.progress()[0] < 1:
            self._publish()

    def _agree(self, wants_to_stop: bool = False) -> bool:
        """Share the main process's clock, which the learning rate may follow, and any stop."""
        clock = time.monotonic() - self._clock_zero if self.processes.is_main else 0
        self.state.seconds, stopping = self.processes.all_reduce(clock, wants_to_stop)
        return stopping > 0

    def _save(self) -> None:
        snapshots = self.recipe.averaged_checkpoints
        release_freed_memory()  # Writing copies the weights, and is the peak of a run's memory.
        self.processes.on_main(lambda: self.checkpoints.save(self.optimiser, self.state, snapshots))
        self._last_saved = self.state.seconds

    def _publish(self) -> None:
        release_freed_memory()
        self.processes.on_main(lambda: publish_network(self.optimiser.network, self.folder))

    def _status(self) -> str:
        status = f"epoch {self.state.epochs_done:.2f}"
        if history := self.state.history:
            status += f", validation loss {history[-1].loss:.2f}"
        return status

    def _stop_for_now(self) -> None:
        if not self.state.history:
            self._publish()
        log.warning("Saved at update %d. Run the same command to go on.", self.state.update)
        raise KeyboardInterrupt

    def _diverged(self) -> InputError:
        kept = " The last good model is kept there." if self.folder.weights_file.exists() else ""
        advice = f"learning_rate below {self.recipe.learning_rate:g}"
        if self.recipe.precision != "float32":
            advice += ', or precision = "float32",'
        return InputError(
            f"Training of {self.folder} stopped at update {self.state.update + 1}, because the "
            f"loss is not finite.{kept} Set {advice} in a --recipe file, "
            "and train into a new --out."
        )

    def _finish(self) -> Trained:
        """Publish the best checkpoint or an average of the best, unless the last is better."""
        best, last = self.state.best(self.recipe.averaged_checkpoints), self.state.history[-1]
        last_weights = {name: w.detach().clone() for name, w in self.optimiser.trained.items()}
        updates = [validation.update for validation in best]
        losses = {1: best[0].loss}
        for count in sorted({2, len(best)} & set(range(2, len(best) + 1))):
            self._use(self.checkpoints.average(updates[:count]))
            losses[count] = self.learner.mean_loss(self.validation)
        count = min(losses, key=losses.__getitem__)
        loss, weights = losses[count], self.checkpoints.average(updates[:count])
        # Cooling down makes a model right more often, but also surer, which its loss holds
        # against it.
        if self.recipe.schedule == "cooldown" and loss < last.loss:
            accuracies = []
            for candidate in (weights, last_weights):
                self._use(candidate)
                accuracies.append(self.learner.accuracy(self.validation))
            by_chance = self.validation.lengths.sum() ** -0.5  # Two standard errors.
            if accuracies[1] > accuracies[0] - ACCURACY_WORTH_LOSING - by_chance:
                count, loss, weights = 1, last.loss, last_weights
        self._use(weights)
        del weights, last_weights
        self._publish()
        stopped_by = self.schedule.progress()[1]
        self._agree()
        return Trained(self.state, stopped_by, count, loss)

    def _use(self, weights: Mapping[str, torch.Tensor]) -> None:
        self.optimiser.network.set_weights(weights)
        self.optimiser.refresh_worker()
