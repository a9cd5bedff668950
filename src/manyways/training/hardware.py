"""The device, the precision that it is fast in, and the process's settings for training."""

import ctypes
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch

from manyways.errors import InputError
from manyways.machine import check_device, keep_freed_memory, thread_count

# oneDNN and PyTorch each keep 1,024 bfloat16 kernels, at up to half a megabyte. Few are used twice.
_KERNEL_CACHES, _KERNELS_KEPT = ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"), 256


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    threads: int

    @classmethod
    def choose(cls, device: str, threads: int | None) -> "Hardware":
        if check_device(device) == "cuda" and not torch.cuda.is_available():
            raise InputError(
                "PyTorch finds no CUDA GPU. Use --device cpu, or install a CUDA build of PyTorch."
            )
        # Under torchrun, the processes on one machine share its cores and take a GPU each.
        local_rank = int(os.environ.get("LOCAL_RANK", "0"))
        neighbours = int(os.environ.get("LOCAL_WORLD_SIZE", "1"))
        own_threads = thread_count(threads) // (neighbours if threads is None else 1) or 1
        if device == "mps":
            if not torch.backends.mps.is_available():
                raise InputError("PyTorch finds no Apple GPU. Use --device cpu.")
            return cls(torch.device("mps"), own_threads)
        if device == "cpu" or not torch.cuda.is_available():
            return cls(torch.device("cpu"), own_threads)
        torch.cuda.set_device(local_rank)
        return cls(torch.device("cuda", local_rank), own_threads)

    @property
    def has_bfloat16(self) -> bool:
        """Whether the hardware has it. Emulated, it is several times slower than float32."""
        if self.device.type == "cuda":
            return torch.cuda.is_bf16_supported(including_emulation=False)
        capabilities = torch.cpu.get_capabilities()
        return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))

    @property
    def runtime_device(self) -> str:
        """Where to translate. CTranslate2 may lack the CUDA libraries that PyTorch has."""
        return "auto" if self.device.type == "cuda" else "cpu"

    def __str__(self) -> str:
        if self.device.type == "cuda":
            return torch.cuda.get_device_name(self.device)
        if self.device.type == "mps":
            return "Apple's GPU"
        return f"{self.threads} CPU thread{'s' if self.threads > 1 else ''}"

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Use these threads, and then give the caller back its own and its random state."""
        earlier_threads = torch.get_num_threads()
        torch.set_num_threads(self.threads)
        keep_freed_memory()
        for name in _KERNEL_CACHES:
            os.environ.setdefault(name, str(_KERNELS_KEPT))
        try:
            with torch.random.fork_rng([self.device] if self.device.type == "cuda" else []):
                yield
        finally:
            torch.set_num_threads(earlier_threads)


def release_freed_memory() -> None:
    """Hand back the gaps in glibc's heap, which batches of changing sizes keep widening."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
