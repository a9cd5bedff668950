"""What a command tells while it works: notices and progress on stderr, and events for programs.

Raise the level of the `manyways` logger to silence stderr. docs/events.md lists the events.
"""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

SECONDS_BETWEEN_LINES = 30
SECONDS_BETWEEN_EVENTS = 1

Event = dict[str, Any]
Listener = Callable[[Event], None]
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def emit(event: str, **fields: Any) -> None:
    """Hand an event to whoever listens. Its fields must be JSON values."""
    if listener := _listener.get():
        listener({"event": event, **fields})


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Pass the events of this thread to `listener`."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


class _NoticeHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time: a live display, or a notebook, replaces the stream.
        print(record.getMessage(), file=sys.stderr, flush=True)
        if (text := record.getMessage().strip()) and not hasattr(record, "is_progress"):
            emit("notice", level=record.levelname.lower(), text=text)


log = logging.getLogger("manyways")
log.addHandler(_NoticeHandler())
log.setLevel(log.level or logging.INFO)
log.propagate = False

Show = Callable[[float | None, str], None]


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    if seconds < 90 * 60:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} h"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@contextmanager
def progress(title: str, already_done: float = 0.0, quiet: bool = False) -> Iterator[Show]:
    """Yield `show(fraction, detail)`: a live bar on a terminal, an occasional line elsewhere.

    The fraction is None while the end is unknown. With `quiet`, results that go to a terminal are
    progress enough.
    """
    started, last_event = time.monotonic(), float("-inf")

    def show(fraction: float | None, detail: str) -> None:
        nonlocal last_event
        now, left = time.monotonic(), None
        if fraction is not None:
            fraction = min(float(fraction), 1.0)
            if fraction > already_done:
                left = round((now - started) * (1 - fraction) / (fraction - already_done), 1)
        if now - last_event >= SECONDS_BETWEEN_EVENTS or fraction == 1:
            last_event = now
            emit("progress", task=title, fraction=fraction, seconds_left=left, detail=detail)
        display(fraction, detail if left is None else f"{detail}, about {duration(left)} left")

    with _display(title, quiet) as display:
        yield show


@contextmanager
def _display(title: str, quiet: bool) -> Iterator[Show]:
    last_line = time.monotonic()

    def show_line(fraction: float | None, text: str) -> None:
        nonlocal last_line
        if time.monotonic() - last_line >= SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            share = "" if fraction is None else f"{fraction:.0%}, "
            log.info("%s: %s%s", title, share, text, extra={"is_progress": True})

    if quiet and sys.stdout.isatty():
        yield lambda _fraction, _text: None
    elif not (sys.stderr.isatty() and log.isEnabledFor(logging.INFO)):
        yield show_line
    else:
        from rich import console as rich_console  # noqa: PLC0415 (slow to import)
        from rich import progress as bars  # noqa: PLC0415

        columns = (title, bars.BarColumn(20), bars.TaskProgressColumn(), "{task.description}")
        console = rich_console.Console(stderr=True)
        with bars.Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
            task = bar.add_task("", total=1, completed=0)
            yield lambda fraction, text: bar.update(task, completed=fraction, description=text)
