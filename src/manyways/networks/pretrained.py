"""Hugging Face encoder-decoders behind the trainer's interface."""

import copy
import json
import tempfile
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
import transformers
from ctranslate2.converters import TransformersConverter
from torch import Tensor, nn

from manyways.errors import InputError
from manyways.models.vocabulary import PretrainedVocabulary, Vocabulary
from manyways.networks.interface import Decoding, Network
from manyways.ragged import Ragged

# Others need language tags, or have no tokenizer.json.
SUPPORTED_TYPES = ("t5", "mt5", "bart")

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


class Pretrained(Network):
    def __init__(self, model: Any, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.model, self.vocabulary = model, vocabulary
        for module in model.modules():
            # The same function as one kernel in place of eight.
            if isinstance(getattr(module, "act", None), transformers.activations.NewGELUActivation):
                module.act = nn.GELU(approximate="tanh")

    def forward(self, source: Ragged, prefix: Ragged) -> Tensor:
        tokens, real = self.padded(source)
        prefix_tokens, real_prefix = self.padded(prefix)
        states, _ = self.run(
            input_ids=tokens, attention_mask=real, decoder_input_ids=prefix_tokens, use_cache=False
        )
        return states[real_prefix]

    def run(self, **inputs: Any) -> tuple[Tensor, Any]:
        """The states that enter the model's output layer, which is given nothing to compute."""
        captured = []

        def capture(_: nn.Module, arguments: tuple[Tensor]) -> tuple[Tensor]:
            captured.append(arguments[0])
            return (arguments[0][:, :0],)

        with self.model.get_output_embeddings().register_forward_pre_hook(capture):
            output = self.model(**inputs)
        return captured[0], output.cache

    def padded(self, sequences: Ragged) -> tuple[Tensor, Tensor]:
        real = np.arange(sequences.lengths.max()) < sequences.lengths[:, None]
        tokens = np.full(real.shape, self.vocabulary.end)
        tokens[real] = sequences.tokens
        return torch.from_numpy(tokens).to(self.device), torch.from_numpy(real).to(self.device)

    def output_layer(self) -> tuple[Tensor, Tensor | None]:
        bias = getattr(self.model, "final_logits_bias", None)
        return self.model.get_output_embeddings().weight, None if bias is None else bias[0]

    def config_text(self) -> str:
        config = json.loads(self.model.config.to_json_string(use_diff=False))
        config.pop("_name_or_path", None)
        return json.dumps(config, indent=2)

    def start_decoding(self, source: Ragged) -> Decoding:
        return _CachedDecoding(self, source)

    def write_runtime(self, folder: Path, quantization: str) -> None:
        with tempfile.TemporaryDirectory() as config_folder:
            self.model.config.save_pretrained(config_folder)
            converter = _LoadedModelConverter(config_folder, self.model, self.vocabulary)
            converter.convert(str(folder), quantization=quantization, force=True)


class _CachedDecoding:
    def __init__(self, network: Pretrained, source: Ragged) -> None:
        tokens, self.real = network.padded(source)
        self.memory = network.model.get_encoder()(input_ids=tokens, attention_mask=self.real)[0]
        self.network = network
        self.cache: Any = None

    def step(self, tokens: Tensor) -> Tensor:
        states, self.cache = self.network.run(
            encoder_outputs=(self.memory,),
            attention_mask=self.real,
            decoder_input_ids=tokens[:, None],
            cache=self.cache,
            use_cache=True,
        )
        return states[:, 0]

    def keep(self, rows: Tensor) -> None:
        self.memory, self.real = self.memory[rows], self.real[rows]
        self.cache.reorder_cache(rows)


class _LoadedModelConverter(TransformersConverter):
    """CTranslate2's own converter, given the model in memory and our list of its pieces."""

    def __init__(self, config_folder: str, model: Any, vocabulary: Vocabulary) -> None:
        super().__init__(config_folder)
        self.model, self.vocabulary = model, vocabulary

    def load_model(self, *_: Any, **__: Any) -> Any:
        model = copy.deepcopy(self.model).cpu()  # CTranslate2 quantises in place.
        model.config.normalize_before = getattr(model.config, "normalize_before", False)
        return model

    def load_tokenizer(self, *_: Any, **__: Any) -> Any:
        vocabulary, config = self.vocabulary, self.model.config
        pieces = vocabulary.pieces
        return SimpleNamespace(
            get_vocab=lambda: vocabulary.ids,
            convert_ids_to_tokens=pieces.__getitem__,
            bos_token=pieces[getattr(config, "bos_token_id", None) or 0],
            pad_token=pieces[config.pad_token_id],
            eos_token=pieces[vocabulary.end],
            unk_token="<unk>" if vocabulary.unknown is None else pieces[vocabulary.unknown],
        )


def download_pretrained(name: str, dropout: float) -> Pretrained:
    """From a Hugging Face name or folder. No code that comes with a model is ever run."""
    try:
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        if config.model_type not in SUPPORTED_TYPES:
            raise InputError(
                f"{name} is a '{config.model_type}' model. Choose an encoder-decoder of one of "
                f"these types: {', '.join(SUPPORTED_TYPES)}. google/flan-t5-small is one."
            )
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        model = transformers.AutoModelForSeq2SeqLM.from_pretrained(
            name, config=_with_dropout(config, dropout), dtype=torch.float32
        )
    except (OSError, ValueError) as error:
        raise InputError(
            f"{name} is not a model folder, and could not be loaded from Hugging Face "
            f"({str(error).splitlines()[0]}) Check the name and the connection."
        ) from None
    vocabulary = PretrainedVocabulary(
        tokenizer.backend_tokenizer.to_str().encode(),
        size=config.vocab_size,
        start=config.decoder_start_token_id,
        end=config.eos_token_id,
        unknown=tokenizer.unk_token_id,
    )
    return Pretrained(model, vocabulary)


def restore_pretrained(
    config_text: str, weights: dict[str, Tensor], vocabulary: Vocabulary, dropout: float
) -> Pretrained:
    config = _with_dropout(transformers.AutoConfig.for_model(**json.loads(config_text)), dropout)
    model_class = transformers.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING[type(config)]
    # Through from_pretrained, which alone knows when a config's tied weights are really apart.
    own = {name.removeprefix("model."): weight for name, weight in weights.items()}
    model = model_class.from_pretrained(None, config=config, state_dict=own, dtype=torch.float32)
    return Pretrained(model, vocabulary)


def _with_dropout(config: Any, dropout: float) -> Any:
    for key in ("dropout_rate", "dropout", "attention_dropout", "activation_dropout"):
        if hasattr(config, key):
            setattr(config, key, dropout)
    return config
