"""What a training run was asked to do."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from manyways.corpus.pairs import Corpus, Texts
from manyways.models.folder import ModelFolder
from manyways.models.hub import is_hugging_face
from manyways.models.manifest import ANCESTOR_ROLES, Kind
from manyways.models.recipe import Recipe
from manyways.paraphrasing.teacher import Teacher
from manyways.storage import PathLike
from manyways.text.languages import LanguagePair, base_language
from manyways.text.profile import TextProfile
from manyways.training.soft_targets import SoftTargets
from manyways.workflows.related import Related
from manyways.workflows.starting_points import Scratch, StartingPoint

Settings = dict[str, Any]


@dataclass(frozen=True)
class Request:
    languages: LanguagePair
    corpus: Corpus
    # Recipe keys that the user set, and those that the command prefers to the usual defaults.
    settings: Settings = field(default_factory=dict)
    defaults: Settings = field(default_factory=dict)
    start: StartingPoint = field(default_factory=Scratch)
    validation: Corpus | None = None
    words: Corpus | None = None
    related: tuple[Related, ...] = ()
    monolingual: Texts | None = None
    back_translator: ModelFolder | None = None
    teacher: Teacher | None = None
    soft_targets: SoftTargets | None = None
    both_directions: bool = False
    kind: Kind = "translator"
    keeps_pairs: bool = False
    # By default it is learnt from the corpus. A reverse model or a student is given one.
    profile: TextProfile | None = None
    # The names of the inputs, for the model card.
    origins: dict[str, str] = field(default_factory=dict)
    # Stands in for `identity`, where the corpus or the start is made from what the user gave.
    stated_identity: dict[str, Any] | None = None

    @property
    def target_teacher(self) -> Teacher | None:
        """The teacher, if it writes the target language. One of the source serves the way back."""
        language = self.teacher and base_language(self.teacher.language)
        return self.teacher if language == base_language(self.languages.target) else None

    @property
    def needs_back_translator(self) -> bool:
        return self.monolingual is not None and self.back_translator is None

    @property
    def can_back_translate_paraphrases(self) -> bool:
        is_translator = self.languages.source != self.languages.target
        has_other_data = self.monolingual is not None or self.both_directions
        writes = self.target_teacher is not None and not self.target_teacher.keeps_to_reference
        return writes and is_translator and not has_other_data

    def identity(self) -> dict[str, Any]:
        """What must be the same for a run to go on, with fingerprints for data and models."""
        if self.stated_identity:
            return self.stated_identity
        documents = self.corpus.documents if self.settings.get("context") else None
        identity = {
            "languages": str(self.languages),
            "training data": self.corpus.fingerprint(),
            "validation data": self.validation and self.validation.fingerprint(),
            "--mono": self.monolingual and self.monolingual.fingerprint(),
            "--back-translator": self.back_translator and self.back_translator.fingerprint,
            "--words": self.words and self.words.fingerprint(),
            "--also": " ".join(each.corpus.fingerprint() for each in self.related) or None,
            "--both-directions": self.both_directions or None,
            **self.start.identity(),
            "--paraphraser": self.teacher and self.teacher.fingerprint,
            "seed": Recipe().seed,
            **self.settings,
            "documents": documents and documents.fingerprint(),
        }
        return {key: value for key, value in identity.items() if value is not None}


def model_name(name: PathLike) -> str:
    """Name a model or a round trip for a model card."""
    is_on_the_hub = is_hugging_face(name) and not Path(name).exists() and "," not in str(name)
    return str(name) if is_on_the_hub else file_names(str(name).split(","))


def base_origin(model: ModelFolder) -> dict[str, str]:
    """Name any pretrained model that this one began as, whose licence still binds."""
    if model.manifest.pretrained:
        origins = model.manifest.origins
        for role in ANCESTOR_ROLES:
            if role in origins:
                return {"base": model_name(origins[role])}
    return {}


def file_names(names: Iterable[str]) -> str:
    """Name files without their folders: a model card must not tell where the user keeps things."""
    return ", ".join(dict.fromkeys(Path(name).absolute().name for name in names))
