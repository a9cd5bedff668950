"""The one network, in any shape. It uses only what CTranslate2 can run."""

from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Self, cast

import torch
from torch import Tensor, nn

from manyways.models.recipe import Recipe
from manyways.models.shape import Shape
from manyways.models.vocabulary import Vocabularies
from manyways.networks.dropout import Dropout
from manyways.networks.layers import DecoderLayer, EncoderLayer, new_norm
from manyways.networks.packing import Packed
from manyways.networks.positions import distance_buckets, sinusoids
from manyways.ragged import Ragged


class Transformer(nn.Module):
    """An encoder-decoder. The output layer is left to the caller, who may fuse it with the loss."""

    output_bias: Tensor | None
    # How many of the embeddings' first rows are not being trained.
    frozen_rows = 0

    def __init__(self, shape: Shape, vocabularies: Vocabularies) -> None:
        super().__init__()
        self.shape, self.vocabularies = shape, vocabularies
        self.target_embeddings = nn.Embedding(len(vocabularies.target), shape.width)
        self.source_embeddings = self.output_embeddings = self.target_embeddings
        if shape.tied_embeddings in ("inputs", "none"):
            self.output_embeddings = nn.Embedding(len(vocabularies.target), shape.width)
        if shape.tied_embeddings in ("output", "none"):
            self.source_embeddings = nn.Embedding(len(vocabularies.source), shape.width)
        bias = torch.zeros(len(vocabularies.target)) if shape.output_bias else None
        self.register_buffer("output_bias", bias)
        self.encoder_input, self.decoder_input = StackInput(shape, False), StackInput(shape, True)
        self.encoder = nn.ModuleList(EncoderLayer(shape) for _ in range(shape.encoder_layers))
        self.decoder = nn.ModuleList(DecoderLayer(shape) for _ in range(shape.decoder_layers))
        self.encoder_norm, self.decoder_norm = (
            new_norm(shape) if shape.norm == "pre" else nn.Identity() for _ in range(2)
        )
        for module in self.modules():
            if isinstance(module, nn.Embedding):
                nn.init.normal_(module.weight, std=shape.width**-0.5)
            elif isinstance(module, nn.Linear):
                nn.init.xavier_uniform_(module.weight)
                if module.bias is not None:
                    nn.init.zeros_(module.bias)

    @classmethod
    def with_weights(
        cls, shape: Shape, vocabularies: Vocabularies, weights: Mapping[str, Tensor]
    ) -> Self:
        """Build a network on these tensors, or raise a ValueError that names one that is wrong."""
        with torch.device("meta"):
            network = cls(shape, vocabularies)
        for name, own in network.weights().items():
            if name not in weights or weights[name].shape != own.shape:
                raise ValueError(f"{name} is missing, or does not have shape {list(own.shape)}")
            owner, _, attribute = name.rpartition(".")
            weight = weights[name].detach().float().contiguous()
            is_trained = isinstance(own, nn.Parameter)
            module = network.get_submodule(owner)
            setattr(module, attribute, nn.Parameter(weight) if is_trained else weight)
        return network

    def weights(self) -> dict[str, Tensor]:
        """Return all tensors by name. Tied ones appear once, under their first name."""
        return dict(chain(self.named_parameters(), self.named_buffers()))

    @torch.no_grad()
    def set_weights(self, weights: Mapping[str, Tensor]) -> None:
        own = self.weights()
        for name, weight in weights.items():
            own[name].copy_(weight)

    def set_dropout(self, recipe: Recipe) -> None:
        """Give each dropout module the rate of the recipe key that it is named after."""
        for name, module in self.named_modules():
            if isinstance(module, Dropout):
                module.rate = getattr(recipe, name.rpartition(".")[2])

    def freeze_embeddings(self) -> None:
        """Stop training the positions, and all pieces but those that were added."""
        self.frozen_rows = self.shape.inherited_pieces or 0
        for name, module in self.named_modules():
            if isinstance(module, nn.Embedding) and not (self.frozen_rows and "embeddings" in name):
                module.requires_grad_(False)

    def freeze_decoder(self) -> None:
        """Stop training what a decoder knows of its language, and leave it cross-attention."""
        for layer in cast(list[DecoderLayer], self.decoder):
            layer.self_attention.requires_grad_(False)
            layer.feed_forward.requires_grad_(False)

    def forward(self, source: Ragged, prefix: Ragged) -> Tensor:
        """Return one state for each token of `prefix`, as `[tokens, width]`."""
        packed = self.pack(source)
        return self.decode(prefix, self.encode(packed), packed)

    def pack(self, sequences: Ragged) -> Packed:
        return Packed(sequences, self.shape.heads, like=self.target_embeddings.weight)

    def encode(self, source: Packed) -> Tensor:
        states = self.encoder_input(self.source_embeddings(source.tokens), source.positions)
        mask = self.encoder_input.mask(source)
        for layer in self.encoder:
            states = layer(states, source, mask)
        return self.encoder_norm(states)

    def decode(self, prefix: Ragged, memory: Tensor, source: Packed) -> Tensor:
        packed = self.pack(prefix)
        states = self.decoder_input(self.target_embeddings(packed.tokens), packed.positions)
        mask = self.decoder_input.mask(packed)
        for layer, keys_values in zip(self.decoder, self.keys_values(memory, source), strict=True):
            states = layer(states, packed, mask, keys_values, source.key_mask)
        return self.final_states(states)[: len(prefix.tokens)]

    def keys_values(self, memory: Tensor, source: Packed) -> Iterator[Tensor]:
        """Yield what each decoder layer attends to, from the encoder's states."""
        for layer in cast(list[DecoderLayer], self.decoder):
            yield source.spread(layer.cross_attention.key_value(memory), parts=2)

    def final_states(self, states: Tensor) -> Tensor:
        normed = self.decoder_norm(states)
        return normed * self.shape.width**-0.5 if self.shape.scale_output else normed

    def with_alignment(self, source: Ragged, prefix: Ragged) -> tuple[Tensor, Tensor]:
        """Return the states, and the attention that aligns, as `[pairs, target, source]`."""
        (layer, heads), weights = self.shape.alignment, []
        attention = self.decoder[layer].get_submodule("cross_attention.softmax")
        with attention.register_forward_hook(lambda _, __, output: weights.append(output)):
            states = self(source, prefix)
        return states, weights[0].unflatten(0, (-1, self.shape.heads))[:, :heads].mean(1)

    def output_layer(self) -> tuple[Tensor, Tensor | None]:
        """Return the `[pieces, width]` matrix and the bias that turn states into logits."""
        return self.output_embeddings.weight, self.output_bias

    def logits(self, states: Tensor) -> Tensor:
        return nn.functional.linear(states, *self.output_layer()).float()

    @property
    def device(self) -> torch.device:
        return self.output_embeddings.weight.device

    @property
    def shares_embeddings(self) -> bool:
        """Whether the source and the target read one table."""
        return self.source_embeddings is self.target_embeddings

    def hidden_matrices(self) -> list[Tensor]:
        """Return the weights of the linear layers between the embeddings and the output layer."""
        return [module.weight for module in self.modules() if isinstance(module, nn.Linear)]


class StackInput(nn.Module):
    """Turns embeddings into a stack's first states, and tells its attention of their positions."""

    def __init__(self, shape: Shape, causal: bool) -> None:
        super().__init__()
        self.shape, self.causal = shape, causal
        if shape.positions != "sinusoidal":
            columns = shape.heads if shape.positions == "relative" else shape.width
            self.positions = nn.Embedding(shape.position_rows, columns)
        self.norm = new_norm(shape) if shape.embedding_norm else nn.Identity()
        self.dropout = Dropout()

    def forward(self, embedded: Tensor, positions: Tensor) -> Tensor:
        shape = self.shape
        scale = shape.width**0.5 if shape.scale_embeddings else 1
        if shape.positions == "sinusoidal":
            places = sinusoids(int(positions.max()) + 1, shape).to(embedded)[positions]
        elif shape.positions == "learnt":
            rows = (positions + shape.first_position).clamp(max=shape.position_rows - 1)
            places = self.positions(rows)
        else:
            places = embedded.new_zeros(())
        states = self.norm(torch.add(places, embedded, alpha=scale))
        return self.dropout(states.float() if shape.float32_residuals else states)

    def mask(self, packed: Packed) -> Tensor:
        """Return what self-attention adds to its scores."""
        mask = packed.causal_mask() if self.causal else packed.key_mask
        if self.shape.positions != "relative":
            return mask
        places = torch.arange(packed.longest, device=packed.device)
        return mask + self.biases(places - places[:, None]).repeat(len(packed.sequences), 1, 1)

    def biases(self, offsets: Tensor) -> Tensor:
        """Return relative positions' `[heads, queries, keys]` scores for these offsets."""
        buckets = distance_buckets(offsets, self.shape, self.causal)
        return self.positions.weight.float().T[:, buckets]
