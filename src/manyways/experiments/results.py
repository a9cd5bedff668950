"""What a finished run leaves in its folder. Its model is not needed for the report."""

import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from manyways.errors import InputError
from manyways.storage import OWNER_ONLY, check_format_version, write_file

FORMAT_VERSION = 2
FILE_NAME = "result.json"


class Result(BaseModel):
    format_version: int = FORMAT_VERSION
    # Of manyways. Format 1 does not record it, and only this release wrote that format.
    version: str = "0.1.0"
    # What the plan said of this run, with fingerprints for the data.
    definition: dict[str, Any]
    training_pairs: int
    epochs: float
    threads: int
    stage_seconds: dict[str, float]
    validation_bleu: float | None
    translations: list[str]


def write_result(folder: Path, result: Result) -> None:
    write_file(folder / FILE_NAME, result.model_dump_json(indent=1) + "\n", OWNER_ONLY)


def read_result(folder: Path) -> Result | None:
    if not (file := folder / FILE_NAME).exists():
        return None
    try:
        stored = json.loads(file.read_bytes())
        check_format_version(file, stored["format_version"], FORMAT_VERSION)
        return Result.model_validate(stored)
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{file} is damaged. Delete it, and it will be made again.") from None
