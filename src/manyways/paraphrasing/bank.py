"""The bank: several paths for each reference, sampled once and read from disk.

`lengths.bin` and `positions.bin` only grow, a block of references at a time. `bank.json` says how
much of them is whole, so sampling goes on from there after any kind of stop.
"""

import hashlib
import json
import math
import os
import threading
import time
from collections import deque
from collections.abc import Generator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import asdict
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from filelock import FileLock

from manyways.corpus.pairs import Texts
from manyways.models.folder import ModelFolder
from manyways.paraphrasing.paths import Paths
from manyways.paraphrasing.sampling import SamplingSettings, position_type, sample_block
from manyways.progress import counted, duration, log, progress
from manyways.ragged import Integers, Ragged, spans
from manyways.storage import cache_folder, write_file
from manyways.training.objective import Targets

FORMAT_VERSION = 1
BLOCK_REFERENCES = 256

Block = tuple[np.ndarray, np.ndarray]


class Bank:
    """A `PathSource`. It holds the teacher's own pieces, so one bank serves every student."""

    def __init__(self, folder: Path, references: int, paths: int, position: np.dtype) -> None:
        done, positions = _whole_part(folder, paths, position)
        self.lengths = np.zeros((references, paths), np.int64)
        self.lengths[:done] = np.fromfile(folder / "lengths.bin", "<u2", done * paths).reshape(
            -1, paths
        )
        self.starts = self.lengths.cumsum().reshape(self.lengths.shape) - self.lengths
        self.available = self.lengths[:, 0] > 0
        self.positions = np.empty(0, position)
        if positions:
            self.positions = np.memmap(folder / "positions.bin", position, "r", shape=(positions,))

    def draw(self, indices: Integers, random: np.random.Generator) -> Paths:
        chosen = indices, random.integers(self.lengths.shape[1], size=len(indices))
        positions = self.positions[spans(self.starts[chosen], self.lengths[chosen])]
        pieces = torch.from_numpy(positions["pieces"].astype(np.int64))
        mass = torch.from_numpy(positions["mass"].astype(np.float32))
        tokens = Ragged(positions["token"].astype(np.int64), self.lengths[chosen])
        return Paths(tokens, Targets(pieces, mass / mass.sum(1, keepdim=True)))


def open_bank(
    teacher: ModelFolder,
    references: Texts,
    settings: SamplingSettings,
    threads: int,
    deadline: float = math.inf,
) -> Bank:
    """The cached bank, after sampling what it lacks until `time.monotonic()` is `deadline`."""
    identity = {
        "format_version": FORMAT_VERSION,
        "teacher": teacher.fingerprint,
        "text": references.fingerprint(),
        "settings": asdict(settings),
    }
    folder = (
        cache_folder() / "banks" / hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:16]
    )
    folder.mkdir(parents=True, exist_ok=True)
    position = position_type(len(teacher.vocabularies.target))
    lock = FileLock(folder / ".lock")
    try:
        lock.acquire(blocking=False)
    except TimeoutError:
        log.info("Waiting for another process that is sampling the same paraphrases.")
        lock.acquire()
    try:
        done, positions = _whole_part(folder, settings.paths, position)
        if done == len(references):
            log.info("Using the paraphrases cached in %s.", folder)
        else:
            log.info(
                "Sampling %s for each reference into %s.",
                counted(settings.paths, "paraphrase"),
                folder,
            )
            began = time.monotonic()
            blocks = _sample_blocks(teacher, references, settings, done, threads, deadline)
            with closing(blocks), progress("Sampling", done / len(references)) as show:
                for lengths, new_positions in blocks:
                    _write_at(folder / "lengths.bin", done * lengths[0].nbytes, lengths)
                    _write_at(
                        folder / "positions.bin", positions * position.itemsize, new_positions
                    )
                    done, positions = done + len(lengths), positions + len(new_positions)
                    whole = {"references": done, "positions": positions}
                    write_file(folder / "bank.json", json.dumps(identity | whole, indent=2))
                    show(done / len(references), f"{done:,} references")
            log.info("Sampled for %s.", duration(time.monotonic() - began))
        return Bank(folder, len(references), settings.paths, position)
    finally:
        lock.release()


def _whole_part(folder: Path, paths: int, position: np.dtype) -> tuple[int, int]:
    """How many references and positions are stored. A damaged bank is sampled again."""
    try:
        stored = json.loads((folder / "bank.json").read_bytes())
        references, positions = stored["references"], stored["positions"]
        sizes = {
            "lengths.bin": references * paths * 2,
            "positions.bin": positions * position.itemsize,
        }
        if all((folder / name).stat().st_size >= size for name, size in sizes.items()):
            return references, positions
    except (FileNotFoundError, ValueError, KeyError):
        pass
    return 0, 0


def _write_at(path: Path, offset: int, values: np.ndarray) -> None:
    path.touch()
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(values.tobytes())
        file.flush()
        os.fsync(file.fileno())


def _sample_blocks(
    teacher: ModelFolder,
    references: Texts,
    settings: SamplingSettings,
    done: int,
    threads: int,
    deadline: float,
) -> Generator[Block, None, None]:
    """In order, a block to a thread. The first block is sampled whatever the deadline."""
    cancelled = threading.Event()
    starts = iter(range(done, len(references), BLOCK_REFERENCES))

    def sample(start: int) -> Block | None:
        if start and time.monotonic() > deadline:
            return None
        texts = references.take(np.arange(start, min(start + BLOCK_REFERENCES, len(references))))
        return sample_block(teacher, list(texts), settings, start + 1, cancelled)

    torch_threads = torch.get_num_threads()
    torch.set_num_threads(1)
    with ThreadPoolExecutor(threads) as pool:
        try:
            running: deque[Future[Block | None]] = deque()
            running.extend(pool.submit(sample, start) for start in islice(starts, 2 * threads))
            while running and (block := running.popleft().result()):
                yield block
                running.extend(pool.submit(sample, start) for start in islice(starts, 1))
        finally:
            cancelled.set()
            pool.shutdown(cancel_futures=True)
            torch.set_num_threads(torch_threads)
