"""`manyways.export`: a model to share, or in a form that other programs load."""

import os
from pathlib import Path

from manyways.errors import InputError, missing_package, nearest_name
from manyways.models.export import FORMATS, write_argos, write_ctranslate2
from manyways.models.folder import ModelFolder
from manyways.models.hub import is_hugging_face, open_model
from manyways.models.sharing import copy_to_share
from manyways.storage import PathLike, new_folder


def export(
    model: PathLike,
    *,
    format: str,
    out: PathLike,
    source_language: str | None = None,
    target_language: str | None = None,
    prompt: str | None = None,
) -> Path:
    """Write a model without the user's text, for manyways, transformers, CTranslate2 or Argos."""
    if format not in FORMATS:
        raise InputError(f"'{format}' is not a format to export. {nearest_name(format, FORMATS)}")
    if format == "manyways" and not (source_language or target_language or is_hugging_face(model)):
        folder = ModelFolder.open(model)  # Of any kind, also one that does not translate.
    else:
        folder = open_model(model, source_language, target_language, prompt)
    if folder.is_export:
        raise InputError(f"{folder} is an export already. Export the model that it was made from.")
    writers = {
        "manyways": copy_to_share,
        "ctranslate2": write_ctranslate2,
        "transformers": _write_transformers,
    }
    if format in writers:
        with new_folder(Path(out)) as staging:
            writers[format](folder, staging)
    elif os.path.lexists(out):
        raise InputError(f"{out} already exists. Choose another name.")
    else:
        write_argos(folder, Path(out))
    return Path(out)


def _write_transformers(folder: ModelFolder, path: Path) -> None:
    try:  # No other format needs PyTorch.
        from manyways.networks.hugging_face_export import write_hugging_face  # noqa: PLC0415
        from manyways.workflows.hub_card import hub_card  # noqa: PLC0415
    except ModuleNotFoundError as error:
        raise missing_package(error) from None
    write_hugging_face(folder, path)
    (path / "README.md").write_text(hub_card(folder.manifest), encoding="utf-8")
