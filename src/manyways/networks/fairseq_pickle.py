"""Reading a fairseq checkpoint without running any code that it names.

PyTorch's restricted loader refuses every class that it was not told of. Checkpoints hold meters and
other training state that nobody needs, so each such class is swapped for one that does nothing.
"""

import argparse
import pickle
import pickletools
import warnings
import zipfile
from pathlib import Path
from typing import Any

import torch

from manyways.errors import InputError

# The old format is a magic number, a version and facts about the machine, then the content.
_PICKLES_IN_THE_OLD_FORMAT = 4
_NEEDED = ("collections.OrderedDict", "argparse.Namespace")


class _Inert:
    def __init__(self, *_: object) -> None:
        pass

    def __setstate__(self, _: object) -> None:
        pass


def _mapping(*_: object) -> dict[Any, Any]:
    return {}


def read_checkpoint(path: Path) -> dict[str, Any]:
    try:
        # The loader fills only real dictionaries, and meters are kept in subclasses of them.
        stand_ins = [
            (_mapping if name.lower().endswith("dict") else _Inert, name)
            for name in _named_classes(path)
            if not name.startswith("torch.") and name not in _NEEDED
        ]
        with (
            torch.serialization.safe_globals([argparse.Namespace, *stand_ins]),
            warnings.catch_warnings(action="ignore"),
        ):
            content = torch.load(path, map_location="cpu", weights_only=True)
    except (pickle.UnpicklingError, ValueError, RuntimeError, EOFError, LookupError, TypeError):
        content = None
    if not (isinstance(content, dict) and isinstance(content.get("model"), dict)):
        raise InputError(
            f"{path} is not a fairseq checkpoint that can be read safely. Check that it is whole, "
            "and that fairseq-train wrote it."
        )
    return content


def _named_classes(path: Path) -> set[str]:
    if zipfile.is_zipfile(path):
        return set(torch.serialization.get_unsafe_globals_in_checkpoint(path))
    with path.open("rb") as file:
        return {
            str(argument).replace(" ", ".").replace("__builtin__.", "builtins.")
            for _ in range(_PICKLES_IN_THE_OLD_FORMAT)
            for operation, argument, _ in pickletools.genops(file)
            if operation.name == "GLOBAL"
        }
