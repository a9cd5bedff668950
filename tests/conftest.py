import logging
import os
import random
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings

from tests.support import PAIRS, PHRASES, train_micro, write_pairs

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["MANYWAYS_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    os.environ["MANYWAYS_OPUS_API"] = "unset://only-the-tests-own-server-is-ever-asked"
    logging.getLogger("manyways").setLevel(logging.INFO)


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MANYWAYS_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def small_corpus(tmp_path_factory):
    return write_pairs(tmp_path_factory.mktemp("corpus") / "pairs.tsv", PAIRS[:150])


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory):
    """Parallel test processes share the models in it. A finished run is not trained again."""
    if kept := os.environ.get("MANYWAYS_TEST_MODELS"):  # Spares a developer their training.
        Path(kept).mkdir(parents=True, exist_ok=True)
        return Path(kept)
    root = tmp_path_factory.getbasetemp()
    return root.parent if "PYTEST_XDIST_WORKER" in os.environ else root


@pytest.fixture(scope="session")
def train_once(shared_folder):
    root = shared_folder

    def train(name, pairs, **options):
        with FileLock(root / f"{name}.lock"):
            corpus = write_pairs(root / f"{name}.tsv", pairs)
            return train_micro(corpus, root / name / "model", **options).model

    return train


@pytest.fixture(scope="session")
def translator_folder(train_once):
    return train_once("translator", PAIRS[:1200], epochs=12)


@pytest.fixture(scope="session")
def reverse_folder(train_once):
    chance = random.Random(0)
    pairs = [(chance.choice(phrase.english), phrase.spanish) for phrase in PHRASES[:1200]]
    return train_once("reverse", pairs, source_language="en", target_language="es", epochs=10)


@pytest.fixture(scope="session")
def paraphraser_folder(train_once):
    chance = random.Random(0)
    pairs = [chance.sample(phrase.english, 2) for phrase in PHRASES if len(phrase.english) > 1]
    return train_once("paraphraser", pairs, source_language="en", epochs=10)


@pytest.fixture(scope="session", params=["t5", "t5-untied", "bart", "marian", "m2m100", "nllb"])
def hugging_face_folder(request, tmp_path_factory):
    """A small random model of a real class, with a tokenizer of that class's kind."""
    from tests.hugging_face import write_random_model  # noqa: PLC0415 (slow to import)

    return write_random_model(request.param, tmp_path_factory.mktemp("hub") / request.param)
