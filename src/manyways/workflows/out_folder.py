"""Who may write to an `--out` folder: one process, for one run."""

from collections.abc import Mapping
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any

from manyways.errors import InputError
from manyways.models.folder import VOCABULARY_FILES, ModelFolder
from manyways.storage import PathLike, output_folder, remove
from manyways.training.checkpoints import Checkpoints

_FINGERPRINTED = (
    "training data",
    "validation data",
    "--init",
    "--back-translator",
    "--paraphraser",
    "--mono",
    "--words",
    "documents",
    "teacher",
    "text",
)


def locked(folder: ModelFolder) -> AbstractContextManager[None]:
    return output_folder(folder.path, folder.manifest_file.exists(), "a model folder")


def check_apart(folder: ModelFolder, models: Mapping[str, PathLike | None]) -> None:
    """Refuse to write over a model that the run reads. Each may be a round trip."""
    own = folder.path.resolve(), folder.reverse_folder.resolve()
    for role, name in models.items():
        if name and any(Path(part).resolve() in own for part in (name, *str(name).split(","))):
            raise InputError(f"--out holds the model given as {role}. Choose another --out.")


def clear_if_finished(folder: ModelFolder, part: str | None) -> None:
    """Under --overwrite a finished run is trained again, while an interrupted one goes on."""
    with suppress(InputError):
        lacks_part = part is not None and part not in folder.manifest.parts
        if folder.manifest.outcome and not (lacks_part or folder.checkpoint_folder.exists()):
            clear(folder)


def holds_run(folder: ModelFolder, identity: Mapping[str, Any], overwrite: bool) -> bool:
    """Whether the folder holds work of this run. Another run's is refused, unless `overwrite`."""
    if overwrite:
        try:
            Checkpoints(folder.checkpoint_folder).read_state()
            return holds_run(folder, identity, overwrite=False)
        except InputError:
            return False
    trained = (folder.weights_file, folder.runtime_folder, folder.checkpoint_folder)
    if not any(path.exists() for path in trained):
        return False
    # A recipe can no longer hold this key, and its run must still go on.
    earlier = {k: v for k, v in folder.manifest.request.items() if k != "source_paraphrases"}

    def difference(key: str) -> str:
        if key in _FINGERPRINTED:
            return f"other {key}"
        return f"{key} {earlier.get(key, 'not set')} then, {identity.get(key, 'not set')} now"

    changed = [key for key in {**earlier, **identity} if earlier.get(key) != identity.get(key)]
    if changed:
        raise InputError(
            f"{folder} holds a different run ({'; '.join(map(difference, changed))}). Choose "
            f"another --out, with --init {folder} to build on it, or add --overwrite to replace it."
        )
    return True


def clear(folder: ModelFolder) -> None:
    """Remove an earlier run's files, and none of the user's."""
    if not folder.manifest_file.exists():
        return
    if (reverse := ModelFolder(folder.reverse_folder)).manifest_file.exists():
        remove(reverse.path)
    with suppress(InputError):
        for path in folder.path.iterdir():
            if path.name in folder.manifest.parts.values():
                remove(path)
    for path in (
        folder.checkpoint_folder,
        folder.runtime_folder,
        *([folder.pairs_folder] if folder.weights_file.exists() else []),
        folder.weights_file,
        folder.pretrained_config_file,
        folder.card_file,
        folder.curve_file,
        *(folder.path / name for name in VOCABULARY_FILES),
    ):
        remove(path)
