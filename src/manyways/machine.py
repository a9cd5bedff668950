"""How many threads to use, and which device."""

import os

from manyways.errors import InputError, nearest_name

DEVICES = ("auto", "cpu", "cuda", "mps")


def check_device(device: str) -> str:
    if device not in DEVICES:
        raise InputError(f"'{device}' is not a device. {nearest_name(device, DEVICES)}")
    return device


def is_first_process() -> bool:
    """Whether this process is alone, or the first of those that torchrun started."""
    return os.environ.get("RANK", "0") == "0"


def thread_count(requested: int | None) -> int:
    """The threads to use: as requested, or one for each physical core that may be used."""
    if requested is not None:
        if requested < 1:
            raise InputError(f"Cannot work with {requested} threads. Ask for at least 1.")
        return requested
    import psutil  # noqa: PLC0415 (only the default needs it)

    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(allowed or 1, psutil.cpu_count(logical=False) or allowed or 1)
