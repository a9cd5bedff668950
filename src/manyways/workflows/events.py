"""A command's events, for a callback or as JSON Lines. docs/events.md describes them."""

import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TextIO

from manyways.errors import InputError
from manyways.machine import is_first_process
from manyways.progress import Listener, emit, listening
from manyways.storage import OWNER_ONLY, PathLike

FORMAT_VERSION = 1
STANDARD_OUTPUT = "-"
_BEGINNING = b'{"event": '


@contextmanager
def reporting(events: PathLike | Listener | None) -> Iterator[None]:
    """Send the events of the work inside to a callback, to the end of a file, or to `-`."""
    if events is None or not is_first_process():
        yield
        return
    began = time.monotonic()
    with ExitStack() as stack:
        send = events if callable(events) else _writer(events, stack)
        stack.enter_context(
            listening(lambda event: send(event | {"seconds": round(time.monotonic() - began, 1)}))
        )
        emit("started", format_version=FORMAT_VERSION)
        try:
            yield
        except KeyboardInterrupt:
            emit("interrupted")
            raise
        except Exception as error:
            emit("failed", message=str(error))
            raise


def _writer(name: PathLike, stack: ExitStack) -> Listener:
    file = sys.stdout if name == STANDARD_OUTPUT else stack.enter_context(_opened(Path(name)))
    return lambda event: print(json.dumps(event), file=file, flush=True)


def _opened(path: Path) -> TextIO:
    """Open a file to append events to. They quote the user's text, so a new one is private."""
    is_cut_off = False
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as earlier:
            if earlier.read(len(_BEGINNING)) != _BEGINNING:
                raise InputError(f"{path} holds something else than events. Choose another name.")
            earlier.seek(-1, os.SEEK_END)
            is_cut_off = earlier.read() != b"\n"
    descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, OWNER_ONLY)
    file = os.fdopen(descriptor, "a", encoding="utf-8")
    file.write("\n" * is_cut_off)
    return file
