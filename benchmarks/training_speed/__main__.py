"""Time each tool in turn, and print our ratio to the fastest peer at 1 thread on the last line."""

import argparse
import subprocess
import tempfile
import time
from collections import deque
from dataclasses import replace
from pathlib import Path

import torch

from benchmarks import peers
from benchmarks.training_speed import tools
from benchmarks.training_speed.workload import RECIPE, Workload
from manyways.training.hardware import Hardware

# Long enough for each tool's memory to stop growing.
WARMUP_UPDATES = 8


def measure(tool: tools.Tool, folder: Path, threads: int, updates: int) -> tuple[float, float]:
    """Real target tokens a second and in an update, by our clock, once the tool has warmed up."""
    times, tokens, last_lines = [], [], deque[str](maxlen=20)
    with subprocess.Popen(
        tool.command,
        cwd=folder,
        env=peers.environment(threads),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    ) as process:
        for line in process.stdout or ():
            last_lines.append(line)
            if found := tool.tokens.search(line):
                times.append(time.perf_counter())
                tokens.append(int(found[1].replace(",", "")))
            if len(times) == WARMUP_UPDATES + updates:
                break
        process.kill()
    if len(times) < WARMUP_UPDATES + updates:
        raise SystemExit(f"{tool.name} stopped early:\n{''.join(last_lines)}")
    timed = sum(tokens[WARMUP_UPDATES:])
    return timed / (times[-1] - times[WARMUP_UPDATES - 1]), timed / updates


def matrix_operations_per_second(hardware: Hardware) -> float:
    """The best of several tries at the workload's largest product, in the type that we train in."""
    dtype = torch.bfloat16 if hardware.has_bfloat16 else torch.float32
    states = torch.randn(2048, RECIPE.width, dtype=dtype)
    weight = torch.randn(RECIPE.feed_forward_width, RECIPE.width, dtype=dtype)
    seconds = []
    # On one thread, since so short a product says little of several.
    with replace(hardware, threads=1).in_use():
        for _ in range(200):
            began = time.perf_counter()
            torch.nn.functional.linear(states, weight)
            seconds.append(time.perf_counter() - began)
    return hardware.threads * 2 * states.numel() * len(weight) / min(seconds)


def compare(work: Workload, threads: int, updates: int) -> float:
    hardware = Hardware.choose("cpu", threads)
    print(f"\n{hardware}; manyways in {'bfloat16' if hardware.has_bfloat16 else 'float32'}")
    speeds = []
    for prepare in (tools.manyways, tools.sockeye, tools.marian):
        with tempfile.TemporaryDirectory() as name:
            work.write_pieces(Path(name))
            tool = prepare(work, Path(name), threads)
            speed, batch = measure(tool, Path(name), threads, updates)
        speeds.append(speed)
        ratio = f"; manyways is {speeds[0] / speed:.2f} times as fast" if speeds[1:] else ""
        print(f"  {tool.name:9}{speed:7,.0f} tokens/s, {batch:,.0f} an update{ratio}", flush=True)
    peak = matrix_operations_per_second(hardware)
    limit = peak / work.operations_per_target_token()
    print(f"  Matrix products run at {peak / 1e9:.0f} GFLOPS, which allows {limit:,.0f} tokens/s.")
    print(f"  manyways reaches {speeds[0] / limit:.0%} of that.")
    return speeds[0] / max(speeds[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the prefix of GlobalVoices sw-en's training set")
    parser.add_argument("--updates", type=int, default=20, help="how many to time for each tool")
    arguments = parser.parse_args()
    print(torch.cpu.get_capabilities()["cpu_name"])
    work = Workload.read(arguments.corpus)
    at_one_thread, _ = (compare(work, threads, arguments.updates) for threads in (1, 2))
    print(f"\n{at_one_thread:.2f}")


main()
