"""The bank's paraphrases as text to back-translate, so that the sources vary as well."""

import json
from contextlib import suppress

import numpy as np

from manyways.corpus.pairs import Corpus, Texts
from manyways.models.folder import ModelFolder
from manyways.models.vocabulary import Vocabulary
from manyways.paraphrasing.bank import Bank, open_bank
from manyways.paraphrasing.bridge import REFERENCES_TO_SHOW, with_quotes_of
from manyways.progress import log
from manyways.storage import write_file
from manyways.workflows.machine_translations import forget_translations, new_sentences
from manyways.workflows.run import Run


def chosen_paraphrases(
    run: Run, folder: ModelFolder, corpus: Corpus, held_out: Corpus, deadline: float
) -> Texts | None:
    """They are kept with the checkpoints: a bank may grow, and their translations go by place."""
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
        write_file(file, json.dumps(chosen, ensure_ascii=False))
        return chosen

    sentences = run.processes.on_main(kept)
    if sentences is None and (teacher := run.teacher):
        bank = open_bank(teacher, corpus.targets, recipe, run.hardware, deadline, run.processes)
        sentences = run.processes.on_main(lambda: choose(bank, teacher.vocabulary))
    if not sentences:
        log.warning("The paraphraser wrote nothing new. Judge it by `paraphrase --report`.")
        return None
    return Texts.of(sentences)


def _wordings(bank: Bank, teacher: Vocabulary, corpus: Corpus) -> Texts:
    """Also those that changed the meaning, since each gets a source of its own."""
    restyled = with_quotes_of(list(corpus.sample(REFERENCES_TO_SHOW).targets), teacher)
    whole = (restyled.decode(path) for path in bank.all_paths() if path[-1] == teacher.end)
    return Texts.of(text for text in whole if any(map(str.isalpha, text)))
