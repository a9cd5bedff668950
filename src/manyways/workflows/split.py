"""Which pairs a run trains on, and which it holds out."""

from typing import NamedTuple

from manyways.corpus.pairs import Corpus
from manyways.corpus.splitting import held_out_size, hold_out, without_leaks
from manyways.errors import InputError
from manyways.formats.staple import MOST_USES_OF_A_SET
from manyways.models.recipe import Recipe
from manyways.paraphrasing.selection import most_instructive
from manyways.progress import counted, log
from manyways.workflows.earlier_pairs import EarlierPairs, mixed
from manyways.workflows.request import Request

FEWEST_PAIRS = 5
_PAIRS_TO_WATCH = 150


class Split(NamedTuple):
    # A word list comes last in it.
    training: Corpus
    # The validation pairs: to choose the weights by, to score, and to keep for a later run.
    watched: Corpus
    scored: Corpus
    kept: Corpus
    # Some of the new pairs, if all are trained on and `scored` is the earlier model's.
    corrections: Corpus | None

    def reversed(self) -> "Split":
        training, watched, scored, kept = (part.reversed() for part in self[:4])
        return Split(
            training, watched, scored, kept, self.corrections and self.corrections.reversed()
        )


def split_pairs(request: Request, recipe: Recipe, earlier: EarlierPairs | None) -> Split:
    corrections = None
    if earlier and earlier.is_corrected and request.validation is None:
        # The weights are then those that best know the corrections and the earlier text.
        corpus, scored = request.corpus, earlier.validation
        corrections = corpus.sample(_PAIRS_TO_WATCH)
        watched = Corpus.join([corrections, scored.sample(_PAIRS_TO_WATCH)])
    else:
        corpus, watched = training_and_validation(request, recipe)
        scored = watched
    if earlier:
        corpus = mixed(corpus, earlier.training, recipe)
    kept = earlier.validation if earlier and not request.validation else watched
    training = Corpus.join([corpus, request.words]) if request.words else corpus
    return Split(training, watched, scored, kept, corrections)


def training_and_validation(request: Request, recipe: Recipe) -> tuple[Corpus, Corpus]:
    corpus, given = request.corpus, request.validation
    if recipe.selected_pieces:
        corpus = most_instructive(corpus, request.languages.target, recipe.selected_pieces)
    if len(corpus) < len(request.corpus):
        log.info(
            "Training takes only %s: short ones that agree in names, numbers and negation.",
            counted(len(corpus), "pair"),
        )
    if len(corpus) < FEWEST_PAIRS:
        raise InputError(
            f"The corpus has only {counted(len(corpus), 'pair')}. Training needs at least "
            f"{FEWEST_PAIRS}, and a useful model needs thousands."
        )
    if given is not None and request.kind == "summariser":  # Its plans repeat, and do no harm.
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
