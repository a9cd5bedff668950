"""Decoding with CTranslate2."""

from collections.abc import Iterator, Sequence
from typing import Any, Protocol

import ctranslate2

from manyways.errors import InputError
from manyways.machine import check_device
from manyways.models.folder import ModelFolder

BATCH_PIECES = 1024


class Decoder(Protocol):
    def __call__(self, sources: Sequence[list[int]], limits: Sequence[int]) -> list[list[int]]:
        """An output for each source, of at most its own limit of pieces."""


def load_runtime(folder: ModelFolder, device: str, workers: int, threads_each: int = 1) -> Any:
    on_gpu = check_device(device) != "cpu" and ctranslate2.get_cuda_device_count() > 0
    if device == "cuda" and not on_gpu:
        raise InputError("No CUDA GPU was found. Use --device cpu.")
    # Some pretrained networks, T5 among them, overflow in float16.
    half = on_gpu and "float16" in ctranslate2.get_supported_compute_types("cuda")
    try:
        return ctranslate2.Translator(
            str(folder.runtime_folder),
            "cuda" if on_gpu else "cpu",
            compute_type="float16"
            if half and folder.manifest.network == "transformer"
            else "default",
            inter_threads=1 if on_gpu else workers,
            intra_threads=threads_each,
        )
    except (RuntimeError, ValueError) as error:
        raise folder.damaged(error) from None


def seed_sampling(seed: int) -> None:
    """The seed is process-wide. Each runtime loaded after this samples from its start."""
    ctranslate2.set_random_seed(seed)


def similar_lengths(lengths: Sequence[int], batch_pieces: int) -> Iterator[list[int]]:
    """Indices in batches whose padded size stays within `batch_pieces`."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > batch_pieces:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


class RuntimeDecoder:
    """Beam search or sampling, as `options` for `translate_batch` say."""

    def __init__(self, folder: ModelFolder, runtime: Any, **options: Any) -> None:
        self.vocabularies, self.runtime = folder.vocabularies, runtime
        self.options = {"disable_unk": True, "max_input_length": 0, **options}

    def __call__(self, sources: Sequence[list[int]], limits: Sequence[int]) -> list[list[int]]:
        outputs: list[list[int]] = [[] for _ in sources]
        ids = self.vocabularies.target.ids
        batches = list(similar_lengths([len(source) for source in sources], BATCH_PIECES))
        started = [
            self.start([sources[index] for index in batch], max(limits[index] for index in batch))
            for batch in batches
        ]
        for batch, results in zip(batches, started, strict=True):
            for index, result in zip(batch, results, strict=True):
                pieces = result.result().hypotheses[0][: limits[index]]
                outputs[index] = [ids[piece] for piece in pieces]
        return outputs

    def start(self, sources: Sequence[list[int]], limit: int) -> list[Any]:
        pieces, target = self.vocabularies.source.pieces, self.vocabularies.target
        lead = [target.pieces[number] for number in target.lead]
        return self.runtime.translate_batch(
            [[pieces[number] for number in source] for source in sources],
            [lead] * len(sources) if lead else None,
            max_decoding_length=limit,
            asynchronous=True,
            **self.options,
        )
