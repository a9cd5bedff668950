import re

import pytest
import typer
from typer.testing import CliRunner

from manyways.cli.main import app


def commands_under(command, *words):
    yield pytest.param(words, command, id=" ".join(words) or "manyways")
    for name, own in getattr(command, "commands", {}).items():
        yield from commands_under(own, *words, name)


def help_of(*words):
    done = CliRunner().invoke(app, [*words, "--help"], env={"COLUMNS": "80"})
    assert done.exit_code == 0
    return done.stdout


@pytest.mark.parametrize(("words", "command"), list(commands_under(typer.main.get_command(app))))
def test_help_explains_every_option_without_pythons_types(words, command):
    text = help_of(*words)
    assert not re.search(r"<(bool|str|int|float|list|path)|\[x[<>]|list\[|[{}]|None", text)
    assert max(map(len, text.splitlines())) <= 80
    for parameter in command.params:
        assert " ".join(parameter.help.split()) in " ".join(text.split())
        assert all(name in text for name in parameter.opts if name.startswith("-"))


def test_help_names_values_choices_and_defaults():
    text = " ".join(help_of("serve").split())
    assert "serve [MODEL...] [OPTIONS]" in text
    assert "--port N 0 takes any free port. Default: 5000." in text
    assert "One of: auto, cpu, cuda, mps. Default: cpu." in text
    assert "--json Print JSON." in " ".join(help_of("score").split())
