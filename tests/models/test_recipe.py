import re
from pathlib import Path

import pytest

from manyways import InputError
from manyways.models.recipe import Recipe, make_recipe, read_settings


def test_all_problems_are_reported_with_their_lines(tmp_path):
    path = tmp_path / "recipe.toml"
    path.write_text("epochs = 3\ndropuot = 0.1\nlabel_smoothing = 1.5\n")
    with pytest.raises(InputError) as failure:
        read_settings(path)
    assert "line 2: 'dropuot' is not a recipe key. Did you mean 'dropout'?" in str(failure.value)
    assert "line 3: label_smoothing = 1.5 is not allowed" in str(failure.value)


def test_a_recipe_saved_on_windows_is_read(tmp_path):
    (tmp_path / "recipe.toml").write_bytes("epochs = 3\r\ndropout = 0\r\n".encode("utf-16"))
    assert read_settings(tmp_path / "recipe.toml") == {"epochs": 3, "dropout": 0}


@pytest.mark.parametrize(
    "settings",
    [{"minutes": 0}, {"minutes": float("nan")}, {"epochs": "3"}, {"width": 100, "heads": 3}],
)
def test_impossible_values_are_refused(settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        make_recipe(settings)


def test_the_manual_lists_exactly_the_recipe_keys():
    manual = (Path(__file__).parents[2] / "docs" / "recipe.md").read_text(encoding="utf-8")
    first_cells = "".join(re.findall(r"^\| (`[^|]+)\|", manual, re.MULTILINE))
    assert set(re.findall(r"`(\w+)`", first_cells)) == set(Recipe.model_fields)
