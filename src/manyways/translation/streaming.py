"""Translating lines as they arrive, a window at a time."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import repeat

from manyways.corpus.aligned import ids_misfit
from manyways.formats.lines import TextFile
from manyways.progress import counted, progress
from manyways.translation.engine import Engine, Job, TranslatorInput, segment_of

# Sentences are sorted by length within a window, and two windows are in memory at a time.
WINDOW_LINES = 2048


def translate_lines(
    engine: Engine,
    source: TextFile,
    batches: Iterable[list[str]],
    write: Callable[[list[Job]], None],
    alternatives: int | None,
    ids: TextFile | None,
    is_watched: bool = False,
) -> Counter[str]:
    """Translate the source's `batches` of lines, `write` the jobs, and count each kind of warning.

    This thread reads and cuts the next window while another waits for the last and writes it, so
    a pipe that has nothing more to say still gets its answers.
    """
    total, done_bytes, done_lines, kinds = source.size, 0, 0, Counter[str]()
    with progress("Translating", quiet=is_watched) as show, ThreadPoolExecutor(1) as writer:

        def finish(lines: list[str], wait: Callable[[], list[Job]]) -> None:
            nonlocal done_bytes, done_lines
            write(jobs := wait()[-len(lines) :])
            kinds.update(warning.kind for job in jobs for warning in job.warnings)
            done_bytes += sum(len(line.encode()) + 1 for line in lines)
            done_lines += len(lines)
            show(done_bytes / total if total else None, counted(done_lines, "line"))

        earlier: Future[None] | None = None
        before: list[TranslatorInput] = []
        names = map(str.strip, ids or ())
        follows, scores = _following(source, names, ids), alternatives is not None
        for lines in _windows(_filled(batches) if total else batches, first_alone=is_watched):
            inputs = [
                TranslatorInput(segment_of(x), alternatives or 0, scores, next(follows))
                for x in lines
            ]
            # The last lines of a window are translated again, as the context of the next.
            wait = engine.start(before + inputs)
            before = (before + inputs)[-engine.context :] if engine.context else []
            if earlier:
                earlier.result()
            earlier = writer.submit(finish, lines, wait)
        if earlier:
            earlier.result()
        if ids and any(names):
            raise ids_misfit(ids, source)
    return kinds


def _following(source: TextFile, names: Iterator[str], ids: TextFile | None) -> Iterator[bool]:
    """For each line, whether it is in the same document as the last."""
    last = None
    for name in names:
        yield name == last
        last = name
    if ids:
        raise ids_misfit(ids, source)
    yield from repeat(True)


def _filled(batches: Iterable[list[str]]) -> Iterator[list[str]]:
    """Join small batches, for a file, whose next lines need no waiting for."""
    lines: list[str] = []
    for batch in batches:
        lines += batch
        if len(lines) >= WINDOW_LINES // 2:
            yield lines
            lines = []
    if lines:
        yield lines


def _windows(batches: Iterable[list[str]], first_alone: bool) -> Iterator[list[str]]:
    """Cut batches into even windows. Someone who watches gets the first line at once."""
    for batch in batches:
        start = int(first_alone)
        if first_alone:
            yield batch[:1]
            first_alone = False
        count = -(-(len(batch) - start) // WINDOW_LINES)
        bounds = [start + (len(batch) - start) * n // (count or 1) for n in range(count + 1)]
        yield from (batch[bounds[n] : bounds[n + 1]] for n in range(count))
