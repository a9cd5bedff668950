"""What a student learns from: its teacher's translations of a text, or the teacher's own pairs."""

import math
from typing import Any

import numpy as np

from manyways.corpus.pairs import Corpus, Texts
from manyways.distillation.steps import step_folder
from manyways.errors import InputError
from manyways.models.folder import ModelFolder
from manyways.models.kept_pairs import has_pairs, read_pairs
from manyways.models.text_profile import profile_of
from manyways.progress import counted, log
from manyways.storage import cache_folder
from manyways.workflows import out_folder
from manyways.workflows.machine_translations import MachineTranslations
from manyways.workflows.runner import Runner

# Of --minutes. The student then reads each translation about twice.
TRANSLATING_SHARE = 0.3
FEWEST_SENTENCES = 20


def own_pairs(teacher: ModelFolder) -> tuple[Corpus, Corpus]:
    """Return the pairs that the teacher was trained on, and those that it was validated on."""
    if not has_pairs(teacher):
        raise InputError(
            "This teacher keeps no pairs that you can read, as only a folder that `manyways train` "
            "wrote for you does. Name a file of source-language text after it."
        )
    restore = profile_of(teacher).target.typography.restore
    held_out = ((source, restore(target)) for source, target in read_pairs(teacher, "validation"))
    return Corpus.of(read_pairs(teacher)), Corpus.of(held_out)


def translated_pairs(
    teacher: ModelFolder,
    text: Texts,
    count: int | None,
    identity: dict[str, Any],
    folder: ModelFolder,
    runner: Runner,
) -> Corpus:
    """Translate `count` sentences of the text, or as many as there is time for.

    A run that has begun keeps its count, however many the cache now has.
    """
    count, earlier_count = count and min(count, len(text)), None
    if (usable := len(text) if count is None else count) < FEWEST_SENTENCES:
        raise InputError(
            f"That leaves only {counted(usable, 'new sentence')}. Distilling needs at least "
            f"{FEWEST_SENTENCES}, and a good student tens of thousands."
        )
    for out in (folder, ModelFolder(folder.staging_folder)):
        for begun in (step_folder(out, 1), ModelFolder(out.start_folder), ModelFolder(out.path)):
            earlier = dict(begun.manifest.request) if begun.manifest_file.exists() else {}
            earlier_count = earlier.pop("sentences", earlier_count)
            if earlier == identity:
                count = count or earlier_count
    out_folder.holds_run(folder, identity | {"sentences": count or earlier_count}, runner.overwrite)
    cached = cache_folder() / "translations" / (teacher.fingerprint + identity["text"])
    translations = MachineTranslations(teacher, text, cached)
    most_seconds = 60 * TRANSLATING_SHARE * identity.get("minutes", math.inf)
    translations.translate(
        runner.hardware,
        lambda done, seconds: done >= count if count else seconds >= most_seconds,
    )
    pairs = translations.pairs()
    pairs = pairs.take(np.arange(count or len(pairs)))
    log.info("The student learns from %s.", counted(len(pairs), "translated sentence"))
    return pairs
