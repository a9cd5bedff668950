"""The content planner: a pointer network that picks a table's items in order.

After Puduppully et al. (2019). It knows a value by how it ranks, and no entity by its name.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from pydantic import BaseModel
from torch import Tensor, nn

from manyways.progress import progress
from manyways.summaries.facts import trait_values
from manyways.summaries.plans import MOST_ITEMS, MOST_NAMES, Context, Plan
from manyways.summaries.tables import Item, Table
from manyways.training.one_cycle import train_one_cycle

WIDTH = 48
EPOCHS, FEWEST_UPDATES, MOST_TABLES = 8, 800, 2000
TEMPERATURE = 0.2
# In nats. At so low a temperature, sentences would end sooner than the examples' do.
END_PENALTY = 1.4
MOST_EMPTY_PLANS = 4
_FEATURES, _RELATIONS = 9, 10
_LEAST_SPREAD = 1e-3


class Fields(BaseModel):
    """The mean and spread of each field. Only those that summaries have `told` are planned.

    `traits` gives the values of each field that has only a few.
    """

    scales: dict[str, tuple[float, float]]
    told: list[str]
    traits: dict[str, list[str]] = {}
    end_penalty: float = 0.0

    @classmethod
    def of(cls, tables: Sequence[Table], plans: Sequence[Sequence[Plan]]) -> "Fields":
        columns: dict[str, list[float]] = {}
        for table in tables:
            for own, entity in enumerate(table.entities):
                for field in (f"{entity.kind} name", *entity.fields):
                    columns.setdefault(field, []).append(table.numbers.get(Item(own, field), 0.0))
        scales = {
            key: (float(np.mean(each)), float(np.std(each)) + _LEAST_SPREAD)
            for key, each in sorted(columns.items())
        }
        told = {item.field for summary in plans for plan in summary for item in plan}
        traits = trait_values(tables)
        return cls(scales=scales, told=sorted(told), traits=traits, end_penalty=END_PENALTY)


class Choices:
    """The items of one table. One more choice, the last, ends a sentence."""

    def __init__(self, table: Table, fields: Fields) -> None:
        numbers, rows = {field: n for n, field in enumerate(fields.scales)}, []
        self.table, self.items = table, list[Item]()
        for own, entity in enumerate(table.entities):
            for field in ("", *entity.fields):
                if (key := field or f"{entity.kind} name") in numbers:
                    self.items.append(Item(own, field))
                    rows.append((numbers[key], *_features(table, self.items[-1], fields)))
        matrix = np.array(rows, np.float32).reshape(-1, 1 + _FEATURES)
        self.fields, self.features = matrix[:, 0].astype(int), torch.from_numpy(matrix[:, 1:])
        self.entities = np.array([item.entity for item in self.items], int)
        self.entity_groups = np.array(table.groups, int)
        self.groups = self.entity_groups[self.entities]
        self.is_name = np.array([not item.field for item in self.items], bool)
        self.has_name = np.array([bool(table.entities[n].name) for n in self.entities], bool)
        self.can_be_told = np.array([item.field in fields.told for item in self.items], bool)
        self.end = len(self.items)


def _features(table: Table, item: Item, fields: Fields) -> list[float]:
    value = table.value(item) if item.field else ""
    number = table.numbers.get(item)
    if number is None or (number and fields.scales[item.field] == (0, _LEAST_SPREAD)):
        traits = [value == each for each in fields.traits.get(item.field, ())]
        return [1, *traits, *[0] * (_FEATURES - 2 - len(traits)), value.lower() in ("yes", "true")]
    (mean, spread), (in_group, in_all) = fields.scales[item.field], table.ranks[item]
    size = max(-4, min((number - mean) / spread, 4))
    ranks = 1 / (1 + in_group), 1 / (1 + in_all), min(in_all, 16) / 8
    return [1, size, *ranks, number == 0, number == 1, number >= 10, 0]


class PlanState:
    """What a plan has said so far."""

    def __init__(self, choices: Choices) -> None:
        self.choices, self.last = choices, 0
        self.said = np.zeros(choices.end, bool)
        self.named, self.told = np.zeros((2, len(choices.entity_groups)), bool)
        self.sentence: list[int] = []
        self.context = Context()

    @property
    def plan(self) -> Plan:
        return tuple(self.choices.items[number] for number in self.sentence)

    def take(self, choice: int) -> None:
        if choice == self.choices.end:
            self.context, self.sentence = self.context.after(self.plan, self.choices.table), []
            return
        self.said[choice], self.last = True, choice
        self.sentence.append(choice)
        flags = self.named if self.choices.is_name[choice] else self.told
        flags[self.choices.entities[choice]] = True

    def _in_sentence(self, values: np.ndarray) -> np.ndarray:
        return (values[:, None] == values[self.sentence]).any(1)

    def relations(self) -> np.ndarray:
        """How each item relates to what has been said, as `[items, relations]`."""
        own, last = self.choices, self.last
        columns = (
            *(self.said, self.named[own.entities], self.told[own.entities], self.told[own.groups]),
            *(own.entities == own.entities[last], own.groups == own.groups[last]),
            *(own.entities == own.groups[last], own.fields == own.fields[last]),
            *(self._in_sentence(own.entities), self._in_sentence(own.fields)),
        )
        return np.column_stack(columns)

    def allowed(self) -> np.ndarray:
        """Mask the choices. A fact comes once, when its entity is clear, and a member only once."""
        own, here = self.choices, self._in_sentence(self.choices.entities)
        names = int(own.is_name[self.sentence].sum())
        is_clear = here | np.isin(own.entities, self.context.understood(own.table))
        facts = ~own.is_name & ~self.said & own.can_be_told & (is_clear | ~own.has_name)
        items = facts | (own.is_name & own.has_name & ~here & (names < MOST_NAMES))
        is_done = self.told[own.entities] & (own.groups != own.entities) & ~is_clear
        items &= ~is_done
        items &= len(self.sentence) < MOST_ITEMS
        return np.append(items, len(self.sentence) > names or not items.any())


class Example(NamedTuple):
    """A table's items, the steps of its true plans, and the relations before each step."""

    choices: Choices
    steps: Tensor
    relations: Tensor

    @classmethod
    def of(cls, table: Table, plans: Sequence[Plan], fields: Fields) -> "Example":
        choices = Choices(table, fields)
        numbers = {item: number for number, item in enumerate(choices.items)}
        steps = [step for plan in plans for step in (*map(numbers.__getitem__, plan), choices.end)]
        state, relations = PlanState(choices), []
        for step in steps:
            relations.append(state.relations())
            state.take(step)
        return cls(choices, torch.tensor(steps), torch.from_numpy(np.stack(relations)))


class Planner(nn.Module):
    def __init__(self, fields: Fields) -> None:
        super().__init__()
        self.fields = fields
        self.cells = nn.Parameter(torch.randn(len(fields.scales), _FEATURES * WIDTH) * 0.3)
        self.entity, self.group, self.cell = (nn.Linear(WIDTH, WIDTH) for _ in range(3))
        self.item, self.end = nn.Linear(WIDTH, WIDTH), nn.Parameter(torch.zeros(1, WIDTH))
        self.memory = nn.GRU(WIDTH, 2 * WIDTH)
        self.query = nn.Linear(2 * WIDTH, WIDTH + _RELATIONS)
        self.dropout = nn.Dropout(0.1)

    def _encode(self, choices: Choices) -> Tensor:
        fields, entities = map(torch.from_numpy, (choices.fields, choices.entities))
        own = self.cells.index_select(0, fields).view(-1, _FEATURES, WIDTH)
        cells = (own * choices.features[..., None]).sum(1).tanh()
        sums = torch.zeros(len(choices.entity_groups), WIDTH).index_add(0, entities, cells) / 4
        wholes = self.entity(sums) + self.group(sums)[choices.entity_groups]
        return torch.cat([self.item((self.cell(cells) + wholes[entities]).relu()), self.end])

    def _scores(self, states: Tensor, items: Tensor, relations: Tensor) -> Tensor:
        query, weights = self.query(self.dropout(states)).split([WIDTH, _RELATIONS], 1)
        related = (4 * weights[:, None] @ relations.float().mT).squeeze(1)
        return query @ items.T + nn.functional.pad(related, (0, 1))

    def loss(self, example: Example) -> Tensor:
        items = self._encode(example.choices)
        states, _ = self.memory(self.dropout(items[example.steps.roll(1)]))
        scores = self._scores(states, items, example.relations)
        return nn.functional.cross_entropy(scores, example.steps)

    @torch.no_grad()
    def plans(self, table: Table, seed: int) -> Iterator[Plan]:
        """Sample one sentence's plan after another, while anything is left to say."""
        choices = Choices(table, self.fields)
        if not (choices.can_be_told & ~choices.is_name).any():
            return
        random = np.random.default_rng([seed, abs(table.fingerprint)])
        items, state = self._encode(choices), PlanState(choices)
        choice, hidden, empty_plans = choices.end, None, 0
        while empty_plans < MOST_EMPTY_PLANS:
            output, hidden = self.memory(items[choice][None], hidden)
            relations = torch.from_numpy(state.relations())[None]
            scores = self._scores(output, items, relations)[0].numpy()
            scores[choices.end] -= self.fields.end_penalty
            noisy = scores / TEMPERATURE + random.gumbel(size=len(scores))
            choice = int(np.where(state.allowed(), noisy, -np.inf).argmax())
            if choice == choices.end:
                if any(item.field for item in state.plan):
                    yield state.plan
                else:
                    empty_plans += 1
            state.take(choice)


def train_planner(tables: Sequence[Table], plans: Sequence[list[Plan]], seed: int) -> Planner:
    fields = Fields.of(tables, plans)
    pairs = [pair for pair in zip(tables, plans, strict=True) if pair[1]][:MOST_TABLES]
    examples = [Example.of(table, own, fields) for table, own in pairs]
    torch.manual_seed(seed)
    planner, epochs = Planner(fields), max(EPOCHS, FEWEST_UPDATES // len(examples))
    order = torch.cat([torch.randperm(len(examples)) for _ in range(epochs)]).tolist()

    def loss_at(update: int) -> Tensor:
        loss = planner.loss(examples[order[update]])
        show(update / len(order), f"loss {loss.item():.2f}")
        return loss

    with progress("Training the planner") as show:
        train_one_cycle(planner, loss_at, len(order), 4e-3, 0.05, warm_up=0.05, clip_norm=1.0)
    return planner.eval()
