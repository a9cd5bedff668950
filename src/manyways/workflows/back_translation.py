"""Back-translation: sources from a reverse model, for monolingual text or for paraphrases."""

import json
import math
import time
from contextlib import suppress

import numpy as np

from manyways.corpus.pairs import Corpus, Texts
from manyways.errors import InputError
from manyways.models.folder import ModelFolder
from manyways.models.recipe import Recipe
from manyways.models.vocabulary import Vocabulary
from manyways.paraphrasing.bank import Bank, open_bank
from manyways.paraphrasing.bridge import REFERENCES_TO_SHOW, with_quotes_of
from manyways.paraphrasing.teacher import Teacher
from manyways.progress import counted, log
from manyways.storage import OWNER_ONLY, write_file
from manyways.training.distributed import ProcessGroup
from manyways.training.hardware import Hardware
from manyways.workflows.machine_translations import (
    MachineTranslations,
    forget_translations,
    new_sentences,
)
from manyways.workflows.monolingual_choice import most_useful
from manyways.workflows.report import outcome_of
from manyways.workflows.request import Request

# Synthetic sources carry this piece, so the model need not take their mistakes for real language
# (Caswell et al. 2019).
TAG = "<tag0>"


def chosen_sentences(
    request: Request, recipe: Recipe, corpus: Corpus, held_out: Corpus
) -> Texts | None:
    if request.monolingual is None:
        return None
    new = new_sentences(request.monolingual, corpus.targets, held_out.targets)
    if len(new) == 0:
        raise InputError(
            "All the sentences of --mono are already in the corpus or its validation set. "
            f"Give other text in {request.languages.target}."
        )
    if repeats := len(request.monolingual) - len(new):
        log.info("Left out of --mono: %s, repeated or in the corpus.", counted(repeats, "sentence"))
    wanted = min(len(new), recipe.monolingual_ratio * corpus.epoch_size)
    if recipe.choose_monolingual:
        return most_useful(new, corpus.targets, wanted)
    return new.take(np.arange(wanted))


def chosen_paraphrases(
    teacher: Teacher,
    folder: ModelFolder,
    corpus: Corpus,
    held_out: Corpus,
    hardware: Hardware,
    deadline: float,
    processes: ProcessGroup,
) -> Texts | None:
    """Choose new wordings from the bank, once: it may grow, and their translations go by place."""
    file, recipe = folder.checkpoint_folder / "paraphrases.json", folder.recipe

    def kept() -> list[str] | None:
        with suppress(FileNotFoundError, ValueError):
            return list(json.loads(file.read_bytes()))
        return None

    def choose(bank: Bank, teacher: Vocabulary) -> list[str]:
        new = new_sentences(_wordings(bank, teacher, corpus), corpus.targets, held_out.targets)
        most = min(len(new), recipe.monolingual_ratio * corpus.epoch_size)
        chosen = list(new.take(np.arange(most)))
        forget_translations(folder.checkpoint_folder)
        write_file(file, json.dumps(chosen, ensure_ascii=False), OWNER_ONLY)
        return chosen

    sentences = processes.on_main(kept)
    if sentences is None:
        bank = open_bank(teacher, corpus.targets, recipe, hardware, deadline, processes)
        sentences = processes.on_main(lambda: choose(bank, teacher.vocabulary))
    if not sentences:
        log.warning("The paraphraser wrote nothing new. Judge it by `paraphrase --report`.")
        return None
    return Texts.of(sentences)


def _wordings(bank: Bank, teacher: Vocabulary, corpus: Corpus) -> Texts:
    """The bank's texts. One that changed the meaning does no harm: it gets its own source."""
    restyled = with_quotes_of(list(corpus.sample(REFERENCES_TO_SHOW).targets), teacher)
    whole = (restyled.decode(path) for path in bank.all_paths() if path[-1] == teacher.end)
    return Texts.of(text for text in whole if any(map(str.isalpha, text)))


def translate_back(
    sentences: Texts,
    given: ModelFolder | None,
    folder: ModelFolder,
    hardware: Hardware,
    deadline: float,
    processes: ProcessGroup,
) -> tuple[Corpus, float]:
    """Return the pairs, and the seconds that they and the run's own reverse model took."""
    reverse = given or ModelFolder(folder.reverse_folder)
    # A time limit cuts this stage short, and greedy search gets through far more sentences.
    beam = None if deadline == math.inf else 1
    blocks = MachineTranslations(reverse, sentences, folder.checkpoint_folder, beam)
    processes.on_main(lambda: blocks.translate(hardware, lambda *_: time.monotonic() > deadline))
    pairs = blocks.pairs()
    log.info("Mixing in %s, one to one.", counted(len(pairs), "back-translated sentence"))
    synthetic, share = pairs.reversed(), folder.recipe.copied_monolingual
    if copied := pairs.sources.take(np.arange(round(share * len(pairs)))):
        synthetic = Corpus.join([synthetic, Corpus(copied, copied)])
    return synthetic, blocks.seconds + (0 if given else outcome_of(reverse).seconds)
