"""Training the planner."""

from collections.abc import Sequence

import torch

from manyways.progress import progress
from manyways.summaries.planner import Fields, Lesson, Planner
from manyways.summaries.skeletons import Plan
from manyways.summaries.tables import Table

EPOCHS, FEWEST_UPDATES, MOST_TABLES = 8, 800, 2000


def train_planner(tables: Sequence[Table], plans: Sequence[list[Plan]], seed: int) -> Planner:
    fields = Fields.of(tables, plans)
    pairs = [pair for pair in zip(tables, plans, strict=True) if pair[1]][:MOST_TABLES]
    lessons = [Lesson.of(table, own, fields) for table, own in pairs]
    torch.manual_seed(seed)
    planner, epochs = Planner(fields), max(EPOCHS, FEWEST_UPDATES // len(lessons))
    order = torch.cat([torch.randperm(len(lessons)) for _ in range(epochs)]).tolist()
    optimiser = torch.optim.AdamW(planner.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, len(order), pct_start=0.05)
    with progress("Training the planner") as show:
        for done, number in enumerate(order):
            loss = planner.loss(lessons[number])
            optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(planner.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            show(done / len(order), f"loss {loss.item():.2f}")
    return planner.eval()
