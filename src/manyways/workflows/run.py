"""All that a training run was given."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from manyways.corpus.pairs import Corpus, Texts
from manyways.models.folder import ModelFolder
from manyways.models.hub import is_hugging_face, open_model
from manyways.models.manifest import Kind
from manyways.models.recipe import Recipe
from manyways.paraphrasing.teacher import Teacher
from manyways.storage import PathLike
from manyways.text.languages import LanguagePair, base_language
from manyways.training.distributed import ProcessGroup
from manyways.training.hardware import Hardware


@dataclass(frozen=True)
class Run:
    """It starts from `initial_model`, from `hugging_face_name` with `prompt`, or from scratch."""

    languages: LanguagePair
    corpus: Corpus
    settings: dict[str, Any]
    origins: dict[str, str]
    hardware: Hardware
    processes: ProcessGroup
    given_validation: Corpus | None = None
    # Then a validation pair is kept though its source is in the training data.
    sources_may_repeat: bool = False
    kind: Kind = "translator"
    monolingual: Texts | None = None
    back_translator: ModelFolder | None = None
    words: Corpus | None = None
    both_directions: bool = False
    keeps_pairs: bool = False
    teacher: Teacher | None = None
    initial_model: ModelFolder | None = None
    hugging_face_name: str | None = None
    prompt: str | None = None
    # For a run whose corpus and first model are themselves made from what the user gave.
    stated_request: dict[str, Any] | None = None

    def starting_from(self, init: PathLike | None, prompt: str | None) -> "Run":
        if init is None:
            return self
        run = replace(self, origins=self.origins | {"init": str(init)})
        if is_hugging_face(init):
            return replace(run, hugging_face_name=str(init), prompt=prompt)
        model = open_model(init)
        is_reversed = model.languages == self.languages.reversed()
        return replace(run, initial_model=(model.other_direction if is_reversed else None) or model)

    @property
    def teaches_targets(self) -> bool:
        """False too for a teacher of the source language."""
        own = self.teacher and base_language(self.teacher.language)
        return own == base_language(self.languages.target)

    @property
    def teaches_only_sources(self) -> bool:
        """There is a teacher, and no direction whose outputs it could reword."""
        has_reverse = self.both_directions or self.trains_a_back_translator
        return self.teacher is not None and not (self.teaches_targets or has_reverse)

    @property
    def fine_tunes(self) -> bool:
        return bool(self.initial_model or self.hugging_face_name)

    @property
    def trains_a_back_translator(self) -> bool:
        return self.monolingual is not None and self.back_translator is None

    @property
    def can_back_translate_paraphrases(self) -> bool:
        is_translator = self.languages.source != self.languages.target
        has_other_data = self.monolingual is not None or self.both_directions
        return self.teaches_targets and is_translator and not has_other_data

    @property
    def can_learn_two_ways(self) -> bool:
        """In one network. A back-translator is needed first, and so is a model of its own."""
        return self.both_directions and not self.fine_tunes and not self.trains_a_back_translator

    def request(self) -> dict[str, Any]:
        """What must be the same for a run to go on."""
        if self.stated_request:
            return self.stated_request
        initial = self.initial_model
        request = {
            "languages": str(self.languages),
            "training data": self.corpus.fingerprint(),
            "validation data": self.given_validation and self.given_validation.fingerprint(),
            "--mono": self.monolingual and self.monolingual.fingerprint(),
            "--back-translator": self.back_translator and self.back_translator.fingerprint,
            "--words": self.words and self.words.fingerprint(),
            "--both-directions": self.both_directions or None,
            "--init": initial.fingerprint if initial else self.hugging_face_name,
            "--prompt": self.prompt,
            "--paraphraser": self.teacher and self.teacher.fingerprint,
            "seed": Recipe().seed,
        }
        return {key: value for key, value in (request | self.settings).items() if value is not None}


def file_names(names: Iterable[str]) -> str:
    """For the model card, which should not tell where the user keeps things."""
    return ", ".join(dict.fromkeys(Path(name).name for name in names))
