"""The pairs that a model keeps, so that training it further does not make it forget them."""

import gzip
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from manyways.corpus.pairs import Corpus
from manyways.corpus.splitting import sentence_keys
from manyways.formats.lines import TextFile
from manyways.formats.output import tsv_bytes
from manyways.models.folder import ModelFolder
from manyways.models.recipe import Recipe
from manyways.progress import counted, log
from manyways.storage import write_file
from manyways.workflows.request import Request
from manyways.workflows.starting_points import Continue

MOST_KEPT = 50_000
# With fewer new pairs than this, each is meant to be learnt, so none is held out.
FEW_PAIRS = 2000
_FILES = ("training.tsv.gz", "validation.tsv.gz")


class EarlierPairs(NamedTuple):
    model: ModelFolder
    training: Corpus
    validation: Corpus
    # Whether the new pairs are few, such as a day's corrections.
    is_corrected: bool


def keep_pairs(folder: ModelFolder, training: Corpus, validation: Corpus) -> None:
    folder.pairs_folder.mkdir(exist_ok=True)
    whole = replace(training, weights=None).sample(MOST_KEPT)
    for name, pairs in zip(_FILES, (whole, validation), strict=True):
        write_file(folder.pairs_folder / name, gzip.compress(tsv_bytes(pairs), 6, mtime=0))


def earlier_pairs(request: Request) -> EarlierPairs | None:
    """The pairs of the model that is continued, less those whose source the new data has too."""
    if not (isinstance(request.start, Continue) and request.settings.get("earlier_ratio", True)):
        return None
    model = request.start.model
    if model.languages != request.languages or not model.pairs_folder.is_dir():
        return None
    try:
        training, validation = (
            Corpus.of(_pair(line) for line in TextFile(model.pairs_folder / name))
            for name in _FILES
        )
    except ValueError:
        raise model.damaged(f"{model.pairs_folder.name} cannot be read") from None
    training = _without(training, request.corpus, request.validation)
    validation = _without(validation, request.corpus)
    if not (len(training) and len(validation)):
        return None
    return EarlierPairs(model, training, validation, is_corrected=len(request.corpus) < FEW_PAIRS)


def _pair(line: str) -> tuple[str, str]:
    source, target = line.split("\t")
    return source, target


def _without(pairs: Corpus, *others: Corpus | None) -> Corpus:
    keys = np.concatenate([sentence_keys(other.sources) for other in others if other])
    return pairs.take(np.flatnonzero(~np.isin(sentence_keys(pairs.sources), keys)))


def mixed(new: Corpus, earlier: Corpus, recipe: Recipe) -> Corpus:
    """Join both, weighted so that each epoch draws afresh from all the earlier pairs."""
    weight = min(1, recipe.earlier_ratio * new.epoch_size / len(earlier))
    drawn = counted(round(weight * len(earlier)), "earlier pair")
    log.info("Mixing in %s an epoch, so that the model does not forget.", drawn)
    return Corpus.join([new, earlier.weighted(np.full(len(earlier), weight))])
