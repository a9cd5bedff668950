from inspect import signature

import pytest

import manyways
from manyways.cli import answers, efficiency, summaries


@pytest.mark.parametrize(
    ("command", "function"),
    [
        (answers.train, "train_answers"),
        (summaries.train, "train_summaries"),
        (summaries.extractor, "train_extractor"),
        (efficiency.distill, "distill"),
    ],
)
def test_a_command_that_forwards_its_options_has_its_functions_names_and_defaults(
    command, function
):
    def defaults(each):
        parameters = signature(each).parameters.values()
        return {p.name: None if p.default == () else p.default for p in parameters}

    assert defaults(command) == defaults(getattr(manyways, function))
