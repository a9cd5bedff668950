"""Searching in several processes, since the search is Python and threads would take turns."""

import signal
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from manyways.answers.search import Candidate, Rewriter, Search
from manyways.answers.tokens import Words

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_own: list[Rewriter] = []


@contextmanager
def searching(rewriter: Rewriter, workers: int) -> Iterator[Search]:
    """Yield a search that this many threads can run at once."""
    if workers == 1:
        yield rewriter.search
        return
    # Unlike the standard library's workers, these do not run the user's script again.
    from loky import ProcessPoolExecutor  # noqa: PLC0415 (slow to import)

    pool = ProcessPoolExecutor(workers, initializer=_start, initargs=(rewriter,), env=_ONE_THREAD)
    with pool:
        yield lambda starts, prompt: pool.submit(_search, starts, prompt).result()


def _start(rewriter: Rewriter) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent ends its workers.
    _own.append(rewriter)


def _search(starts: Mapping[Words, float], prompt: str | None) -> list[Candidate]:
    return _own[0].search(starts, prompt)
