"""Translating a file or a pipe: lines as a stream, and documents whole."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice, repeat

from manyways.corpus.aligned import ids_misfit
from manyways.errors import InputError
from manyways.formats.document import Target
from manyways.formats.lines import TextFile
from manyways.formats.output import check_is_no_input, line_writer, output_stream
from manyways.formats.paragraphs import looks_wrapped
from manyways.formats.table import TEXT, Format, by_ending, format_of, open_document
from manyways.progress import counted, log, progress
from manyways.text.languages import LanguagePair
from manyways.text.spans import Segment, joined
from manyways.translation.engine import Engine, Job, TranslatorInput, segment_of
from manyways.translation.results import translation_of

# Sentences are sorted by length within a window, and two windows are in memory at a time.
WINDOW_LINES = 2048
_LINES_TO_JUDGE_BY = 200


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
    found, named = format_of(source, format), by_ending(output)
    is_review = named is not None and named.name == "xlsx"
    if alternatives is not None and (is_review or found is not TEXT):
        raise InputError(
            f"{output if is_review else source} has no place for alternatives or confidences. "
            "Leave out --json and --alternatives."
        )
    if is_review:
        _write_review(engine, languages, source, output, found, ids)
        return
    if named and not _can_be_named(found, named, format is not None, alternatives is not None):
        raise InputError(
            f"{output} would be named as {named.title}, but hold {found.title}. Choose another "
            "ending, or .xlsx for a sheet with the text and its translation side by side."
        )
    if found is TEXT:
        translate_lines(engine, source, output, alternatives, ids, is_known=format is not None)
    else:
        translate_whole(engine, languages, source, output, found.name)


def _can_be_named(written: Format, named: Format, was_chosen: bool, is_json: bool) -> bool:
    """Whether a file that has one format's ending may hold the translation of another."""
    if named is written or (is_json and named.name == "json"):
        return True
    if written is TEXT and was_chosen:  # As when Markdown or a table is translated line by line.
        return not named.is_binary
    return not written.is_binary and (
        named is TEXT or (named.name, written.name) == ("xml", "xliff")
    )


def translate_lines(
    engine: Engine,
    source: TextFile,
    output: str | None,
    alternatives: int | None,
    ids: TextFile | None = None,
    is_known: bool = True,
) -> None:
    """Translate line by line. With `alternatives`, even 0, each line is written as JSON.

    Unless the source `is_known` to be plain text, its first lines are looked at.
    """

    def written(job: Job) -> str:
        if alternatives is None:
            return joined(job.best())
        line = json.dumps(translation_of(job).as_dict(), ensure_ascii=False)
        return line.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")

    batches = source.batches() if is_known else _checked_batches(source)
    with line_writer(output, source) as write:
        kinds = _stream(
            engine,
            source,
            batches,
            lambda jobs: write(map(written, jobs)),
            alternatives,
            ids,
            output is None,
        )
    if alternatives is None:
        _report(kinds, "To see them, add --json, or -o review.xlsx.")


def _checked_batches(source: TextFile) -> Iterator[list[str]]:
    """The lines of what is taken for plain text. A pipe shows its format only as it is read."""
    batches = source.batches()
    for first in islice(batches, 1):
        start = TextFile(None, shown_as=str(source), data="\n".join([*first, ""]).encode())
        if not source.can_be_reread and (found := format_of(start)) is not TEXT:
            raise InputError(
                f"{source} is {found.title}. Add --format {found.name}, or --format text to "
                "translate it line by line."
            )
        if looks_wrapped(first[:_LINES_TO_JUDGE_BY]):
            log.warning(
                "%s seems to have sentences that run over several lines, and each line is "
                "translated alone. Add --format paragraphs to join them.",
                source,
            )
        yield first
    yield from batches


def _stream(
    engine: Engine,
    source: TextFile,
    batches: Iterable[list[str]],
    write: Callable[[list[Job]], None],
    alternatives: int | None,
    ids: TextFile | None,
    is_watched: bool = False,
) -> Counter[str]:
    """Translate lines a window at a time, and count the warnings of each kind.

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
        for lines in _windows(batches, first_alone=is_watched):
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


def _report(kinds: Counter[str], advice: str) -> None:
    if kinds:
        each = ", ".join(
            f"{count:,} {kind.replace('_', ' ')}" for kind, count in kinds.most_common()
        )
        log.warning("%s (%s). %s", counted(kinds.total(), "warning"), each, advice)


def _write_review(
    engine: Engine,
    languages: LanguagePair,
    source: TextFile,
    output: str | None,
    found: Format,
    ids: TextFile | None,
) -> None:
    """Write a sheet with a row for each sentence: the text, its translation and its warnings."""
    from manyways.formats.spreadsheets import write_sheet  # noqa: PLC0415 (slow to import)

    rows: list[tuple[str, str, str]] = []

    def add(jobs: list[Job]) -> None:
        for line in map(translation_of, jobs):
            for own in line.sentences if len(line.sentences) > 1 else [line]:
                rows.append((own.source, own.translation, "\n".join(w.text for w in own.warnings)))

    with output_stream(output, source) as stream:
        batches: Iterable[list[str]] = source.batches()
        if found is not TEXT:
            document = open_document(source, languages, found.name)
            texts = [unit.text for unit in document.units if unit.is_open]
            # A blank line keeps a message from being the next one's context.
            batches, ids = (
                [texts if document.in_a_row else [t for own in texts for t in (own, "")]],
                None,
            )
        kinds = _stream(engine, source, batches, add, None, ids)
        columns = [(languages.source, 60), (languages.target, 60), ("warnings", 50)]
        write_sheet(stream, columns, (row for row in rows if row[0].strip()))
    _report(kinds, f"They are in the last column of {output}.")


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
                jobs = engine.start([TranslatorInput(own, follows=in_a_row) for own in window])()
                targets += map(target_of, jobs[again:])
                kind_of.update((w.text, w.kind) for job in jobs for w in job.warnings)
                show(len(targets) / len(segments), counted(len(targets), "segment"))
        return targets

    kind_of: dict[str, str] = {}
    with output_stream(output, source) as stream:
        document = open_document(source, languages, kind)
        for notice in document.notices:
            log.warning("%s", notice)
        if kept := sum(unit.target is not None for unit in document.units):
            log.info("%s: kept %s that it had already.", source, counted(kept, "translation"))
        targets = document.targets(translate)
        stream.write(document.write(targets))
    _report(
        Counter(kind_of.get(note, "plural") for own in targets.values() for note in own.notes),
        "They are notes in the file."
        if document.is_bilingual
        else "To see them, write -o review.xlsx.",
    )


def target_of(job: Job) -> Target:
    """A job's best translation, with its warnings as notes."""
    return Target(job.best(), tuple(warning.text for warning in job.warnings))
