"""Standard output, or the file named in its place."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

from manyways.errors import InputError
from manyways.formats.lines import TextFile
from manyways.storage import replacing


@contextmanager
def output_stream(name: str | None, *sources: TextFile) -> Iterator[BinaryIO]:
    """Open the output. A file takes its place only when whole, so a failed run spoils none."""
    if name in (None, "-", "/dev/stdout"):
        sys.stdout.flush()
        yield sys.stdout.buffer
        return
    path = Path(str(name))
    check_is_no_input(str(name), *sources)
    with ExitStack() as stack:
        if path.is_file() or not path.exists():
            path = stack.enter_context(replacing(path.resolve()))
        yield stack.enter_context(path.open("wb"))


@contextmanager
def line_writer(name: str | None, *sources: TextFile) -> Iterator[Callable[[Iterable[str]], None]]:
    with output_stream(name, *sources) as stream:

        def write(lines: Iterable[str]) -> None:
            stream.writelines(f"{line}\n".encode(errors="backslashreplace") for line in lines)
            stream.flush()

        yield write


def check_is_no_input(name: str, *sources: TextFile) -> None:
    if any(_is_the_input(Path(name), source) for source in sources):
        raise InputError(f"Writing to {name} would overwrite the input. Choose another file.")


def _is_the_input(path: Path, source: TextFile) -> bool:
    try:
        read = source.path.stat() if source.path else os.fstat(sys.stdin.fileno())
        return path.is_file() and os.path.samestat(path.stat(), read)
    except OSError:
        return False


def tsv_lines(pairs: Iterable[tuple[str, str]]) -> Iterator[str]:
    """A line for each pair of clean texts, without its end."""
    return map("\t".join, pairs)


def tsv_bytes(pairs: Iterable[tuple[str, str]]) -> bytes:
    return "".join(f"{line}\n" for line in tsv_lines(pairs)).encode()
