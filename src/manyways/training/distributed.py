"""The processes that train one model: one, or those that `torchrun` started."""

import gc
import importlib
import logging
import os
import traceback
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar

import torch
from torch import distributed, nn

from manyways.progress import log

T = TypeVar("T")

# The others wait while the main process alone reads, converts or reports, which can take long.
_LONGEST_WAIT = timedelta(hours=12)


@dataclass(frozen=True)
class ProcessGroup:
    """The processes of one run. Only the main one writes files, which all must be able to read."""

    rank: int = 0
    size: int = 1

    @property
    def is_main(self) -> bool:
        return self.rank == 0

    def gather(self, value: T) -> list[T]:
        """Everyone's value, by rank. All must call this, so it also makes them wait."""
        if self.size == 1:
            return [value]
        values: list[Any] = [None] * self.size
        distributed.all_gather_object(values, value)
        return values

    def on_main(self, work: Callable[[], T]) -> T:
        """Do the work in the main process, and give everyone its result."""
        result: list[Any] = [work() if self.is_main else None]
        if self.size > 1:
            distributed.broadcast_object_list(result, src=0)
        return result[0]

    def all_reduce(self, *values: float) -> list[float]:
        """The sums over everyone, without the pickling that `gather` needs."""
        sums = torch.tensor(values, dtype=torch.float64)
        if self.size > 1:
            distributed.all_reduce(sums)
        return sums.tolist()

    def held_by_main(self, context: AbstractContextManager[Any]) -> AbstractContextManager[Any]:
        return context if self.is_main else nullcontext()

    @torch.no_grad()
    def broadcast_weights(self, network: nn.Module) -> None:
        if self.size > 1:
            for weight in network.parameters():
                distributed.broadcast(weight, src=0)


SINGLE_PROCESS = ProcessGroup()


@contextmanager
def join_process_group(device: torch.device) -> Iterator[ProcessGroup]:
    """Join the processes that torchrun started.

    Nothing may keep the group afterwards: its threads can abort Python's shutdown.
    """
    if int(os.environ.get("WORLD_SIZE", "1")) == 1:
        yield SINGLE_PROCESS
        return
    # Imported any later, this would keep the group in its functions' default arguments.
    importlib.import_module("torch.distributed.nn")
    backend = "cpu:gloo,cuda:nccl" if device.type == "cuda" else "gloo"
    distributed.init_process_group(backend, timeout=_LONGEST_WAIT)
    processes, level = ProcessGroup(distributed.get_rank(), distributed.get_world_size()), log.level
    if not processes.is_main:
        log.setLevel(logging.ERROR)
    try:
        yield processes
    except BaseException as error:
        traceback.clear_frames(error.__traceback__)  # They hold the trainer, and so the group.
        raise
    finally:
        log.setLevel(level)
        gc.collect()
        distributed.destroy_process_group()
