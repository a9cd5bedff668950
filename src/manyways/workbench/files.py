"""Names that stay inside their folder, and writes that survive a crash."""

import json
import re
from collections.abc import Iterable, Mapping
from itertools import count
from pathlib import Path, PurePath
from typing import Any

from manyways.errors import InputError
from manyways.storage import (
    OWNER_ONLY,
    check_format_version,
    flush_folder,
    partial_path,
    remove,
    write_file,
)
from manyways.text.typography import clean
from manyways.workbench.words import MissingError

FORMAT_VERSION = 1
_LONGEST_STEM_BYTES, _LONGEST_ENDING = 120, 16
# What some file system forbids, and the marks that would show a name's ending in another place.
_FORBIDDEN = re.compile(r'[<>:"|?*\u202a-\u202e\u2066-\u2069]')
_WINDOWS_DEVICE = re.compile(r"(?i)(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))^")


def free_name(wanted: str, taken: Iterable[str] = ()) -> str:
    """Make a name that any file system takes, in one folder, and that is not among `taken`."""
    name = _FORBIDDEN.sub("_", re.split(r"[/\\]", clean(wanted))[-1]).strip(". ")
    path = PurePath(_WINDOWS_DEVICE.sub("_", name) or "untitled")
    ending = path.suffix if len(path.suffix) <= _LONGEST_ENDING else ""
    stem = path.name.removesuffix(ending).encode()[:_LONGEST_STEM_BYTES].decode(errors="ignore")
    used = {each.casefold() for each in taken}
    names = (f"{stem.rstrip()}{f' ({n})' * (n > 1)}{ending}" for n in count(1))
    return next(name for name in names if name.casefold() not in used)


def names_in(folder: Path) -> list[str]:
    return sorted(path.name for path in folder.glob("[!.]*"))


def child(folder: Path, name: str) -> Path:
    """Find what a request names in a folder. Only a name that the folder lists will do."""
    if name not in names_in(folder):
        raise MissingError(name)
    return folder / name


def save(path: Path, content: str | bytes) -> None:
    """Replace a private file in one step. It is on disk when this returns."""
    make_folder(path.parent)
    write_file(path, content, OWNER_ONLY)
    flush_folder(path.parent)


def make_folder(path: Path) -> None:
    if not path.is_dir():
        make_folder(path.parent)
        path.mkdir(0o700, exist_ok=True)
        flush_folder(path.parent)


def discard(path: Path) -> None:
    """Remove a file or a folder, which is never seen half removed."""
    hidden = path.rename(partial_path(path))
    flush_folder(path.parent)
    remove(hidden)


def save_record(path: Path, fields: Mapping[str, Any]) -> None:
    record = {"format_version": FORMAT_VERSION, **fields}
    save(path, json.dumps(record, ensure_ascii=False, indent=2) + "\n")


def read_record(path: Path, *required: str) -> dict[str, Any]:
    try:
        record = json.loads(path.read_bytes())
        check_format_version(path, record.pop("format_version"), FORMAT_VERSION)
        return record | {key: record[key] for key in required}
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(f"{path} is damaged. Mend it, or restore it from a backup.") from None
