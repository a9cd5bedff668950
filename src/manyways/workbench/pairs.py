"""A project's pairs, in JSON Lines files that are small enough to be replaced at each change.

So the files are whole and current at any moment, with no journal to replay, and are a corpus.
"""

import json
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import regex

from manyways.errors import InputError
from manyways.formats.lines import TextFile
from manyways.storage import flush_folder, new_folder
from manyways.text.languages import LanguagePair
from manyways.text.typography import APOSTROPHES, clean
from manyways.translation.matches import CloseMatches
from manyways.workbench.files import child, discard, free_name, make_folder, names_in, save
from manyways.workbench.words import ConflictError, RefusalError

PAIRS_IN_A_FILE = 1000
MAX_PAIRS = 1_000_000
CONFIRMED = "confirmed"
_ACCENTS = regex.compile(r"[\u0300-\u036f\u064b-\u0652\u05b0-\u05bd]+")
_APOSTROPHE = regex.compile(f"[{APOSTROPHES[1:]}]")


class Pair(NamedTuple):
    """`scope` limits a confirmed translation to one plural form, or one place in a document."""

    source: str
    target: str
    scope: str = ""


def folded(text: str) -> str:
    """Text as a search compares it: without case or accents, and with one kind of apostrophe."""
    if text.isascii():
        return text.lower()
    return _APOSTROPHE.sub("'", _ACCENTS.sub("", unicodedata.normalize("NFD", text.casefold())))


def json_lines(pairs: Iterable[Pair], languages: LanguagePair) -> str:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    source_key, target_key = encode(languages.source), encode(languages.target)
    return "".join(
        f"{{{source_key}: {encode(source)}, {target_key}: {encode(target)}"
        + (f', "_scope": {encode(scope)}}}\n' if scope else "}\n")
        for source, target, scope in pairs
    )


class PairFile:
    """A file of lines like `{"en": "Hello", "sw": "Habari"}`. One that is absent has no pairs."""

    def __init__(self, path: Path, languages: LanguagePair) -> None:
        self.path, self.languages = path, languages
        self.pairs: list[Pair] = []
        self._folded: list[str] = []
        self._stamp: tuple[int, ...] | None = None

    def read(self) -> list[Pair]:
        """Give the pairs, after reading the file again if someone else has changed it."""
        if (stamp := self._stamp_on_disk()) != self._stamp:
            self._take(list(self._parsed()) if stamp else [], stamp)
        return self.pairs

    def write(self, pairs: list[Pair]) -> None:
        if pairs:
            save(self.path, json_lines(pairs, self.languages))
        elif self.path.exists():
            discard(self.path)
        self._take(pairs, self._stamp_on_disk())

    def replaced(self, old: Pair | None, new: Pair | None) -> list[Pair]:
        """Give the pairs with one added, changed or removed. `old` must still be among them."""
        pairs = list(self.pairs)
        if old is not None and old not in pairs:
            raise ConflictError("pair_changed")
        place = pairs.index(old) if old else len(pairs)
        pairs[place : place + 1] = [new] if new else []
        return pairs

    def search(self, query: str) -> list[Pair]:
        """Find the pairs that have this folded text on either side."""
        if not query:
            return self.pairs
        return [pair for pair, text in zip(self.pairs, self._folded, strict=True) if query in text]

    def _take(self, pairs: list[Pair], stamp: tuple[int, ...] | None) -> None:
        self.pairs, self._stamp = pairs, stamp
        self._folded = [folded(f"{pair.source}\t{pair.target}") for pair in pairs]

    def _stamp_on_disk(self) -> tuple[int, ...] | None:
        try:
            status = self.path.stat()
        except FileNotFoundError:
            return None
        return status.st_mtime_ns, status.st_size, status.st_ino

    def _parsed(self) -> Iterator[Pair]:
        source, target = self.languages.source, self.languages.target
        for number, line in enumerate(TextFile(self.path), 1):
            if not line.strip():
                continue
            try:
                record = json.loads(line)
                pair = Pair(clean(record[source]), clean(record[target]), record.get("_scope", ""))
            except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
                pair = Pair("", "")
            if not (pair.source and pair.target):
                raise InputError(
                    f"{self.path}, line {number}: this is not a pair, which is like "
                    f'{{"{source}": "...", "{target}": "..."}}. Mend the line, or remove it.'
                )
            yield pair


class PairStore:
    """The folder `pairs/`, with a folder for each origin. Its caller holds the project's lock."""

    def __init__(self, folder: Path, languages: LanguagePair) -> None:
        self.folder, self.languages = folder, languages
        # By "origin/file", with the confirmed sentences first.
        self.files: dict[str, PairFile] = {}
        self.confirmed: dict[tuple[str, str], str] = {}
        self.matches = CloseMatches()
        self._targets: dict[str, list[str]] = {}

    def refresh(self) -> None:
        """Catch up with the disk, where the user may have changed files by other means."""
        names = {f"{path.parent.name}/{path.name}" for path in self.folder.glob("[!.]*/*.jsonl")}
        for name in sorted(names | self.files.keys()):
            file = self._file(name)
            before = file.pairs
            if file.read() is not before:
                self._index(name, before)
        order = sorted(names, key=lambda name: (not _is_confirmed(name), name))
        self.files = {name: self.files[name] for name in order}

    def __iter__(self) -> Iterator[Pair]:
        return (pair for file in self.files.values() for pair in file.pairs)

    def __len__(self) -> int:
        return sum(len(file.pairs) for file in self.files.values())

    def origins(self) -> dict[str, list[PairFile]]:
        found: dict[str, list[PairFile]] = {}
        for name, file in self.files.items():
            found.setdefault(name.partition("/")[0], []).append(file)
        return found

    def translation_of(self, source: str) -> str | None:
        """The newest translation of exactly this text."""
        return self._targets[source][-1] if source in self._targets else None

    def has(self, source: str, target: str) -> bool:
        return target in self._targets.get(source, ())

    def add(self, name: str, pairs: Sequence[Pair]) -> None:
        """Add the pairs of a new origin, all of them or none."""
        if len(self) + len(pairs) > MAX_PAIRS:
            raise RefusalError("too_many_pairs", most=f"{MAX_PAIRS:,}")
        make_folder(self.folder)
        origin = free_name(name.replace(".", "-"), [CONFIRMED, *names_in(self.folder)])
        with new_folder(self.folder / origin) as folder:
            for number, start in enumerate(range(0, len(pairs), PAIRS_IN_A_FILE), 1):
                lines = json_lines(pairs[start : start + PAIRS_IN_A_FILE], self.languages)
                save(folder / f"{number:04}.jsonl", lines)
        flush_folder(self.folder)
        self.refresh()

    def remove_origin(self, origin: str) -> None:
        discard(child(self.folder, origin))
        self.refresh()

    def change(self, name: str | None, old: Pair | None, new: Pair | None) -> str:
        """Add, change or remove a pair, and name its file: by default, a confirmed one."""
        if name is None or name not in self.files:
            name = self._with_room()
        if new and _is_confirmed(name) and (old is None or old.source != new.source):
            current = self.confirmed.get((new.source, new.scope))
            if current is not None:
                raise ConflictError("already_confirmed", current=current)
        file = self._file(name)
        before = file.pairs
        file.write(file.replaced(old, new))
        self._index(name, before)
        return name

    def confirm(self, source: str, scope: str, target: str | None) -> None:
        """Set the confirmed translation of a sentence, or take it back."""
        current = self.confirmed.get((source, scope))
        if current != target:
            old = None if current is None else Pair(source, current, scope)
            homes = (n for n, own in self.files.items() if _is_confirmed(n) and old in own.pairs)
            self.change(next(homes, None), old, Pair(source, target, scope) if target else None)

    def _with_room(self) -> str:
        names = (f"{CONFIRMED}/{number:04}.jsonl" for number in range(1, len(self.files) + 2))
        return next(
            name
            for name in names
            if name not in self.files or len(self.files[name].pairs) < PAIRS_IN_A_FILE
        )

    def _file(self, name: str) -> PairFile:
        if name not in self.files:
            self.files[name] = PairFile(self.folder / name, self.languages)
        return self.files[name]

    def _index(self, name: str, before: list[Pair]) -> None:
        """Bring the indexes up to date with a file that held the pairs `before`."""
        old, new, is_confirmed = (
            Counter(before),
            Counter(self.files[name].pairs),
            _is_confirmed(name),
        )
        for source, target, scope in (old - new).elements():
            self._targets[source].remove(target)
            if not self.has(source, target):
                self.matches.remove(source, target)
            if not self._targets[source]:
                del self._targets[source]
            if is_confirmed and self.confirmed.get((source, scope)) == target:
                del self.confirmed[source, scope]
        for source, target, scope in (new - old).elements():
            if not self.has(source, target):
                self.matches.add(source, target)
            self._targets.setdefault(source, []).append(target)
            if is_confirmed:
                self.confirmed[source, scope] = target


def _is_confirmed(name: str) -> bool:
    return name.startswith(f"{CONFIRMED}/")
