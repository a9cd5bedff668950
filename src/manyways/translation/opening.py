"""From a model folder and the user's options to an engine."""

from collections.abc import Mapping

from manyways.errors import InputError
from manyways.machine import thread_count
from manyways.models.folder import ModelFolder
from manyways.models.vocabulary import SentencePieceVocabulary
from manyways.progress import counted
from manyways.storage import PathLike
from manyways.translation.context import JoiningDecoder
from manyways.translation.engine import Engine
from manyways.translation.glossary import Glossary
from manyways.translation.runtime import Decoder, RuntimeDecoder, load_runtime

# A search ends when this many beams' worth of hypotheses have. Where our models are sure, their
# smoothed labels fill one beam with garbled ones that end before the right one does.
PATIENCE = 2
MAX_BEAM = 64


def open_engine(
    folder: ModelFolder,
    glossary: PathLike | Mapping[str, str] | None,
    beam: int | None,
    threads: int | None,
    device: str,
    encoding: str | None = None,
    context: int | None = None,
) -> Engine:
    """Load a model. Each thread decodes batches of its own, with one copy of the weights."""
    if beam is not None and not 1 <= beam <= MAX_BEAM:
        raise InputError(f"A beam of {beam} is not possible. Choose from 1 to {MAX_BEAM}.")
    settings, cores = folder.manifest.decoding, thread_count(threads)
    if folder.is_export and settings.context_method == "hierarchical":
        settings = settings.model_copy(update={"context": 0})  # Its attention stayed behind.
    context, beam = settings.context if context is None else context, beam or settings.beam
    if not 0 <= context <= settings.context:
        raise InputError(
            f"{folder} reads at most {counted(settings.context, 'earlier sentence')}. Lower "
            f"--context, or train it further with --init and --context {context}."
        )
    is_ours = isinstance(folder.vocabularies.target, SentencePieceVocabulary)
    patience = PATIENCE if is_ours else 1
    decoder: Decoder
    if context and settings.context_method == "hierarchical":
        # The runtime cannot run this attention. pyproject.toml names the import as an exception.
        from manyways.networks.hierarchical_decoding import HierarchicalDecoder  # noqa: PLC0415

        decoder = HierarchicalDecoder(folder, beam, patience, context, cores)
    else:
        runtime = load_runtime(folder, device, workers=cores)
        options = {"length_penalty": settings.length_penalty, "patience": patience}
        decoder = RuntimeDecoder(folder, runtime, beam, **options)
        if context:
            decoder = JoiningDecoder(decoder, folder.vocabularies.source, context)
    engine = Engine(folder, decoder, context=context)
    if glossary is not None:
        typography = engine.model.profile.source.typography
        engine.glossary = Glossary.read(glossary, folder.languages, encoding, typography)
    return engine
