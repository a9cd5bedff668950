"""The extractor's networks (Wiseman et al. 2017), at a size for a CPU, and their input."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from manyways.progress import Show
from manyways.summaries.tables import Table
from manyways.summaries.words import Sentence, key_of, name_keys
from manyways.training.one_cycle import train_one_cycle

KINDS = ("convolution", "lstm") * 3
WORD_WIDTH, DISTANCE_WIDTH, FILTERS, LSTM_WIDTH, HIDDEN = 32, 16, 48, 48, 128
FARTHEST = 40
BATCH, EPOCHS, FEWEST_UPDATES = 96, 6, 300
LONGEST_SENTENCE = 100


class Candidate(NamedTuple):
    """A name and a number in a sentence. `fields` are those that hold it for this entity."""

    tokens: tuple[str, ...]
    name_place: int
    number_place: int
    name: str
    value: str
    fields: tuple[str, ...]


def kinds_by_name(tables: Sequence[Table]) -> dict[str, str]:
    return {
        key: table.entities[entity].kind
        for table in tables
        for key, (entity, _) in name_keys(table).items()
    }


def candidates_in(
    sentences: Sequence[str], table: Table, known: Mapping[str, str], language: str
) -> Iterator[Candidate]:
    """Each such pair. Names and numbers are masked, which hides whether the table has them."""
    own, kinds = name_keys(table), kinds_by_name([table])
    for sentence in (Sentence(text, language) for text in sentences):
        names, numbers = sentence.names_and_numbers(own, known)
        if not (names and numbers):
            continue
        shown = {name: f"<{kinds.get(name.key, known.get(name.key))}>" for name in names}
        shown |= {
            number: f"<{len(number.key)} {sentence.tokens[number.first].isalpha()}>"
            for number in numbers
        }
        tokens: list[str] = []
        places, done = {}, 0
        for span in sorted(shown):
            tokens += [*map(str.lower, sentence.tokens[done : span.first]), shown[span]]
            places[span], done = len(tokens) - 1, span.end
        whole = (*tokens, *map(str.lower, sentence.tokens[done:]))[:LONGEST_SENTENCE]
        for name in (name for name in names if places[name] < len(whole)):
            cells = table.entities[own[name.key][0]].fields if name.key in own else {}
            for number in (number for number in numbers if places[number] < len(whole)):
                fields = tuple(key for key, value in cells.items() if key_of(value) == number.key)
                where = places[name], places[number]
                yield Candidate(whole, *where, sentence.written(name), number.key, fields)


class Member(nn.Module):
    def __init__(self, kind: str, words: int, labels: int) -> None:
        super().__init__()
        self.words = nn.Embedding(words, WORD_WIDTH)
        self.to_name = nn.Embedding(2 * FARTHEST + 1, DISTANCE_WIDTH)
        self.to_number = nn.Embedding(2 * FARTHEST + 1, DISTANCE_WIDTH)
        width = WORD_WIDTH + 2 * DISTANCE_WIDTH
        self.lstm, pooled = None, 2 * LSTM_WIDTH
        if kind == "lstm":
            self.lstm = nn.LSTM(width, LSTM_WIDTH, batch_first=True, bidirectional=True)
        else:
            convolutions = (nn.Conv1d(width, FILTERS, size, padding=2) for size in (2, 3, 5))
            self.convolutions, pooled = nn.ModuleList(convolutions), 3 * FILTERS
        self.output = nn.Sequential(
            nn.Linear(pooled, HIDDEN), nn.ReLU(), nn.Dropout(0.1), nn.Linear(HIDDEN, labels)
        )

    def forward(self, tokens: Tensor, places: Tensor) -> Tensor:
        """Log-probabilities, for sentences of one length with the places of a name and a number."""
        steps = (torch.arange(tokens.shape[1]) - places[..., None]).clamp(-FARTHEST, FARTHEST)
        to_name, to_number = (steps + FARTHEST).unbind(1)
        states = torch.cat(
            [self.words(tokens), self.to_name(to_name), self.to_number(to_number)], 2
        )
        if self.lstm:
            pooled = self.lstm(states)[0].max(1).values
        else:
            pooled = torch.cat([each(states.mT).max(2).values for each in self.convolutions], 1)
        return self.output(pooled).log_softmax(1)


class Batches:
    """Candidates by length, so that nothing is padded. Word 0 is any unknown one."""

    def __init__(self, candidates: Sequence[Candidate], words: Mapping[str, int]) -> None:
        rows = defaultdict(list)
        for number, candidate in enumerate(candidates):
            rows[len(candidate.tokens)].append(number)
        distinct = {each.tokens for each in candidates}
        ids = {tokens: [words.get(token, 0) for token in tokens] for tokens in distinct}
        self.count, self.groups = len(candidates), []
        for _, numbers in sorted(rows.items()):
            own = [candidates[number] for number in numbers]
            places = [(each.name_place, each.number_place) for each in own]
            parts = numbers, [ids[each.tokens] for each in own], places
            self.groups.append([torch.from_numpy(np.array(part)) for part in parts])

    def shuffled(self, size: int) -> Iterator[list[Tensor]]:
        """The numbers, tokens and places of each batch."""
        batches = [
            (group, rows)
            for group in self.groups
            for rows in torch.randperm(len(group[0])).split(size)
        ]
        for number in torch.randperm(len(batches)).tolist():
            group, rows = batches[number]
            yield [part[rows] for part in group]


def train_member(
    member: Member, batches: Batches, allowed: Tensor, show: Show, number: int
) -> None:
    """Train member `number` to give each candidate any of the labels that `allowed` has for it."""
    in_epoch = sum(-(-len(group[0]) // BATCH) for group in batches.groups)
    epochs = max(EPOCHS, -(-FEWEST_UPDATES // in_epoch))
    stream = (batch for _ in range(epochs) for batch in batches.shuffled(BATCH))

    def loss_at(update: int) -> Tensor:
        show((number + update / epochs / in_epoch) / len(KINDS), f"network {number + 1}")
        numbers, tokens, places = next(stream)
        scores = member(tokens, places).masked_fill(~allowed[numbers], -torch.inf)
        return -scores.logsumexp(1).sum() / BATCH

    train_one_cycle(member, loss_at, epochs * in_epoch, 6e-3, weight_decay=0.05, clip_norm=2.0)


@torch.no_grad()
def predict(members: Sequence[Member], batches: Batches, labels: int) -> Tensor:
    """The members' mean probabilities, as `[candidates, labels]`."""
    total = torch.zeros(batches.count, labels)
    for numbers, tokens, places in batches.shuffled(2 * BATCH):
        for member in members:
            total[numbers] += member.eval()(tokens, places).exp()
    return total / len(members)
