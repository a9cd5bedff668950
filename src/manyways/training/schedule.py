"""Where a run stands, and what follows from that: the learning rate, and when to stop."""

from typing import Literal

from pydantic import BaseModel

from manyways.models.manifest import Validation
from manyways.models.recipe import Recipe

# The rate falls to zero over this share of the run, be its end set by epochs or by the clock.
COOLDOWN_SHARE = 0.6
# A short run must not be all warm-up.
LONGEST_WARMUP_SHARE = 0.1
# A plateau at a high rate is not the end: this share of the updates so far is added to cool down.
PLATEAU_COOLDOWN_SHARE = 0.3


class RunState(BaseModel):
    """All that a run needs to go on, beside its tensors. Randomness derives from the counters."""

    update: int = 0
    epoch: int = 0
    update_in_epoch: int = 0
    epoch_share: float = 0.0
    seconds: float = 0.0
    # Of those, the seconds that went before the first update.
    setup_seconds: float = 0.0
    plateau_update: int | None = None
    # Whether the run has left its opening examples behind.
    is_closing: bool = False
    loss_sum: float = 0.0
    loss_tokens: int = 0
    history: list[Validation] = []

    @property
    def epochs_done(self) -> float:
        return self.epoch + self.epoch_share

    def count_update(self, loss: float, tokens: int, updates_in_epoch: int) -> None:
        self.update += 1
        self.loss_sum += loss
        self.loss_tokens += tokens
        finished, self.update_in_epoch = divmod(self.update_in_epoch + 1, updates_in_epoch)
        self.epoch += finished
        self.epoch_share = self.update_in_epoch / updates_in_epoch

    def count_validation(self, loss: float) -> Validation:
        validation = Validation(
            update=self.update,
            epoch=self.epochs_done,
            seconds=self.seconds,
            training_loss=self.loss_sum / self.loss_tokens,
            loss=loss,
        )
        self.history.append(validation)
        self.loss_sum, self.loss_tokens = 0.0, 0
        return validation

    def best(self, count: int) -> list[Validation]:
        return sorted(self.history, key=lambda validation: validation.loss)[:count]


Ending = Literal["epochs", "minutes", "plateau"]


class Schedule:
    """A time budget keeps back as long as `finish_epochs` take, for the work after training."""

    def __init__(self, recipe: Recipe, state: RunState, finish_epochs: float = 0.0) -> None:
        self.recipe, self.state, self.finish_epochs = recipe, state, finish_epochs

    def progress(self) -> tuple[float, Ending]:
        """The share of the run that is done, by whichever end is nearest."""
        ends = self._planned_ends()
        if plateau := self.state.plateau_update:
            extra = PLATEAU_COOLDOWN_SHARE if self.recipe.schedule == "cooldown" else 0
            ends.append((self.state.update / (plateau * (1 + extra)), "plateau"))
        return max(ends, key=lambda end: end[0])

    def _planned_ends(self) -> list[tuple[float, Ending]]:
        recipe, state = self.recipe, self.state
        ends: list[tuple[float, Ending]] = [(state.epochs_done / recipe.epochs, "epochs")]
        if recipe.minutes is not None and state.update:
            budget, spent = 60 * recipe.minutes, state.seconds - state.setup_seconds
            finish = self.finish_epochs * spent / state.epochs_done
            # However slow the set-up was, training itself gets a quarter of the budget.
            available = max(budget - state.setup_seconds - finish, budget / 4)
            ends.append((spent / available, "minutes"))
        return ends

    def learning_rate(self) -> float:
        recipe, state = self.recipe, self.state
        warmup = (state.update + 1) / recipe.warmup_updates
        if recipe.schedule == "inverse_sqrt":
            return recipe.learning_rate * min(warmup, warmup**-0.5)
        share, _ = max(self._planned_ends())
        factor = min(1.0, max(warmup, share / LONGEST_WARMUP_SHARE), (1 - share) / COOLDOWN_SHARE)
        if plateau := state.plateau_update:
            factor *= 1 - (state.update - plateau) / (plateau * PLATEAU_COOLDOWN_SHARE)
        return recipe.learning_rate * max(0.0, factor)

    def note_validation(self) -> None:
        state = self.state
        since_best = len(state.history) - 1 - state.history.index(state.best(1)[0])
        if state.plateau_update is None and since_best == self.recipe.patience:
            state.plateau_update = state.update
