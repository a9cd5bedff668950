"""Sharing a model among requests: small ones are decoded together, and large ones in turns."""

import asyncio
import copy
import queue
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from itertools import islice
from typing import NamedTuple, TypeVar

from manyways.errors import InputError
from manyways.server.limits import MAX_WAITING
from manyways.text.spans import Segment
from manyways.translation.engine import Engine, Job, TranslatorInput
from manyways.translation.runtime import Hypothesis, Request

SMALL_CHARACTERS, BATCH_CHARACTERS = 2000, 10_000
# A large request holds the model for about this long at a time.
TURN_SECONDS = 0.25
_WINDOW_SEGMENTS = 512
_FEWEST_PIECES, _MOST_PIECES = 256, 1 << 15
_threads = ThreadPoolExecutor(MAX_WAITING)

T = TypeVar("T")


class _Submission(NamedTuple):
    inputs: Sequence[TranslatorInput]
    jobs: Future[list[Job]]


def characters_in(segment: Segment) -> int:
    return sum(len(part) if isinstance(part, str) else 1 for part in segment)


def _size(inputs: Sequence[TranslatorInput]) -> int:
    return sum(characters_in(each.segment) + 1 for each in inputs)


async def in_thread(work: Callable[[threading.Event], T]) -> T:
    """Run `work` in a thread. Its event is set once nobody waits for the result."""
    abandoned = threading.Event()
    try:
        return await asyncio.get_running_loop().run_in_executor(_threads, work, abandoned)
    finally:
        abandoned.set()


class Batcher:
    """A model's queue. One thread decodes together whatever arrived while it was busy."""

    def __init__(self, engine: Engine) -> None:
        self.engine, self._is_closed = engine, False
        self._queue: queue.SimpleQueue[_Submission | None] = queue.SimpleQueue()
        self._lock = threading.Lock()
        self._turns, self._turn_pieces = ThreadPoolExecutor(1), _FEWEST_PIECES
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def submit(self, inputs: Sequence[TranslatorInput]) -> Future[list[Job]]:
        waiting = _Submission(inputs, Future())
        with self._lock:
            if self._is_closed:
                raise InputError("The server is shutting down. Try again later.")
            self._queue.put(waiting)
        return waiting.jobs

    async def translate(
        self, inputs: Sequence[TranslatorInput], result_of: Callable[[Job], T]
    ) -> list[T]:
        """Translate inputs of any size, for as long as the caller waits."""
        if _size(inputs) <= SMALL_CHARACTERS:
            return list(map(result_of, await asyncio.wrap_future(self.submit(inputs))))
        return await in_thread(lambda abandoned: list(map(result_of, self.jobs(inputs, abandoned))))

    def jobs(self, inputs: Sequence[TranslatorInput], abandoned: threading.Event) -> Iterator[Job]:
        """Translate inputs of any size in the calling thread, until they are `abandoned`."""
        if _size(inputs) <= SMALL_CHARACTERS:
            yield from self.submit(inputs).result()
            return
        engine = copy.copy(self.engine)
        engine.decoder = lambda requests: lambda: self._in_turns(requests, abandoned)
        for start in range(0, len(inputs), _WINDOW_SEGMENTS):
            again = min(start, engine.context)
            yield from engine.start(inputs[start - again : start + _WINDOW_SEGMENTS])()[again:]

    def _in_turns(
        self, requests: Sequence[Request], abandoned: threading.Event
    ) -> list[list[Hypothesis]]:
        """Decode a few sentences at a time, so that other requests get in between."""
        context, order = self.engine.context, list(range(len(requests)))
        if not context:
            order.sort(key=lambda index: len(requests[index].source))
        results: dict[int, list[Hypothesis]] = {}
        while (start := len(results)) < len(order):
            if abandoned.is_set():
                raise CancelledError
            end, pieces, again = start, 0, min(start, context)
            while end < len(order) and pieces < self._turn_pieces:
                pieces += len(requests[order[end]].source)
                end += 1
            part = [requests[index] for index in order[start - again : end]]
            decoded = self._turns.submit(self._take_turn, part, pieces).result()
            results.update(zip(order[start:end], decoded[again:], strict=True))
        return [results[index] for index in range(len(requests))]

    def _take_turn(self, requests: list[Request], pieces: int) -> list[list[Hypothesis]]:
        started = time.perf_counter()
        hypotheses = self.engine.decoder(requests)()
        fitting = int(pieces * TURN_SECONDS / (time.perf_counter() - started))
        self._turn_pieces = max(_FEWEST_PIECES, min(fitting, 2 * self._turn_pieces, _MOST_PIECES))
        return hypotheses

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._queue.put(None)
        self._thread.join()
        self._turns.shutdown()

    def _work(self) -> None:
        batch, size = [], 0
        while waiting := self._queue.get():
            if waiting.jobs.set_running_or_notify_cancel():
                batch.append(waiting)
                size += _size(waiting.inputs)
            if self._queue.empty() or size >= BATCH_CHARACTERS:
                self._decode(batch)
                batch, size = [], 0
        self._decode(batch)

    def _decode(self, batch: list[_Submission]) -> None:
        try:
            jobs = iter(self.engine.start([own for each in batch for own in each.inputs])())
        except Exception as error:
            if len(batch) == 1:
                batch[0].jobs.set_exception(error)
            else:  # One request's failure must not be the others'.
                for waiting in batch:
                    self._decode([waiting])
            return
        for waiting in batch:
            waiting.jobs.set_result(list(islice(jobs, len(waiting.inputs))))
