"""The state that a run resumes from, and the best weights that it has met."""

import json
from pathlib import Path

from safetensors import SafetensorError, safe_open
from torch import Tensor

from manyways.errors import InputError
from manyways.networks.storage import read_tensors, write_tensors
from manyways.storage import check_format_version, private_folder
from manyways.training.optimiser import Optimiser
from manyways.training.schedule import RunState

FORMAT_VERSION = 2
_WEIGHT, _MOMENT = "weight:", "moment:"


class Checkpoints:
    """A run's saved state.

    One file holds all the state, so a crash leaves the old state or the new, never a mix.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.state_file = folder / "state.safetensors"

    def read_state(self) -> RunState | None:
        if not self.state_file.exists():
            return None
        try:
            with safe_open(self.state_file, "pt") as file:
                stored = json.loads(file.metadata()["note"])
        except (SafetensorError, ValueError, KeyError, TypeError):
            raise InputError(
                f"{self.state_file} is damaged. Add --overwrite to train from the start."
            ) from None
        check_format_version(self.state_file, stored["format_version"], FORMAT_VERSION)
        return RunState.model_validate(stored["state"])

    def weights(self) -> dict[str, Tensor] | None:
        """Return the latest weights that are trained, if any were saved."""
        return None if self.read_state() is None else read_tensors(self.state_file, _WEIGHT)[0]

    def restore(self, optimiser: Optimiser) -> None:
        optimiser.network.set_weights(read_tensors(self.state_file, _WEIGHT)[0])
        optimiser.set_moments(read_tensors(self.state_file, _MOMENT)[0])
        optimiser.refresh_worker()

    def save(self, optimiser: Optimiser, state: RunState, snapshots: int) -> None:
        """Save the state, and a snapshot of the weights if they just validated among the best."""
        private_folder(self.folder)
        kept = {self._snapshot(validation.update) for validation in state.best(snapshots)}
        if self._snapshot(state.update) in kept:
            write_tensors(self._snapshot(state.update), optimiser.trained)
        tensors: dict[str, Tensor] = {_WEIGHT + name: w for name, w in optimiser.trained.items()}
        tensors |= {_MOMENT + name: moment for name, moment in optimiser.moments().items()}
        note = {"format_version": FORMAT_VERSION, "state": state.model_dump()}
        write_tensors(self.state_file, tensors, json.dumps(note))
        for outdated in set(self.folder.glob("weights-*.safetensors")) - kept:
            outdated.unlink()

    def average(self, updates: list[int]) -> dict[str, Tensor]:
        total: dict[str, Tensor] = {}
        for update in updates:
            for name, weight in read_tensors(self._snapshot(update))[0].items():
                total[name] = total.get(name, 0) + weight / len(updates)
        return total

    def _snapshot(self, update: int) -> Path:
        return self.folder / f"weights-{update}.safetensors"
