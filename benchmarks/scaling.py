"""Start-up time, time for an epoch and peak memory, as a corpus grows.

The corpus is a real one, repeated with a number on both sides to keep the pairs distinct. The
network is as small as can be, so that what depends on the corpus is not hidden behind it.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

import manyways
from manyways.models.folder import ModelFolder

RECIPE = """
size = "tiny"
width = 16
feed_forward_width = 16
heads = 1
encoder_layers = 1
decoder_layers = 1
vocabulary_size = 1000
batch_tokens = 4000
"""


def measure(pairs: list[tuple[str, str]], language: str, size: int, folder: Path) -> None:
    with (folder / "pairs.tsv").open("w", encoding="utf-8") as file:
        for number, (source, target) in enumerate(islice(cycle(pairs), size)):
            copy = number // len(pairs)
            print(f"{source} {copy}\t{target} {copy}", file=file)
    (folder / "recipe.toml").write_text(RECIPE)
    options = f"pairs.tsv --from {language} --to en --out model --recipe recipe.toml --epochs 1"
    command = [sys.executable, "-m", "manyways", "train", *options.split(), "--threads", "1"]
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, _, usage = os.wait4(process.pid, 0)
    outcome = ModelFolder(folder / "model").manifest.outcome
    if outcome is None:
        raise SystemExit("Training did not finish.")
    epoch = outcome.stage_seconds["training"]
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(
        f"{size:>10,} pairs: start-up and report {outcome.seconds - epoch:4.0f} s, "
        f"epoch {epoch:4.0f} s, peak memory {megabytes:,.0f} MB",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("language", help="the source language; the target is English")
    parser.add_argument("--pairs", type=int, nargs="+", default=[100_000, 1_000_000])
    arguments = parser.parse_args()
    languages = {"source_language": arguments.language, "target_language": "en"}
    pairs = list(manyways.read_corpus(arguments.corpus, **languages))
    for size in arguments.pairs:
        with tempfile.TemporaryDirectory() as folder:
            measure(pairs, arguments.language, size, Path(folder))


main()
