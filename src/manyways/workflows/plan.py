"""The plan of a run, as data: its recipe, its starting point and its stages."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np

from manyways.corpus.pairs import Corpus
from manyways.errors import InputError
from manyways.models.folder import ModelFolder
from manyways.models.kept_pairs import has_pairs
from manyways.models.recipe import SHAPE_KEYS, Recipe
from manyways.models.text_profile import profile_of
from manyways.training.hardware import Hardware
from manyways.workflows.defaults import choose_recipe, left_off
from manyways.workflows.earlier_pairs import EarlierPairs, earlier_pairs
from manyways.workflows.presets import WITHOUT_ALIGNMENTS
from manyways.workflows.request import Request, Settings
from manyways.workflows.starting_points import Continue, Parent, Scratch, StartingPoint

StageName = Literal[
    "sentence model",
    "context model",
    "preparation",
    "reverse model",
    "paraphrases",
    "back-translation",
    "sampling",
    "training",
    "scoring",
]
# The methods that only the sentence model of a run with context uses.
_SENTENCE_METHODS = WITHOUT_ALIGNMENTS | {"back_translate_paraphrases": False}
_ORIGINS_OF_BOTH = ("corpus", "other corpora", "word list", "parent")


@dataclass(frozen=True)
class Stage:
    """`share` is of --minutes. Time that a stage leaves goes to those after it."""

    name: StageName
    share: float = 0.0


@dataclass(frozen=True)
class Plan:
    request: Request
    recipe: Recipe
    stages: tuple[Stage, ...]
    # Whether one network learns both directions.
    is_two_way: bool = False
    earlier: EarlierPairs | None = None
    notices: tuple[str, ...] = ()

    @property
    def start(self) -> StartingPoint:
        return self.request.start

    def has(self, name: StageName) -> bool:
        return any(stage.name == name for stage in self.stages)


def make_plan(request: Request, hardware: Hardware, stored: Recipe | None = None) -> Plan:
    """Plan a run, or refuse it. A run that has begun keeps its `stored` recipe.

    It writes nothing and times nothing, so one request on one machine always has one plan.
    """
    if stored is None:
        _check(request)
    start, earlier = request.start, earlier_pairs(request)
    is_correcting = earlier is not None and earlier.is_corrected
    recipe = stored or choose_recipe(request, hardware, is_correcting)
    if recipe.context and isinstance(start, Scratch | Parent):
        return Plan(request, recipe, (Stage("sentence model", 0.6), Stage("context model", 0.4)))
    shares_teachers = recipe.share_teacher_vocabulary and request.target_teacher is not None
    is_two_way = (
        request.both_directions
        and recipe.two_way_network
        and recipe.joint_vocabulary
        and isinstance(start, Scratch)
        and not (shares_teachers or request.needs_back_translator or request.related)
    )
    stages = _stages(request, recipe, is_two_way)
    plan = Plan(request, recipe, stages, is_two_way, earlier)
    notices = []
    if keys := left_off(request, hardware, recipe):
        run = "corrections" if is_correcting else "this starting point"
        notices.append(f"Off by default for {run}: {', '.join(keys)}. A recipe can set them.")
    if (
        isinstance(start, Continue)
        and start.model.pairs_folder.exists()
        and not has_pairs(start.model)
    ):
        notices.append("The earlier model's pairs are another user's, so it may forget them.")
    if isinstance(start, Parent) and request.teacher and request.teacher.keeps_to_reference:
        notices.append("From a parent, --paraphraser auto has scored no better than no teacher.")
    if plan.has("reverse model") and start.reversed() == Scratch() != start:
        notices.append("The model of the other direction starts from scratch: --init has none.")
    return replace(plan, notices=tuple(notices))


def _stages(request: Request, recipe: Recipe, is_two_way: bool) -> tuple[Stage, ...]:
    stages, sampled_by = [Stage("preparation")], 0.5

    def add(name: StageName, ends_by: float) -> None:
        stages.append(Stage(name, round(ends_by - sum(stage.share for stage in stages), 2)))

    if request.needs_back_translator or recipe.back_translate_paraphrases:
        add("reverse model", 0.3)
    elif request.both_directions and not is_two_way:
        add("reverse model", 0.5)
        sampled_by = 0.75
    if recipe.back_translate_paraphrases:
        add("paraphrases", 0.4)
        add("back-translation", 0.5)
    elif request.monolingual is not None:
        add("back-translation", sampled_by - 0.1)
    if recipe.smrt == "bank" and (request.teacher if is_two_way else request.target_teacher):
        add("sampling", sampled_by)
    add("training", 1)
    return (*stages, Stage("scoring"))


def _check(request: Request) -> None:
    settings, languages = request.settings, request.languages
    if settings.get("context") and request.corpus.documents is None:
        raise InputError(
            "--context needs documents, and the corpus marks none. Put a blank line between them, "
            "or an id for each line in a file like train.docids, or give SGML."
        )
    if settings.get("back_translate_paraphrases") and not request.can_back_translate_paraphrases:
        raise InputError(
            "back_translate_paraphrases needs two languages, a --paraphraser of the target one, "
            "and neither --mono nor --both-directions. Take it out of the recipe."
        )
    has_way_back = request.both_directions or request.needs_back_translator
    if request.teacher and not (request.target_teacher or has_way_back):
        raise InputError(
            f"{request.teacher} rewords {languages.source}, so it helps only a model that "
            f"translates into {languages.source}. Add --both-directions, give a paraphraser of "
            f"{languages.target}, or leave out --paraphraser."
        )


def reverse_request(request: Request, corpus: Corpus, held_out: Corpus, share: float) -> Request:
    """The run of the other direction, on the pairs that this one trains and validates on."""
    settings = {key: value for key, value in request.settings.items() if "context" not in key}
    start, validation = request.start.reversed(), request.validation
    if isinstance(start, Continue):  # It holds out pairs, and mixes in its earlier ones, itself.
        corpus = request.corpus
    else:
        corpus = corpus.take(np.arange(len(corpus) - len(request.words or ())))
        validation = held_out
    if start.name != request.start.name:
        if request.corpus.weights is None:  # From scratch, it needs all of any earlier pairs.
            corpus = replace(corpus, weights=None)
        settings = {key: settings[key] for key in ("seed", "minutes") if key in settings}
    return Request(
        request.languages.reversed(),
        corpus.reversed(),
        _with_share(settings, share) | {"back_translate_paraphrases": False},
        start=start,
        validation=validation and validation.reversed(),
        words=request.words and request.words.reversed(),
        related=tuple(each.reversed() for each in request.related),
        teacher=None if request.target_teacher else request.teacher,
        keeps_pairs=request.both_directions,
        profile=request.profile and request.profile.reversed(),
        origins={role: name for role, name in request.origins.items() if role in _ORIGINS_OF_BOTH},
    )


def sentence_request(request: Request, share: float) -> Request:
    """The first half of a run with context: a model of single sentences."""
    settings = {key: value for key, value in request.settings.items() if "context" not in key}
    return replace(request, settings=_with_share(settings, share), keeps_pairs=False)


def context_request(request: Request, sentence_folder: Path) -> Request:
    """The second half of a run with context: what the sentence model gains from a document."""
    sentence_model = ModelFolder(sentence_folder)
    dropped = SHAPE_KEYS | {"learning_rate", *_SENTENCE_METHODS}
    settings = {key: value for key, value in request.settings.items() if key not in dropped}
    return replace(
        request,
        settings=settings | {"epochs": math.ceil(sentence_model.recipe.epochs / 3)},
        defaults=_SENTENCE_METHODS,
        start=Continue(sentence_model),
        related=(),
        monolingual=None,
        back_translator=None,
        teacher=request.target_teacher,
        profile=profile_of(sentence_model),
        stated_identity=request.identity(),
    )


def _with_share(settings: Settings, share: float) -> Settings:
    return settings | ({"minutes": settings["minutes"] * share} if "minutes" in settings else {})
