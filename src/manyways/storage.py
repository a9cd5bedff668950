"""Writing files so that a crash or a full disk never leaves half of one."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from manyways.errors import InputError

PathLike = str | os.PathLike[str]
PARTIAL_SUFFIX = ".partial"
LOCK = ".lock"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to. It takes the place of `path` only once it is whole and on disk."""
    partial = path.with_name(f".{path.name}.{os.getpid()}{PARTIAL_SUFFIX}")
    try:
        partial.touch()
        mode = (path if path.exists() else partial).stat().st_mode
        yield partial
        partial.chmod(mode)  # Some libraries write files that only their owner can read.
        move_into_place(partial, path)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Yield a folder to fill. It becomes `path`, which must be new or empty, once it is whole."""
    if path.exists() and not (path.is_dir() and not any(path.iterdir())):
        raise InputError(f"{path} already exists. Choose another name.")
    path = path.resolve()
    staging = path.with_name(f".{path.name}.{os.getpid()}{PARTIAL_SUFFIX}")
    staging.mkdir(parents=True)
    try:
        yield staging
        if path.exists():
            path.rmdir()
        staging.rename(path)
    finally:
        remove(staging)


def move_into_place(written: Path, path: Path) -> None:
    with written.open("r+b") as file:
        os.fsync(file.fileno())
    written.replace(path)


def write_file(path: Path, content: str | bytes) -> None:
    with replacing(path) as partial:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def remove_partial_files(folder: Path) -> None:
    """Clear what killed processes left. The caller must hold the folder's lock."""
    for path in list(folder.rglob(f".*{PARTIAL_SUFFIX}")):
        remove(path)


@contextmanager
def folder_lock(folder: Path, wait: bool) -> Iterator[bool]:
    """Yields whether it is held, which without `wait` it may not be."""
    from filelock import FileLock  # noqa: PLC0415 (only training needs it)

    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / LOCK)
    try:
        with suppress(TimeoutError):
            lock.acquire(blocking=wait)
        yield lock.is_locked
    finally:
        lock.release()


def check_format_version(where: object, stored: int, known: int) -> None:
    """Refuse a file or folder that a later release wrote."""
    if stored > known:
        raise InputError(
            f"{where} has format version {stored}, and this manyways reads up to {known}. "
            "Upgrade manyways."
        )


def cache_folder() -> Path:
    from platformdirs import user_cache_path  # noqa: PLC0415 (only training needs it)

    return Path(os.environ.get("MANYWAYS_CACHE") or user_cache_path("manyways"))
