"""`pairs/`: all of the user's text that a model folder holds. Only its owner can read it.

Format version 1 had no index, and kept the samples in `model.json`.
"""

import gzip
import zlib
from collections.abc import Iterable, Iterator
from typing import Literal

from pydantic import BaseModel

from manyways.formats.output import tsv_bytes
from manyways.models.folder import ModelFolder
from manyways.models.manifest import Sample
from manyways.models.vocabulary import SentencePieceVocabulary
from manyways.storage import OWNER_ONLY, check_format_version, private_folder, write_file

FORMAT_VERSION = 2
_FEWEST_TO_DISTIL = 2000
Pair = tuple[str, str]


class _Version(BaseModel):
    format_version: int = FORMAT_VERSION


class _Index(_Version):
    samples: list[Sample]


def write_pairs(
    folder: ModelFolder, training: Iterable[Pair], validation: Iterable[Pair], samples: list[Sample]
) -> None:
    private_folder(folder.pairs_folder)
    contents = [gzip.compress(tsv_bytes(pairs), 6, mtime=0) for pairs in (training, validation)]
    contents.append(_Index(samples=samples).model_dump_json(indent=2).encode())
    for file, content in zip(folder.pairs_files.values(), contents, strict=True):
        write_file(file, content, OWNER_ONLY)


def has_pairs(folder: ModelFolder) -> bool:
    """Whether the folder keeps pairs that this user may read."""
    try:
        folder.pairs_files["training"].open("rb").close()
    except OSError:
        return False
    return True


def is_worth_distilling(folder: ModelFolder) -> bool:
    """Whether this is a large translator with our vocabulary, and enough pairs to recover on.

    A fine-tuned Hugging Face model knows far more than its few pairs could teach a student.
    """
    outcome, languages = folder.manifest.outcome, folder.languages
    return (
        outcome is not None
        and outcome.training_pairs >= _FEWEST_TO_DISTIL
        and languages.source != languages.target
        and folder.manifest.source_vocabulary.file.endswith(SentencePieceVocabulary.suffix)
        and folder.is_large
        and has_pairs(folder)
    )


def read_pairs(
    folder: ModelFolder, part: Literal["training", "validation"] = "training"
) -> Iterator[Pair]:
    """Yield the kept pairs, or none where `has_pairs` is false."""
    if not has_pairs(folder):
        return
    _read_index(folder)
    try:
        with gzip.open(folder.pairs_files[part], "rt", encoding="utf-8", newline="\n") as lines:
            for line in lines:
                source, target = line.removesuffix("\n").split("\t")
                yield source, target
    except (OSError, EOFError, ValueError, zlib.error):
        raise folder.damaged(f"{folder.pairs_folder.name} cannot be read") from None


def read_samples(folder: ModelFolder) -> list[Sample]:
    """The translations that training showed at its end."""
    index, outcome = _read_index(folder) if has_pairs(folder) else None, folder.manifest.outcome
    return index.samples if index else outcome.samples if outcome else []


def _read_index(folder: ModelFolder) -> _Index | None:
    try:
        stored = folder.pairs_files["index"].read_bytes()
        version = _Version.model_validate_json(stored).format_version
        check_format_version(folder.pairs_folder, version, FORMAT_VERSION)
        return _Index.model_validate_json(stored)
    except FileNotFoundError:
        return None
    except ValueError:
        raise folder.damaged(f"{folder.pairs_folder.name} cannot be read") from None
