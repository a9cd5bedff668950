"""From corpora and settings to the network and the examples that the trainer needs."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch

from manyways.corpus.languages import LanguagePair, base_language
from manyways.corpus.pairs import Corpus
from manyways.corpus.splitting import held_out_size, hold_out, without_leaks
from manyways.errors import InputError
from manyways.models.folder import ModelFolder
from manyways.models.manifest import Lengths
from manyways.models.recipe import Recipe
from manyways.models.vocabulary import Vocabularies, learn_vocabulary
from manyways.networks.head_start import give_head_start
from manyways.networks.interface import Network
from manyways.networks.storage import load_network
from manyways.networks.transformer import Transformer
from manyways.paraphrasing.bank import open_bank
from manyways.paraphrasing.exact import ExactPaths
from manyways.paraphrasing.paths import PathSource
from manyways.paraphrasing.sampling import SamplingSettings
from manyways.paraphrasing.smrt import SimulatedReferences
from manyways.progress import counted, log
from manyways.training.examples import Examples, References, piece_counts
from manyways.training.hardware import Hardware
from manyways.training.name_swapping import NameSwapper
from manyways.training.team import Team
from manyways.translation.sentences import count_words

FEWEST_PAIRS = 5
_PAIRS_FOR_STATISTICS = 100_000
# Even a model of very short sentences is better off with a clause than with its halves.
_LEAST_LONGEST_SOURCE = 32


@dataclass(frozen=True)
class Start:
    """The network before training. A pretrained one comes with its Hugging Face configuration."""

    network: Network
    vocabularies: Vocabularies
    pretrained_config: str | None = None


def open_paraphraser(name: str, languages: LanguagePair) -> ModelFolder:
    teacher = ModelFolder.open(name)
    reads, writes = teacher.manifest.source_language, teacher.manifest.target_language
    if {base_language(reads), base_language(writes)} != {base_language(languages.target)}:
        raise InputError(
            f"{teacher} turns {reads} into {writes}, so it cannot paraphrase the references. "
            f"Give a model trained with --from {languages.target} --to {languages.target}."
        )
    return teacher


def open_initial_model(name: str) -> ModelFolder | None:
    """None for a Hugging Face name or folder."""
    path = Path(name)
    is_hub_name = not path.exists() and name.count("/") <= 1 and not name.startswith((".", "/"))
    return None if is_hub_name or (path / "config.json").exists() else ModelFolder.open(path)


def training_and_validation(
    corpus: Corpus, given: Corpus | None, recipe: Recipe
) -> tuple[Corpus, Corpus]:
    if len(corpus) < FEWEST_PAIRS:
        raise InputError(
            f"The corpus has only {counted(len(corpus), 'pair')}. Training needs at least "
            f"{FEWEST_PAIRS}, and a useful model needs thousands."
        )
    if given is not None and len(validation := without_leaks(given, corpus)):
        return corpus, validation.sample(recipe.validation_pairs)
    # The same pairs whatever the seed, so that runs on one corpus can be compared and share a bank.
    size = min(held_out_size(len(corpus)), recipe.validation_pairs)
    training, validation = hold_out(corpus, [size], seed=1)
    log.info("Held out %s for validation.", counted(len(validation), "pair"))
    return training, validation


def start_from_model(name: str, model: ModelFolder | None, recipe: Recipe) -> Start:
    if model is None:
        from manyways.networks.pretrained import download_pretrained  # noqa: PLC0415 (slow)

        network = download_pretrained(name, recipe.dropout)
        vocabularies = Vocabularies(network.vocabulary, network.vocabulary)
        return Start(network, vocabularies, network.config_text())
    config = None
    if model.manifest.network == "pretrained":
        config = model.pretrained_config_file.read_text(encoding="utf-8")
    return Start(load_network(model, recipe), model.vocabularies, config)


def start_from_scratch(corpus: Corpus, recipe: Recipe, teacher: ModelFolder | None) -> Start:
    sample, size = corpus.sample(_PAIRS_FOR_STATISTICS), recipe.vocabulary_size
    sources, targets = list(sample.sources), list(sample.targets)
    if teacher and recipe.share_teacher_vocabulary:
        vocabularies = Vocabularies(learn_vocabulary(sources, size), teacher.vocabularies.target)
    elif recipe.joint_vocabulary:
        joint = learn_vocabulary(sources + targets, size)
        vocabularies = Vocabularies(joint, joint)
    else:
        vocabularies = Vocabularies(
            learn_vocabulary(sources, size), learn_vocabulary(targets, size)
        )
    torch.manual_seed(recipe.seed)
    network = Transformer(recipe, vocabularies)
    if recipe.head_start:
        give_head_start(network, corpus)
    return Start(network, vocabularies)


def references_of(corpus: Corpus, vocabularies: Vocabularies, recipe: Recipe) -> References:
    lengths = np.maximum(
        piece_counts(corpus.sources, vocabularies.source),
        piece_counts(corpus.targets, vocabularies.target),
    )
    fitting = np.flatnonzero(lengths <= recipe.longest_sentence)
    if len(fitting) == 0:
        raise InputError(
            f"Every pair is longer than {recipe.longest_sentence} pieces. Cut the text into "
            "sentences, or raise longest_sentence in a --recipe file."
        )
    if too_long := len(corpus) - len(fitting):
        log.warning(
            "Left out %s of over %d pieces.", counted(too_long, "pair"), recipe.longest_sentence
        )
    return References(corpus.take(fitting), vocabularies, lengths[fitting])


def warn_of_unknown_letters(corpus: Corpus, vocabularies: Vocabularies) -> None:
    """Our own vocabularies have none; a pretrained one may lack a whole script."""
    sample = corpus.sample(1000)
    sides = (
        ("source", sample.sources, vocabularies.source),
        ("target", sample.targets, vocabularies.target),
    )
    for side, texts, vocabulary in sides:
        share = np.mean([vocabulary.unknown in ids for ids in vocabulary.encode(list(texts))])
        if share > 0.1:
            log.warning(
                "The pretrained vocabulary lacks letters in %.0f%% of the %s sentences, and the "
                "model will lose them. A vocabulary learnt from the corpus has no such gaps.",
                *(100 * share, side),
            )


def measure_lengths(corpus: Corpus, vocabularies: Vocabularies, earlier: Lengths | None) -> Lengths:
    sample = corpus.sample(10_000)
    source_pieces = piece_counts(sample.sources, vocabularies.source)
    target_pieces = piece_counts(sample.targets, vocabularies.target)
    least = earlier.longest_source if earlier else _LEAST_LONGEST_SOURCE
    return Lengths(
        longest_source=max(least, int(np.quantile(source_pieces, 0.995))),
        pieces_ratio=target_pieces.sum() / source_pieces.sum(),
        words_ratio=sum(map(count_words, sample.targets)) / sum(map(count_words, sample.sources)),
    )


def training_examples(
    references: References,
    recipe: Recipe,
    teacher: ModelFolder | None,
    hardware: Hardware,
    team: Team,
    sampling_deadline: float,
) -> Examples:
    swapper = NameSwapper(references.corpus, recipe.name_swapping) if recipe.name_swapping else None
    references = replace(references, smoothing=recipe.label_smoothing, swapper=swapper)
    if teacher is None:
        return references
    texts = references.corpus.targets
    paths: PathSource
    if recipe.smrt == "exact":
        paths = ExactPaths(teacher, texts, recipe, hardware.device)
    else:
        settings = SamplingSettings.of(recipe)
        paths = open_bank(teacher, texts, settings, hardware.threads, sampling_deadline, team)
    if not paths.available.any():
        raise InputError(
            f"{teacher} cannot spell any of the references. "
            "Train a paraphraser from a vocabulary that has their letters."
        )
    if missing := int((~paths.available).sum()):
        log.info(
            "%s will not be paraphrased. That happens when the paraphraser lacks a letter, when "
            "a reference is very long, and when sampling has used up its half of --minutes.",
            counted(missing, "reference"),
        )
    return SimulatedReferences(references, paths, teacher.vocabularies.target, recipe)
