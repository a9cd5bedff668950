"""The recipe for a run: the user's settings over defaults that suit the corpus and the machine."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from manyways.corpus.pairs import Corpus
from manyways.errors import InputError
from manyways.models.folder import ModelFolder
from manyways.models.recipe import SHAPE_KEYS, Recipe, make_recipe
from manyways.training.hardware import Hardware
from manyways.workflows.run import Run

Settings = dict[str, Any]

# Word alignments are learnt from a sample, which says too little of a large corpus.
_WITHOUT_ALIGNMENTS: Settings = {"guided_alignment": 0.0, "word_swapping": 0.0}
# Not for `tiny`: on a small corpus, translations go on improving long after the loss has stopped.
_PATIENT: Settings = {"patience": 10}

SIZES: dict[str, Settings] = {
    "tiny": {},
    "small": {"encoder_layers": 4, "decoder_layers": 3, "width": 256, "feed_forward_width": 1024}
    | {"vocabulary_size": 8000, "learning_rate": 2e-3, "batch_tokens": 3000}
    | _WITHOUT_ALIGNMENTS
    | _PATIENT,
    "base": {"encoder_layers": 6, "decoder_layers": 6, "width": 512, "feed_forward_width": 2048}
    | {"heads": 8, "vocabulary_size": 16_000, "learning_rate": 1e-3, "batch_tokens": 8000}
    | _WITHOUT_ALIGNMENTS
    | _PATIENT,
}

PUBLISHED_SAMPLING: Settings = {
    "smrt_top_k": 100,
    "smrt_temperature": 1.0,
    "smrt_known_pieces_only": False,
    "smrt_faithful_only": False,
}

# Khayrallah et al. (2020), and the README of their code.
PAPER: Settings = {
    "encoder_layers": 5,
    "decoder_layers": 5,
    "width": 512,
    "feed_forward_width": 2048,
    "heads": 2,
    "vocabulary_size": 4000,
    "joint_vocabulary": False,
    "share_teacher_vocabulary": True,
    "dropout": 0.4,
    "attention_dropout": 0.2,
    "activation_dropout": 0.2,
    "label_smoothing": 0.2,
    "name_swapping": 0.0,
    "guided_alignment": 0.0,
    "word_swapping": 0.0,
    "placeholders": 0.0,
    "head_start": False,
    "optimiser": "adamw",
    "learning_rate": 1e-3,
    "schedule": "inverse_sqrt",
    "warmup_updates": 4000,
    "weight_decay": 1e-4,
    "clip_norm": 0.0,
    "batch_tokens": 16_000,
    "epochs": 200,
    "monolingual_ratio": 1,
    "validation_pairs": 2000,
    "validate_every": None,
    "averaged_checkpoints": 1,
    "smrt": "exact",
    "smrt_coin": "batch",
    **PUBLISHED_SAMPLING,
    "beam": 5,
    "length_penalty": 1.2,
}

FINE_TUNING: Settings = {
    "learning_rate": 1e-3,
    "warmup_updates": 20,
    **_PATIENT,
    "guided_alignment": 0.0,
    "word_swapping": 0.0,
}

# Dropout is slow in these networks, and a fine-tuning that a CPU can afford sees little text twice.
PRETRAINED: Settings = {
    "dropout": 0.0,
    "label_smoothing": 0.0,
    "name_swapping": 0.0,
    "guided_alignment": 0.0,
    "word_swapping": 0.0,
    "placeholders": 0.0,
    "freeze_embeddings": True,
    "optimiser": "adamw",
    "learning_rate": 3e-4,
    "warmup_updates": 30,
    "weight_decay": 0.0,
    "batch_tokens": 500,
    "epochs": 10,
    "validation_pairs": 200,
    "patience": 3,
    "averaged_checkpoints": 2,
}

_CHARACTERS_IN_A_PIECE = 3.5
# For each size, the operations to train on one piece, and the least corpus that it is chosen for.
_OPERATIONS = {"tiny": 9e6, "small": 55e6, "base": 320e6, "paper": 260e6, "pretrained": 330e6}
_LEAST_PIECES = {"base": 10e6, "small": 1e6}
_EPOCHS_TO_PAY_OFF = 15
# Paraphrases put off overfitting, and most of their gain comes in the epochs that this allows.
_LONGER_WITH_A_TEACHER = 1.5
# They have shown no gain, so they are used only where a teacher was named and can do nothing else.
_SOURCE_PARAPHRASES = 0.3
# Paraphrases are back-translated where the reverse model is good enough, and there is time for it.
_LEAST_PAIRS_FOR_A_REVERSE = 1000
_MOST_PIECES_IN_A_SENTENCE = 20
_PLAIN_RUNS_FOR_A_REVERSE = 3
# Two directions help each other in one network on a small corpus, and hinder on a larger one.
_MOST_PIECES_FOR_TWO_WAYS = 50_000
_MINUTES_WITHOUT_A_BUDGET = 240


@dataclass(frozen=True)
class Job:
    corpus: Corpus
    hardware: Hardware
    settings: Mapping[str, Any]
    taught: bool = False
    directions: int = 1
    monolingual_sentences: int = 0
    can_back_translate_paraphrases: bool = False

    @cached_property
    def pieces(self) -> float:
        """An estimate for one side, made before there is a vocabulary."""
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
        """From nominal speeds, not from a timing, so that one command always means one recipe."""
        per_second = self.hardware.threads * (100e9 if self.hardware.has_bfloat16 else 30e9)
        if self.hardware.device.type == "cuda":
            per_second = 5e12
        minutes = self.settings.get("minutes") or _MINUTES_WITHOUT_A_BUDGET
        return per_second * 60 * minutes / _OPERATIONS[size] / self.directions


def _job_of(run: Run) -> Job:
    settings = run.settings
    if run.teaches_only_sources:
        settings = {"source_paraphrases": _SOURCE_PARAPHRASES} | settings
    is_reworded = run.teaches_targets or bool(run.teacher and settings.get("source_paraphrases"))
    return Job(
        run.corpus,
        run.hardware,
        settings,
        taught=is_reworded,
        directions=1 + run.can_learn_two_ways,
        monolingual_sentences=len(run.monolingual or ()),
        can_back_translate_paraphrases=run.can_back_translate_paraphrases and not run.fine_tunes,
    )


def choose_recipe(run: Run, is_correcting: bool = False) -> Recipe:
    job = _job_of(run)
    if not run.fine_tunes:
        return recipe_from_scratch(job)
    recipe = recipe_for_fine_tuning(job, run.initial_model, is_correcting)
    is_paraphraser = run.languages.source == run.languages.target
    is_native = run.initial_model and not run.initial_model.manifest.pretrained
    if is_paraphraser and not is_native and recipe.minutes and recipe.selected_pieces is None:
        # Twice the nominal speed, so that a fast machine has enough to read.
        pieces = math.ceil(2 * job.affordable_pieces("pretrained"))
        if pieces < job.pieces:
            return make_recipe(recipe.model_dump() | {"selected_pieces": pieces})
    return recipe


def recipe_from_scratch(job: Job) -> Recipe:
    size = job.settings.get("size") or _largest_affordable_size(job)
    defaults = PAPER if size == "paper" else _for_the_job(job, size) | SIZES[size]
    return _resolve(job, {"size": size, **defaults})


def recipe_for_fine_tuning(
    job: Job, model: ModelFolder | None, is_correcting: bool = False
) -> Recipe:
    """`model` is None for a network that comes straight from Hugging Face."""
    shape = {}
    if model and not model.manifest.pretrained:
        shape = model.recipe.model_dump(include=set(SHAPE_KEYS))
    for key in sorted(SHAPE_KEYS & job.settings.keys()):
        if job.settings[key] != shape.get(key):
            raise InputError(f"With --init, {key} comes from that model. Leave it out.")
    if not shape:
        return _resolve(job, PRETRAINED)
    defaults = _for_the_job(job, shape["size"]) | FINE_TUNING
    if model and is_correcting:
        defaults |= _for_corrections(job, model.recipe)
    return _resolve(job, defaults | shape)


def _for_corrections(job: Job, earlier: Recipe) -> Settings:
    """The earlier pairs guard against overfitting, so these few can be learnt hard and quickly."""
    return {
        "epochs": 10,
        "dropout": min(earlier.dropout, 0.1),
        "learning_rate": 2e-3 if earlier.size == "tiny" else FINE_TUNING["learning_rate"],
        "batch_tokens": int(_clamp(job.pieces / 20, 250, 1500)),
        "guided_alignment": earlier.guided_alignment,
        "validate_every": 120,
    }


def _resolve(job: Job, defaults: Settings) -> Recipe:
    settings = {
        "precision": "bfloat16" if job.hardware.has_bfloat16 else "float32",
        "smrt_paths": 6 if job.pieces < 1e6 else 2,
        "two_way_network": job.is_two_way,
        **defaults,
    }
    if job.settings.get("smrt") == "exact":
        settings |= PUBLISHED_SAMPLING
    settings |= job.settings
    if "validate_every" not in settings:
        updates_in_epoch = job.pieces / make_recipe(settings).batch_tokens
        settings["validate_every"] = math.ceil(_clamp(updates_in_epoch, 20, 200))
    return make_recipe(settings)


def _for_the_job(job: Job, size: str) -> Settings:
    """A small corpus is read more often, and text that is read more often needs more dropout."""
    has_reverse = job.settings.get("back_translate_paraphrases", _is_worth_a_reverse(job, size))
    epochs = job.plain_epochs * (3 if "minutes" in job.settings else 1)
    if has_reverse:
        # The made-up pairs double each epoch.
        epochs = round(epochs * _LONGER_WITH_A_TEACHER / 2)
    expected = min(job.settings.get("epochs", epochs), job.affordable_pieces(size) / job.pieces)
    dropout = 0.1 * math.log2(expected / 7)
    if job.monolingual_sentences >= 2 * job.corpus.epoch_size:
        dropout /= 2
    # Two directions make a run twice as long already.
    if job.taught and not (has_reverse or job.is_two_way):
        epochs = round(epochs * _LONGER_WITH_A_TEACHER)
    return {
        "epochs": epochs,
        "back_translate_paraphrases": has_reverse,
        "dropout": round(_clamp(dropout, 0.05, 0.3), 2),
        "batch_tokens": int(_clamp(job.pieces / 40, 250, 1500)),
    }


def _is_worth_a_reverse(job: Job, size: str) -> bool:
    pairs, affordable_epochs = job.corpus.epoch_size, job.affordable_pieces(size) / job.pieces
    return (
        job.can_back_translate_paraphrases
        and job.settings.get("smrt") != "exact"
        and job.corpus.weights is None
        and pairs >= _LEAST_PAIRS_FOR_A_REVERSE
        and job.pieces / pairs <= _MOST_PIECES_IN_A_SENTENCE
        and affordable_epochs >= _PLAIN_RUNS_FOR_A_REVERSE * job.plain_epochs
    )


def _largest_affordable_size(job: Job) -> str:
    for size, least_pieces in _LEAST_PIECES.items():
        if min(job.pieces, job.affordable_pieces(size) / _EPOCHS_TO_PAY_OFF) >= least_pieces:
            return size
    return "tiny"


def _clamp(value: float, least: float, most: float) -> float:
    return min(max(value, least), most)
