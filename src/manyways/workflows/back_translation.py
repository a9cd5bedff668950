"""Back-translation: target-language text, with sources that a reverse model made up for it."""

import time
from dataclasses import replace

import numpy as np

from manyways.corpus.pairs import Corpus, Texts
from manyways.errors import InputError
from manyways.models.folder import ModelFolder
from manyways.models.recipe import Recipe
from manyways.progress import counted, log
from manyways.workflows.machine_translations import MachineTranslations, new_sentences
from manyways.workflows.report import outcome_of
from manyways.workflows.run import Run

# Made-up sources carry this piece, so the model need not take their mistakes for real language
# (Caswell et al. 2019).
TAG = "<tag0>"
REVERSE_SHARE = 0.3


def chosen_sentences(run: Run, recipe: Recipe, corpus: Corpus, held_out: Corpus) -> Texts | None:
    if run.monolingual is None:
        return None
    new = new_sentences(run.monolingual, corpus.targets, held_out.targets)
    if len(new) == 0:
        raise InputError(
            "All the sentences of --mono are already in the corpus or its validation set. "
            f"Give other text in {run.languages.target}."
        )
    if repeats := len(run.monolingual) - len(new):
        log.info("Left out of --mono: %s, repeated or in the corpus.", counted(repeats, "sentence"))
    return new.take(np.arange(min(len(new), recipe.monolingual_ratio * corpus.epoch_size)))


def reverse_run(run: Run, corpus: Corpus, held_out: Corpus) -> Run:
    """From scratch, unless the model given as --init has that direction too."""
    settings = {key: value for key, value in run.settings.items() if not key.startswith("context")}
    initial = run.initial_model and run.initial_model.other_direction
    validation: Corpus | None = held_out
    if initial and initial.pairs_folder.is_dir():  # It mixes in its own earlier pairs.
        corpus, validation = run.corpus, run.given_validation
    elif run.fine_tunes:
        initial = None
        if run.corpus.weights is None:  # From scratch, it needs all of any earlier pairs.
            corpus = replace(corpus, weights=None)
        settings = {key: settings[key] for key in ("seed", "minutes") if key in settings}
    if "minutes" in settings:
        is_equal = run.both_directions and not run.trains_a_back_translator
        settings["minutes"] *= 0.5 if is_equal else REVERSE_SHARE
    rewords_sources = run.both_directions and settings.get("source_paraphrases")
    return Run(
        initial_model=initial,
        languages=run.languages.reversed(),
        corpus=corpus.reversed(),
        given_validation=validation and validation.reversed(),
        words=run.words and run.words.reversed(),
        teacher=run.teacher if rewords_sources or not run.teaches_targets else None,
        settings=settings | {"back_translate_paraphrases": False},
        origins={"corpus": run.origins["corpus"]},
        hardware=run.hardware,
        processes=run.processes,
        keeps_pairs=run.both_directions,
    )


def translate_back(
    run: Run, folder: ModelFolder, sentences: Texts, deadline: float
) -> tuple[Corpus, float]:
    """The pairs, and the seconds that they and this run's own reverse model took."""
    reverse = run.back_translator or ModelFolder(folder.reverse_folder)
    threads = run.hardware.threads
    blocks = MachineTranslations(reverse, sentences, folder.checkpoint_folder, beam=None)
    run.processes.on_main(
        lambda: blocks.translate(threads, "cpu", lambda *_: time.monotonic() > deadline)
    )
    pairs = blocks.pairs()
    log.info("Mixing in %s, one to one.", counted(len(pairs), "back-translated sentence"))
    synthetic, share = pairs.reversed(), folder.recipe.copied_monolingual
    if copied := pairs.sources.take(np.arange(round(share * len(pairs)))):
        synthetic = Corpus.join([synthetic, Corpus(copied, copied)])
    return synthetic, blocks.seconds + (0 if run.back_translator else outcome_of(reverse).seconds)
