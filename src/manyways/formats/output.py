"""Standard output, or the file named in its place."""

import gzip
import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from manyways.errors import InputError
from manyways.formats.lines import TextFile
from manyways.storage import replacing

# A model folder's own files end so. Translations may be kept beside them.
_MODEL_FILES = (
    ".json",
    ".md",
    ".svg",
    ".model",
    ".spm",
    ".trimmed",
    ".safetensors",
    ".bin",
    ".tsv.gz",
    "vmap.txt",
)


@contextmanager
def output_stream(name: str | None, *sources: TextFile) -> Iterator[BinaryIO]:
    """Open the output. A file takes its place only when whole, and is as private as its sources."""
    if name in (None, "-", "/dev/stdout"):
        sys.stdout.flush()
        yield sys.stdout.buffer
        return
    path = Path(str(name))
    check_is_no_input(str(name), *sources)
    with ExitStack() as stack:
        if path.is_file() or not path.exists():
            path = stack.enter_context(replacing(path.resolve(), most_mode(sources)))
        stream: Any = stack.enter_context(path.open("wb"))
        if str(name).lower().endswith(".gz"):
            stream = stack.enter_context(gzip.GzipFile("", "wb", 6, stream, mtime=0))
        yield stream


def most_mode(sources: Iterable[TextFile]) -> int:
    """The widest permissions that show text to nobody who cannot read all of its sources."""
    mode = 0o777
    for status in filter(None, (source.status for source in sources)):
        for reading, all_rights in ((stat.S_IRGRP, stat.S_IRWXG), (stat.S_IROTH, stat.S_IRWXO)):
            if stat.S_ISREG(status.st_mode) and not status.st_mode & reading:
                mode &= ~all_rights
    return mode


def _check_is_no_model_file(path: Path) -> None:
    if not (path.is_file() and path.resolve().name.endswith(_MODEL_FILES)):
        return
    for folder in path.resolve().parents[:2]:
        is_ours = (folder / "model.json").exists() and (
            (folder / "runtime").is_dir() or (folder / "weights.safetensors").exists()
        )
        if is_ours or all(
            (folder / name).exists() for name in ("config.json", "tokenizer_config.json")
        ):
            raise InputError(
                f"Writing to {path} would damage the model {folder}. Choose another file."
            )


@contextmanager
def line_writer(name: str | None, *sources: TextFile) -> Iterator[Callable[[Iterable[str]], None]]:
    with output_stream(name, *sources) as stream:
        yield partial(write_lines, stream)


def write_lines(stream: BinaryIO, lines: Iterable[str]) -> None:
    stream.writelines(f"{line}\n".encode(errors="backslashreplace") for line in lines)
    stream.flush()


def check_is_no_input(name: str, *sources: TextFile) -> None:
    """Refuse to write over one of these files, or over a file of any model."""
    _check_is_no_model_file(Path(name))
    if any(_is_the_input(Path(name), source) for source in sources):
        raise InputError(f"Writing to {name} would overwrite the input. Choose another file.")


def _is_the_input(path: Path, source: TextFile) -> bool:
    read = source.status
    return read is not None and path.is_file() and os.path.samestat(path.stat(), read)


def tsv_lines(pairs: Iterable[tuple[str, str]]) -> Iterator[str]:
    """A line for each pair of clean texts, without its end."""
    return map("\t".join, pairs)


def tsv_bytes(pairs: Iterable[tuple[str, str]]) -> bytes:
    return "".join(f"{line}\n" for line in tsv_lines(pairs)).encode()
