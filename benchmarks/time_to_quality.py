"""Test BLEU after the same minutes of training, for Sockeye, Marian and manyways.

Each finished run is kept in the cache, so the benchmark can be stopped and started again.
"""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import manyways
from benchmarks import peers
from manyways.corpus.pairs import Corpus
from manyways.models.recipe import Recipe
from manyways.models.vocabulary import Vocabulary, learn_vocabulary
from manyways.storage import cache_folder, remove

# The peers get our network for this corpus, since a larger one would finish even fewer epochs.
RECIPE = Recipe(dropout=0.1, batch_tokens=1000, learning_rate=3e-3, warmup_updates=300)
VALIDATION_PAIRS = 200
# The peers translate slowly on a CPU, so all tools get the same random part of the test set.
TEST_PAIRS = 500


@dataclass(frozen=True)
class Job:
    data: Path
    folder: Path
    minutes: float
    threads: int

    def read(self, part: str) -> Corpus:
        return manyways.read_corpus(self.data / part, source_language="id", target_language="en")

    def test(self) -> Corpus:
        return self.read("test").sample(TEST_PAIRS)

    def write_pieces(self) -> Vocabulary:
        train, valid = self.read("train"), self.read("valid").sample(VALIDATION_PAIRS)
        vocabulary = learn_vocabulary([*train.sources, *train.targets], RECIPE.vocabulary_size)
        files = {
            "source": train.sources,
            "target": train.targets,
            "test": self.test().sources,
        }
        files |= {"valid-source": valid.sources, "valid-target": valid.targets}
        for name, texts in files.items():
            peers.write_pieces(self.folder / name, texts, vocabulary)
        return vocabulary

    def start(self, *command: str) -> subprocess.Popen[bytes]:
        with (self.folder / "log").open("ab") as log:
            environment = peers.environment(self.threads)
            return subprocess.Popen(
                command, cwd=self.folder, env=environment, stdout=log, stderr=log
            )

    def output(self, vocabulary: Vocabulary) -> list[str]:
        if not (self.folder / "output").exists():
            raise SystemExit(f"The run failed. See {self.folder / 'log'}.")
        lines = (self.folder / "output").read_text(encoding="utf-8").split("\n")[:-1]
        ids = vocabulary.ids
        return [vocabulary.decode(ids.get(piece, 0) for piece in line.split(" ")) for line in lines]


def sockeye(job: Job) -> tuple[float, list[str]]:
    vocabulary, python, began = job.write_pieces(), peers.sockeye_python(), time.monotonic()
    # Its schedule divides the rate by the square root of the update's number.
    rate = RECIPE.learning_rate * RECIPE.warmup_updates**0.5
    options = f"""
        --validation-source valid-source --validation-target valid-target --checkpoint-interval 100
        --max-seconds {60 * job.minutes:.0f} --learning-rate-scheduler-type inv-sqrt-decay
        --initial-learning-rate {rate} --learning-rate-warmup {RECIPE.warmup_updates}
        --optimizer-betas 0.9:0.98 --keep-last-params 1
        --transformer-positional-embedding-type learned
    """
    job.start(
        python, "-m", "sockeye.train", *peers.sockeye_options(RECIPE), *options.split()
    ).wait()
    seconds = time.monotonic() - began
    options = f"-m sockeye --use-cpu -i test -o output --beam-size {RECIPE.beam} --batch-size 32"
    job.start(python, "-m", "sockeye.translate", *options.split()).wait()
    return seconds, job.output(vocabulary)


def marian(job: Job) -> tuple[float, list[str]]:
    """It has no time limit, but saves when it is told to end."""
    vocabulary, program, began = job.write_pieces(), peers.marian_program(), time.monotonic()
    options = f"""
        --learn-rate {RECIPE.learning_rate} --lr-warmup {RECIPE.warmup_updates}
        --lr-decay-inv-sqrt {RECIPE.warmup_updates} --optimizer-params 0.9 0.98 1e-9
        --clip-norm 0 --disp-freq 100
    """
    training = job.start(program, *peers.marian_options(RECIPE, job.threads), *options.split())
    with suppress(subprocess.TimeoutExpired):
        training.wait(60 * job.minutes)
    training.terminate()
    training.wait()
    seconds = time.monotonic() - began
    options = f"""
        decode -m marian.npz -v joint.yml joint.yml -i test -o output --beam-size {RECIPE.beam}
        --normalize 1 --max-length-factor 2 --mini-batch 32 --maxi-batch 100 --maxi-batch-sort src
        --cpu-threads {job.threads} --quiet-translation
    """
    job.start(program, *options.split()).wait()
    return seconds, job.output(vocabulary)


def ours(job: Job) -> tuple[float, list[str]]:
    options = f"--from id --to en --out model --minutes {job.minutes} --threads {job.threads}"
    data, began = [str(job.data / "train"), "--valid", str(job.data / "valid")], time.monotonic()
    job.start(sys.executable, "-m", "manyways", "train", *data, *options.split()).wait()
    seconds = time.monotonic() - began
    translator = manyways.Translator(job.folder / "model", threads=job.threads)
    return seconds, translator.translate(job.test().sources)


TOOLS: dict[str, Callable[[Job], tuple[float, list[str]]]] = {
    "sockeye": sockeye,
    "marian": marian,
    "manyways": ours,
}


def measure(data: Path, threads: int, tool: str, minutes: float) -> float:
    folder = cache_folder() / "time-to-quality" / f"{tool}-{minutes:g}-minutes-{threads}-threads"
    job, result = Job(data.resolve(), folder, minutes, threads), folder / "result.json"
    if not result.exists():
        remove(folder)
        folder.mkdir(parents=True)
        result.write_text(json.dumps(TOOLS[tool](job)))
    seconds, translations = json.loads(result.read_text())
    (scores,) = manyways.score(list(job.test().targets), translations).systems
    print(
        f"{tool:9}{seconds / 60:5.1f} min {scores.bleu:5.1f} BLEU {scores.chrf:5.1f} chrF",
        flush=True,
    )
    return scores.bleu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of GlobalVoices id-en")
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--only", choices=TOOLS, help="run this tool, and no comparison")
    arguments = parser.parse_args()
    bleu_of, minutes = partial(measure, arguments.data, arguments.threads), arguments.minutes
    if arguments.only:
        bleu_of(arguments.only, minutes)
        return
    best_peer = max(bleu_of("sockeye", minutes), bleu_of("marian", minutes))
    # Our schedule fits itself to the budget, so each shorter time is a run of its own.
    shares = (0.1, 0.2, 0.3, 0.5, 1)
    enough = next(
        (share for share in shares if bleu_of("manyways", minutes * share) > best_peer), None
    )
    if enough is None:
        print("manyways does not pass the best peer.")
    elif enough < 1:
        bleu_of("manyways", minutes)
        print(f"manyways passes the best peer with {enough:.0%} of its time.")


if __name__ == "__main__":
    main()
