"""Uploaded files as pairs, which wait to be looked at before they join a project."""

import os
import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from manyways.corpus.folders import format_in_corpus
from manyways.corpus.inspection import inspect_corpus
from manyways.corpus.partners import in_order
from manyways.corpus.reading import read_terms
from manyways.corpus.report import summary
from manyways.errors import InputError
from manyways.formats.lines import TextFile
from manyways.formats.table import TEXT
from manyways.progress import Event, listening
from manyways.server.running import without_options
from manyways.text.languages import LanguagePair
from manyways.workbench.files import free_name, names_in
from manyways.workbench.pairs import Pair
from manyways.workbench.words import RefusalError

MAX_UPLOAD_BYTES = 100 << 20
MAX_UNPACKED_BYTES = 500 << 20
MAX_FILES = 500
_DEEPEST_FOLDER = 10
# The options of reading that the page has fields for.
_OPTIONS = ("encoding", "columns")


@dataclass(frozen=True)
class Material:
    """`doubtful` pairs have their reasons. `report` says what each file gave, and what not."""

    name: str
    pairs: list[Pair]
    report: str
    doubtful: list[tuple[Pair, str]] = field(default_factory=list)
    is_terms: bool = False

    @property
    def has_losses(self) -> bool:
        return "left out" in self.report or "dropped" in self.report


def read_material(
    uploads: Sequence[tuple[str, bytes]],
    languages: LanguagePair,
    encoding: str | None = None,
    columns: str | None = None,
    as_terms: bool = False,
) -> Material:
    """Read files, whose names may have folders, as a corpus or as a glossary."""
    with tempfile.TemporaryDirectory() as folder:

        def shown(text: object) -> str:
            own = re.escape(folder + os.sep) + rf"(?:\.\d{re.escape(os.sep)})?"
            return without_options(re.sub(own, "", str(text)).replace(folder, "The upload"))

        try:
            items = _write(uploads, Path(folder))
            if as_terms:
                found = _read_terms(items, languages, encoding)
            else:
                found = _read_pairs(items, languages, encoding, columns)
        except InputError as error:
            needs = [option for option in _OPTIONS if f"--{option}" in str(error)]
            if len(uploads) == 1 and not (as_terms or "encoding" in needs):
                needs += ["partner"] * _may_be_one_side(uploads[0], languages)
            raise RefusalError("material", problem=shown(error), needs=needs) from None
        return replace(found, report=shown(found.report))


def _write(uploads: Sequence[tuple[str, bytes]], root: Path) -> list[Path]:
    """Write the files under `root`, and list the files and folders that are directly in it."""
    items, room = dict[Path, None](), MAX_UNPACKED_BYTES
    for name, content in uploads:
        *folders, last = name.split("/")
        folder = root.joinpath(*map(free_name, filter(None, folders[-_DEEPEST_FOLDER:])))
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / free_name(last, names_in(folder))
        path.write_bytes(content)
        room -= sum(map(len, TextFile(path).chunks_within(room)))
        items[root / path.relative_to(root).parts[0]] = None
    return list(items)


def _read_pairs(
    items: list[Path], languages: LanguagePair, encoding: str | None, columns: str | None
) -> Material:
    corpus = [items[0].parent]
    if len(items) == 2:  # As two folders they are two sides, even if their names do not say so.
        sides = in_order(items[0], items[1], languages)
        corpus = [_in_a_folder(path, number) for number, path in enumerate(sides)]
    elif len(items) == 1 and items[0].is_file():
        # A folder's reader does not take prose for a table because it has commas.
        is_text = format_in_corpus(TextFile(items[0], encoding), languages) is TEXT
        corpus = corpus if is_text else items
    found = inspect_corpus(
        corpus,
        source_language=languages.source,
        target_language=languages.target,
        encoding=encoding,
        columns=columns,
    )
    doubtful = [(Pair(each.source, each.target), each.reason) for each in found.doubtful]
    # A project has a test set of its own, so it takes the files' held-out pairs like the others.
    report = summary([replace(file, is_held_out=False) for file in found.files])
    return Material(items[0].stem, [Pair(*pair) for pair in found.pairs], report, doubtful)


def _in_a_folder(path: Path, number: int) -> Path:
    if path.is_dir():
        return path
    (folder := path.with_name(f".{number}")).mkdir()
    path.rename(folder / path.name)
    return folder


def _read_terms(items: list[Path], languages: LanguagePair, encoding: str | None) -> Material:
    events: list[Event] = []
    with listening(events.append):
        terms = [Pair(*term) for item in items for term in read_terms(item, languages, encoding)]
    report = "\n".join(event["text"] for event in events if event["event"] == "notice")
    return Material(items[0].stem, terms, report, is_terms=True)


def _may_be_one_side(upload: tuple[str, bytes], languages: LanguagePair) -> bool:
    """Whether a file is of a kind that gives pairs only beside its translation."""
    try:
        found = format_in_corpus(TextFile(None, shown_as=upload[0], data=upload[1]), languages)
    except InputError:
        return False
    return found.two_files or (found.document and not found.pairs)
