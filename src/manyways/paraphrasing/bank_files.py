"""A bank on disk.

`paths.bin` and `positions.bin` only grow, a block of references at a time. `bank.json` says how
much of them is whole, so sampling goes on from there after any kind of stop.
"""

import hashlib
import json
import os
from contextlib import AbstractContextManager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from manyways.corpus.pairs import Texts
from manyways.paraphrasing.sampling import SamplingSettings
from manyways.paraphrasing.sparse import KEPT
from manyways.paraphrasing.teacher import Teacher
from manyways.progress import log
from manyways.storage import OWNER_ONLY, cache_folder, folder_lock, private_folder, write_file

FORMAT_VERSION = 1
PATH_TYPE = np.dtype([("length", "<u2"), ("faithful", "?")])


class Block(NamedTuple):
    """The sampled paths of some references.

    `paths` is `[references, paths]`, with length 0 for none; `positions` holds them in order.
    """

    paths: np.ndarray
    positions: np.ndarray
    seconds: float


class Whole(NamedTuple):
    references: int = 0
    positions: int = 0
    seconds: float = 0.0


class BankFiles:
    """One bank's files. A bank that is damaged counts as empty, and is sampled again."""

    def __init__(self, teacher: Teacher, references: Texts, settings: SamplingSettings) -> None:
        self.identity = {
            "format_version": FORMAT_VERSION,
            "teacher": teacher.fingerprint,
            "text": references.fingerprint(),
            "settings": asdict(settings),
        }
        key = hashlib.sha256(json.dumps(self.identity).encode()).hexdigest()[:16]
        self.folder = cache_folder() / "banks" / key
        self.index_file = self.folder / "bank.json"
        self.paths_file = self.folder / "paths.bin"
        self.positions_file = self.folder / "positions.bin"
        self.paths_type = np.dtype((PATH_TYPE, (settings.paths,)))
        piece = "<u2" if len(teacher.vocabulary) <= 1 << 16 else "<u4"
        self.position_type = np.dtype(
            [("token", piece), ("pieces", piece, KEPT), ("mass", "<f2", KEPT)]
        )

    def locked(self) -> AbstractContextManager[object]:
        notice = "Waiting for another process that is sampling the same paraphrases."
        return folder_lock(private_folder(self.folder), True, lambda: log.info(notice))

    def whole(self) -> Whole:
        with suppress(FileNotFoundError, ValueError, KeyError, TypeError):
            whole = Whole(**json.loads(self.index_file.read_bytes())["whole"])
            if (
                self.paths_file.stat().st_size >= whole.references * self.paths_type.itemsize
                and self.positions_file.stat().st_size
                >= whole.positions * self.position_type.itemsize
            ):
                return whole
        return Whole()

    def append(self, block: Block) -> None:
        references, positions, seconds = self.whole()
        _write_at(self.paths_file, references * self.paths_type.itemsize, block.paths)
        _write_at(self.positions_file, positions * self.position_type.itemsize, block.positions)
        whole = Whole(
            references + len(block.paths), positions + len(block.positions), seconds + block.seconds
        )
        index = self.identity | {"whole": whole._asdict()}
        write_file(self.index_file, json.dumps(index, indent=2))


def _write_at(path: Path, offset: int, values: np.ndarray) -> None:
    path.touch(OWNER_ONLY)
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(values.tobytes())
        file.flush()
        os.fsync(file.fileno())
