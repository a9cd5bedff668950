"""Hierarchical attention over earlier sentences (Miculicich et al. 2018).

Each of the encoder's and the decoder's last states reads the words of each earlier sentence, then
those sentences, and a gate mixes that in. Without context it is the plain Transformer.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from manyways.models.shape import Shape
from manyways.models.vocabulary import Vocabularies
from manyways.networks.dropout import Dropout
from manyways.networks.transformer import Transformer
from manyways.ragged import Ragged

# Training starts from a sentence model, which an open gate would drown in noise.
_FIRST_GATE_BIAS = -3.0

Sentences = Sequence[Sequence[list[int]]]


@dataclass(frozen=True)
class ContextBatch:
    """The earlier sentences of a batch. `counts` says how many each row has."""

    sources: Ragged
    prefixes: Ragged
    counts: list[int]

    @classmethod
    def of(cls, sources: Sentences, targets: Sentences, start: int, longest: int) -> Self:
        return cls(
            Ragged.of([each[:longest] for row in sources for each in row]),
            Ragged.of([[start, *each[:-1]][:longest] for row in targets for each in row]),
            [len(row) for row in sources],
        )


class ContextCache(NamedTuple):
    """Keys and values as `[2, rows, sentences, heads, words, width]`, and which words are there."""

    keys_values: Tensor
    words: Tensor

    def of_rows(self, rows: Tensor) -> "ContextCache":
        return ContextCache(self.keys_values[:, rows], self.words[rows])


class ContextAttention(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        width, self.heads = shape.width, math.gcd(shape.width, shape.heads)
        self.queries, self.words, self.sentences = (nn.Linear(width, 2 * width) for _ in range(3))
        self.distances = nn.Parameter(torch.zeros(shape.context, width))
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, shape.feed_forward_width),
            nn.ReLU(),
            nn.Linear(shape.feed_forward_width, width),
        )
        self.norm, self.dropout = nn.LayerNorm(width), Dropout()
        self.gate = nn.Linear(2 * width, width)
        nn.init.constant_(self.gate.bias, _FIRST_GATE_BIAS)

    def remember(self, sentences: Sequence[Sequence[Tensor]]) -> ContextCache:
        """Project the states of each row's earlier sentences, the nearest first."""
        most, nothing = len(self.distances), self.distances.new_zeros(1, self.distances.shape[1])
        padded = [row[n] if n < len(row) else nothing for row in sentences for n in range(most)]
        states = pad_sequence(padded, batch_first=True).unflatten(0, (-1, most))
        lengths = [[len(each) for each in row] + [0] * (most - len(row)) for row in sentences]
        words = torch.arange(states.shape[2]) < torch.tensor(lengths)[..., None]
        keys_values = self.words(states).unflatten(-1, (2, self.heads, -1))
        return ContextCache(keys_values.permute(3, 0, 1, 4, 2, 5), words.to(states.device))

    def forward(self, states: Tensor, memory: ContextCache) -> Tensor:
        """Mix the context into `states`, which are `[rows, positions, width]`."""
        for_words, for_sentences = self.queries(states).unflatten(-1, (2, self.heads, -1)).unbind(2)
        keys, values = memory.keys_values.float()  # As in the other attention layers.
        scores = for_words.float().transpose(1, 2)[:, None] @ keys.mT
        read = (_weights(scores, memory.words[:, :, None, None], keys) @ values).to(states.dtype)
        summaries = read.permute(0, 3, 1, 2, 4).flatten(3) + self.distances
        keys, values = self.sentences(summaries).unflatten(-1, (2, self.heads, -1)).unbind(3)
        present = memory.words[:, :, 0]
        scores = (for_sentences[:, :, None] * keys).sum(-1).mT
        weights = _weights(scores, present[:, None, None], keys).mT
        context = (weights[..., None] * values).sum(2).flatten(2)
        context = self.norm(context + self.dropout(self.feed_forward(context)))
        gate = self.gate(torch.cat([states, context], -1)).sigmoid() * present[:, :1, None]
        return states + gate * (context - states)


def _weights(scores: Tensor, present: Tensor, keys: Tensor) -> Tensor:
    return (scores * keys.shape[-1] ** -0.5).masked_fill(~present, -1e4).softmax(-1)


def by_sentence(states: Tensor, sequences: Ragged) -> list[Tensor]:
    return list(states[: len(sequences.tokens)].split(sequences.lengths.tolist()))


class HierarchicalTransformer(Transformer):
    def __init__(self, shape: Shape, vocabularies: Vocabularies) -> None:
        super().__init__(shape, vocabularies)
        self.context_encoder, self.context_decoder = (ContextAttention(shape) for _ in range(2))

    def forward(
        self, source: Ragged, prefix: Ragged, earlier: ContextBatch | None = None
    ) -> Tensor:
        if earlier is None:
            return super().forward(source, prefix)
        of_sources, of_targets = self.states_of(earlier)
        packed = self.pack(source)
        memory = self.encoded_in_context(self.encode(packed), source, of_sources)
        states = self.decode(prefix, memory, packed)
        return _in_context(self.context_decoder, states, prefix, of_targets)

    def encoded_in_context(
        self, states: Tensor, source: Ragged, earlier: list[list[Tensor]]
    ) -> Tensor:
        mixed = _in_context(self.context_encoder, states, source, earlier)
        return torch.cat([mixed, states[len(mixed) :]])

    @torch.no_grad()
    def states_of(self, earlier: ContextBatch) -> list[list[list[Tensor]]]:
        """Return the earlier sentences' states by side and row, as read without context."""
        sides: list[list[Tensor]] = [[], []]
        if len(earlier.sources):
            packed = self.pack(earlier.sources)
            memory = self.encode(packed)
            states = self.decode(earlier.prefixes, memory, packed)
            sides = [by_sentence(memory, earlier.sources), by_sentence(states, earlier.prefixes)]
        return [[[next(it) for _ in range(n)] for n in earlier.counts] for it in map(iter, sides)]


def with_context_attention(network: Transformer, context: int) -> Transformer:
    """Make the network read so many earlier sentences. What is new starts afresh."""
    if context == network.shape.context:
        return network
    shape, weights = network.shape.replace(context=context), network.weights()
    if not context:
        return Transformer.with_weights(shape, network.vocabularies, weights)
    new = HierarchicalTransformer(shape, network.vocabularies)
    new.set_weights({name: w for name, w in weights.items() if not name.endswith(".distances")})
    return new


def _in_context(
    attention: ContextAttention, states: Tensor, sequences: Ragged, earlier: list[list[Tensor]]
) -> Tensor:
    padded = states.new_zeros(len(sequences), int(sequences.lengths.max()), states.shape[1])
    places = torch.from_numpy(sequences.rows), torch.from_numpy(sequences.positions)
    padded[places] = states[: len(sequences.tokens)]
    return attention(padded, attention.remember(earlier))[places]
