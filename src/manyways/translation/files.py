"""Translating a file or a pipe: as lines, as a document, or into a sheet to review."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from manyways.errors import InputError
from manyways.formats.document import Document, Target
from manyways.formats.lines import TextFile
from manyways.formats.output import check_is_no_input, output_stream, write_lines
from manyways.formats.paragraphs import looks_wrapped
from manyways.formats.recognition import ending_of
from manyways.formats.table import TEXT, Format, by_ending, format_of, open_document
from manyways.progress import counted, log, progress
from manyways.text.languages import LanguagePair, best_matches
from manyways.text.spans import Segment, joined
from manyways.translation.engine import Engine, Job, TranslatorInput
from manyways.translation.results import translation_of
from manyways.translation.streaming import WINDOW_LINES, translate_lines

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
    existing: TextFile | None = None,
    columns: str | None = None,
    also_read: Sequence[TextFile] = (),
) -> None:
    """Translate into the file `output`, or to standard output. It may be none of those read.

    With `alternatives`, even 0, each line is written as JSON. Otherwise warnings are counted.
    `output` may be the `existing` translation, since that loses nothing.
    """
    read, as_json = [source, *also_read, *filter(None, [ids])], alternatives is not None
    if output:
        check_is_no_input(output, *read)
    found, named = format_of(source, format), by_ending(output)
    is_review = named is not None and named.name == "xlsx" != found.name
    if as_json and (is_review or found is not TEXT):
        raise InputError(
            f"{output if is_review else source} has no place for alternatives or confidences. "
            "Leave out --json and --alternatives."
        )
    if ending_of(output) in found.shared_endings.split():
        named = found
    if named and not (is_review or _can_be_named(found, named, format is not None, as_json)):
        raise InputError(
            f"{output} would be named as {named.title}, but hold {found.title}. Choose another "
            "ending, or .xlsx for a sheet with the text and its translation side by side. "
            "If the input is in another format, name that with --format."
        )
    existing = existing or _translation_at(output, found, languages, source)
    with output_stream(output, *read) as stream:
        is_text = found is TEXT and not (existing or columns)
        document = None if is_text else _opened(source, languages, found, existing, columns)
        batches = source.batches() if format else _checked_batches(source)
        if is_review:
            batches, ids = (iter([_texts(document)]), None) if document else (batches, ids)
            kinds = _write_review(engine, languages, source, batches, ids, stream)
            advice = f"They are in the last column of {output}."
        elif document:
            kinds = _write_document(engine, document, stream)
            advice = (
                "They are notes in the file."
                if document.is_bilingual and not document.drops_notes
                else "To see them, write -o review.xlsx."
            )
        else:

            def write(jobs: list[Job]) -> None:
                write_lines(stream, (_json(job) if as_json else joined(job.best()) for job in jobs))

            kinds = translate_lines(engine, source, batches, write, alternatives, ids, not output)
            advice = "To see them, add --json, or write -o review.xlsx."
    if kinds and not as_json:
        each = (f"{count:,} {kind.replace('_', ' ')}" for kind, count in kinds.most_common())
        log.warning("%s (%s). %s", counted(kinds.total(), "warning"), ", ".join(each), advice)


def _translation_at(
    output: str | None, found: Format, languages: LanguagePair, source: TextFile
) -> TextFile | None:
    """The output, if it is an app's own catalogue for the target language. People wrote that."""
    if not (output and found.module.startswith("catalogues.") and "existing" in found.options):
        return None
    path = Path(output).absolute()
    labels = re.split(r"[._+-]", f"{path.parent.name}.{path.name}".casefold())
    codes = [label for label in labels if len(label) <= len("eng")]
    is_named = languages.target.casefold() in labels or best_matches(languages.target, codes)
    has_ending = ending_of(path) in f"{found.endings} {found.shared_endings}".split()
    if not (has_ending and is_named and path.is_file() and path.stat().st_size):
        return None
    log.info("%s exists, so only what it lacks is added. To start anew, delete it.", output)
    return TextFile(path, source.encoding, shown_as=output)


def _can_be_named(written: Format, named: Format, was_chosen: bool, is_json: bool) -> bool:
    """Whether a file that has one format's ending may hold the translation of another."""
    if named is written or (is_json and named.name == "json"):
        return True
    if written is TEXT and was_chosen:  # As when Markdown or a table is translated line by line.
        return not named.is_binary
    return not written.is_binary and named is TEXT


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


def _json(job: Job) -> str:
    line = json.dumps(translation_of(job).as_dict(), ensure_ascii=False)
    return line.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")


def _opened(
    source: TextFile,
    languages: LanguagePair,
    found: Format,
    existing: TextFile | None,
    columns: str | None,
) -> Document:
    document = open_document(source, languages, found.name, existing=existing, columns=columns)
    for notice in document.notices:
        log.warning("%s", notice)
    if kept := sum(unit.target is not None for unit in document.units):
        log.info(
            "%s: kept %s that it had already.", existing or source, counted(kept, "translation")
        )
    return document


def _write_document(engine: Engine, document: Document, stream: BinaryIO) -> Counter[str]:
    """Write the translated document, and count each kind of warning."""
    kind_of: dict[str, str] = {}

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

    targets = document.targets(translate)
    stream.write(document.write(targets))
    return Counter(kind_of.get(note, "plural") for own in targets.values() for note in own.notes)


def target_of(job: Job) -> Target:
    """A job's best translation, with its warnings as notes."""
    return Target(job.best(), tuple(warning.text for warning in job.warnings))


def _texts(document: Document) -> list[str]:
    """What a document needs translated, as lines. A blank one ends the context."""
    texts = [unit.text for unit in document.units if unit.is_open]
    return texts if document.in_a_row else [t for own in dict.fromkeys(texts) for t in (own, "")]


def _write_review(
    engine: Engine,
    languages: LanguagePair,
    source: TextFile,
    batches: Iterable[list[str]],
    ids: TextFile | None,
    stream: BinaryIO,
) -> Counter[str]:
    """Write a sheet with a row for each sentence: the text, its translation and its warnings."""
    from manyways.formats.spreadsheets import write_sheet  # noqa: PLC0415 (slow to import)

    rows: list[tuple[str, str, str]] = []

    def add(jobs: list[Job]) -> None:
        for line in map(translation_of, jobs):
            for own in line.sentences if len(line.sentences) > 1 else [line]:
                rows.append((own.source, own.translation, "\n".join(w.text for w in own.warnings)))

    kinds = translate_lines(engine, source, batches, add, None, ids)
    columns = [(languages.source, 60), (languages.target, 60), ("warnings", 50)]
    write_sheet(stream, columns, (row for row in rows if row[0].strip()))
    return kinds
