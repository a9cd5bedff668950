"""The native Transformer. It uses only what CTranslate2 can run."""

from pathlib import Path

import torch
from torch import Tensor, nn

from manyways.models.recipe import Recipe
from manyways.models.vocabulary import Vocabularies
from manyways.networks.conversion import write_transformer
from manyways.networks.dropout import Dropout
from manyways.networks.interface import Decoding, Network
from manyways.networks.layers import DecoderLayer, EncoderLayer
from manyways.networks.packing import Packed
from manyways.networks.positions import sinusoids
from manyways.ragged import Ragged


class Transformer(Network):
    def __init__(self, recipe: Recipe, vocabularies: Vocabularies) -> None:
        super().__init__()
        self.recipe, self.vocabularies = recipe, vocabularies
        self.target_embeddings = nn.Embedding(len(vocabularies.target), recipe.width)
        self.source_embeddings = self.output_embeddings = self.target_embeddings
        if recipe.tied_embeddings == "none":
            self.output_embeddings = nn.Embedding(len(vocabularies.target), recipe.width)
        if not (vocabularies.joint and recipe.tied_embeddings == "all"):
            self.source_embeddings = nn.Embedding(len(vocabularies.source), recipe.width)
        self.dropout = Dropout(recipe.dropout)
        self.encoder = nn.ModuleList(EncoderLayer(recipe) for _ in range(recipe.encoder_layers))
        self.decoder = nn.ModuleList(DecoderLayer(recipe) for _ in range(recipe.decoder_layers))
        last_norm = nn.LayerNorm if recipe.norm == "pre" else nn.Identity
        self.encoder_norm, self.decoder_norm = last_norm(recipe.width), last_norm(recipe.width)
        for module in self.modules():
            if isinstance(module, nn.Embedding):
                nn.init.normal_(module.weight, std=recipe.width**-0.5)
            elif isinstance(module, nn.Linear):
                nn.init.xavier_uniform_(module.weight)
                nn.init.zeros_(module.bias)

    def forward(self, source: Ragged, prefix: Ragged) -> Tensor:
        packed = self.pack(source)
        return self.decode(prefix, self.encode(packed), packed)

    def decode(self, prefix: Ragged, memory: Tensor, packed_source: Packed) -> Tensor:
        packed = self.pack(prefix)
        states = self.embed(self.target_embeddings, packed.tokens, packed.positions)
        for layer in self.decoder:
            states = layer(states, packed, memory, packed_source)
        return self.decoder_norm(states)[: len(prefix.tokens)]

    def with_alignment(self, source: Ragged, prefix: Ragged) -> tuple[Tensor, Tensor]:
        attention = self.decoder[-1].get_submodule("cross_attention.softmax")
        weights: list[Tensor] = []
        with attention.register_forward_hook(lambda _, __, output: weights.append(output)):
            states = self(source, prefix)
        by_head = weights[0].unflatten(0, (-1, self.recipe.heads))
        return states, by_head[:, : self.recipe.aligning_heads].mean(1)

    def pack(self, sequences: Ragged) -> Packed:
        return Packed(sequences, self.recipe.heads, like=self.target_embeddings.weight)

    def encode(self, source: Packed) -> Tensor:
        states = self.embed(self.source_embeddings, source.tokens, source.positions)
        for layer in self.encoder:
            states = layer(states, source)
        return self.encoder_norm(states)

    def embed(self, table: nn.Embedding, tokens: Tensor, positions: Tensor) -> Tensor:
        places = sinusoids(int(positions.max()) + 1, self.recipe).to(table.weight)[positions]
        scale = self.recipe.width**0.5 if self.recipe.scale_embeddings else 1
        return self.dropout(torch.add(places, table(tokens), alpha=scale))

    @property
    def shares_embeddings(self) -> bool:
        return self.source_embeddings is self.target_embeddings

    def output_layer(self) -> tuple[Tensor, None]:
        return self.output_embeddings.weight, None

    def start_decoding(self, source: Ragged) -> Decoding:
        packed = self.pack(source)
        return CachedDecoding(self, packed, self.encode(packed))

    def write_runtime(self, folder: Path, quantization: str) -> None:
        write_transformer(self, self.recipe, self.vocabularies, folder, quantization)


class CachedDecoding:
    def __init__(self, network: Transformer, source: Packed, memory: Tensor) -> None:
        self.network, self.mask, self.position = network, source.key_mask, 0
        self.layers = [layer for layer in network.decoder if isinstance(layer, DecoderLayer)]
        self.caches = [layer.start_decoding(memory, source) for layer in self.layers]

    def step(self, tokens: Tensor) -> Tensor:
        positions = torch.full_like(tokens, self.position)
        self.position += 1
        states = self.network.embed(self.network.target_embeddings, tokens, positions)
        for layer, cache in zip(self.layers, self.caches, strict=True):
            states = layer.step(states, cache, self.mask)
        return self.network.decoder_norm(states)

    def keep(self, rows: Tensor) -> None:
        heads = self.network.recipe.heads
        kept = (rows[:, None] * heads + torch.arange(heads, device=rows.device)).flatten()
        self.mask = self.mask[kept]
        for cache in self.caches:
            cache.source, cache.prefix = cache.source[:, kept], cache.prefix[:, kept]
