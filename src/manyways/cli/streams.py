"""Standard input and output, or the files named in their place."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from manyways.corpus.lines import TextFile
from manyways.errors import InputError
from manyways.storage import replacing


def input_file(name: str, encoding: str | None) -> TextFile:
    return TextFile(None if name == "-" else Path(name), encoding)


@contextmanager
def line_writer(name: str | None, *sources: TextFile) -> Iterator[Callable[[Iterable[str]], None]]:
    """A file takes its place only when complete, so a failed run leaves an earlier one alone."""
    with ExitStack() as stack:
        stream = sys.stdout
        if name not in (None, "-", "/dev/stdout"):
            path = Path(str(name))
            if any(_is_the_input(path, source) for source in sources):
                raise InputError(
                    f"Writing to {name} would overwrite the input. Choose another file."
                )
            if path.is_file() or not path.exists():
                path = stack.enter_context(replacing(path.resolve()))
            stream = stack.enter_context(path.open("w", encoding="utf-8", newline="\n"))

        def write(lines: Iterable[str]) -> None:
            stream.writelines(f"{line}\n" for line in lines)
            stream.flush()

        yield write


def _is_the_input(path: Path, source: TextFile) -> bool:
    try:
        read = source.path.stat() if source.path else os.fstat(sys.stdin.fileno())
        return path.is_file() and os.path.samestat(path.stat(), read)
    except OSError:
        return False
