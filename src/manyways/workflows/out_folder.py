"""An `--out` folder: one process writes it, for one run, and a model that works stays whole."""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from manyways.errors import InputError
from manyways.models.folder import ModelFolder
from manyways.storage import PathLike, move_into_place, output_folder, partial_path, remove
from manyways.training.checkpoints import Checkpoints

_FINGERPRINTED = (
    "training data",
    "validation data",
    "--init",
    "--parent",
    "--back-translator",
    "--paraphraser",
    "--mono",
    "--words",
    "documents",
    "teacher",
    "text",
)


@contextmanager
def locked(folder: ModelFolder) -> Iterator[None]:
    """Lock the folder, or refuse it. It completes a replacement that was interrupted."""
    with output_folder(folder.path, folder.is_ours, "a model folder"):
        _install_replacement(folder)
        try:
            yield
        finally:
            with suppress(OSError):
                folder.staging_folder.rmdir()  # If a refused run left it empty.


def check_apart(folder: ModelFolder, models: Mapping[str, PathLike | None]) -> None:
    """Refuse to write over a model that the run reads. Each may be a round trip."""
    own = {path.resolve() for path in (folder.path, folder.reverse_folder, folder.staging_folder)}
    for role, name in models.items():
        if name and any(Path(part).resolve() in own for part in (name, *str(name).split(","))):
            raise InputError(f"--out holds the model given as {role}. Choose another --out.")


def is_in_the_way(folder: ModelFolder, identity: Mapping[str, Any], part: str | None) -> bool:
    """Whether --overwrite has work to replace: another run's, or this one's if that is finished."""
    if not holds_run(folder, identity, overwrite=True):
        return has_work(folder)
    lacks_part = part is not None and part not in folder.manifest.parts
    return folder.manifest.outcome is not None and not lacks_part


def replace_with_staged(folder: ModelFolder) -> None:
    """Put the staged model in the old one's place. From the rename on, readers get the new one."""
    folder.staging_folder.rename(folder.replacement_folder)
    _install_replacement(folder)


def _install_replacement(folder: ModelFolder) -> None:
    """Give the replacement's files their final names. It stays whole until they all have them."""
    new = ModelFolder(folder.replacement_folder)
    if not new.is_ours:
        return
    clear(ModelFolder(folder.path))
    remove(folder.start_folder)
    for path in new.path.iterdir():
        if path.is_dir():
            shutil.copytree(path, folder.path / path.name, copy_function=_link, dirs_exist_ok=True)
        else:
            _link(path, folder.path / path.name)
    remove(new.path.rename(partial_path(new.path)))


def _link(source: PathLike, name: PathLike) -> None:
    """Give a file a second name, which takes no space, or else copy it."""
    partial = partial_path(Path(name))
    try:
        os.link(source, partial)
    except OSError:
        shutil.copy(source, partial)
    move_into_place(partial, Path(name))
    partial.unlink(missing_ok=True)  # A rename does nothing if both names are of one file.


def has_work(folder: ModelFolder) -> bool:
    """Whether a run has stored anything that it learnt."""
    trained = (folder.weights_file, folder.runtime_folder, folder.checkpoint_folder)
    return any(path.exists() for path in trained)


def request_of(folder: ModelFolder) -> Mapping[str, Any]:
    """Return what a run in this folder was asked to do, with the fingerprints of its data."""
    for path in (folder.path, folder.start_folder):  # A run with context begins in the second.
        with suppress(InputError):
            return ModelFolder(path).manifest.request
    return {}


def holds_run(folder: ModelFolder, identity: Mapping[str, Any], overwrite: bool) -> bool:
    """Whether the folder holds work of this run. Another run's is refused, unless `overwrite`."""
    if overwrite:
        try:
            Checkpoints(folder.checkpoint_folder).read_state()
            return holds_run(folder, identity, overwrite=False)
        except InputError:
            return False
    if not has_work(folder):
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
    if folder.manifest_file.exists():
        for path in (folder.checkpoint_folder, *folder.model_paths(), *folder.pairs_files.values()):
            remove(path)
        with suppress(OSError):
            folder.pairs_folder.rmdir()
