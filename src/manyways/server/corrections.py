"""Corrections, in a JSON Lines corpus to which several processes may append."""

import json
import os
import stat
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock

from manyways.corpus.reading import MAX_SIDE_CHARACTERS
from manyways.errors import InputError
from manyways.formats.lines import clean
from manyways.formats.messages import have_same_fields
from manyways.progress import log
from manyways.storage import OWNER_ONLY, PathLike, flush_folder
from manyways.text.languages import LanguagePair

MAX_CORRECTIONS_BYTES = 200 << 20
_LONGEST_LINE = 16 * MAX_SIDE_CHARACTERS

Pair = tuple[str, str]


def corrected_pairs(source: str, translation: str) -> list[Pair]:
    """Cut a correction into a pair for each line."""
    texts = (text.encode(errors="replace").decode() for text in (source, translation))
    sides = [list(filter(None, map(clean, text.split("\n")))) for text in texts]
    if not sides[0] or len(sides[0]) != len(sides[1]):
        raise InputError("A correction needs a line of translation for each line of the text.")
    if max(len(line) for side in sides for line in side) > MAX_SIDE_CHARACTERS:
        raise InputError(
            f"A line of a correction may have {MAX_SIDE_CHARACTERS:,} characters. Send it in parts."
        )
    pairs = list(zip(*sides, strict=True))
    if not all(have_same_fields(*pair) for pair in pairs):
        raise InputError("A correction must keep the text's fields, such as %s and {name}.")
    return pairs


class Corrections:
    """A file of lines like `{"en": "Hello", "sw": "Habari"}`, with the source first."""

    def __init__(self, name: PathLike) -> None:
        self.path = Path(name).resolve()
        self.lock_file = self.path.with_name(f".{self.path.name}.lock")
        with FileLock(self.lock_file):
            self.path.touch(OWNER_ONLY)
            self.saved = list(self._read())
            self._make_private()
        flush_folder(self.path.parent)

    def _make_private(self) -> None:
        """Close a file that everyone can read. One that only a group shares is left so."""
        if os.name == "posix" and self.path.stat().st_mode & stat.S_IROTH:
            try:
                self.path.chmod(OWNER_ONLY)
                log.info("%s can now be read by its owner alone.", self.path)
            except PermissionError:
                log.warning("Every user of this machine can read %s.", self.path)

    def _read(self) -> Iterator[tuple[LanguagePair, str, str]]:
        content = self.path.read_bytes()
        lines = content.removeprefix(b"\xef\xbb\xbf").split(b"\n")
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            try:
                (source, text), (target, translation) = json.loads(line).items()
                yield LanguagePair.of(source, target), clean(text), clean(translation)
            except (ValueError, AttributeError, TypeError, RecursionError, InputError):
                if number < len(lines) or not _is_torn(line):
                    raise InputError(
                        f"{self.path}, line {number}: this is not a correction, which is like "
                        '{"en": "Hello", "sw": "Habari"}. Mend it, or name a new file.'
                    ) from None
                log.warning("%s: dropped its last line, which was cut off unsaved.", self.path)
                os.truncate(self.path, len(content) - len(line))

    def add(self, languages: LanguagePair, pairs: list[Pair]) -> None:
        """Append the pairs. They are on disk when this returns; if it fails, none is."""
        records = ({languages.source: text, languages.target: new} for text, new in pairs)
        lines = "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in records).encode()
        self.path.touch(OWNER_ONLY)  # Its owner may have moved it away, to train on it.
        with FileLock(self.lock_file), self.path.open("a+b", buffering=0) as file:
            size = file.seek(0, os.SEEK_END)
            if size + len(lines) > MAX_CORRECTIONS_BYTES:
                raise InputError(
                    "The file of corrections is full. Start the server with a new one."
                )
            file.seek(max(size - _LONGEST_LINE, 0))
            last = file.read().rpartition(b"\n")[2]
            if _is_torn(last):  # Another process was killed while it wrote.
                size = file.truncate(size - len(last))
            elif last:
                lines = b"\n" + lines
            try:
                while lines:
                    lines = lines[file.write(lines) :]
                os.fsync(file.fileno())
            except OSError:
                file.truncate(size)
                raise


def _is_torn(line: bytes) -> bool:
    try:
        json.loads(line)
    except (ValueError, RecursionError):
        return line.startswith(b'{"')
    return False
