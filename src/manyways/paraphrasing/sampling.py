"""Sampling a block of the bank from the teacher's int8 runtime."""

import threading
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch

from manyways.models.folder import ModelFolder
from manyways.models.recipe import Recipe
from manyways.paraphrasing.paths import can_paraphrase, path_limit
from manyways.paraphrasing.sparse import KEPT, sparsify
from manyways.translation.runtime import RuntimeDecoder, load_runtime, similar_lengths

# CTranslate2 holds every logit of a batch until the batch ends.
BATCH_LOGITS = 40_000_000


@dataclass(frozen=True)
class SamplingSettings:
    paths: int
    top_k: int
    temperature: float

    @classmethod
    def of(cls, recipe: Recipe) -> Self:
        return cls(recipe.smrt_paths, recipe.smrt_top_k, recipe.smrt_temperature)


def position_type(vocabulary_size: int) -> np.dtype:
    """One position of a path, as the bank stores it."""
    piece = "<u2" if vocabulary_size <= 1 << 16 else "<u4"
    return np.dtype([("token", piece), ("pieces", piece, KEPT), ("mass", "<f2", KEPT)])


def sample_block(
    teacher: ModelFolder,
    texts: list[str],
    settings: SamplingSettings,
    seed: int,
    cancelled: threading.Event,
) -> tuple[np.ndarray, np.ndarray]:
    """Path lengths as `[references, paths]`, zero for none, and all their positions in order.

    Each block has a runtime of its own, so after `seed_sampling` it comes out the same whichever
    thread samples it, and whether or not the run was interrupted before it.
    """
    source, target = teacher.vocabularies.source, teacher.vocabularies.target
    references = source.encode(texts)
    most_pieces = teacher.recipe.longest_sentence // 2
    usable = [
        n
        for n, text in enumerate(texts)
        if can_paraphrase(source, text, references[n], most_pieces)
    ]
    decoder = RuntimeDecoder(
        teacher,
        load_runtime(teacher, "cpu", workers=1),
        beam_size=1,
        num_hypotheses=settings.paths,
        sampling_topk=min(settings.top_k, len(target)),
        sampling_temperature=settings.temperature,
        return_logits_vocab=True,
        return_end_token=True,
    )
    random = np.random.default_rng(seed)
    lengths = np.zeros((len(texts), settings.paths), "<u2")
    positions = [np.empty(0, position_type(len(target))) for _ in texts]
    batch_pieces = BATCH_LOGITS // (max(len(target), 16_000) * settings.paths)
    for batch in similar_lengths([len(references[n]) for n in usable], batch_pieces):
        if cancelled.is_set():
            break
        chosen = [usable[index] for index in batch]
        limits = [path_limit(references[n]) for n in chosen]
        results = decoder.start([references[n] for n in chosen], max(limits))
        for number, limit, result in zip(chosen, limits, results, strict=True):
            lengths[number], positions[number] = _read_paths(
                teacher, result.result(), limit, random
            )
    return lengths, np.concatenate(positions)


def _read_paths(
    teacher: ModelFolder, result: Any, limit: int, random: np.random.Generator
) -> tuple[list[int], np.ndarray]:
    target = teacher.vocabularies.target
    paths = [path[:limit] for path in result.hypotheses]
    logits = np.stack(
        [
            np.asarray(step).reshape(-1)
            for path, steps in zip(paths, result.logits, strict=True)
            for step in steps[: len(path)]
        ]
    )
    pieces, mass = sparsify(torch.from_numpy(logits), random)
    positions = np.empty(len(logits), position_type(len(target)))
    positions["token"] = [target.ids[piece] for path in paths for piece in path]
    positions["pieces"], positions["mass"] = pieces.numpy(), mass.numpy()
    return [len(path) for path in paths], positions
