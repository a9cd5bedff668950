"""The `planner` part of a model folder."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from safetensors import SafetensorError
from safetensors.torch import load, save

from manyways.errors import InputError
from manyways.models.folder import ModelFolder
from manyways.storage import OWNER_ONLY, check_format_version, write_file
from manyways.summaries.checking import Checker
from manyways.summaries.expectations import Expectation
from manyways.summaries.facts import Measures
from manyways.summaries.filling import Filler
from manyways.summaries.material import Rejected
from manyways.summaries.patterns import Pattern
from manyways.summaries.planner import Fields, Planner
from manyways.summaries.skeletons import Marks

ROLE = "planner"
FORMAT_VERSION = 2
_SETTINGS, _WEIGHTS, _REJECTED = "planner.json", "weights.safetensors", "rejected.txt"


class Settings(BaseModel):
    """What `planner.json` holds. `words` is the mean length of the training summaries.

    A text is given the `usual_leads` where that can be done, and is flagged if it falls short of
    the `expectations`.
    """

    format_version: int = FORMAT_VERSION
    words: int
    beam: int = 4
    fields: Fields
    measures: Measures
    marks: Marks
    checker: Checker
    filler: Filler
    patterns: list[Pattern] = []
    expectations: list[Expectation] = []
    usual_leads: list[Expectation] = []


def rejected_file(folder: ModelFolder) -> Path:
    return folder.path / ROLE / _REJECTED


def write_part(
    folder: ModelFolder, settings: Settings, planner: Planner, rejected: Iterable[Rejected]
) -> None:
    path = folder.path / ROLE
    path.mkdir(exist_ok=True)
    write_file(path / _WEIGHTS, save(planner.state_dict()))
    # These two quote the user's text.
    write_file(path / _SETTINGS, settings.model_dump_json(), OWNER_ONLY)
    write_file(rejected_file(folder), "".join(f"{each}\n" for each in rejected), OWNER_ONLY)
    folder.add_part(ROLE)


def read_part(folder: ModelFolder) -> tuple[Settings, Planner]:
    if ROLE not in folder.manifest.parts:
        raise InputError(f"{folder} cannot write summaries. Run `summaries train` to its end.")
    try:
        stored = json.loads((folder.path / ROLE / _SETTINGS).read_bytes())
        check_format_version(folder, stored["format_version"], FORMAT_VERSION)
        settings = Settings(
            **(_from_version_1(stored) if stored["format_version"] == 1 else stored)
        )
        planner = Planner(settings.fields)
        planner.load_state_dict(load((folder.path / ROLE / _WEIGHTS).read_bytes()))
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError):
        raise folder.damaged(f"its folder {ROLE} cannot be read") from None
    return settings, planner.eval()


def _from_version_1(stored: dict[str, Any]) -> dict[str, Any]:
    """Move the traits out of the marks, and the habits of spelling out of the checker.

    With no patterns to fall back on, such a writer needs the wider beam that it had.
    """
    return stored | {"beam": 6, "measures": stored["marks"], "filler": stored["checker"]}
