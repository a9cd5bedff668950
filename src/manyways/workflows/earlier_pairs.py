"""The pairs that a model keeps, so that training it further does not make it forget them."""

from typing import NamedTuple

import numpy as np

from manyways.corpus.pairs import Corpus
from manyways.corpus.splitting import sentence_keys
from manyways.models.folder import ModelFolder
from manyways.models.kept_pairs import has_pairs, read_pairs
from manyways.models.recipe import Recipe
from manyways.progress import counted, log
from manyways.workflows.normalising import normalised_pairs
from manyways.workflows.request import Request
from manyways.workflows.starting_points import Continue

# With fewer new pairs than this, each is meant to be learnt, so none is held out.
FEW_PAIRS = 2000


class EarlierPairs(NamedTuple):
    model: ModelFolder
    training: Corpus
    validation: Corpus
    # Whether the new pairs are few, such as a day's corrections.
    is_corrected: bool


def earlier_pairs(request: Request) -> EarlierPairs | None:
    """The pairs of the model that is continued, less those whose source the new data has too."""
    if not (isinstance(request.start, Continue) and request.settings.get("earlier_ratio", True)):
        return None
    model = request.start.model
    if model.languages != request.languages or not has_pairs(model):
        return None
    training = normalised_pairs(Corpus.of(read_pairs(model)), request.profile)
    validation = normalised_pairs(Corpus.of(read_pairs(model, "validation")), request.profile)
    training = _without(training, request.corpus, request.validation)
    validation = _without(validation, request.corpus)
    if not (len(training) and len(validation)):
        return None
    return EarlierPairs(model, training, validation, is_corrected=len(request.corpus) < FEW_PAIRS)


def _without(pairs: Corpus, *others: Corpus | None) -> Corpus:
    keys = np.concatenate([sentence_keys(other.sources) for other in others if other])
    return pairs.take(np.flatnonzero(~np.isin(sentence_keys(pairs.sources), keys)))


def mixed(new: Corpus, earlier: Corpus, recipe: Recipe) -> Corpus:
    """Join both, weighted so that each epoch draws afresh from all the earlier pairs."""
    weight = min(1, recipe.earlier_ratio * new.epoch_size / len(earlier))
    drawn = counted(round(weight * len(earlier)), "earlier pair")
    log.info("Mixing in %s an epoch, so that the model does not forget.", drawn)
    return Corpus.join([new, earlier.weighted(np.full(len(earlier), weight))])
