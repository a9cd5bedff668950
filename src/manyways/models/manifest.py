"""`model.json`: what a model folder holds, and how it was made."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

FORMAT_VERSION = 2
# The origins that may name the pretrained model that a network began as, the likeliest first.
ANCESTOR_ROLES = ("base", "parent", "import", "init", "teacher")
Kind = Literal["translator", "summariser"]


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class VocabularyEntry(_Record):
    file: str
    size: int
    start: int
    end: int
    unknown: int | None
    prompt: str = ""
    lead: tuple[int, ...] = ()


class Lengths(_Record):
    """How long the training sentences were. Translation cuts input and bounds output by these."""

    longest_source: int
    pieces_ratio: float
    words_ratio: float


class Decoding(_Record):
    """All the settings that translating reads. It never reads the recipe."""

    beam: int
    length_penalty: float
    # How many earlier sentences the model reads, and how.
    context: int
    context_method: Literal["joined", "hierarchical"]
    # Whether it was taught to carry placeholders.
    placeholders: bool
    # Some pretrained networks, T5 among them, overflow in float16.
    float16: bool


class Validation(_Record):
    update: int
    epoch: float
    seconds: float
    training_loss: float
    loss: float


class Sample(_Record):
    source: str
    reference: str
    translation: str


class Change(_Record):
    """The scores of the model given as --init and of the new one, on the same pairs."""

    pairs: int
    bleu: tuple[float, float]
    chrf: tuple[float, float]


class Outcome(_Record):
    stopped_by: Literal["epochs", "minutes", "plateau"]
    seconds: float
    # By stage. What an earlier run left in the cache counts at what it cost then.
    stage_seconds: dict[str, float] = {}
    training_pairs: int
    validation_pairs: int
    averaged_checkpoints: int
    validation_loss: float
    bleu: float
    chrf: float
    # Only format version 1 quoted the user's text here. Samples are now kept with the pairs.
    samples: list[Sample] = Field(default=[], exclude=True)
    history: list[Validation]
    # The BLEU and chrF of the validation sources as they are, and the share of those that nearly
    # repeat a training source.
    copying: tuple[float, float] | None = None
    repeated_share: float | None = None
    # On the earlier model's validation pairs.
    change: Change | None = None
    # On new pairs, when none was held out. The scores above are then on the earlier model's text.
    corrections: Change | None = None


class Manifest(_Record):
    format_version: int = FORMAT_VERSION
    written_by: str
    kind: Kind = "translator"
    # Whether the weights began as a Hugging Face model's, which decides how they are fine-tuned.
    pretrained: bool
    source_language: str
    target_language: str
    source_vocabulary: VocabularyEntry
    target_vocabulary: VocabularyEntry
    lengths: Lengths
    decoding: Decoding
    # A record of training's settings. Keys that a release does not know are passed over.
    recipe: dict[str, Any]
    # What the user asked for, with fingerprints for data and models. A run resumes only if equal.
    request: dict[str, Any]
    # The names behind those fingerprints, for people to read.
    origins: dict[str, str]
    # Sub-models, by role, as folders inside this one.
    parts: dict[str, str] = {}
    # None until training has finished.
    outcome: Outcome | None = None
