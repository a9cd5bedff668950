"""A project: one pair of languages, with its pairs, glossary, documents and versions."""

import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from manyways.storage import LOCK
from manyways.text.languages import LanguagePair
from manyways.translation.glossary import Glossary
from manyways.workbench.documents import EditedDocument, Row
from manyways.workbench.drafts import Draft, Drafter, fits
from manyways.workbench.files import (
    child,
    discard,
    free_name,
    names_in,
    read_record,
    save,
    save_record,
)
from manyways.workbench.material import Material
from manyways.workbench.pairs import Pair, PairFile, PairStore
from manyways.workbench.training import Training
from manyways.workbench.versions import Version
from manyways.workbench.words import ConflictError, MissingError, RefusalError

SETTINGS = "project.json"
_KEPT_PREVIEWS = 3


def read_settings(folder: Path) -> dict[str, Any]:
    required = "name", "source_language", "target_language", "source_name", "target_name"
    return read_record(folder / SETTINGS, *required)


class Project:
    """An open project. Use it inside `with project.locked()`, but translate outside."""

    def __init__(self, folder: Path, threads: int | None) -> None:
        self.folder, self.settings, self._threads = folder, read_settings(folder), threads
        self.languages = LanguagePair(
            self.settings["source_language"], self.settings["target_language"]
        )
        self._lock, self._file_lock = threading.RLock(), FileLock(folder / LOCK, thread_local=False)
        self.store = PairStore(folder / "pairs", self.languages)
        self.glossary = PairFile(folder / "glossary.jsonl", self.languages)
        self._documents: dict[str, tuple[int, EditedDocument]] = {}
        self._previews: dict[str, Material] = {}
        self._drafter: Drafter | None = None
        self._terms: tuple[list[Pair], Glossary] = [], Glossary([])
        try:
            self._file_lock.acquire(blocking=False)
        except Timeout:
            raise ConflictError("open_elsewhere") from None
        self.training = Training(folder, self.store, threads)

    @contextmanager
    def locked(self) -> Iterator[None]:
        with self._lock:
            self.store.refresh()
            yield

    def close(self) -> None:
        for version in self.training.versions.values():
            version.close()
        self._file_lock.release()

    def _set(self, **settings: object) -> None:
        save_record(self.folder / SETTINGS, self.settings | settings)
        self.settings |= settings

    def keep_preview(self, material: Material) -> str:
        key = secrets.token_hex(8)
        self._previews = dict([*self._previews.items(), (key, material)][-_KEPT_PREVIEWS:])
        return key

    def add_preview(self, key: str, swapped: bool, with_doubtful: bool) -> int:
        """Add the pairs of a preview that the project lacks, and count them."""
        if (material := self._previews.get(key)) is None:
            raise ConflictError("preview_gone")
        pairs = material.pairs + [pair for pair, _ in material.doubtful if with_doubtful]
        pairs = [Pair(pair.target, pair.source) for pair in pairs] if swapped else pairs
        new = self.lacking(pairs, material.is_terms)
        if material.is_terms:
            self.glossary.write(self.glossary.pairs + new)
        elif new:
            self.store.add(material.name, new)
        del self._previews[key]
        return len(new)

    def lacking(self, pairs: list[Pair], as_terms: bool) -> list[Pair]:
        """Those pairs that are new to the project. A term keeps its first translation."""
        if not as_terms:
            return [pair for pair in dict.fromkeys(pairs) if not self.store.has(*pair[:2])]
        known, terms = self.glossary.read(), dict[str, Pair]()
        for term in known + pairs:
            terms.setdefault(term.source, term)
        return list(terms.values())[len({term.source for term in known}) :]

    def change_term(self, old: Pair | None, new: Pair | None) -> None:
        for term in self.glossary.read():
            if new and term != old and term.source == new.source:
                raise ConflictError("term_exists", current=term.target)
        self.glossary.write(self.glossary.replaced(old, new))

    def terms_in(self, text: str) -> list[Pair]:
        if (terms := self.glossary.read()) is not self._terms[0]:
            self._terms = terms, Glossary(term[:2] for term in terms)
        found = self._terms[1].find(text)
        return list(dict.fromkeys(Pair(text[start:end], own) for start, end, own in found))

    @property
    def in_use(self) -> Version | None:
        """The version that the user chose, or else the first that is ready."""
        ready = {n: own for n, own in self.training.versions.items() if own.is_ready}
        return ready.get(self.settings.get("version_in_use", 0)) or next(iter(ready.values()), None)

    def use(self, number: int) -> None:
        self._set(version_in_use=self.training.version(number, ready=True).number)

    def train(self, minutes: float | None, only_new: bool) -> None:
        if only_new and self.in_use is None:
            raise RefusalError("no_model")
        if self.in_use:  # An older version that finishes later must not take its place.
            self.use(self.in_use.number)
        base, last = self.in_use if only_new else None, self.settings.get("last_version", 0)
        self._set(last_version=self.training.start(minutes, base, last).number)

    def delete_version(self, number: int) -> None:
        if self.training.version(number) is self.in_use:
            raise ConflictError("in_use")
        self.training.delete(number)

    @property
    def drafter(self) -> Drafter | None:
        if (version := self.in_use) is None:
            return None
        terms, known = {term.source: term.target for term in self.glossary.read()}, self._drafter
        if known is None or (known.model, known.glossary) != (version.model, terms):
            self._drafter = Drafter(version.model, terms, self._threads)
        return self._drafter

    def draft_of(self, row: Row, drafter: Drafter | None) -> Draft | None:
        """Give a row's translation among the pairs, or else the model's if that has been made."""
        known = None if row.form else self.store.translation_of(row.source)
        if known and fits(row, known):
            return Draft(known, is_from_pairs=True)
        return drafter.known(row) if drafter else None

    @property
    def document_names(self) -> list[str]:
        return names_in(self.folder / "documents")

    def document(self, name: str) -> EditedDocument:
        path = child(self.folder / "documents", name)
        stamp = path.stat().st_mtime_ns
        if name not in self._documents or self._documents[name][0] != stamp:
            self._documents[name] = stamp, EditedDocument.read(path, self.languages)
        return self._documents[name][1]

    def add_document(self, name: str, content: bytes) -> str:
        """Keep a copy of a document, if it can be read, and give its name in the project."""
        name = free_name(name, self.document_names)
        document = EditedDocument(name, content, self.languages)
        if not document.rows:
            raise RefusalError("nothing_to_translate", name=name)
        save(path := self.folder / "documents" / name, content)
        self._documents[name] = path.stat().st_mtime_ns, document
        return name

    def remove_document(self, name: str) -> None:
        discard(child(self.folder / "documents", name))
        self._documents.pop(name, None)

    def row(self, document: str, number: int) -> Row:
        rows = self.document(document).rows
        if not 1 <= number <= len(rows):
            raise MissingError(number)
        return rows[number - 1]

    def confirm(self, row: Row, text: str | None, seen: str | None, only_here: bool) -> None:
        """Save a row's translation, or take it back. `seen` is the one that the user's page had."""
        confirmed = self.store.confirmed
        if (current := row.confirmed_in(confirmed)) not in (seen, text):
            raise ConflictError("sentence_changed", current=current)
        if text is not None:
            row.sentence.translated(text)
        has_own = (row.source, row.place) in confirmed
        if only_here or (has_own and text is None):
            self.store.confirm(row.source, row.place, text)
        else:
            self.store.confirm(row.source, row.form, text)
            self.store.confirm(row.source, row.place, None)
