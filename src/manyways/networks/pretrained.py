"""Hugging Face encoder-decoders behind the trainer's interface."""

import copy
import json
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from ctranslate2.converters import transformers as converters
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

from manyways.models.vocabulary import Vocabularies
from manyways.networks.conversion import save_spec
from manyways.networks.interface import Decoding, Network
from manyways.networks.t5_decoding import T5Decoding
from manyways.networks.unpadding import skipping_padding
from manyways.ragged import Ragged

# CTranslate2's loader for Marian drops the start piece, which fine-tuning may have trained.
LOADERS = {
    "t5": converters.T5Loader,
    "mt5": converters.T5Loader,
    "bart": converters.BartLoader,
    "marian": converters.BartLoader,
    "m2m_100": converters.M2M100Loader,
}

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


class Pretrained(Network):
    def __init__(self, model: Any, vocabularies: Vocabularies) -> None:
        super().__init__()
        self.model, self.vocabularies = model, vocabularies
        for module in model.modules():
            # The same function as one kernel in place of eight.
            if isinstance(getattr(module, "act", None), transformers.activations.NewGELUActivation):
                module.act = nn.GELU(approximate="tanh")

    def forward(self, source: Ragged, prefix: Ragged) -> Tensor:
        tokens, real = self.padded(source)
        prefix_tokens, real_prefix = self.padded(prefix)
        inputs = {"input_ids": tokens, "attention_mask": real, "decoder_input_ids": prefix_tokens}
        with skipping_padding(self.model, real, real_prefix), self._fast_attention():
            states, _ = self.run(**inputs, use_cache=False)
        return states[real_prefix]

    def _fast_attention(self) -> AbstractContextManager[Any]:
        """In bfloat16, the CPU's fused kernel sets up a product for each head of each sentence."""
        is_slow = self.device.type == "cpu" and self.model.dtype == torch.bfloat16
        return sdpa_kernel(SDPBackend.MATH) if is_slow else nullcontext()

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
        tokens = np.full(real.shape, self.vocabularies.target.end)
        tokens[real] = sequences.tokens
        return torch.from_numpy(tokens).to(self.device), torch.from_numpy(real).to(self.device)

    @property
    def shares_embeddings(self) -> bool:
        return getattr(self.model.config, "share_encoder_decoder_embeddings", True)

    def output_layer(self) -> tuple[Tensor, Tensor | None]:
        bias = getattr(self.model, "final_logits_bias", None)
        return self.model.get_output_embeddings().weight, None if bias is None else bias[0]

    def config_text(self) -> str:
        config = json.loads(self.model.config.to_json_string(use_diff=False))
        config.pop("_name_or_path", None)
        return json.dumps(config, indent=2)

    def start_decoding(self, source: Ragged) -> Decoding:
        tokens, real = self.padded(source)
        with self._fast_attention():
            memory = self.model.get_encoder()(input_ids=tokens, attention_mask=real)[0]
        if self.model.config.model_type in ("t5", "mt5"):
            return T5Decoding(self.model, memory, real)
        return _CachedDecoding(self, memory, real)

    def write_runtime(self, folder: Path, quantization: str) -> None:
        model = copy.deepcopy(self.model).cpu()  # CTranslate2 quantises in place.
        kind = model.config.model_type
        model.config.normalize_before, model.config.normalize_embedding = False, kind == "bart"
        with torch.no_grad():
            spec = LOADERS[kind]().get_model_spec(model)
            # Of t5-small's layers and heads, these best show where a copied piece came from.
            spec.decoder.alignment_layer = np.int16(len(spec.decoder.layer) * 3 // 4)
            spec.decoder.alignment_heads = spec.decoder.num_heads
            save_spec(spec, self.vocabularies, folder, quantization)


class _CachedDecoding:
    def __init__(self, network: Pretrained, memory: Tensor, real: Tensor) -> None:
        self.network, self.memory, self.real = network, memory, real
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


def restore_pretrained(
    config_text: str, weights: dict[str, Tensor], vocabularies: Vocabularies, dropout: float
) -> Pretrained:
    config = with_dropout(transformers.AutoConfig.for_model(**json.loads(config_text)), dropout)
    model_class = transformers.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING[type(config)]
    # Through from_pretrained, which alone knows when a config's tied weights are really apart.
    own = {name.removeprefix("model."): weight for name, weight in weights.items()}
    model = model_class.from_pretrained(None, config=config, state_dict=own, dtype=torch.float32)
    return Pretrained(model, vocabularies)


def with_dropout(config: Any, dropout: float) -> Any:
    for key in ("dropout_rate", "dropout", "attention_dropout", "activation_dropout"):
        if hasattr(config, key):
            setattr(config, key, dropout)
    return config
