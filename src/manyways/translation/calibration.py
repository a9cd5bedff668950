"""Fitting a model's warnings to its validation sentences."""

from statistics import median

from manyways.corpus.pairs import Corpus
from manyways.models.folder import ModelFolder
from manyways.models.manifest import Decoding
from manyways.translation.engine import TranslatorInput, segment_of
from manyways.translation.model import Model
from manyways.translation.opening import open_engine
from manyways.translation.warnings import unknown_words

_FEWEST_SENTENCES, _MOST_SENTENCES = 100, 150
# A warning that more of the sentences get than this says little about any of them.
_MOST_WARNED = 0.6


def calibrated(folder: ModelFolder, validation: Corpus, threads: int) -> Decoding:
    """The model's decoding settings, with a `sure_confidence` if most sentences have unknown words.

    That happens in languages with many word forms. It is the median confidence.
    """
    decoding, model = folder.manifest.decoding, Model(folder)
    sources = list(validation.sample(_MOST_SENTENCES).sources)
    warned = sum(bool(unknown_words(source, model)) for source in sources)
    if len(sources) < _FEWEST_SENTENCES or warned <= _MOST_WARNED * len(sources):
        return decoding
    engine = open_engine(folder, None, None, threads, "cpu", context=0)
    jobs = engine.start([TranslatorInput(segment_of(source), scores=True) for source in sources])()
    confidences = [drafts[0].confidence for job in jobs for drafts in job.drafts]
    return decoding.model_copy(update={"sure_confidence": round(median(confidences), 4)})
