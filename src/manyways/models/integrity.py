"""Whether a runtime is whole and belongs to its vocabularies, found without loading it."""

import json
import os
import struct
from pathlib import Path
from typing import BinaryIO

from manyways.models.vocabulary import Vocabularies

# The layout of CTranslate2's model.bin that `_embedding_rows` knows.
_BINARY_VERSION = 6


def runtime_problem(folder: Path, vocabularies: Vocabularies) -> str | None:
    """Say what is wrong with a `runtime/` folder, if anything."""
    name = "config.json"
    try:
        json.loads((folder / name).read_bytes())
        is_shared = (folder / "shared_vocabulary.json").exists()
        for side, own in (("source", vocabularies.source), ("target", vocabularies.target)):
            name = f"{'shared' if is_shared else side}_vocabulary.json"
            if json.loads((folder / name).read_bytes()) != list(own.pieces):
                return f"the vocabulary and {folder.name}/ belong to different models"
        name = "model.bin"
        with (folder / name).open("rb") as file:
            if _embedding_rows(file) - {len(vocabularies.source), len(vocabularies.target)}:
                return f"{folder.name}/{name} belongs to another model"
    except (OSError, ValueError, struct.error):
        return f"{folder.name}/{name} is missing, cut short or unreadable"
    return None


def _embedding_rows(file: BinaryIO) -> set[int]:
    """Step through a model.bin to its very end, and return the sizes of its embedding tables."""

    def number(form: str = "<I") -> int:
        return struct.unpack(form, file.read(struct.calcsize(form)))[0]

    def text() -> bytes:
        return struct.unpack(f"{(size := number('<H'))}s", file.read(size))[0]

    rows: set[int] = set()
    if (
        _BINARY_VERSION < number() < 2 * _BINARY_VERSION
    ):  # A later layout is for CTranslate2 to judge.
        return rows
    text(), number()  # The kind of model, and its revision.
    for _ in range(number()):
        name, shape = text(), [number() for _ in range(number("<B"))]
        number("<B")  # The type of the values.
        file.seek(number(), os.SEEK_CUR)
        if b"/embeddings" in name and name.endswith(b"/weight\0"):
            rows.update(shape[:1])
    for _ in range(2 * number()):  # The other names of tied weights.
        text()
    if file.read(1):
        raise ValueError("more follows its end")
    return rows
