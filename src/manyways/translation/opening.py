"""From a model folder and the user's options to an engine."""

from collections.abc import Mapping

from manyways.errors import InputError
from manyways.machine import thread_count
from manyways.models.folder import ModelFolder
from manyways.storage import PathLike
from manyways.translation.engine import Engine
from manyways.translation.glossary import Glossary
from manyways.translation.runtime import RuntimeDecoder, load_runtime

MAX_BEAM = 64


def open_engine(
    folder: ModelFolder,
    glossary: PathLike | Mapping[str, str] | None,
    beam: int | None,
    threads: int | None,
    device: str,
    encoding: str | None = None,
) -> Engine:
    """Each thread decodes batches of its own, and all share one copy of the weights."""
    if beam is not None and not 1 <= beam <= MAX_BEAM:
        raise InputError(f"A beam of {beam} is not possible. Choose from 1 to {MAX_BEAM}.")
    terms = None if glossary is None else Glossary.read(glossary, folder.languages, encoding)
    runtime, recipe = load_runtime(folder, device, workers=thread_count(threads)), folder.recipe
    decoder = RuntimeDecoder(
        folder, runtime, beam or recipe.beam, length_penalty=recipe.length_penalty
    )
    return Engine(folder, decoder, terms)
