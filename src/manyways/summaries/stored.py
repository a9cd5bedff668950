"""The `planner` part of a model folder."""

import json

from pydantic import BaseModel
from safetensors import SafetensorError
from safetensors.torch import load, save

from manyways.errors import InputError
from manyways.models.folder import ModelFolder
from manyways.storage import OWNER_ONLY, check_format_version, write_file
from manyways.summaries.checking import Checker
from manyways.summaries.planner import Fields, Planner
from manyways.summaries.skeletons import Marks

ROLE = "planner"
FORMAT_VERSION = 1
_SETTINGS, _WEIGHTS = "planner.json", "weights.safetensors"


class Settings(BaseModel):
    """What `planner.json` holds. `words` is the mean length of the training summaries."""

    format_version: int = FORMAT_VERSION
    words: int
    fields: Fields
    marks: Marks
    checker: Checker


def write_part(folder: ModelFolder, settings: Settings, planner: Planner) -> None:
    path = folder.path / ROLE
    path.mkdir(exist_ok=True)
    write_file(path / _WEIGHTS, save(planner.state_dict()))
    write_file(path / _SETTINGS, settings.model_dump_json(), OWNER_ONLY)  # It lists names.
    folder.add_part(ROLE)


def read_part(folder: ModelFolder) -> tuple[Settings, Planner]:
    if ROLE not in folder.manifest.parts:
        raise InputError(f"{folder} cannot write summaries. Run `summaries train` to its end.")
    try:
        stored = json.loads((folder.path / ROLE / _SETTINGS).read_bytes())
        check_format_version(folder, stored["format_version"], FORMAT_VERSION)
        settings = Settings(**stored)
        planner = Planner(settings.fields)
        planner.load_state_dict(load((folder.path / ROLE / _WEIGHTS).read_bytes()))
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError):
        raise folder.damaged(f"its folder {ROLE} cannot be read") from None
    return settings, planner.eval()
