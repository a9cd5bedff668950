"""One thread for each model, which decodes together whatever arrived while it was busy."""

import queue
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from itertools import islice
from typing import NamedTuple

from manyways.errors import InputError
from manyways.text.spans import Segment
from manyways.translation.engine import Engine, Job, TranslatorInput

# A batch closes once it has this much, and a document waits its turn again after as much.
BATCH_CHARACTERS = 10_000


class _Submission(NamedTuple):
    orders: Sequence[TranslatorInput]
    jobs: Future[list[Job]]


def characters_in(segment: Segment) -> int:
    return sum(len(part) if isinstance(part, str) else 1 for part in segment)


class Batcher:
    def __init__(self, engine: Engine) -> None:
        self.engine, self._is_closed = engine, False
        self._queue: queue.SimpleQueue[_Submission | None] = queue.SimpleQueue()
        self._lock = threading.Lock()
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def submit(self, orders: Sequence[TranslatorInput]) -> Future[list[Job]]:
        waiting = _Submission(orders, Future())
        with self._lock:
            if self._is_closed:
                raise InputError("The server is shutting down. Try again later.")
            self._queue.put(waiting)
        return waiting.jobs

    def segments(self, segments: Sequence[Segment], in_a_row: bool = False) -> list[Segment]:
        """Translate a document a part at a time, so that other requests get in between."""
        results: list[Segment] = []
        part, size = list[TranslatorInput](), 0
        for number, segment in enumerate(segments, 1):
            part.append(TranslatorInput(segment, follows=in_a_row and bool(part)))
            size += characters_in(segment)
            if size >= BATCH_CHARACTERS or number == len(segments):
                results += [job.best() for job in self.submit(part).result()]
                part, size = [], 0
        return results

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._queue.put(None)
        self._thread.join()

    def _work(self) -> None:
        batch, size = [], 0
        while waiting := self._queue.get():
            if waiting.jobs.set_running_or_notify_cancel():
                batch.append(waiting)
                size += sum(characters_in(order.segment) for order in waiting.orders)
            if self._queue.empty() or size >= BATCH_CHARACTERS:
                self._decode(batch)
                batch, size = [], 0
        self._decode(batch)

    def _decode(self, batch: list[_Submission]) -> None:
        try:
            jobs = iter(self.engine.start([order for each in batch for order in each.orders])())
        except Exception as error:
            if len(batch) == 1:
                batch[0].jobs.set_exception(error)
            else:  # One request's failure must not be the others'.
                for waiting in batch:
                    self._decode([waiting])
            return
        for waiting in batch:
            waiting.jobs.set_result(list(islice(jobs, len(waiting.orders))))
