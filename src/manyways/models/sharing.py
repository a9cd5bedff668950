"""Copies of a model folder that hold none of the user's sentences."""

import json
import shutil
from pathlib import Path

from manyways.models.folder import ModelFolder
from manyways.models.text_profile import profile_of, write_profile
from manyways.progress import log
from manyways.storage import write_file

# Its counts of word triples nearly spell the user's answers.
_PRIVATE_PART = "answers"


def copy_to_share(folder: ModelFolder, path: Path) -> None:
    """Copy the model, with its other direction and its parts, into the folder `path`."""
    parts = dict(folder.manifest.parts)
    if private := parts.pop(_PRIVATE_PART, None):
        log.warning(
            "The copy cannot generate answers, since %s nearly spells out yours and stays behind. "
            "To share that too, copy the model's folder.",
            folder.path / private,
        )
    copy_description(folder, path, parts)
    for own in folder.model_paths():
        if own == folder.reverse_folder:
            copy_to_share(ModelFolder.open(own), path / own.name)
        elif own.exists() and own.name != private:
            (_copy_part if own.is_dir() else shutil.copy)(own, path / own.name)
    if "planner" in parts:
        log.warning("The copy keeps the wordings of your texts, without their names and values.")


def _copy_part(part: Path, path: Path) -> None:
    # A writer of summaries quotes there the sentences that it did not learn from.
    shutil.copytree(part, path, ignore=shutil.ignore_patterns("rejected.txt"))


def copy_description(folder: ModelFolder, path: Path, parts: dict[str, str] | None = None) -> None:
    """Write the manifest, which then lists only these `parts`, the vocabularies and the profile."""
    path.mkdir(exist_ok=True)
    manifest, copy = json.loads(folder.manifest_file.read_bytes()), ModelFolder(path)
    if outcome := manifest.get("outcome"):
        outcome.pop("samples", None)  # Format version 1 quoted them here.
    write_file(copy.manifest_file, json.dumps(manifest | {"parts": parts or {}}, indent=2) + "\n")
    for entry in (folder.manifest.source_vocabulary, folder.manifest.target_vocabulary):
        shutil.copyfile(folder.path / entry.file, path / entry.file)
    # An earlier model's profile derives from its pairs, which stay behind.
    write_profile(copy, profile_of(folder))
