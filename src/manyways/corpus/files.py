"""The files that a corpus's names stand for, each alone or with its partner."""

import marshal
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from itertools import chain, groupby
from os.path import commonpath
from pathlib import Path
from typing import NamedTuple

from manyways.corpus.aligned import (
    are_in_step,
    document_ids_beside,
    files_for_prefix,
    files_named_for,
    read_aligned,
)
from manyways.corpus.document_pairs import aligned_documents, read_all_documents
from manyways.corpus.file_sets import finish_replacing
from manyways.corpus.folders import Contents, format_in_corpus, survey, work_of
from manyways.corpus.partners import Member, Partners, in_order
from manyways.corpus.report import FileReport
from manyways.errors import InputError
from manyways.formats.lines import TextFile
from manyways.formats.rows import ReadOptions, Row
from manyways.formats.table import TEXT, Format, by_content, read_rows
from manyways.text.languages import LanguagePair


class Part(NamedTuple):
    """The rows of a file, a sheet or two files. One that `may_be_empty` is no error if it is."""

    report: FileReport
    rows: Iterator[Row]
    may_be_empty: bool = False


def read_parts(paths: list[Path], options: ReadOptions, encoding: str | None) -> Iterator[Part]:
    """Each part of some files, prefixes and folders. Read its rows before the next."""
    for are_folders, own in groupby(paths, lambda path: is_folder(path, options.languages)):
        if are_folders:
            contents = survey(dict.fromkeys(own), options.languages, encoding)
            yield from _parts_of_contents(contents, options, encoding)
        else:
            yield from _parts_of_files(list(own), options, encoding)


def is_folder(path: Path, languages: LanguagePair) -> bool:
    """Whether a name means a folder. The prefix of two files beside it comes first."""
    if not path.is_dir():
        return False
    with suppress(InputError):
        return not (path.name and files_for_prefix(path, languages))
    return True


def _parts_of_files(
    paths: list[Path], options: ReadOptions, encoding: str | None
) -> Iterator[Part]:
    @cache
    def content(path: Path) -> Format:
        return by_content(TextFile(path, encoding)) or TEXT

    def is_document(path: Path) -> bool:
        file = TextFile(path, encoding)
        found = format_in_corpus(file, languages) if path.is_file() else TEXT
        # Without its ending, what looks like Markdown may be a table whose cells hold some.
        is_sure = found.name != "markdown" or path.suffix.lower() in found.endings.split()
        is_other = found is TEXT or found.pairs or found.two_files
        return found.document and is_sure and not is_other

    waiting, languages = list(paths), options.languages
    keyed = (
        p for p in paths if content(p).two_files and not hasattr(content(p).code, "partner_of")
    )
    loose = [*keyed, *filter(is_document, paths)] if len(paths) > 2 else []
    if len(loose) > 2 and (contents := _matched(loose, languages, encoding)).partners:
        waiting = [path for path in paths if path not in loose]
        yield from _parts_of_contents(contents, options, encoding)
    while waiting:
        path = waiting.pop(0)
        finish_replacing(path.parent)
        found = content(path)
        if found.two_files and waiting and content(waiting[0]) == found:
            yield _by_key(in_order(path, waiting.pop(0), languages), found, options, encoding)
        elif found.two_files and hasattr(found.code, "partner_of"):
            yield _by_key((path, found.code.partner_of(path)), found, options, encoding)
        elif waiting and is_document(path) and is_document(waiting[0]):
            yield from _aligned([in_order(path, waiting.pop(0), languages)], options, encoding)
        elif (
            waiting
            and (sides := files_named_for(path, waiting[0], languages))
            and not any(content(side).pairs for side in sides)
        ):
            waiting.pop(0)
            yield _by_line(sides, encoding)
        elif str(path) != "-" and (path.is_dir() or not path.exists()):
            yield _by_line(files_for_prefix(path, languages), encoding)
        else:
            # A catalogue's template is often named along with its translation.
            parts = _alone(path, options, encoding)
            yield from (part._replace(may_be_empty="existing" in found.options) for part in parts)


def _matched(paths: list[Path], languages: LanguagePair, encoding: str | None) -> Contents:
    """Find the partners among many files in one language each, as `en/* cy/*` names them."""
    folders: dict[Path, list[Path]] = {}
    for path in paths:
        folders.setdefault(path.parent, []).append(path)
    if len(folders) > 2:
        absolute = [path.absolute() for path in paths]
        folders = {Path(commonpath([path.parent for path in absolute])): absolute}
    contents = survey(folders, languages, encoding)
    return contents if contents.partners else _matched_in_turn(paths, languages, encoding)


def _matched_in_turn(paths: list[Path], languages: LanguagePair, encoding: str | None) -> Contents:
    """Pair the books of two Bibles whose paths show no language. The first named is the source."""
    contents, books = Contents(), defaultdict[object, dict[Path, Member]](dict)
    for path in paths:
        found = format_in_corpus(file := TextFile(path, encoding), languages)
        work = work_of(file, found)
        books[(found, work) if work else path][path] = Member(path.parent, path, found, work)
    for members in books.values():
        if len(members) == 2:
            first, second = members
            source, target = in_order(first, second, languages)
            contents.partners.append((members[source], members[target]))
        else:
            for path in members:
                contents.leave_out(path, "It is not clear which file is its translation.")
    return contents


def _parts_of_contents(
    contents: Contents, options: ReadOptions, encoding: str | None
) -> Iterator[Part]:
    for path in contents.alone:
        parts = _alone(path, options, encoding)
        yield from _whole_or_left_out(str(path), parts, path in contents.held_out)
    documents = []
    for partners in contents.partners:
        paths = partners[0].path, partners[1].path
        if partners[0].format.two_files:
            part = _by_key(paths, partners[0].format, options, encoding)
        elif paths[0] not in contents.guessed and _are_line_aligned(partners, encoding):
            part = _by_line(paths, encoding)
        else:
            documents.append(paths)
            continue
        yield from _whole_or_left_out(part.report.name, [part], paths[0] in contents.held_out)
    parts = _aligned(documents, options, encoding, contents.guessed)
    for paths, part in zip(documents, parts, strict=True):
        part.report.is_held_out = paths[0] in contents.held_out
        yield part
    yield from (Part(report, iter(()), may_be_empty=True) for report in contents.left_out)


def _are_line_aligned(partners: Partners, encoding: str | None) -> bool:
    """Whether two files are to be paired line by line, as `train.en` always is."""
    if any(member.format is not TEXT for member in partners):
        return False
    if not any(member.path.name.lower().endswith(".txt") for member in partners):
        return True
    with suppress(InputError):
        return are_in_step(*(TextFile(member.path, encoding) for member in partners))
    return False


def _by_key(
    paths: tuple[Path, Path], found: Format, options: ReadOptions, encoding: str | None
) -> Part:
    def rows() -> Iterator[Row]:
        yield from found.code.read_two_files(tuple(TextFile(p, encoding) for p in paths), options)

    return Part(FileReport(f"{paths[0]} and {paths[1]}"), rows())


def _by_line(paths: tuple[Path, Path], encoding: str | None) -> Part:
    source, target = (TextFile(path, encoding) for path in paths)
    rows = read_aligned(source, target, document_ids_beside(paths[0]))
    return Part(FileReport(f"{source} and {target}"), rows)


def _aligned(
    documents: list[tuple[Path, Path]],
    options: ReadOptions,
    encoding: str | None,
    guessed: Container[Path] = (),
) -> Iterator[Part]:
    files = [
        (TextFile(source, encoding), TextFile(target, encoding)) for source, target in documents
    ]
    for report, pairs in aligned_documents(
        read_all_documents(files, options.languages, guessed), options.languages
    ):
        rows = (
            Row(p.line, p.source, p.target, document=report.name) for p in pairs if not p.reason
        )
        yield Part(report, rows, may_be_empty=True)


def _alone(path: Path, options: ReadOptions, encoding: str | None) -> Iterator[Part]:
    with _rereadable(TextFile.named(path, encoding)) as file:
        rows = read_rows(file, options)
        first = next(rows, Row(1, "", ""))
        for part, own in groupby(chain([first], rows), lambda row: row.part):
            yield Part(FileReport(part or str(file)), own)


def _whole_or_left_out(name: str, parts: Iterable[Part], is_held_out: bool) -> Iterator[Part]:
    """Read a folder's file to its end first: a faulty one must give no rows, and stop nothing."""
    with tempfile.TemporaryFile() as spool:
        ends = []
        try:
            for part in parts:
                count = sum(bool(spool.write(marshal.dumps(tuple(row)))) for row in part.rows)
                ends.append((part.report, count))
        except InputError as error:
            ends = [(FileReport(name, left_out=str(error)), 0)]
        spool.seek(0)
        for report, count in ends:
            report.is_held_out = is_held_out
            yield Part(report, (Row(*marshal.load(spool)) for _ in range(count)), may_be_empty=True)


@contextmanager
def _rereadable(file: TextFile) -> Iterator[TextFile]:
    """Copy a pipe to disk, since finding a file's layout takes several passes."""
    if file.can_be_reread:
        yield file
        return
    with tempfile.TemporaryDirectory() as folder:
        with file.opened() as pipe, Path(folder, "piped").open("wb") as copy:
            shutil.copyfileobj(pipe, copy)
        yield TextFile(Path(folder, "piped"), file.encoding, shown_as=str(file))
