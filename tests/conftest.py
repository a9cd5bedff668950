import logging
import os
import random

import pytest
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
    logging.getLogger("manyways").setLevel(logging.INFO)


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MANYWAYS_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def small_corpus(tmp_path_factory):
    return write_pairs(tmp_path_factory.mktemp("corpus") / "pairs.tsv", PAIRS[:150])


@pytest.fixture(scope="session")
def translator_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("translator")
    corpus = write_pairs(folder / "pairs.tsv", PAIRS[:1200])
    return train_micro(corpus, folder / "model", epochs=12).model


@pytest.fixture(scope="session")
def paraphraser_folder(tmp_path_factory):
    folder, chance = tmp_path_factory.mktemp("paraphraser"), random.Random(0)
    pairs = [chance.sample(phrase.english, 2) for phrase in PHRASES if len(phrase.english) > 1]
    corpus = write_pairs(folder / "pairs.tsv", pairs)
    return train_micro(corpus, folder / "model", source_language="en", epochs=10).model


@pytest.fixture(scope="session", params=["t5", "t5-untied", "bart"])
def hugging_face_folder(request, tmp_path_factory):
    """A small random model of a real class, with a tokenizer of that class's kind."""
    from tests.hugging_face import write_random_model  # noqa: PLC0415 (slow to import)

    return write_random_model(request.param, tmp_path_factory.mktemp(request.param))
