"""Real processes, stopped by real signals and real write failures."""

import shutil
import signal
import subprocess
import sys
import time

import pytest

from manyways import Translator
from tests.support import COMMAND, MICRO, UNSEEN, run, write_recipe

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


@pytest.fixture(scope="module")
def training(small_corpus, tmp_path_factory):
    settings = MICRO | {"validate_every": 7, "patience": 99, "batch_tokens": 200}
    recipe = write_recipe(tmp_path_factory.mktemp("recipe") / "micro.toml", settings)
    options = ["--from", "es", "--to", "en", "--epochs", "8", "--threads", "1"]
    return ["train", small_corpus, *options, "--recipe", recipe]


@pytest.fixture(scope="module")
def unbroken_weights(training, tmp_path_factory):
    out = tmp_path_factory.mktemp("unbroken")
    assert run(*training, "--out", out).returncode == 0
    return (out / "weights.safetensors").read_bytes()


def start_and_wait_for_a_model(arguments, out, inside=None):
    process = subprocess.Popen(
        [*COMMAND, *arguments, "--out", out], stderr=subprocess.PIPE, text=True
    )
    while not ((inside or out) / "runtime" / "model.bin").exists():
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.01)
    return process


def resumed_weights(arguments, out):
    done = run(*arguments, "--out", out)
    assert done.returncode == 0
    assert "Going on from update" in done.stderr
    assert not list(out.rglob("*.partial"))
    return (out / "weights.safetensors").read_bytes()


@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGTERM", 130), ("SIGKILL", -9)])
def test_a_stopped_run_goes_on_to_the_same_weights(
    training, unbroken_weights, tmp_path, name, status
):
    training = [*training, "--overwrite"] if name == "SIGTERM" else training
    process = start_and_wait_for_a_model(training, tmp_path)
    time.sleep(0.1)
    process.send_signal(getattr(signal, name))
    _, errors = process.communicate()
    assert process.returncode == status
    assert name == "SIGKILL" or "Run the same command to go on" in errors
    assert Translator(tmp_path).translate("hola")
    assert resumed_weights(training, tmp_path) == unbroken_weights


def test_a_killed_overwrite_leaves_the_old_model_and_goes_on(
    training, unbroken_weights, translator_folder, tmp_path
):
    out, training = (
        shutil.copytree(translator_folder, tmp_path / "model"),
        [*training, "--overwrite"],
    )
    process = start_and_wait_for_a_model(training, out, out / ".training")
    process.kill()
    process.communicate()
    assert Translator(out).translate(UNSEEN[0][0]) == UNSEEN[0][1]
    assert resumed_weights(training, out) == unbroken_weights


@pytest.mark.parametrize("mode", ["bank", "exact"])
def test_an_smrt_run_goes_on_to_the_same_weights(training, paraphraser_folder, tmp_path, mode):
    arguments = [*training, "--paraphraser", paraphraser_folder, "--smrt", mode]
    run(*arguments, "--out", tmp_path / "unbroken")
    process = start_and_wait_for_a_model(arguments, tmp_path / "stopped")
    process.terminate()
    process.communicate()
    expected = (tmp_path / "unbroken" / "weights.safetensors").read_bytes()
    assert resumed_weights(arguments, tmp_path / "stopped") == expected


def test_a_second_process_and_a_full_disk_harm_nothing(training, unbroken_weights, tmp_path):
    import resource  # noqa: PLC0415 (not on Windows)

    process = start_and_wait_for_a_model(training, tmp_path)
    process.send_signal(signal.SIGSTOP)
    second = run(*training, "--out", tmp_path, "--overwrite")
    process.kill()
    process.communicate()
    assert second.returncode == 1
    assert "Another process is training" in second.stderr

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    full = run(*training, "--out", tmp_path, preexec_fn=fill_disk)
    assert full.returncode == 1
    assert "free space" in full.stderr
    assert Translator(tmp_path).translate("hola")
    assert resumed_weights(training, tmp_path) == unbroken_weights
