"""The files that a corpus's names stand for, each alone or with its partner."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, groupby
from pathlib import Path

from manyways.corpus.aligned import (
    document_ids_beside,
    files_for_prefix,
    files_named_for,
    read_aligned,
)
from manyways.corpus.file_sets import finish_replacing
from manyways.formats.lines import TextFile
from manyways.formats.rows import ReadOptions, Row
from manyways.formats.table import TEXT, Format, by_content, read_rows


def read_parts(
    paths: list[Path], options: ReadOptions, encoding: str | None
) -> Iterator[tuple[str, Iterator[Row]]]:
    """The name and rows of each file, sheet or pair of files. Read them before the next."""

    def content(path: Path) -> Format:
        return by_content(TextFile(path, encoding)) or TEXT

    waiting = list(paths)
    while waiting:
        path = waiting.pop(0)
        finish_replacing(path.parent)
        if (found := content(path)).two_files:
            follows = waiting and content(waiting[0]) == found
            partner = waiting.pop(0) if follows else found.code.partner_of(path)
            files = TextFile(path, encoding), TextFile(partner, encoding)
            yield f"{path} and {partner}", found.code.read_two_files(files, options)
            continue
        sides = files_named_for(path, waiting[0], options.languages) if waiting else None
        if sides and any(content(side).pairs for side in sides):
            sides = None
        if sides:
            waiting.pop(0)
        elif str(path) != "-" and (path.is_dir() or not path.exists()):
            sides = files_for_prefix(path, options.languages)
        if sides:
            source, target = (TextFile(side, encoding) for side in sides)
            ids = document_ids_beside(sides[0])
            yield f"{source} and {target}", read_aligned(source, target, ids)
            continue
        with _rereadable(TextFile.named(path, encoding)) as file:
            rows = read_rows(file, options)
            first = next(rows, Row(1, "", ""))
            for part, own in groupby(chain([first], rows), lambda row: row.part):
                yield part or str(file), own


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
