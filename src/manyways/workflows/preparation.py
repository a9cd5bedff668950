"""From corpora and settings to the network and the references that training starts with."""

import numpy as np
import torch

from manyways.corpus.pairs import Corpus
from manyways.corpus.splitting import held_out_size, hold_out, without_leaks
from manyways.errors import InputError
from manyways.formats.staple import MOST_USES_OF_A_SET
from manyways.models.extension import extended_vocabularies
from manyways.models.folder import ModelFolder
from manyways.models.manifest import Lengths
from manyways.models.recipe import Recipe
from manyways.models.shape import Shape
from manyways.models.vocabulary import Vocabularies, learn_vocabulary
from manyways.networks.head_start import give_head_start
from manyways.networks.hierarchical import with_context_attention
from manyways.networks.resizing import with_new_pieces
from manyways.networks.storage import load_network
from manyways.networks.transformer import Transformer
from manyways.paraphrasing.selection import most_instructive
from manyways.paraphrasing.teacher import Teacher
from manyways.progress import counted, log
from manyways.text.sentences import count_words
from manyways.training.examples import References, piece_counts
from manyways.workflows.earlier_pairs import Earlier, mixed
from manyways.workflows.run import Run

FEWEST_PAIRS = 5
_PAIRS_TO_WATCH = 150
_PAIRS_FOR_STATISTICS = 100_000
# Even a model of very short sentences is better off with a clause than with its halves.
_LEAST_LONGEST_SOURCE = 32


def pairs_for(run: Run, recipe: Recipe, earlier: Earlier | None) -> tuple[Corpus, Corpus, Corpus]:
    """To train on, to choose the weights by, and to score. A word list comes last in the first."""
    if earlier and earlier.is_corrected and run.given_validation is None:
        # The weights are then those that best know the corrections and the earlier text.
        corpus, scored = run.corpus, earlier.validation
        new = corpus.sample(_PAIRS_TO_WATCH)
        validation = Corpus.join([new, scored.sample(_PAIRS_TO_WATCH)])
    else:
        corpus, validation = training_and_validation(run, recipe)
        scored = validation
    if earlier:
        corpus = mixed(corpus, earlier.training, recipe)
    return Corpus.join([corpus, run.words]) if run.words else corpus, validation, scored


def training_and_validation(run: Run, recipe: Recipe) -> tuple[Corpus, Corpus]:
    corpus, given = run.corpus, run.given_validation
    if recipe.selected_pieces:
        corpus = most_instructive(corpus, run.languages.target, recipe.selected_pieces)
    if len(corpus) < len(run.corpus):
        log.info(
            "Training takes only %s: short ones that agree in names, numbers and negation.",
            counted(len(corpus), "pair"),
        )
    if len(corpus) < FEWEST_PAIRS:
        raise InputError(
            f"The corpus has only {counted(len(corpus), 'pair')}. Training needs at least "
            f"{FEWEST_PAIRS}, and a useful model needs thousands."
        )
    if given is not None and run.sources_may_repeat:
        return corpus, given.sample(recipe.validation_pairs)
    if given is not None and len(validation := without_leaks(given, corpus)):
        return corpus, validation.sample(recipe.validation_pairs)
    # The same pairs whatever the seed, so that runs on one corpus can be compared and share a bank.
    size = min(held_out_size(corpus.epoch_size), recipe.validation_pairs)
    if corpus.weights is not None:
        size = max(size, MOST_USES_OF_A_SET)
    training, validation = hold_out(corpus, [size], seed=1)
    validation = validation.sample(size)
    log.info("Held out %s for validation.", counted(len(validation), "pair"))
    return training, validation


def first_network(
    run: Run, corpus: Corpus, recipe: Recipe, begun: ModelFolder | None
) -> tuple[Transformer, bool]:
    """Return the network to start from, and whether it has gained pieces.

    `begun` is the folder of a run whose checkpoint is about to replace the trained weights.
    """
    added = 0
    if run.fine_tunes:
        network = _given_network(run)
        old, sample = network.vocabularies, corpus.sample(_PAIRS_FOR_STATISTICS)
        new = begun.vocabularies if begun else old
        if recipe.extend_vocabulary and not begun:
            new = extended_vocabularies(old, network.shares_embeddings, sample)
        if added := max(len(new.source) - len(old.source), len(new.target) - len(old.target)):
            log.info("Added %s for letters that the vocabulary lacks.", counted(added, "piece"))
            network = with_new_pieces(network, new, recipe.seed)
    elif begun:
        network = Transformer(Shape.of_recipe(recipe, begun.vocabularies.joint), begun.vocabularies)
    else:
        network = new_network(corpus, recipe, run.teacher if run.teaches_targets else None)
    torch.manual_seed(recipe.seed)
    return with_context_attention(network, recipe.hierarchical_context), added > 0


def _given_network(run: Run) -> Transformer:
    if run.initial_model:
        return load_network(run.initial_model)
    from manyways.networks.hugging_face import load_hugging_face  # noqa: PLC0415 (slow)

    return load_hugging_face(str(run.hugging_face_name), run.languages, run.prompt)


def new_network(corpus: Corpus, recipe: Recipe, teacher: Teacher | None) -> Transformer:
    sample, size = corpus.sample(_PAIRS_FOR_STATISTICS), recipe.vocabulary_size
    sources, targets = list(sample.sources), list(sample.targets)
    if teacher and recipe.share_teacher_vocabulary:
        vocabularies = Vocabularies(learn_vocabulary(sources, size), teacher.vocabulary)
    elif recipe.joint_vocabulary:
        joint = learn_vocabulary(sources + targets, size)
        vocabularies = Vocabularies(joint, joint)
    else:
        vocabularies = Vocabularies(
            learn_vocabulary(sources, size), learn_vocabulary(targets, size)
        )
    torch.manual_seed(recipe.seed)
    network = Transformer(Shape.of_recipe(recipe, vocabularies.joint), vocabularies)
    if recipe.head_start:
        give_head_start(network, corpus)
    return network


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
    masks_spans = recipe.placeholders > 0 and vocabularies.have_placeholders
    return References(
        corpus.take(fitting),
        vocabularies,
        lengths[fitting],
        masks_spans=masks_spans,
        context=recipe.context,
    )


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
