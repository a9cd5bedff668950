"""How to start each tool on the workload."""

import json
import re
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks import peers
from benchmarks.training_speed.workload import RECIPE, Workload

HERE = Path(__file__).parent
_COUNTED = re.compile(r"^tokens (\d+)")


@dataclass(frozen=True)
class Tool:
    """`tokens` finds the real target tokens in the line that the tool prints for each update."""

    name: str
    command: list[str]
    tokens: re.Pattern[str]


def manyways(work: Workload, folder: Path, threads: int) -> Tool:
    sources, targets = work.token_counts()
    # Our batch size counts each pair's longer side.
    batch_tokens = RECIPE.batch_tokens * np.maximum(sources, targets).sum() / targets.sum()
    settings = RECIPE.model_dump(exclude_unset=True) | {"batch_tokens": round(batch_tokens)}
    lines = (f"{key} = {json.dumps(value)}\n" for key, value in settings.items())
    (folder / "recipe.toml").write_text("".join(lines))
    (folder / "pairs.tsv").write_text("".join(f"{s}\t{t}\n" for s, t in work.corpus), "utf-8")
    options = f"pairs.tsv --from sw --to en --out ours --recipe recipe.toml --threads {threads}"
    driver = [sys.executable, str(HERE / "drive_manyways.py")]
    return Tool("manyways", [*driver, "train", *options.split(), "--device", "cpu"], _COUNTED)


def sockeye(work: Workload, folder: Path, threads: int) -> Tool:
    options = "--validation-source source --validation-target target"
    options += " --max-updates 1000 --checkpoint-interval 1000"
    options += " --bucket-width 1 --label-smoothing-impl torch"  # The fastest of those tried.
    driver = [peers.sockeye_python(), str(HERE / "drive_sockeye.py")]
    return Tool("Sockeye", [*driver, *peers.sockeye_options(RECIPE), *options.split()], _COUNTED)


def marian(work: Workload, folder: Path, threads: int) -> Tool:
    options = ["--disp-freq", "1", "--disp-label-counts", "--after-batches", "1000"]
    command = [peers.marian_program(), *peers.marian_options(RECIPE, threads), *options]
    return Tool("Marian", command, re.compile(r"Cost \S+ \* ([\d,]+)"))
