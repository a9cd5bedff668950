"""The training loop."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from manyways.errors import InputError
from manyways.models.folder import ModelFolder
from manyways.models.manifest import Validation
from manyways.networks.interface import Network
from manyways.networks.storage import publish_network, set_weights
from manyways.progress import log, progress
from manyways.ragged import Integers
from manyways.training.batching import cut_by_length, plan_epoch
from manyways.training.checkpoints import Checkpoints
from manyways.training.examples import Batch, Examples
from manyways.training.interrupts import deferred_interrupts
from manyways.training.objective import cross_entropy
from manyways.training.optimiser import Optimiser
from manyways.training.schedule import Ending, RunState, Schedule

MOST_SECONDS_BETWEEN_SAVES = 300
VALIDATION_BATCH_TOKENS = 1500
# Averaging and translating the validation set take about as long as training on it this often.
FINISH_IN_VALIDATION_EPOCHS = 2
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
    """

    def __init__(
        self,
        network: Network,
        examples: Examples,
        validation: Examples,
        folder: ModelFolder,
        dtype: torch.dtype,
        started: float,
    ) -> None:
        self.examples, self.validation = examples, validation
        self.folder, self.recipe = folder, folder.recipe
        self.optimiser = Optimiser(network, self.recipe, dtype)
        self.checkpoints = Checkpoints(folder.checkpoint_folder)
        if resumed := self.checkpoints.read_state():
            self.checkpoints.restore(self.optimiser)
            log.info("Going on from update %d, in epoch %d.", resumed.update, resumed.epoch + 1)
        setup = time.monotonic() - started
        self.state = resumed or RunState(seconds=setup, setup_seconds=setup)
        validation_in_epochs = validation.lengths.sum() / examples.lengths.sum()
        finish_epochs = FINISH_IN_VALIDATION_EPOCHS * float(validation_in_epochs)
        self.schedule = Schedule(self.recipe, self.state, finish_epochs)
        self._last_saved = self._last_timed = time.monotonic()

    def run(self) -> Trained:
        state, schedule = self.state, self.schedule
        updates = self._updates()
        with deferred_interrupts() as stop, progress("Training", schedule.progress()[0]) as show:
            while schedule.progress()[0] < 1 and not stop.is_set():
                self._update(next(updates))
                every = self.recipe.validate_every
                if (state.update % every if every else state.update_in_epoch) == 0:
                    self._validate()
                elif time.monotonic() - self._last_saved > MOST_SECONDS_BETWEEN_SAVES:
                    self._save()
                self._read_clock()
                show(schedule.progress()[0], self._status())
            if state.loss_tokens and not stop.is_set():
                self._validate()
            self._save()
            if stop.is_set():
                self._stop_for_now()
        return self._finish()

    def _updates(self) -> Iterator[list[Integers]]:
        state = self.state
        while True:
            random = np.random.default_rng([self.recipe.seed, _PLANNING, state.epoch])
            plan = plan_epoch(self.examples.lengths, self.recipe.batch_tokens, random)
            self._epoch_updates = len(plan)
            yield from plan[state.update_in_epoch :]

    def _update(self, batches: list[Integers]) -> None:
        state = self.state
        random = np.random.default_rng([self.recipe.seed, _UPDATING, state.update])
        torch.manual_seed(int(random.integers(2**62)))
        self.optimiser.worker.train()
        total, tokens = 0.0, 0
        for indices in batches:
            batch = self.examples.batch(indices, random)
            loss = self._loss(batch)
            loss.backward()
            total += loss.item()
            tokens += len(batch.prefix.tokens)
        if not (
            math.isfinite(total) and self.optimiser.step(self.schedule.learning_rate(), tokens)
        ):
            raise self._diverged()
        state.count_update(total, tokens, self._epoch_updates)

    def _loss(self, batch: Batch) -> Tensor:
        worker = self.optimiser.worker
        states = worker(batch.source, batch.prefix)
        return cross_entropy(states, *worker.output_layer(), batch.targets)

    @torch.no_grad()
    def _validation_loss(self) -> float:
        self.optimiser.worker.eval()
        lengths, random = self.validation.lengths, np.random.default_rng(0)
        total, tokens = 0.0, 0
        for indices in cut_by_length(lengths, lengths, VALIDATION_BATCH_TOKENS):
            batch = self.validation.batch(indices, random)
            total += self._loss(batch).item()
            tokens += len(batch.prefix.tokens)
        if not math.isfinite(total):
            raise self._diverged()
        return total / tokens

    def _validate(self) -> None:
        state, loss = self.state, self._validation_loss()
        self._read_clock()
        validation = Validation(
            update=state.update,
            epoch=state.epochs_done,
            seconds=state.seconds,
            training_loss=state.loss_sum / state.loss_tokens,
            loss=loss,
        )
        state.history.append(validation)
        state.loss_sum, state.loss_tokens = 0.0, 0
        self.schedule.note_validation()
        self._save()
        if state.best(1) == [validation] and self.schedule.progress()[0] < 1:
            publish_network(self.optimiser.network, self.folder)

    def _read_clock(self) -> None:
        now = time.monotonic()
        self.state.seconds += now - self._last_timed
        self._last_timed = now

    def _save(self) -> None:
        self.checkpoints.save(self.optimiser, self.state, self.recipe.averaged_checkpoints)
        self._last_saved = time.monotonic()

    def _status(self) -> str:
        status = f"epoch {self.state.epochs_done:.2f}"
        if history := self.state.history:
            status += f", validation loss {history[-1].loss:.2f}"
        return status

    def _stop_for_now(self) -> None:
        if not self.state.history:
            publish_network(self.optimiser.network, self.folder)
        log.warning("Saved at update %d. Run the same command to go on.", self.state.update)
        raise KeyboardInterrupt

    def _diverged(self) -> InputError:
        kept = "The last good model is kept there." if self.folder.weights_file.exists() else ""
        advice = f"learning_rate below {self.recipe.learning_rate:g}"
        if self.recipe.precision != "float32":
            advice += ', or precision = "float32",'
        return InputError(
            f"Training of {self.folder} stopped at update {self.state.update + 1}, because the "
            f"loss is not finite. {kept + ' ' if kept else ''}Set {advice} in a --recipe file, "
            "and train into a new --out."
        )

    def _finish(self) -> Trained:
        """Publish the best checkpoint, or the average of the best few if that validates better."""
        best = self.state.best(self.recipe.averaged_checkpoints)
        updates = [validation.update for validation in best]
        losses = {1: best[0].loss}
        for count in sorted({2, len(best)} & set(range(2, len(best) + 1))):
            self._use_average_of(updates[:count])
            losses[count] = self._validation_loss()
        count = min(losses, key=losses.__getitem__)
        self._use_average_of(updates[:count])
        publish_network(self.optimiser.network, self.folder)
        self._read_clock()
        return Trained(self.state, self.schedule.progress()[1], count, losses[count])

    def _use_average_of(self, updates: list[int]) -> None:
        set_weights(self.optimiser.network, self.checkpoints.average(updates))
        self.optimiser.refresh_worker()
