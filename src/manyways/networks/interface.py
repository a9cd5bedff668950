"""What the trainer and the exact sampler need from any encoder-decoder."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Protocol

import torch
from torch import Tensor, nn

from manyways.models.vocabulary import Vocabularies
from manyways.ragged import Ragged


class Decoding(Protocol):
    """A batch that is being decoded one token at a time."""

    def step(self, tokens: Tensor) -> Tensor:
        """Read one token for each row, and return the states that predict the next ones."""

    def keep(self, rows: Tensor) -> None:
        """Go on with these rows only. A row that is named twice forks."""


class Network(nn.Module, ABC):
    """The output layer is left to the caller, so that the loss can be fused with it."""

    vocabularies: Vocabularies
    has_new_pieces = False

    @abstractmethod
    def forward(self, source: Ragged, prefix: Ragged) -> Tensor:
        """One state for each token of `prefix`, as `[tokens, width]`."""

    @abstractmethod
    def output_layer(self) -> tuple[Tensor, Tensor | None]:
        """The `[pieces, width]` matrix and the bias that turn states into logits."""

    @abstractmethod
    def start_decoding(self, source: Ragged) -> Decoding: ...

    @abstractmethod
    def write_runtime(self, folder: Path, quantization: str) -> None:
        """Write this network into an existing, empty folder as a CTranslate2 model."""

    def with_alignment(self, source: Ragged, prefix: Ragged) -> tuple[Tensor, Tensor]:
        """The states, and `[pairs, target position, source position]` attention to be guided."""
        raise NotImplementedError

    def config_text(self) -> str | None:
        """What describes a network that no recipe does."""
        return None

    @property
    @abstractmethod
    def shares_embeddings(self) -> bool:
        """Between the source and the target."""

    @property
    def device(self) -> torch.device:
        return self.output_layer()[0].device

    def logits(self, states: Tensor) -> Tensor:
        return nn.functional.linear(states, *self.output_layer()).float()

    def hidden_matrices(self) -> list[nn.Parameter]:
        """The weights of the linear layers between the embeddings and the output layer."""
        output, _ = self.output_layer()
        layers = (module for module in self.modules() if isinstance(module, nn.Linear))
        return [layer.weight for layer in layers if layer.weight is not output]  # type: ignore[misc]
