"""Notices and progress, on stderr. Raise the level of the `manyways` logger to silence them."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

SECONDS_BETWEEN_LINES = 30


class _StderrHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time: a live display, or a notebook, replaces the stream.
        print(record.getMessage(), file=sys.stderr, flush=True)


log = logging.getLogger("manyways")
log.addHandler(_StderrHandler())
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
    if quiet and sys.stdout.isatty():
        yield lambda _fraction, _detail: None
        return
    started = last_line = time.monotonic()

    def describe(fraction: float | None, detail: str) -> str:
        if fraction is None or fraction <= already_done:
            return detail
        left = (time.monotonic() - started) * max(0, 1 - fraction) / (fraction - already_done)
        return f"{detail}, about {duration(left)} left"

    def show_line(fraction: float | None, detail: str) -> None:
        nonlocal last_line
        if time.monotonic() - last_line >= SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            share = "" if fraction is None else f"{min(fraction, 1):.0%}, "
            log.info("%s: %s%s", title, share, describe(fraction, detail))

    if not (sys.stderr.isatty() and log.isEnabledFor(logging.INFO)):
        yield show_line
        return

    from rich import console as rich_console  # noqa: PLC0415 (slow to import)
    from rich import progress as bars  # noqa: PLC0415

    columns = (title, bars.BarColumn(20), bars.TaskProgressColumn(), "{task.description}")
    console = rich_console.Console(stderr=True)
    with bars.Progress(*columns, console=console, transient=True, redirect_stdout=False) as display:
        task = display.add_task("", total=1, completed=0)
        yield lambda fraction, detail: display.update(
            task, completed=fraction, description=describe(fraction, detail)
        )
