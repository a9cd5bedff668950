"""Whether a run starts from a pretrained parent, and from which."""

from dataclasses import replace

import regex

from manyways.corpus.pairs import Corpus
from manyways.errors import InputError
from manyways.models.folder import ModelFolder
from manyways.models.hub import is_hugging_face, open_model
from manyways.models.recipe import SHAPE_KEYS
from manyways.networks.downloads import local_copy
from manyways.progress import log
from manyways.storage import PathLike
from manyways.text.languages import base_language, english_name
from manyways.training.hardware import Hardware
from manyways.workflows.defaults import workload
from manyways.workflows.out_folder import request_of
from manyways.workflows.request import Request, model_name
from manyways.workflows.starting_points import Parent, Scratch

DEFAULT_PARENT = "google/flan-t5-small"
NO_PARENT = "none"
_ITS_LANGUAGES = ("en", "fr", "de", "ro")
_LATIN = regex.compile(r"\p{Script=Latin}")
# With time for fewer pieces than this, a network from scratch gets further.
_LEAST_PIECES = 30_000
# A corpus of more can teach a network its languages.
_MOST_PIECES, _MOST_UNKNOWN_PIECES = 10e6, 1e6


def with_parent(
    request: Request, named: PathLike | None, hardware: Hardware, begun: ModelFolder | None
) -> Request:
    """Start from the `named` parent or, by default, from ours where that gains.

    A run that has `begun` keeps its choice, whether or not the parent can be had by now.
    """
    if str(named) == NO_PARENT or not isinstance(request.start, Scratch):
        return request
    if named is None and begun and (asked := request_of(begun)):
        has_ours = asked.get("--parent") == DEFAULT_PARENT
        return _starting_from(request, DEFAULT_PARENT) if has_ours else request
    if named is not None:
        return _starting_from(request, named)
    if SHAPE_KEYS & request.settings.keys():
        return request
    if reason := _reason_against(request, hardware):
        log.info("Training from scratch, since %s. --parent MODEL overrules that.", reason)
        return request
    try:
        local_copy(DEFAULT_PARENT)
    except InputError:
        log.warning(
            "Training from scratch, since %s could not be downloaded. Starting from it would give "
            "a much better model: when you are online, train again with --overwrite.",
            DEFAULT_PARENT,
        )
        return request
    log.info(
        "Starting from %s, which knows %s already, and so learns more from few pairs. "
        "--parent none trains a smaller, faster model from scratch.",
        *(
            DEFAULT_PARENT,
            " and ".join(map(english_name, _known(request))) or "these languages' script",
        ),
    )
    return _starting_from(request, DEFAULT_PARENT)


def _starting_from(request: Request, name: PathLike) -> Request:
    start = Parent(str(name) if is_hugging_face(name) else open_model(name))
    return replace(request, start=start, origins=request.origins | {"parent": model_name(name)})


def _known(request: Request) -> list[str]:
    own = map(base_language, (request.languages.source, request.languages.target))
    return [language for language in own if language in _ITS_LANGUAGES]


def _has_latin_letters(corpus: Corpus) -> bool:
    """Whether both sides are mostly in the Latin script."""
    sample = corpus.sample(200)
    texts = (" ".join(side) for side in (sample.sources, sample.targets))
    return all(2 * len(_LATIN.findall(text)) > sum(map(str.isalpha, text)) for text in texts)


def _reason_against(request: Request, hardware: Hardware) -> str | None:
    work = workload(request, hardware)
    if request.languages.source == request.languages.target:
        return "this is a paraphraser"
    if not (_known(request) or _has_latin_letters(request.corpus)):
        return f"{DEFAULT_PARENT} knows neither language, and only the Latin script"
    if work.pieces > (_MOST_PIECES if _known(request) else _MOST_UNKNOWN_PIECES):
        return "the corpus is large enough to do without a parent"
    if work.affordable_pieces("pretrained") < _LEAST_PIECES:
        return "a parent needs more --minutes on this machine"
    return None
