"""`manyways.train_answers`: from weighted sets to a generator and a rewriter."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from manyways.answers.cross_fitting import train_part
from manyways.answers.generator import Generator
from manyways.answers.sets import GoldSet, as_corpus, read_gold
from manyways.answers.stored import ROLE, AnswerPart
from manyways.corpus.pairs import Corpus, Texts
from manyways.corpus.reading import CorpusNames, corpus_names, read_corpus
from manyways.corpus.splitting import sentence_keys
from manyways.errors import InputError
from manyways.formats.lines import TextFile
from manyways.models.folder import ModelFolder
from manyways.models.recipe import merged_settings
from manyways.progress import counted, log
from manyways.storage import PathLike
from manyways.terminal import terminal_table
from manyways.text.languages import LanguagePair
from manyways.training.hardware import Hardware
from manyways.workflows import out_folder
from manyways.workflows.parents import NO_PARENT, with_parent
from manyways.workflows.request import Request, file_names, model_name
from manyways.workflows.runner import Runner
from manyways.workflows.starting_points import starting_point

FEWEST_PROMPTS = 20
HELD_OUT_SHARE, MOST_HELD_OUT = 0.2, 300
_MOST_SENTENCES_FOR_NGRAMS = 50_000
_STARTS = {"prompt": "the prompt", "translation": "a right translation", "both": "both"}


@dataclass(frozen=True)
class AnswerTrainingResult:
    """The model folder, and the scores on held-out prompts as the command prints them."""

    model: Path
    summary: str


def train_answers(
    gold: CorpusNames,
    *,
    source_language: str,
    target_language: str,
    out: PathLike,
    bitext: CorpusNames | None = None,
    parent: PathLike | None = None,
    init: PathLike | None = None,
    prompt: str | None = None,
    weights: bool = True,
    epochs: int | None = None,
    minutes: float | None = None,
    seed: int | None = None,
    recipe: PathLike | Mapping[str, Any] | None = None,
    threads: int | None = None,
    device: str = "auto",
    encoding: str | None = None,
    overwrite: bool = False,
) -> AnswerTrainingResult:
    """Learn to list a prompt's translations from STAPLE files or tables, or go on doing so.

    `bitext`, `parent`, `init`, `epochs`, `minutes` and `recipe` are the generator's, as in `train`.
    """
    folder, runner = ModelFolder(out), Runner(Hardware.choose(device, threads), overwrite)
    settings = merged_settings(recipe, epochs=epochs, minutes=minutes, seed=seed)
    languages = LanguagePair.of(source_language, target_language)
    if init is not None and parent is not None and str(parent) != NO_PARENT:
        raise InputError("A run has one starting point. Leave out --init or --parent.")
    out_folder.check_apart(folder, {"--init": init, "--parent": parent})
    with out_folder.locked(folder):
        files = [TextFile.named(name, encoding) for name in corpus_names(gold)]
        sets = _shuffled(read_gold(files, languages))
        if not weights:
            sets = [each.without_weights(np.random.default_rng(0)) for each in sets]
        held_out = min(round(HELD_OUT_SHARE * len(sets)), MOST_HELD_OUT)
        texts = (text for each in sets for text in (each.prompt, *each.answers))
        lower_case = init is None and all(text == text.lower() for text in texts)
        extra = Corpus.of([])
        if bitext:
            tags: Any = {"source_language": source_language, "target_language": target_language}
            extra = _new_pairs(read_corpus(bitext, **tags, encoding=encoding), sets, lower_case)
        request = Request(
            languages,
            Corpus.join([as_corpus(sets[held_out:]), extra]),
            settings,
            start=starting_point(init, languages, prompt),
            validation=as_corpus(sets[:held_out]),
            origins={"corpus": file_names([*corpus_names(gold), *corpus_names(bitext or gold)])}
            | ({} if init is None else {"init": model_name(init)}),
        )
        request = with_parent(request, parent, runner.hardware, None if overwrite else folder)
        request = replace(request, stated_identity=request.identity() | {"weights": weights})
        with runner.folder_for(request, folder, ROLE) as model, runner.hardware.in_use():
            runner.complete(request, model)
            if ROLE not in model.manifest.parts:
                generator = Generator(model, runner.hardware.threads, lower_case)
                sentences = extra.sample(_MOST_SENTENCES_FOR_NGRAMS).targets
                train_part(sets, held_out, generator, sentences, model.recipe.seed).write(model)
    return AnswerTrainingResult(folder.path, _summary(ModelFolder(out), len(sets), held_out))


def _shuffled(sets: Sequence[GoldSet]) -> list[GoldSet]:
    """The sets in one order for all seeds. Prompts that differ in punctuation adjoin."""
    if len(sets) < FEWEST_PROMPTS:
        raise InputError(
            f"There are answers for only {counted(len(sets), 'prompt')}. Training needs at least "
            f"{FEWEST_PROMPTS}, and a useful model needs hundreds."
        )
    return [sets[number] for number in np.argsort(_prompt_keys(sets), kind="stable")]


def _prompt_keys(sets: Sequence[GoldSet]) -> np.ndarray:
    return sentence_keys(Texts.of(each.prompt for each in sets))


def _new_pairs(bitext: Corpus, sets: Sequence[GoldSet], lower_case: bool) -> Corpus:
    """The pairs whose prompt has no set. The others would give a held-out set away."""
    new = bitext.take(np.flatnonzero(~np.isin(sentence_keys(bitext.sources), _prompt_keys(sets))))
    if known := len(bitext) - len(new):
        log.info("Left out of --bitext: %s, for prompts with a set.", counted(known, "pair"))
    if not lower_case:
        return new
    return Corpus.of((source.lower(), target.lower()) for source, target in new).weighted(new.uses)


def _summary(folder: ModelFolder, prompts: int, held_out: int) -> str:
    part = AnswerPart.read(folder)
    rows = []
    for setting, start in _STARTS.items():
        score, unfiltered = (part.tuning(setting, each).weighted_macro_f1 for each in (True, False))
        rows.append((f"  from {start}", f"{score:.1f}", f"({unfiltered:.1f} without the filter)"))
    return (
        f"Trained on {counted(prompts, 'prompt')}. Weighted macro F1 on {held_out} of them, "
        f"each held out:\n{terminal_table(rows, '<><')}\n"
        f"Use it with: manyways answers generate {folder} FILE"
    )
