"""Small real models and corpora that many tests share."""

import json
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import pytest

import manyways
from manyways.workflows.phrasebook import phrasebook

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
needs_real_data = pytest.mark.skipif(
    not SHARED_DATA.is_dir(), reason="the real corpora are not at ../shared/data"
)

PHRASES = phrasebook()
PAIRS = [(phrase.spanish, phrase.english[0]) for phrase in PHRASES]
UNSEEN = PAIRS[-100:]
MICRO = {
    "width": 48,
    "feed_forward_width": 96,
    "heads": 2,
    "encoder_layers": 1,
    "decoder_layers": 2,
    "batch_tokens": 400,
    "precision": "float32",
}
COMMAND = [sys.executable, "-m", "manyways"]


def write_pairs(path, pairs):
    path.write_text("".join(f"{source}\t{target}\n" for source, target in pairs), encoding="utf-8")
    return path


def write_recipe(path, settings):
    lines = (f"{key} = {json.dumps(value)}" for key, value in settings.items())
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


def train_micro(corpus, out, *, recipe=None, **options):
    usual = {"source_language": "es", "target_language": "en", "epochs": 1, "threads": 1}
    return manyways.train(corpus, out=out, recipe=MICRO | (recipe or {}), **usual | options)


def run(*arguments, stdin=b"", **options):
    command = [*COMMAND, *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, check=False, **options)
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert "Traceback" not in done.stderr
    return done


@contextmanager
def serving(*arguments, command=COMMAND):
    """A real server on a free port of the loopback interface: its process and its URL."""
    full = [*command, "serve", *map(str, arguments), "--port", "0", "--threads", "1"]
    with subprocess.Popen(full, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            yield process, process.stdout.readline().strip()
        finally:
            process.terminate()


def interrupt_call(patch, name, fatal_call):
    original, calls = resolve_name(name), iter(range(1, 10**6))

    def interrupted(*arguments):
        if next(calls) == fatal_call:
            raise KeyboardInterrupt
        return original(*arguments)

    patch.setattr(name, interrupted)


def dense(targets, pieces):
    """`Targets` written out as one full row for each position."""
    rows = np.full((len(targets), pieces), targets.uniform / pieces)
    if targets.pieces is None:
        return rows + targets.mass.numpy()
    positions = np.arange(len(targets))[:, None]
    np.add.at(rows, (positions, targets.pieces.numpy()), targets.mass.numpy())
    return rows
