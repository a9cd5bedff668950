"""How many threads to use, which device, and how memory is allocated."""

import ctypes
import os
import platform

from manyways.errors import InputError, nearest_name

DEVICES = ("auto", "cpu", "cuda", "mps")
_GLIBC_TRIM_THRESHOLD, _GLIBC_TOP_PAD, _GLIBC_MMAP_THRESHOLD = -1, -2, -3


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


def keep_freed_memory() -> None:
    """Stop glibc handing large blocks back to the system, which each batch would fault in again."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_GLIBC_MMAP_THRESHOLD, 32 << 20)
        libc.mallopt(_GLIBC_TRIM_THRESHOLD, 1 << 30)
        # Other threads allocate in heaps of this size, which only so much padding keeps mapped.
        libc.mallopt(_GLIBC_TOP_PAD, 64 << 20)
