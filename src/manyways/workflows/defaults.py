"""The recipe for a run: the user's settings over defaults that suit the corpus and the machine."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from manyways.corpus.pairs import Corpus
from manyways.errors import InputError
from manyways.models.recipe import SHAPE_KEYS, Recipe, make_recipe
from manyways.models.vocabulary import SentencePieceVocabulary
from manyways.training.hardware import Hardware
from manyways.workflows.presets import (
    ALONG_THE_REFERENCE,
    FINE_TUNING,
    FROM_A_PARENT,
    PAPER,
    PRETRAINED,
    PUBLISHED_SAMPLING,
    SIZES,
    WITHOUT_ALIGNMENTS,
)
from manyways.workflows.request import Request, Settings
from manyways.workflows.starting_points import Continue, Parent, Scratch

_CHARACTERS_IN_A_PIECE = 3.5
# For each size, the operations to train on one piece, and the least corpus that it is chosen for.
_OPERATIONS = {"tiny": 9e6, "small": 55e6, "base": 320e6, "paper": 260e6, "pretrained": 330e6}
_LEAST_PIECES = {"base": 10e6, "small": 1e6}
_EPOCHS_TO_PAY_OFF = 15
# Paraphrases put off overfitting, and most of their gain comes in the epochs that this allows.
_LONGER_WITH_A_TEACHER = 1.5
# Paraphrases are back-translated where the reverse model is good enough, and there is time for it.
_LEAST_PAIRS_FOR_A_REVERSE = 1000
_MOST_PIECES_IN_A_SENTENCE = 20
_PLAIN_RUNS_FOR_A_REVERSE = 3
# Two directions help each other in one network on a small corpus, and hinder on a larger one.
_MOST_PIECES_FOR_TWO_WAYS = 50_000
_MINUTES_WITHOUT_A_BUDGET = 240
# A run that does without one of these, only because of where it starts, must say so.
_METHODS = ("placeholders", "name_swapping", *WITHOUT_ALIGNMENTS, "back_translate_paraphrases")


@dataclass(frozen=True)
class Workload:
    """All that the defaults depend on."""

    corpus: Corpus
    hardware: Hardware
    settings: Mapping[str, Any]
    taught: bool = False
    directions: int = 1
    monolingual_sentences: int = 0
    can_back_translate_paraphrases: bool = False
    teacher_keeps_to_reference: bool = False

    @cached_property
    def pieces(self) -> float:
        """The pieces in an epoch: an estimate for one side, made before there is a vocabulary."""
        sample = self.corpus.sample(5000)
        characters = sum(max(len(source), len(target)) for source, target in sample)
        return characters / len(sample) * self.corpus.epoch_size / _CHARACTERS_IN_A_PIECE

    @property
    def is_two_way(self) -> bool:
        """Whether one network learns both directions."""
        is_small = self.pieces <= _MOST_PIECES_FOR_TWO_WAYS
        return self.directions == 2 and self.settings.get("two_way_network", is_small)

    @property
    def plain_epochs(self) -> int:
        return round(_clamp(30 * (2e5 / self.pieces) ** 0.25, 10, 80))

    def affordable_pieces(self, size: str) -> float:
        """What there is time to train on, at nominal speeds, so that one command has one recipe."""
        per_second = self.hardware.threads * (100e9 if self.hardware.has_bfloat16 else 30e9)
        if self.hardware.device.type == "cuda":
            per_second = 5e12
        minutes = self.settings.get("minutes") or _MINUTES_WITHOUT_A_BUDGET
        return per_second * 60 * minutes / _OPERATIONS[size] / self.directions


def workload(request: Request, hardware: Hardware) -> Workload:
    # A back-translator is needed first, and so is a model of its own.
    has_other_data = request.needs_back_translator or bool(request.related)
    can_share = isinstance(request.start, Scratch) and not has_other_data
    return Workload(
        request.corpus,
        hardware,
        request.defaults | request.settings,
        taught=request.target_teacher is not None,
        directions=1 + (request.both_directions and can_share),
        monolingual_sentences=len(request.monolingual or ()),
        can_back_translate_paraphrases=request.can_back_translate_paraphrases,
        teacher_keeps_to_reference=bool(request.teacher and request.teacher.keeps_to_reference),
    )


def _own_recipe(request: Request) -> Recipe | None:
    """The recipe of the model that is continued, unless its weights began as pretrained ones."""
    model = request.start.model if isinstance(request.start, Continue) else None
    return model.recipe if model and not model.manifest.pretrained else None


def choose_recipe(request: Request, hardware: Hardware, is_correcting: bool = False) -> Recipe:
    work = workload(request, hardware)
    if isinstance(request.start, Scratch):
        return recipe_from_scratch(work)
    earlier = _own_recipe(request)
    shape = earlier.model_dump(include=set(SHAPE_KEYS)) if earlier else {}
    for key in sorted(SHAPE_KEYS & work.settings.keys()):
        if work.settings[key] != shape.get(key):
            option = "--parent" if isinstance(request.start, Parent) else "--init"
            raise InputError(f"With {option}, {key} comes from that model. Leave it out.")
    if (
        isinstance(request.start, Continue)
        and (own := request.start.model.manifest.decoding).context
    ):
        work = replace(work, settings={"context_method": own.context_method, **work.settings})
    if earlier:
        alignments = {} if earlier.size == "tiny" else WITHOUT_ALIGNMENTS
        defaults = _for_the_work(work, earlier.size) | alignments | FINE_TUNING | shape
        return _resolve(work, defaults | (_for_corrections(work, earlier) if is_correcting else {}))
    if _has_a_parent(request):
        # Its checkpoint takes as long to write as several updates, so it validates less often.
        return _resolve(work, _from_a_parent(work, is_correcting), fewest_updates=60)
    is_paraphraser = request.languages.source == request.languages.target
    # Twice the nominal speed, so that a fast machine has enough to read.
    pieces = math.ceil(2 * work.affordable_pieces("pretrained"))
    selects = is_paraphraser and "minutes" in work.settings and pieces < work.pieces
    defaults = PRETRAINED | {"selected_pieces": pieces if selects else None}
    # A teacher's samples are only ever read as references.
    return _resolve(work, defaults | ({"placeholders": 0.0} if is_paraphraser else {}))


def _has_a_parent(request: Request) -> bool:
    """Whether the run starts from a parent, or continues a pretrained network that did."""
    start = request.start
    if isinstance(start, Continue):
        return isinstance(start.model.vocabularies.source, SentencePieceVocabulary)
    return isinstance(start, Parent)


def _from_a_parent(work: Workload, is_correcting: bool) -> Settings:
    epochs = round(_clamp(8 * (1.5e5 / work.pieces) ** 0.35, 2, 20))
    batch_tokens = int(_clamp(work.pieces / 60, 250, FROM_A_PARENT["batch_tokens"]))
    defaults = FROM_A_PARENT | {"epochs": epochs, "batch_tokens": batch_tokens}
    return defaults | ({"epochs": 6, "word_swapping": 0.0} if is_correcting else {})


def left_off(request: Request, hardware: Hardware, recipe: Recipe) -> list[str]:
    """The keys of the methods that this run does without, though one from scratch would not."""
    if isinstance(request.start, Scratch):
        return []
    work = workload(replace(request, defaults={}), hardware)
    usual = Recipe().model_dump() | _from_scratch(work) | request.settings
    return [key for key in _METHODS if usual[key] and not getattr(recipe, key)]


def recipe_from_scratch(work: Workload) -> Recipe:
    return _resolve(work, _from_scratch(work))


def _from_scratch(work: Workload) -> Settings:
    size = work.settings.get("size") or _largest_affordable_size(work)
    return {"size": size} | (PAPER if size == "paper" else _for_the_work(work, size) | SIZES[size])


def _for_corrections(work: Workload, earlier: Recipe) -> Settings:
    """The earlier pairs guard against overfitting, so these few can be learnt hard and quickly."""
    return {
        "epochs": 10,
        "dropout": min(earlier.dropout, 0.1),
        "learning_rate": 2e-3 if earlier.size == "tiny" else FINE_TUNING["learning_rate"],
        "batch_tokens": int(_clamp(work.pieces / 20, 250, 1500)),
        "guided_alignment": earlier.guided_alignment,
        "back_translate_paraphrases": False,
        "validate_every": 120,
    }


def _resolve(work: Workload, defaults: Settings, fewest_updates: int = 20) -> Recipe:
    settings = {
        "precision": "bfloat16" if work.hardware.has_bfloat16 else "float32",
        "smrt_paths": 6 if work.pieces < 1e6 else 2,
        "two_way_network": work.is_two_way,
        **defaults,
    }
    if work.teacher_keeps_to_reference:
        settings |= ALONG_THE_REFERENCE
    elif work.settings.get("smrt") == "exact":
        settings |= PUBLISHED_SAMPLING
    settings |= work.settings
    if "validate_every" not in settings:
        updates_in_epoch = work.pieces / make_recipe(settings).batch_tokens
        settings["validate_every"] = math.ceil(_clamp(updates_in_epoch, fewest_updates, 200))
    return make_recipe(settings)


def _for_the_work(work: Workload, size: str) -> Settings:
    """A small corpus is read more often, and text that is read more often needs more dropout."""
    has_reverse = work.settings.get("back_translate_paraphrases", _is_worth_a_reverse(work, size))
    epochs = work.plain_epochs * (3 if "minutes" in work.settings else 1)
    if has_reverse:
        # The synthetic pairs double each epoch.
        epochs = round(epochs * _LONGER_WITH_A_TEACHER / 2)
    expected = min(work.settings.get("epochs", epochs), work.affordable_pieces(size) / work.pieces)
    dropout = 0.1 * math.log2(expected / 7)
    if work.monolingual_sentences >= 2 * work.corpus.epoch_size:
        dropout /= 2
    # Two directions make a run twice as long already.
    if work.taught and not (has_reverse or work.is_two_way):
        epochs = round(epochs * _LONGER_WITH_A_TEACHER)
    return {
        "epochs": epochs,
        "back_translate_paraphrases": has_reverse,
        "dropout": round(_clamp(dropout, 0.05, 0.3), 2),
        "batch_tokens": int(_clamp(work.pieces / 40, 250, 1500)),
    }


def _is_worth_a_reverse(work: Workload, size: str) -> bool:
    pairs, affordable_epochs = work.corpus.epoch_size, work.affordable_pieces(size) / work.pieces
    return (
        work.can_back_translate_paraphrases
        and work.settings.get("smrt") != "exact"
        and work.corpus.weights is None
        and pairs >= _LEAST_PAIRS_FOR_A_REVERSE
        and work.pieces / pairs <= _MOST_PIECES_IN_A_SENTENCE
        and affordable_epochs >= _PLAIN_RUNS_FOR_A_REVERSE * work.plain_epochs
    )


def _largest_affordable_size(work: Workload) -> str:
    for size, least_pieces in _LEAST_PIECES.items():
        if min(work.pieces, work.affordable_pieces(size) / _EPOCHS_TO_PAY_OFF) >= least_pieces:
            return size
    return "tiny"


def _clamp(value: float, least: float, most: float) -> float:
    return min(max(value, least), most)
