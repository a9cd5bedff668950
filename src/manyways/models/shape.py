"""The shape of a network: all that must be known, beside its weights, to run it."""

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict

from manyways.errors import InputError
from manyways.models.recipe import SHAPE_KEYS, Recipe

Tying = Literal["all", "inputs", "output", "none"]
HUGGING_FACE_TYPES = ("t5", "mt5", "bart", "marian", "m2m_100")
_ACTIVATIONS = {"relu": "relu", "gelu": "gelu", "swish": "swish", "silu": "swish"}
_ACTIVATIONS |= dict.fromkeys(("gelu_new", "gelu_fast", "gelu_pytorch_tanh"), "gelu_tanh")


class Shape(BaseModel):
    """The defaults are those of a network that is trained from scratch."""

    model_config = ConfigDict(frozen=True)

    # Hugging Face's name for the architecture, if the weights came from there.
    family: str | None = None
    encoder_layers: int
    decoder_layers: int
    width: int
    feed_forward_width: int
    heads: int
    head_width: int
    norm: Literal["pre", "post"] = "pre"
    rms_norm: bool = False
    norm_epsilon: float = 1e-5
    embedding_norm: bool = False
    activation: Literal["relu", "gelu", "gelu_tanh", "swish"] = "relu"
    gated: bool = False
    biases: bool = True
    output_bias: bool = False
    positions: Literal["sinusoidal", "learnt", "relative"] = "sinusoidal"
    first_position: int = 1
    # The rows of a learnt table, or the buckets of relative positions.
    position_rows: int = 0
    # Relative positions from this distance on share one bucket.
    max_distance: int = 0
    # Which of the source's, the target's and the output's embeddings are one table. "inputs" ties
    # the first two, and "output" the last two.
    tied_embeddings: Tying = "all"
    scale_embeddings: bool = True
    scale_attention: bool = True
    scale_output: bool = False
    # T5's residual stream grows beyond float16's range, and beyond bfloat16's precision.
    float32_residuals: bool = False
    # Where pieces were added, those before them. `freeze_embeddings` leaves only these alone.
    inherited_pieces: int | None = None
    # Whether the decoder is a parent's that already wrote the target language.
    knows_target: bool = False
    # The earlier sentences that hierarchical attention reads.
    context: int = 0

    @classmethod
    def of_recipe(cls, recipe: Recipe, joint_vocabulary: bool) -> Self:
        """Return the shape of a new network. Only a joint vocabulary can tie both sides."""
        shape = recipe.model_dump(include=set(SHAPE_KEYS) & set(cls.model_fields))
        if recipe.tied_embeddings == "all" and not joint_vocabulary:
            shape["tied_embeddings"] = "output"
        return cls(**shape, head_width=recipe.width // recipe.heads)

    @classmethod
    def of_hugging_face(cls, config: dict[str, Any], tied_embeddings: Tying) -> Self:
        """Return the shape that a Hugging Face configuration describes."""
        family = config["model_type"]
        shape = _t5_shape(config) if family in ("t5", "mt5") else _bart_shape(config)
        if (activation := shape["activation"]) not in _ACTIVATIONS:
            raise InputError(f"This network's activation, {activation}, cannot be imported.")
        shape |= {"activation": _ACTIVATIONS[activation], "tied_embeddings": tied_embeddings}
        return cls(family=family, width=config["d_model"], **shape)

    def replace(self, **changes: object) -> Self:
        return self.model_copy(update=changes)

    @property
    def alignment(self) -> tuple[int, int]:
        """The decoder layer whose attention shows word alignments, and its first heads that do."""
        if self.family:  # Of t5-small's, these best show where a copied piece came from.
            return self.decoder_layers * 3 // 4, self.heads
        return self.decoder_layers - 1, (self.heads + 1) // 2


def _t5_shape(config: dict[str, Any]) -> dict[str, Any]:
    return {
        "encoder_layers": config["num_layers"],
        "decoder_layers": config["num_decoder_layers"],
        "feed_forward_width": config["d_ff"],
        "heads": config["num_heads"],
        "head_width": config["d_kv"],
        "rms_norm": True,
        "norm_epsilon": config["layer_norm_epsilon"],
        "activation": config["dense_act_fn"],
        "gated": config["is_gated_act"],
        "biases": False,
        "positions": "relative",
        "position_rows": config["relative_attention_num_buckets"],
        "max_distance": config["relative_attention_max_distance"],
        "scale_embeddings": False,
        "scale_attention": False,
        "scale_output": config["model_type"] == "t5" and config["scale_decoder_outputs"],
        "float32_residuals": True,
    }


def _bart_shape(config: dict[str, Any]) -> dict[str, Any]:
    """Marian and M2M100 are BART's near relatives. Marian's sinusoids are stored as a table."""
    family = config["model_type"]
    for key in ("ffn_dim", "attention_heads"):
        if config[f"encoder_{key}"] != config[f"decoder_{key}"]:
            raise InputError(f"A network whose two halves differ in {key} cannot be imported.")
    shape = {
        "encoder_layers": config["encoder_layers"],
        "decoder_layers": config["decoder_layers"],
        "feed_forward_width": config["encoder_ffn_dim"],
        "heads": config["encoder_attention_heads"],
        "head_width": config["d_model"] // config["encoder_attention_heads"],
        "activation": config["activation_function"],
        "scale_embeddings": config["scale_embedding"],
    }
    if family == "m2m_100":
        return shape | {"first_position": 2}
    first_position = 2 if family == "bart" else 0
    return shape | {
        "norm": "post",
        "embedding_norm": family == "bart",
        "output_bias": True,
        "positions": "learnt",
        "first_position": first_position,
        "position_rows": first_position + config["max_position_embeddings"],
    }
