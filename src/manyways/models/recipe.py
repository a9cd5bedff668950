"""Every setting of a training run. The resolved recipe is stored with the model."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from manyways.errors import InputError, nearest_name
from manyways.models.toml_file import TomlFile
from manyways.models.vocabulary import SMALLEST_VOCABULARY
from manyways.storage import PathLike

MOST_CONTEXT = 8
Size = Literal["tiny", "small", "base", "paper"]
Count = Annotated[int, Field(ge=1)]
Rate = Annotated[float, Field(ge=0, lt=1)]
Share = Annotated[float, Field(ge=0, le=1)]
Positive = Annotated[float, Field(gt=0)]

# These come from the model itself under --init, and say nothing about a pretrained network.
SHAPE_KEYS = frozenset(
    {"size", "encoder_layers", "decoder_layers", "width", "feed_forward_width", "heads"}
    | {"vocabulary_size", "joint_vocabulary", "share_teacher_vocabulary"}
    | {"norm", "activation", "tied_embeddings", "scale_embeddings", "first_position"}
)


class Recipe(BaseModel):
    """docs/recipe.md explains each key. The defaults here are those of `--size tiny`."""

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, allow_inf_nan=False)

    size: Size = "tiny"
    encoder_layers: Count = 3
    decoder_layers: Count = 2
    width: Annotated[int, Field(ge=8, multiple_of=2)] = 128
    feed_forward_width: Count = 384
    heads: Count = 4
    vocabulary_size: Annotated[int, Field(ge=SMALLEST_VOCABULARY)] = 4000
    joint_vocabulary: bool = True
    share_teacher_vocabulary: bool = False
    norm: Literal["pre", "post"] = "pre"
    activation: Literal["relu", "gelu"] = "relu"
    tied_embeddings: Literal["all", "output", "none"] = "all"
    scale_embeddings: bool = True
    first_position: Count = 1

    dropout: Rate = 0.1
    attention_dropout: Rate = 0.0
    activation_dropout: Rate = 0.0
    label_smoothing: Rate = 0.1
    name_swapping: Share = 0.5
    word_swapping: Share = 0.3
    piece_splitting: Share = 0.0
    placeholders: Share = 0.08
    guided_alignment: Annotated[float, Field(ge=0)] = 0.5
    head_start: bool = True
    two_way_network: bool = False
    new_pieces: Count = 3000
    most_pieces: Count = 16_000
    extend_vocabulary: bool = True
    freeze_embeddings: bool = False
    freeze_decoder: bool = False

    optimiser: Literal["muon", "adamw"] = "muon"
    learning_rate: Positive = 5e-3
    relative_rates: bool = False
    embedding_rate_factor: Positive = 1.0
    schedule: Literal["cooldown", "inverse_sqrt"] = "cooldown"
    warmup_updates: Count = 60
    weight_decay: Annotated[float, Field(ge=0)] = 0.1
    clip_norm: Annotated[float, Field(ge=0)] = 1.0
    batch_tokens: Count = 1500
    monolingual_ratio: Count = 4
    choose_monolingual: bool = False
    copied_monolingual: Share = 0.0
    related_ratio: Positive = 2.0
    earlier_ratio: Annotated[float, Field(ge=0)] = 2.0
    selected_pieces: Count | None = None
    longest_sentence: Annotated[int, Field(ge=8)] = 512
    precision: Literal["float32", "bfloat16"] = "float32"
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 1

    epochs: Count = 50
    minutes: Positive | None = None
    validation_pairs: Count = 1000
    validate_every: Count | None = None
    patience: Count | None = None
    averaged_checkpoints: Count = 4

    context: Annotated[int, Field(ge=0, le=MOST_CONTEXT)] = 0
    context_method: Literal["joined", "hierarchical"] = "hierarchical"

    smrt: Literal["bank", "exact"] = "bank"
    smrt_probability: Share = 0.5
    smrt_coin: Literal["sentence", "batch"] = "sentence"
    smrt_top_k: Count = 10
    smrt_temperature: Positive = 0.8
    smrt_paths: Count = 6
    smrt_known_pieces_only: bool = True
    smrt_faithful_only: bool = True
    smrt_targets: Literal["distribution", "sampled"] = "distribution"
    back_translate_paraphrases: bool = False

    beam: Count = 4
    length_penalty: Annotated[float, Field(ge=0)] = 1.0

    @property
    def hierarchical_context(self) -> int:
        """The earlier sentences that hierarchical attention reads."""
        return self.context if self.context_method == "hierarchical" else 0

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if self.width % self.heads:
            raise ValueError(f"width {self.width} must be a multiple of heads ({self.heads})")
        return self


def read_settings(path: Path) -> dict[str, Any]:
    """The keys of a recipe file, each checked."""
    file = TomlFile(path)
    check_settings(file.content, {key: file.place(key) for key in file.content})
    return file.content


def merged_settings(recipe: PathLike | Mapping[str, Any] | None, **options: Any) -> dict[str, Any]:
    """The options that were given, over a recipe file or mapping."""
    base = recipe or {} if isinstance(recipe, Mapping | None) else read_settings(Path(recipe))
    settings = {**base, **{key: value for key, value in options.items() if value is not None}}
    check_settings(settings)
    return settings


def check_settings(settings: Mapping[str, Any], places: Mapping[str, str] | None = None) -> None:
    """Report all bad keys and values at once. Keys that clash show only in the whole recipe."""
    try:
        Recipe(**settings)
    except ValidationError as failure:
        problems = []
        for error in (error for error in failure.errors() if error["loc"]):
            key = str(error["loc"][0])
            if error["type"] == "extra_forbidden":
                problem = f"'{key}' is not a recipe key. {nearest_name(key, Recipe.model_fields)}"
            else:
                problem = f"{key} = {error['input']!r} is not allowed. {error['msg']}."
            problems.append(f"{places[key]}: {problem}" if places else problem)
        if problems:
            raise InputError("\n".join(problems)) from None


def make_recipe(settings: Mapping[str, Any]) -> Recipe:
    check_settings(settings)
    try:
        return Recipe(**settings)
    except ValidationError as failure:
        raise InputError(f"In the recipe, {failure.errors()[0]['ctx']['error']}.") from None
