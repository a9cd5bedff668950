"""Runs in Sockeye's environment: its trainer, printing each update's real target tokens."""

from typing import Any

from sockeye import train, training

own_step = training.EarlyStoppingTrainer._step


def counted_step(self: Any, batch: Any) -> Any:
    result = own_step(self, batch)
    print("tokens", int((batch.labels["target_label"] != 0).sum()), flush=True)
    return result


training.EarlyStoppingTrainer._step = counted_step
train.main()
