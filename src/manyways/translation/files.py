"""Translating a file or a pipe: lines as a stream, and documents whole."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import repeat

from manyways.corpus.aligned import ids_misfit
from manyways.errors import InputError
from manyways.formats.document import Target
from manyways.formats.lines import TextFile
from manyways.formats.output import check_is_no_input, line_writer, output_stream
from manyways.formats.table import TEXT, format_of, open_document
from manyways.progress import counted, log, progress
from manyways.text.languages import LanguagePair
from manyways.text.spans import Segment, joined
from manyways.translation.engine import Engine, Job, TranslatorInput, segment_of
from manyways.translation.results import translation_of

# Sentences are sorted by length within a window, and two windows are in memory at a time.
WINDOW_LINES = 2048


def translate_file(
    engine: Engine,
    languages: LanguagePair,
    source: TextFile,
    output: str | None,
    *,
    format: str | None = None,
    alternatives: int | None = None,
    ids: TextFile | None = None,
    also_read: Sequence[TextFile] = (),
) -> None:
    """Translate into the file `output`, or to standard output. It may be none of those read."""
    if output:
        check_is_no_input(output, *also_read, *filter(None, [ids]))
    if (found := format_of(source, format)) is TEXT:
        translate_lines(engine, source, output, alternatives, ids)
    elif alternatives is not None:
        raise InputError(
            f"{source} is a document, which has no place for alternatives or confidences. "
            "Leave out --json and --alternatives."
        )
    else:
        translate_whole(engine, languages, source, output, found.name)


def translate_lines(
    engine: Engine,
    source: TextFile,
    output: str | None,
    alternatives: int | None,
    ids: TextFile | None = None,
) -> None:
    """Translate line by line. With `alternatives`, even 0, each line is written as JSON.

    This thread reads and cuts the next window while another waits for the last and writes it, so
    a pipe that has nothing more to say still gets its answers.
    """

    def written(job: Job) -> str:
        if alternatives is None:
            return joined(job.best())
        line = json.dumps(translation_of(job).as_dict(), ensure_ascii=False)
        return line.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")

    total, done_bytes, done_lines = source.size, 0, 0
    with (
        line_writer(output, source) as write,
        progress("Translating", quiet=output is None) as show,
        ThreadPoolExecutor(1) as writer,
    ):

        def finish(lines: list[str], wait: Callable[[], list[Job]]) -> None:
            nonlocal done_bytes, done_lines
            write(map(written, wait()[-len(lines) :]))
            done_bytes += sum(len(line.encode()) + 1 for line in lines)
            done_lines += len(lines)
            show(done_bytes / total if total else None, counted(done_lines, "line"))

        earlier: Future[None] | None = None
        before: list[TranslatorInput] = []
        names = map(str.strip, ids or ())
        follows, scores = _following(source, names, ids), alternatives is not None
        for lines in _windows(source.batches(), first_alone=output is None):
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


def _following(source: TextFile, names: Iterator[str], ids: TextFile | None) -> Iterator[bool]:
    """For each line, whether it is in the same document as the last."""
    last = None
    for name in names:
        yield name == last
        last = name
    if ids:
        raise ids_misfit(ids, source)
    yield from repeat(True)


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


def translate_whole(
    engine: Engine, languages: LanguagePair, source: TextFile, output: str | None, kind: str
) -> None:
    def translate(segments: Sequence[Segment], in_a_row: bool) -> list[Target]:
        targets: list[Target] = []
        with progress("Translating") as show:
            for start in range(0, len(segments), WINDOW_LINES // 4):
                again = min(start, engine.context)
                window = segments[start - again : start + WINDOW_LINES // 4]
                targets += map(Target, engine.segments(window, in_a_row)[again:])
                show(len(targets) / len(segments), counted(len(targets), "segment"))
        return targets

    with output_stream(output, source) as stream:
        document = open_document(source, languages, kind)
        for notice in document.notices:
            log.warning("%s", notice)
        if kept := sum(unit.target is not None for unit in document.units):
            log.info("%s: kept %s that it had already.", source, counted(kept, "translation"))
        stream.write(document.translated(translate))
