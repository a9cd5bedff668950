import pytest
from filelock import FileLock

from tests.answers.phrase_sets import SETS, train_answers, write_sets


@pytest.fixture(scope="session")
def answer_model(shared_folder):
    with FileLock(shared_folder / "answers.lock"):
        gold = write_sets(shared_folder / "answers.txt", SETS[:150])
        return train_answers(gold, shared_folder / "answers", epochs=12).model
