"""Two real processes on loopback, held to the result of one."""

import os
import socket
import subprocess
import sys
import time

import pytest
import torch
from safetensors.torch import load_file

from tests.support import MICRO, PAIRS, run, write_pairs, write_recipe

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback device")

# Without randomness inside a batch, sharing it out changes only the order of the sums.
NO_RANDOMNESS = {
    "dropout": 0,
    "name_swapping": 0,
    "word_swapping": 0,
    "placeholders": 0,
    "smrt_probability": 1,
    "smrt_paths": 1,
}
OPTIONS = ["--from", "es", "--to", "en", "--threads", "1"]
# A thread of gloo's that is alive while Python shuts down aborts the process, but only rarely.
NAMING_THREADS_AT_EXIT = """
import atexit, os, pathlib, time
from manyways.cli.main import main

@atexit.register
def name_threads():
    time.sleep(0.5)  # A thread that has ended stays listed for a moment.
    names = [path.read_text() for path in pathlib.Path("/proc/self/task").glob("*/comm")]
    os.write(2, f"Threads at exit: {names}\\n".encode())

main()
"""


def start_two(*arguments, cache):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    address = ["--master-addr", "127.0.0.1", "--master-port", str(port)]
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2", *address]
    return subprocess.Popen(
        [*torchrun, "--no-python", sys.executable, "-c", NAMING_THREADS_AT_EXIT, *arguments],
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo", "MANYWAYS_CACHE": str(cache)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    )


def wait_for(process):
    output, errors = process.communicate()
    threads = [line for line in errors.splitlines() if "Threads at exit" in line]
    assert threads, errors
    assert not any("gloo" in line for line in threads), errors
    return output, errors


def finish(process):
    output, errors = wait_for(process)
    assert process.returncode == 0, errors
    return output, errors


def weights(folder):
    return torch.cat([w.flatten() for w in load_file(folder / "weights.safetensors").values()])


@pytest.mark.parametrize("batch_tokens", [12, 4200], ids=["one pair a batch", "summed batches"])
def test_two_processes_sample_the_same_bank_and_learn_the_same_weights(
    paraphraser_folder, tmp_path, empty_cache, batch_tokens
):
    corpus = write_pairs(tmp_path / "pairs.tsv", PAIRS[: 12 if batch_tokens == 12 else 700])
    settings = MICRO | NO_RANDOMNESS | {"batch_tokens": batch_tokens, "optimiser": "muon"}
    recipe = write_recipe(tmp_path / "recipe.toml", settings)
    training = ["train", corpus, *OPTIONS, "--recipe", recipe, "--epochs", "2"]
    training += ["--paraphraser", paraphraser_folder]
    run(*training, "--out", tmp_path / "one")
    output, _ = finish(start_two(*training, "--out", tmp_path / "two", cache=tmp_path / "shared"))

    assert output.count("Validation, on") == 1
    (alone,), (shared,) = (
        empty_cache.rglob("positions.bin"),
        (tmp_path / "shared").rglob("positions.bin"),
    )
    assert shared.read_bytes() == alone.read_bytes()
    assert (weights(tmp_path / "two") - weights(tmp_path / "one")).abs().mean() < 1e-4


def test_two_processes_save_when_stopped_and_go_on_to_the_same_weights(small_corpus, tmp_path):
    recipe = write_recipe(tmp_path / "recipe.toml", MICRO | {"validate_every": 5, "patience": 99})
    training = ["train", small_corpus, *OPTIONS, "--recipe", recipe, "--epochs", "12"]
    finish(start_two(*training, "--out", tmp_path / "unbroken", cache=tmp_path))

    process = start_two(*training, "--out", tmp_path / "stopped", cache=tmp_path)
    while process.poll() is None and not (tmp_path / "stopped/runtime/model.bin").exists():
        time.sleep(0.01)
    process.terminate()
    assert "Run the same command to go on" in wait_for(process)[1]
    _, errors = finish(start_two(*training, "--out", tmp_path / "stopped", cache=tmp_path))
    assert "Going on from update" in errors
    assert torch.equal(weights(tmp_path / "stopped"), weights(tmp_path / "unbroken"))


def test_two_processes_start_from_a_parent_as_one_does(translator_folder, tmp_path):
    corpus = write_pairs(tmp_path / "pairs.tsv", [(s[::-1], t) for s, t in PAIRS[:100]])
    settings = NO_RANDOMNESS | {"piece_splitting": 0, "precision": "float32", "epochs": 2}
    training = ["train", corpus, *OPTIONS, "--parent", translator_folder]
    training += ["--recipe", write_recipe(tmp_path / "recipe.toml", settings)]
    run(*training, "--out", tmp_path / "one")
    finish(start_two(*training, "--out", tmp_path / "two", cache=tmp_path))
    assert (weights(tmp_path / "two") - weights(tmp_path / "one")).abs().mean() < 1e-4
