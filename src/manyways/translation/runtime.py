"""Decoding with CTranslate2."""

import json
import math
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import cache, cached_property, partial
from typing import Any, NamedTuple, Protocol

import ctranslate2
import numpy as np

from manyways.errors import InputError
from manyways.machine import check_device, keep_freed_memory
from manyways.models.folder import ModelFolder
from manyways.models.vocabulary import Vocabulary
from manyways.progress import log
from manyways.translation.prefix_search import Prefix, PrefixSearch

# Source pieces, times the beam.
BATCH_PIECES = 2048
# Each step reads all the decoder's weights, which a large model must share among more sentences.
LARGE_BATCH_PIECES = 4000
GPU_BATCH_PIECES = 16_384
# A batch shares one shortlist, and that of a few sentences lacks too much.
FEWEST_FOR_A_SHORTLIST = 8
# Set for timings, which must not gain from repeated sentences.
DECODE_REPEATS = "MANYWAYS_DECODE_REPEATS"


class SearchOptions(NamedTuple):
    """What a search returns. With `nbest`, the whole beam, which is at least that wide."""

    nbest: int = 0
    scores: bool = False
    attention: bool = False
    without_digits: bool = False
    greedy: bool = False


class Request(NamedTuple):
    """A sentence to decode. It `follows` the request before it if they are of one document."""

    source: list[int]
    most_pieces: int
    search: SearchOptions
    follows: bool = False
    prefix: Prefix | None = None


class Hypothesis(NamedTuple):
    """A decoded sentence. With scores, `confidence` is the geometric mean of its probabilities."""

    pieces: list[int]
    confidence: float = 1.0
    attention: np.ndarray | None = None


class Decoder(Protocol):
    def __call__(self, requests: Sequence[Request]) -> Callable[[], list[list[Hypothesis]]]:
        """Start on these. The function waits for each one's hypotheses, the best first."""


def load_runtime(folder: ModelFolder, device: str, workers: int, threads_each: int = 1) -> Any:
    """The model on the GPU if that was asked for and works, and else on the CPU."""
    load = partial(_translator, folder)
    _tune_process()
    if check_device(device) != "cpu" and ctranslate2.get_cuda_device_count() > 0:
        try:
            half = "float16" in ctranslate2.get_supported_compute_types("cuda")
            kind = "float16" if half and folder.manifest.decoding.float16 else "default"
            runtime = load(device="cuda", compute_type=kind, intra_threads=threads_each)
            # CUDA's libraries are loaded only by the first translation.
            source = folder.vocabularies.source
            runtime.translate_batch([[source.pieces[source.end]] * 2], max_decoding_length=1)
        except (RuntimeError, ValueError) as error:
            problem = f"CTranslate2 cannot run on the GPU ({error})."
            if device == "cuda":
                raise InputError(f"{problem} It needs CUDA 12. Or use --device cpu.") from None
            log.warning("%s Translating on the CPU.", problem)
        else:
            return runtime
    elif device == "cuda":
        raise InputError("No CUDA GPU was found. Use --device cpu.")
    try:
        return load(inter_threads=workers, intra_threads=threads_each)
    except (RuntimeError, ValueError) as error:
        raise folder.damaged(error) from None


@cache
def _tune_process() -> None:
    keep_freed_memory()
    # CTranslate2's own kernels stop at AVX2 by default, since early AVX-512 lowered the clock.
    extensions = np.show_config("dicts")["SIMD Extensions"].get("found", ())
    if {"AVX512_ICL", "AVX512_SPR"} & set(extensions):
        os.environ.setdefault("CT2_FORCE_CPU_ISA", "AVX512")


def _translator(folder: ModelFolder, **options: Any) -> Any:
    path = folder.runtime_folder
    if not folder.is_export:
        return ctranslate2.Translator(str(path), **options)
    # An export adds a source's special pieces, which our sources have already.
    config = json.loads((path / "config.json").read_bytes())
    config |= {"add_source_bos": False, "add_source_eos": False}
    with ExitStack() as stack:
        files: dict[str, Any] = {
            file.name: stack.enter_context(file.open("rb"))
            for file in path.iterdir()
            if file.is_file()
        }
        files["config.json"] = json.dumps(config).encode()
        return ctranslate2.Translator(str(path), files=files, **options)


def seed_sampling(seed: int) -> None:
    """Seed every runtime that this process loads from now on."""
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


def allows_shortlist(target: Vocabulary) -> bool:
    """Whether the pieces that every search names come first, and so keep their place in a list.

    CTranslate2 looks up a named piece where an earlier batch's shortlist had it. With another
    piece in that place, it starts or ends a sentence wrongly, and writes nonsense.
    """
    named = {target.start, target.end, target.unknown, *target.lead} - {None}
    return named == set(range(len(named)))


def _batch_pieces(folder: ModelFolder, has_shortlist: bool) -> int:
    if folder.is_large:
        return LARGE_BATCH_PIECES
    # With a shortlist, a smaller batch is as fast, and needs less memory.
    return BATCH_PIECES // 2 if has_shortlist else BATCH_PIECES


class RuntimeDecoder:
    """Beam search or sampling, as `options` for `translate_batch` say."""

    def __init__(self, folder: ModelFolder, runtime: Any, beam: int, **options: Any) -> None:
        self.vocabularies, self.runtime, self.beam = folder.vocabularies, runtime, beam
        self.has_shortlist = folder.shortlist_file.exists() and allows_shortlist(
            self.vocabularies.target
        )
        on_cpu = _batch_pieces(folder, self.has_shortlist)
        self.batch_pieces = on_cpu if runtime.device == "cpu" else GPU_BATCH_PIECES
        self.options = {"disable_unk": True, "max_input_length": 0, "length_penalty": 1, **options}
        self.decodes_repeats = "sampling_topk" in options or bool(os.environ.get(DECODE_REPEATS))

    def __call__(self, requests: Sequence[Request]) -> Callable[[], list[list[Hypothesis]]]:
        firsts, alike = self._first_occurrences(requests), defaultdict(list)
        for index in dict.fromkeys(firsts):
            alike[requests[index].search].append(index)
        started: dict[int, Any] = {}
        for search, indices in alike.items():
            lengths = [len(requests[index].source) for index in indices]
            # Even a short job gives each worker a share.
            share = math.ceil(max(lengths) * len(lengths) / self.runtime.num_translators)
            most = self.batch_pieces // self._beam(search)
            for batch in similar_lengths(lengths, min(most, share)):
                results = self._start([requests[indices[place]] for place in batch])
                started.update(zip((indices[place] for place in batch), results, strict=True))

        def wait() -> list[list[Hypothesis]]:
            done = {n: self._hypotheses(started.pop(n).result(), requests[n]) for n in [*started]}
            return [done[first] for first in firsts]

        return wait

    def _first_occurrences(self, requests: Sequence[Request]) -> list[int]:
        """For each request, return the first that must have the same answer."""
        seen: dict[tuple[object, ...], int] = {}
        return [
            index
            if self.decodes_repeats or request.prefix
            else seen.setdefault((request.search, request.most_pieces, *request.source), index)
            for index, request in enumerate(requests)
        ]

    def _beam(self, search: SearchOptions) -> int:
        return 1 if search.greedy else max(self.beam, search.nbest)

    def _start(self, batch: Sequence[Request]) -> list[Any]:
        source, target, search = self.vocabularies.source, self.vocabularies.target, batch[0].search
        beam, prefixes = self._beam(search), list(map(self._target_prefix, batch))
        return self.runtime.translate_batch(
            [[source.pieces[number] for number in request.source] for request in batch],
            [[target.pieces[n] for n in each] for each in prefixes] if any(prefixes) else None,
            max_decoding_length=max(request.most_pieces for request in batch),
            beam_size=beam,
            num_hypotheses=beam if search.nbest else 1,
            return_scores=search.scores,
            return_attention=search.attention,
            suppress_sequences=self._digit_pieces if search.without_digits else None,
            use_vmap=self._takes_shortlist(batch),
            asynchronous=True,
            **self.options,
        )

    def _takes_shortlist(self, batch: Sequence[Request]) -> bool:
        """A prefix and a ban on digits name further pieces, which `allows_shortlist` rules out."""
        names_pieces = any(each.prefix or each.search.without_digits for each in batch)
        return self.has_shortlist and len(batch) >= FEWEST_FOR_A_SHORTLIST and not names_pieces

    def _target_prefix(self, request: Request) -> Sequence[int]:
        if request.prefix is None:
            return self.vocabularies.target.lead
        source = [self.vocabularies.source.pieces[number] for number in request.source]
        return self._prefix_search.best(source, request.prefix)

    @cached_property
    def _prefix_search(self) -> PrefixSearch:
        return PrefixSearch(self.runtime, self.vocabularies.target)

    @cached_property
    def _digit_pieces(self) -> list[list[str]]:
        target = self.vocabularies.target
        spelt = zip(target.pieces, target.spellings, strict=True)
        return [[piece] for piece, text in spelt if re.search(r"\d", text.decode(errors="ignore"))]

    def _hypotheses(self, result: Any, request: Request) -> list[Hypothesis]:
        ids, scores, attentions = self.vocabularies.target.ids, result.scores, result.attention
        hypotheses = []
        for number, written in enumerate(result.hypotheses):
            pieces = list(map(ids.__getitem__, written[: request.most_pieces]))
            confidence, attention = 1.0, None
            if request.search.scores:
                length = len(written) + 1
                total = scores[number] * length ** self.options["length_penalty"]
                confidence = math.exp(min(total / length, 0))
            if request.search.attention and pieces:
                attention = np.array(attentions[number][: len(pieces)])
            hypotheses.append(Hypothesis(pieces, confidence, attention))
        return hypotheses
