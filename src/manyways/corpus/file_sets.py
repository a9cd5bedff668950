"""Replacing several files of a folder together, so that old and new are never read as one set.

The new files are written in a hidden folder. Renaming that folder is the one step that decides.
If the process is killed while it moves them into place, whoever reads next moves the rest.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from manyways.storage import new_folder, remove, write_file

_READY = ".new-split"
_STALE = "stale.json"


@contextmanager
def replacing_together(folder: Path, names: Sequence[str]) -> Iterator[Path]:
    """Yield a folder to write in. Those of `names` that are not written there are removed."""
    try:
        with new_folder(folder / _READY) as staging:
            yield staging
            for name in names:
                if (folder / name).is_file() and (new := staging / name).exists():
                    new.chmod(new.stat().st_mode & (folder / name).stat().st_mode)
            stale = [name for name in names if not (staging / name).exists()]
            write_file(staging / _STALE, json.dumps(stale))
    finally:
        finish_replacing(folder)


def finish_replacing(folder: Path) -> None:
    """Move into place the files that are ready, if there are any."""
    ready = folder / _READY
    if not ready.is_dir():
        return
    stale, new = [], []
    # Another process may be doing the same, so anything may be gone already.
    with suppress(FileNotFoundError):
        new = [path for path in ready.iterdir() if path.name != _STALE]
        stale = json.loads((ready / _STALE).read_bytes())
    for name in stale:
        (folder / Path(name).name).unlink(missing_ok=True)
    for path in new:
        with suppress(FileNotFoundError):
            path.replace(folder / path.name)
    with suppress(FileNotFoundError):
        remove(ready)
