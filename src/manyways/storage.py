"""Writing files so that a crash or a full disk never leaves half of one."""

import glob
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from manyways.errors import InputError

PathLike = str | os.PathLike[str]
PARTIAL_SUFFIX = ".partial"
LOCK = ".lock"
# The permissions of a file that holds users' text.
OWNER_ONLY = 0o600


def partial_path(path: Path) -> Path:
    """A hidden name to write `path` under. It removes what killed processes left of that file."""
    for stale in path.parent.glob(f".{glob.escape(path.name)}.*{PARTIAL_SUFFIX}"):
        import psutil  # noqa: PLC0415 (rarely needed)

        with suppress(OSError, ValueError, OverflowError):
            if not psutil.pid_exists(int(stale.stem.rpartition(".")[2])):
                remove(stale)
    return path.with_name(f".{path.name}.{os.getpid()}{PARTIAL_SUFFIX}")


@contextmanager
def replacing(path: Path, most_mode: int = 0o777) -> Iterator[Path]:
    """Yield a path to write to. It takes the place of `path` only once it is whole and on disk.

    It has the permissions of the file that it replaces, but at no time more than `most_mode`.
    """
    partial = partial_path(path)
    try:
        most_mode &= path.stat().st_mode if path.exists() else 0o666
        partial.touch(most_mode | OWNER_ONLY)
        mode = (path if path.exists() else partial).stat().st_mode & most_mode
        yield partial
        _flush(partial)
        partial.chmod(mode)  # Some libraries write files that only their owner can read.
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error
    finally:
        with suppress(FileNotFoundError, NotADirectoryError):
            partial.unlink()


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Yield a folder to fill. It becomes `path`, which must be new or empty, once it is whole."""
    if path.exists() and not (path.is_dir() and not any(path.iterdir())):
        raise InputError(f"{path} already exists. Choose another name.")
    path = path.resolve()
    staging = partial_path(path)
    staging.mkdir(parents=True)
    try:
        yield staging
        for file in filter(Path.is_file, staging.rglob("*")):
            _flush(file)
        if path.exists():
            path.rmdir()
        staging.rename(path)
    finally:
        remove(staging)


def private_folder(path: Path) -> Path:
    """Make or close a folder that only its owner can open, for users' text."""
    path.mkdir(0o700, parents=True, exist_ok=True)
    with suppress(PermissionError):  # Another user's folder, or a disk without permissions.
        path.chmod(0o700)
    return path


def _flush(path: Path) -> None:
    # Windows flushes only what is open for writing, which elsewhere a read-only file cannot be.
    with path.open("r+b" if os.name == "nt" else "rb") as file:
        os.fsync(file.fileno())


def flush_folder(path: Path) -> None:
    """Put a folder's list of names on disk. Until then, a power cut can undo a new name."""
    if os.name == "posix":
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def move_into_place(written: Path, path: Path) -> None:
    _flush(written)
    written.replace(path)


def write_file(path: Path, content: str | bytes, most_mode: int = 0o777) -> None:
    with replacing(path, most_mode) as partial:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def folder_lock(
    folder: Path, wait: bool, before_waiting: Callable[[], None] = lambda: None
) -> Iterator[bool]:
    """Lock a folder against other processes, and yield whether that worked. `wait` ensures it."""
    from filelock import FileLock  # noqa: PLC0415 (only training needs it)

    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / LOCK)
    try:
        with suppress(TimeoutError):
            lock.acquire(blocking=False)
        if wait and not lock.is_locked:
            before_waiting()
            lock.acquire()
        yield lock.is_locked
    finally:
        lock.release()


@contextmanager
def output_folder(path: Path, is_ours: bool, kind: str) -> Iterator[None]:
    """Lock an --out folder, which must be new, empty, or hold `kind` as `is_ours` says.

    A new folder that is left empty is removed again.
    """
    existed = path.exists()
    if existed and not is_ours and (path.is_file() or any(path.glob("[!.]*"))):
        raise InputError(f"{path} exists and is not {kind}. Choose another --out.")
    held = False
    try:
        with folder_lock(path, wait=False) as held:
            if not held:
                raise InputError(
                    f"Another process is training into {path}. Wait for it, or choose another "
                    "--out."
                )
            for partial in list(path.rglob(f".*{PARTIAL_SUFFIX}")):  # Left by a killed process.
                remove(partial)
            yield
    finally:
        if held and not existed and {each.name for each in path.iterdir()} <= {LOCK}:
            remove(path)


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
