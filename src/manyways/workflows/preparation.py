"""From corpora and settings to the network and the references that training starts with."""

from dataclasses import replace

import numpy as np
import torch

from manyways.corpus.pairs import Corpus
from manyways.errors import InputError
from manyways.models.manifest import Lengths
from manyways.models.recipe import Recipe
from manyways.models.shape import Shape
from manyways.models.vocabulary import Vocabularies, learn_vocabulary
from manyways.networks.head_start import give_head_start
from manyways.networks.transformer import Transformer
from manyways.paraphrasing.teacher import Teacher
from manyways.progress import counted, log
from manyways.text.sentences import count_words
from manyways.training.examples import References, piece_counts

PAIRS_FOR_STATISTICS = 100_000
# Even a model of very short sentences is better off with a clause than with its halves.
_LEAST_LONGEST_SOURCE = 32


def new_network(corpus: Corpus, recipe: Recipe, teacher: Teacher | None) -> Transformer:
    sample, size = corpus.sample(PAIRS_FOR_STATISTICS), recipe.vocabulary_size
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


def tagged_references(
    corpus: Corpus, tag: str, vocabularies: Vocabularies, recipe: Recipe
) -> References:
    """Return references whose sources start with `tag`, if the vocabulary has it."""
    references, source = references_of(corpus, vocabularies, recipe), vocabularies.source
    if tag not in source.ids:
        return references
    tagged = source.with_prefix(source.prompt, (source.ids[tag], *source.lead))
    return replace(references, vocabularies=replace(vocabularies, source=tagged))


def warn_of_gaps(corpus: Corpus, vocabularies: Vocabularies, recipe: Recipe) -> None:
    """Say what a pretrained vocabulary lacks, in a run whose recipe does not extend it."""
    if recipe.placeholders and not vocabularies.have_placeholders:
        log.info("Placeholders are off in this run, since the vocabulary has no pieces for them.")
    sample = corpus.sample(10_000)
    sides = (
        ("source", sample.sources, vocabularies.source),
        ("target", sample.targets, vocabularies.target),
    )
    for side, texts, vocabulary in sides:
        if count := sum(vocabulary.unknown in ids for ids in vocabulary.encode(list(texts))):
            log.warning(
                "The pretrained vocabulary lacks letters in %d of %s, and the model cannot learn "
                "those letters. Set extend_vocabulary = true in the recipe.",
                *(count, counted(len(texts), f"{side} sentence")),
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
