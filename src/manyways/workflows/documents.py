"""Training with context, in two stages: a sentence model, then what it gains from a document."""

import math
from dataclasses import replace

from manyways.errors import InputError
from manyways.models.folder import ModelFolder
from manyways.models.recipe import SHAPE_KEYS
from manyways.progress import log
from manyways.storage import remove
from manyways.workflows import claiming, stages
from manyways.workflows.run import Run

SENTENCE_SHARE = 0.6
_CONTEXT_KEYS = ("context", "context_method")
_NOT_FOR_THE_SECOND_STAGE = SHAPE_KEYS | {
    "guided_alignment",
    "word_swapping",
    "learning_rate",
    "back_translate_paraphrases",
}


def complete_with_context(run: Run, folder: ModelFolder, overwrite: bool, started: float) -> None:
    """With --init, that model is the first stage."""
    if run.corpus.documents is None:
        raise InputError(
            "--context needs documents, and the corpus marks none. Put a blank line between them, "
            "or an id for each line in a file like train.docids, or give SGML."
        )
    request = run.request() | {"documents": run.corpus.documents.fingerprint()}
    if run.fine_tunes:
        stages.complete(replace(run, stated_request=request), folder, overwrite, started)
        return
    first = ModelFolder(folder.start_folder)
    resuming = run.processes.on_main(lambda: claiming.holds_this_run(folder, request, overwrite))
    if not (resuming and folder.manifest.outcome):
        settings = {key: value for key, value in run.settings.items() if key not in _CONTEXT_KEYS}
        if "minutes" in settings:
            settings["minutes"] *= SENTENCE_SHARE
        log.info("First the sentence model.")
        with run.processes.held_by_main(claiming.claim(first)):
            sentence_run = replace(run, settings=settings, keeps_pairs=False)
            is_other = (
                first.manifest_file.exists() and first.manifest.request != sentence_run.request()
            )
            stages.complete(sentence_run, first, overwrite and is_other, started)
        first = ModelFolder(folder.start_folder)
        settings = {k: v for k, v in run.settings.items() if k not in _NOT_FOR_THE_SECOND_STAGE}
        settings["epochs"] = math.ceil(first.recipe.epochs / 3)
        run = replace(run, monolingual=None, back_translator=None)
        run = replace(run, settings=settings, initial_model=first)
    stages.complete(replace(run, stated_request=request), folder, overwrite, started)
    run.processes.on_main(lambda: remove(first.path))
