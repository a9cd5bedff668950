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
from collections.abc import Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from filelock import FileLock

from manyways.corpus.pairs import Texts
from manyways.errors import InputError
from manyways.models.folder import ModelFolder
from manyways.paraphrasing.paths import Paths
from manyways.paraphrasing.sampling import SamplingSettings, position_type, sample_block
from manyways.progress import counted, duration, log, progress
from manyways.ragged import Integers, Ragged, spans
from manyways.storage import cache_folder, write_file
from manyways.training.objective import Targets
from manyways.training.team import ALONE, Team
from manyways.translation.runtime import seed_sampling

FORMAT_VERSION = 1
BLOCK_REFERENCES = 256

Block = tuple[np.ndarray, np.ndarray]


class _Files:
    """The stored part of a bank. One that is damaged counts as empty, and is sampled again."""

    def __init__(self, teacher: ModelFolder, references: Texts, settings: SamplingSettings) -> None:
        self.identity = {
            "format_version": FORMAT_VERSION,
            "teacher": teacher.fingerprint,
            "text": references.fingerprint(),
            "settings": asdict(settings),
        }
        key = hashlib.sha256(json.dumps(self.identity).encode()).hexdigest()[:16]
        self.folder = cache_folder() / "banks" / key
        self.index_file = self.folder / "bank.json"
        self.lengths_file = self.folder / "lengths.bin"
        self.positions_file = self.folder / "positions.bin"
        self.lengths_type = np.dtype(("<u2", (settings.paths,)))
        self.position_type = position_type(len(teacher.vocabularies.target))

    @contextmanager
    def locked(self) -> Iterator[None]:
        self.folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.folder / ".lock")
        try:
            lock.acquire(blocking=False)
        except TimeoutError:
            log.info("Waiting for another process that is sampling the same paraphrases.")
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def whole(self) -> tuple[int, int]:
        """How many references and positions are stored."""
        with suppress(FileNotFoundError, ValueError, KeyError):
            stored = json.loads(self.index_file.read_bytes())
            references, positions = stored["references"], stored["positions"]
            if (
                self.lengths_file.stat().st_size >= references * self.lengths_type.itemsize
                and self.positions_file.stat().st_size >= positions * self.position_type.itemsize
            ):
                return references, positions
        return 0, 0

    def append(self, lengths: np.ndarray, new_positions: np.ndarray) -> None:
        references, positions = self.whole()
        _write_at(self.lengths_file, references * self.lengths_type.itemsize, lengths)
        _write_at(self.positions_file, positions * self.position_type.itemsize, new_positions)
        whole = {
            "references": references + len(lengths),
            "positions": positions + len(new_positions),
        }
        write_file(self.index_file, json.dumps(self.identity | whole, indent=2))


class Bank:
    """A `PathSource`. It holds the teacher's own pieces, so one bank serves every student."""

    def __init__(self, files: _Files, references: int) -> None:
        done, positions = files.whole()
        if done == 0:
            raise InputError(
                f"The bank in {files.folder} is missing. Set MANYWAYS_CACHE to a folder that all "
                "machines of this run share."
            )
        stored = np.fromfile(files.lengths_file, files.lengths_type, done).astype(np.int64)
        self.lengths = np.pad(stored, ((0, references - done), (0, 0)))
        self.starts = self.lengths.cumsum().reshape(self.lengths.shape) - self.lengths
        self.available = self.lengths[:, 0] > 0
        self.positions = np.empty(0, files.position_type)
        if positions:
            self.positions = np.memmap(files.positions_file, files.position_type, "r", 0, positions)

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
    team: Team = ALONE,
) -> Bank:
    """The cached bank, after sampling what it lacks until `time.monotonic()` is `deadline`."""
    files = _Files(teacher, references, settings)
    with team.leader_holds(files.locked()):
        done, _ = team.lead(files.whole)
        if done == len(references):
            log.info("Using the paraphrases cached in %s.", files.folder)
        else:
            paths, began = counted(settings.paths, "paraphrase"), time.monotonic()
            log.info("Sampling %s for each reference into %s.", paths, files.folder)
            starts = range(done, len(references), BLOCK_REFERENCES)[team.rank :: team.size]
            own = _sample_blocks(teacher, references, settings, starts, threads, deadline)
            with closing(own), progress("Sampling", done / len(references)) as show:
                for block in _in_turn(own, team):
                    team.lead(partial(files.append, *block))
                    done += len(block[0])
                    show(done / len(references), f"{done:,} references")
            log.info("Sampled for %s.", duration(time.monotonic() - began))
        return Bank(files, len(references))


def _in_turn(own: Iterator[Block], team: Team) -> Iterator[Block]:
    """A block from each process in turn, until one has no more."""
    while True:
        for block in team.gather(next(own, None)):
            if block is None:
                return
            yield block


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
    block_starts: range,
    threads: int,
    deadline: float,
) -> Generator[Block, None, None]:
    """In order, a block to a thread. The first block is sampled whatever the deadline."""
    cancelled = threading.Event()
    starts = iter(block_starts)

    def sample(start: int) -> Block | None:
        if start and time.monotonic() > deadline:
            return None
        texts = references.take(np.arange(start, min(start + BLOCK_REFERENCES, len(references))))
        return sample_block(teacher, list(texts), settings, start, cancelled)

    seed_sampling(1)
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
