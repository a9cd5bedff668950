"""A copy of a model folder that holds none of the user's sentences."""

import json
import shutil
from pathlib import Path

from manyways.models.folder import ModelFolder
from manyways.models.text_profile import profile_of, write_profile
from manyways.storage import write_file


def copy_to_share(folder: ModelFolder, path: Path) -> None:
    """Copy the model, with its other direction and its parts, into the folder `path`."""
    path.mkdir(exist_ok=True)
    for own in filter(Path.exists, folder.model_paths()):
        if own == folder.reverse_folder:
            copy_to_share(ModelFolder.open(own), path / own.name)
        else:
            (shutil.copytree if own.is_dir() else shutil.copy)(own, path / own.name)
    manifest, copy = json.loads(folder.manifest_file.read_bytes()), ModelFolder(path)
    if outcome := manifest.get("outcome"):
        outcome.pop("samples", None)  # Format version 1 quoted them here.
    write_file(copy.manifest_file, json.dumps(manifest, indent=2) + "\n")
    if not folder.profile_file.exists():  # Then it derives from the pairs, which stay behind.
        write_profile(copy, profile_of(folder))
