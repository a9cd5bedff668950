"""Back-translation: target-language text, with sources that a reverse model made up for it."""

import json
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from manyways.corpus.languages import LanguagePair
from manyways.corpus.pairs import Corpus, Texts
from manyways.corpus.splitting import sentence_keys
from manyways.errors import InputError
from manyways.models.folder import ModelFolder
from manyways.models.recipe import Recipe
from manyways.progress import counted, log, progress
from manyways.storage import write_file
from manyways.translation.translator import Translator
from manyways.workflows.report import outcome_of
from manyways.workflows.run import Run

# Made-up sources carry this piece, so the model need not take their mistakes for real language
# (Caswell et al. 2019).
TAG = "<tag0>"
REVERSE_SHARE = 0.3
BLOCK_SENTENCES = 2000


def chosen_sentences(run: Run, recipe: Recipe, corpus: Corpus, held_out: Corpus) -> Texts | None:
    """In a random order, so that a deadline leaves a fair sample."""
    if run.monolingual is None:
        return None
    keys = sentence_keys(run.monolingual)
    known = np.concatenate([sentence_keys(corpus.targets), sentence_keys(held_out.targets)])
    _, firsts = np.unique(keys, return_index=True)
    new = firsts[~np.isin(keys[firsts], known)]
    if len(new) == 0:
        raise InputError(
            "All the sentences of --mono are already in the corpus or its validation set. "
            f"Give other text in {run.languages.target}."
        )
    if repeats := len(keys) - len(new):
        log.info("Left out of --mono: %s, repeated or in the corpus.", counted(repeats, "sentence"))
    # The keys are hashes, so their order is already random.
    return run.monolingual.take(new[: recipe.monolingual_ratio * len(corpus)])


def reverse_run(run: Run, corpus: Corpus, held_out: Corpus) -> Run:
    """From scratch, since a model given as --init knows the other direction."""
    settings = dict(run.settings)
    if run.fine_tunes:
        settings = {key: settings[key] for key in ("seed", "minutes") if key in settings}
    if "minutes" in settings:
        settings["minutes"] *= REVERSE_SHARE
    return Run(
        languages=LanguagePair(run.languages.target, run.languages.source),
        corpus=Corpus(corpus.targets, corpus.sources),
        given_validation=Corpus(held_out.targets, held_out.sources),
        settings=settings,
        origins={"corpus": run.origins["corpus"]},
        hardware=run.hardware,
        team=run.team,
    )


def translate_back(
    run: Run, folder: ModelFolder, sentences: Texts, deadline: float
) -> tuple[Corpus, float]:
    """The pairs, and the seconds that they and the reverse model took."""
    starts = range(0, len(sentences), BLOCK_SENTENCES)
    files = [folder.checkpoint_folder / f"back-translations-{start}.json" for start in starts]
    reverse = ModelFolder(folder.reverse_folder)
    run.team.lead(lambda: _write_blocks(reverse, sentences, files, run.hardware.threads, deadline))
    seconds = [outcome_of(reverse).seconds]

    def sources() -> Iterator[str]:
        for file in filter(Path.exists, files):
            block = json.loads(file.read_bytes())
            seconds.append(block["seconds"])
            yield from block["sources"]

    pairs = Corpus.of(zip(sources(), sentences, strict=False))
    log.info("Mixing in %s, one to one.", counted(len(pairs), "back-translated sentence"))
    return pairs, sum(seconds)


def _write_blocks(
    reverse: ModelFolder, sentences: Texts, files: list[Path], threads: int, deadline: float
) -> None:
    translator = Translator(reverse.path, beam=1, threads=threads)
    with progress("Back-translating", sum(map(Path.exists, files)) / len(files)) as show:
        for number, chunk in enumerate(sentences.chunks(BLOCK_SENTENCES)):
            if files[number].exists():
                continue
            if (began := time.monotonic()) > deadline and number:
                return
            block = {"sources": translator.translate(chunk), "seconds": time.monotonic() - began}
            write_file(files[number], json.dumps(block, ensure_ascii=False))
            show((number + 1) / len(files), f"{number * BLOCK_SENTENCES + len(chunk):,} sentences")
