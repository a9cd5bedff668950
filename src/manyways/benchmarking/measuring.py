"""Running a command on some cores, and watching what it and its children use."""

import os
import queue
import re
import subprocess
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from manyways.errors import InputError
from manyways.translation.runtime import DECODE_REPEATS

POLLING_SECONDS = 0.2


class ResourceUsage(NamedTuple):
    wall_seconds: float
    cpu_seconds: float
    peak_bytes: int


@dataclass(frozen=True)
class Command:
    name: str
    arguments: Sequence[str]
    threads: int

    @contextmanager
    def started(self, **streams: Any) -> Iterator[subprocess.Popen[bytes]]:
        environment = os.environ | {"OMP_NUM_THREADS": str(self.threads), DECODE_REPEATS: "1"}
        try:
            with _on_cores(self.threads):
                process = subprocess.Popen(self.arguments, env=environment, **streams)
        except OSError as error:
            raise InputError(
                f"Cannot start {self.name}: {self.arguments[0]}: {error.strerror}. Check its path."
            ) from None
        try:
            yield process
        finally:
            if process.poll() is None:
                for member in _tree(process.pid):
                    with suppress(psutil.Error):
                        member.kill()
            process.wait()

    def run(self, source: Path, output: Path) -> ResourceUsage:
        log, peak, cpu = output.with_suffix(".log"), 0, {}
        before, began = os.times(), time.perf_counter()
        with (
            source.open("rb") as stdin,
            output.open("wb") as stdout,
            log.open("wb") as stderr,
            self.started(stdin=stdin, stdout=stdout, stderr=stderr) as process,
        ):
            while process.returncode is None:
                resident = 0
                for member in _tree(process.pid):
                    with suppress(psutil.Error):
                        resident += member.memory_info().rss
                        peak = max(peak, resident, _own_peak(member))
                        cpu[member.pid] = sum(member.cpu_times()[:2])
                with suppress(subprocess.TimeoutExpired):
                    process.wait(POLLING_SECONDS)
            wall = time.perf_counter() - began
        if process.returncode:
            said = log.read_bytes()[-1000:].decode(errors="replace").strip()
            raise InputError(
                f"{self.name} ended with status {process.returncode}. It said:\n{said}"
            )
        # The system's count is exact, but Windows keeps none.
        counted = sum(os.times()[2:4]) - sum(before[2:4])
        return ResourceUsage(wall, max(counted, sum(cpu.values())), peak)

    def answer_times(self, sentences: Sequence[str], timeout: float) -> list[float]:
        """Send the sentences one by one, and time each answer. The first includes the start."""
        times: list[float] = []
        answers: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        began = time.perf_counter()
        with self.started(**pipes) as process, suppress(queue.Empty, OSError):
            stdin, stdout = process.stdin, process.stdout or ()

            def read() -> None:
                for line in stdout:
                    answers.put(line)

            threading.Thread(target=read, daemon=True).start()
            for sentence in sentences if stdin else ():
                os.write(stdin.fileno(), f"{sentence}\n".encode())  # type: ignore[union-attr]
                answers.get(timeout=timeout)
                times.append(time.perf_counter() - began)
                began = time.perf_counter()
        return times


@contextmanager
def _on_cores(count: int) -> Iterator[None]:
    """Bind the children that start here to `count` cores, except on macOS, which cannot."""
    own = psutil.Process()
    if not hasattr(own, "cpu_affinity"):
        yield
        return
    allowed = own.cpu_affinity() or []
    own.cpu_affinity(allowed[-count:])
    try:
        yield
    finally:
        own.cpu_affinity(allowed)


def _tree(pid: int) -> list[psutil.Process]:
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        return [root, *root.children(recursive=True)]
    return []


def _own_peak(process: psutil.Process) -> int:
    """Its peak memory as Linux records it, which may have fallen between two polls."""
    with suppress(OSError):
        status = Path(f"/proc/{process.pid}/status").read_text()
        if found := re.search(r"VmHWM:\s*(\d+) kB", status):
            return 1024 * int(found[1])
    return 0
