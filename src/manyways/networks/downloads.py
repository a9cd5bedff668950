"""A Hugging Face model's files on this machine, downloaded once."""

from contextlib import suppress
from pathlib import Path

from manyways.errors import InputError
from manyways.progress import log

_SMALL_FILES = ["*.json", "*.model", "*.spm", "*.txt", "README.md"]
# A repository often holds its weights in several forms. The first that it has is enough.
_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")


def local_copy(name: str) -> Path:
    """Return the folder of a model given by name or by path. A whole copy needs no network."""
    if Path(name).exists():
        return Path(name)
    from huggingface_hub import snapshot_download  # noqa: PLC0415 (slow)

    with suppress(OSError, ValueError):
        folder = Path(snapshot_download(name, allow_patterns="config.json", local_files_only=True))
        if _is_whole(folder):
            return folder
    log.info("Downloading %s. This happens once.", name)
    try:
        # The weights come last, so that a copy which has them is whole.
        snapshot_download(name, allow_patterns=_SMALL_FILES)
        for weights in _WEIGHTS:
            if _is_whole(folder := Path(snapshot_download(name, allow_patterns=weights))):
                return folder
        problem = "it has no weights for PyTorch"
    except Exception as error:  # The hub's errors, and those of whichever client it uses.
        problem = str(error).partition("\n")[0]
    raise InputError(
        f"{name} is not a model folder, and could not be loaded from Hugging Face ({problem}). "
        "Check the name and the connection."
    )


def _is_whole(folder: Path) -> bool:
    """Whether the weights are there. A shard's name ends with the number of shards."""
    for pattern in _WEIGHTS:
        if files := list(folder.glob(pattern)):
            _, is_sharded, count = files[0].stem.rpartition("-of-")
            return not is_sharded or len(files) == int(count)
    return False
