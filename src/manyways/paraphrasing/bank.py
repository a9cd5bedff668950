"""The bank: several paths for each reference, sampled once and read from disk."""

import math
import time
from collections.abc import Iterator
from functools import partial

import numpy as np
import torch

from manyways.corpus.pairs import Texts
from manyways.errors import InputError
from manyways.models.recipe import Recipe
from manyways.paraphrasing.bank_files import PATH_TYPE, BankFiles, Block
from manyways.paraphrasing.paths import Flags, Paths, faithful
from manyways.paraphrasing.sampling import PathSampler, SamplingSettings
from manyways.paraphrasing.teacher import Teacher
from manyways.progress import counted, duration, log, progress
from manyways.ragged import Integers, Ragged, spans
from manyways.training.distributed import SINGLE_PROCESS, ProcessGroup
from manyways.training.hardware import Hardware
from manyways.training.objective import Targets

BLOCK_REFERENCES = 256


class Bank:
    """A `PathSource`. It holds the teacher's own pieces, so one bank serves every student."""

    def __init__(self, files: BankFiles, references: int, faithful_only: bool) -> None:
        done, positions, self.sampling_seconds = files.whole()
        if done == 0:
            raise InputError(
                f"The bank in {files.folder} is missing. Set MANYWAYS_CACHE to a folder that all "
                "machines of this run share."
            )
        stored, unsampled = np.fromfile(files.paths_file, files.paths_type, done), references - done
        self.lengths = np.pad(stored["length"].astype(np.int64), ((0, unsampled), (0, 0)))
        self.starts = self.lengths.cumsum().reshape(self.lengths.shape) - self.lengths
        self.available = self.lengths[:, 0] > 0
        self.usable = stored["faithful"] if faithful_only else stored["length"] > 0
        self.positions = np.empty(0, files.position_type)
        if positions:
            self.positions = np.memmap(files.positions_file, files.position_type, "r", 0, positions)

    def draw(self, indices: Integers, random: np.random.Generator) -> tuple[Flags, Paths]:
        usable = self.usable[indices]
        found, picks = usable.sum(1) > 0, (random.random(usable.shape) + usable).argmax(1)
        chosen = indices[found], picks[found]
        positions = self.positions[spans(self.starts[chosen], self.lengths[chosen])]
        pieces = torch.from_numpy(positions["pieces"].astype(np.int64))
        mass = torch.from_numpy(positions["mass"].astype(np.float32))
        tokens = Ragged(positions["token"].astype(np.int64), self.lengths[chosen])
        return found, Paths(tokens, Targets(pieces, mass / mass.sum(1, keepdim=True)))

    def all_paths(self) -> Iterator[list[int]]:
        sampled, tokens = self.lengths > 0, self.positions["token"]
        for start, length in zip(self.starts[sampled], self.lengths[sampled], strict=True):
            yield tokens[start : start + length].tolist()


def open_bank(
    teacher: Teacher,
    references: Texts,
    recipe: Recipe,
    hardware: Hardware,
    deadline: float = math.inf,
    processes: ProcessGroup = SINGLE_PROCESS,
) -> Bank:
    """The cached bank, after sampling what it lacks until `time.monotonic()` is `deadline`."""
    settings = SamplingSettings.of(recipe)
    files = BankFiles(teacher, references, settings)

    def own_blocks(starts: range) -> Iterator[Block]:
        """Sample this process's blocks until the deadline, and the very first in any case."""
        sampler = PathSampler(teacher, references, settings, hardware.device, recipe.precision)
        for start in starts[processes.rank :: processes.size]:
            if start and time.monotonic() > deadline:
                return
            block = np.arange(start, min(start + BLOCK_REFERENCES, len(references)))
            texts = list(references.take(block))
            yield _sample_block(teacher, sampler, texts, start, files.position_type)

    with processes.held_by_main(files.locked()):
        done = processes.on_main(files.whole).references
        if done == len(references):
            log.info("Using the paraphrases cached in %s.", files.folder)
        else:
            paths, began = counted(settings.paths, "paraphrase"), time.monotonic()
            log.info("Sampling %s for each reference into %s.", paths, files.folder)
            own = own_blocks(range(done, len(references), BLOCK_REFERENCES))
            with progress("Sampling", done / len(references)) as show:
                for block in _in_turn(own, processes):
                    processes.on_main(partial(files.append, block))
                    done += len(block.paths)
                    show(done / len(references), f"{done:,} references")
            log.info("Sampled for %s.", duration(time.monotonic() - began))
        return Bank(files, len(references), recipe.smrt_faithful_only)


def _in_turn(own: Iterator[Block], processes: ProcessGroup) -> Iterator[Block]:
    """A block from each process in turn, until one has no more."""
    while True:
        for block in processes.gather(next(own, None)):
            if block is None:
                return
            yield block._replace(seconds=block.seconds / processes.size)


def _sample_block(
    teacher: Teacher, sampler: PathSampler, texts: list[str], seed: int, position_type: np.dtype
) -> Block:
    began, each = time.monotonic(), sampler.settings.paths
    records, usable = np.zeros((len(texts), each), PATH_TYPE), teacher.can_paraphrase(texts)
    if not (references := [text for text, kept in zip(texts, usable, strict=True) if kept]):
        return Block(records, np.empty(0, position_type), 0.0)
    inputs = teacher.inputs(references, torch.get_num_threads())
    paths = sampler.sample(inputs, references, seed, whole=False)
    repeated = [text for text in references for _ in range(each)]
    agreeing = faithful(repeated, paths.texts(teacher.vocabulary), teacher.language)
    records["length"][usable] = paths.tokens.lengths.reshape(-1, each)
    records["faithful"][usable] = agreeing.reshape(-1, each)
    positions = np.empty(len(paths.tokens.tokens), position_type)
    positions["token"] = paths.tokens.tokens
    for field in ("pieces", "mass"):
        positions[field] = getattr(paths.distributions, field).cpu().numpy()
    return Block(records, positions, time.monotonic() - began)
