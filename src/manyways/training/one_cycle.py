"""The loop for small networks that train in minutes, without validation or checkpoints."""

from collections.abc import Callable

from torch import Tensor, nn, optim


def train_one_cycle(
    network: nn.Module,
    loss_at: Callable[[int], Tensor],
    updates: int,
    peak_rate: float,
    weight_decay: float,
    warm_up: float = 0.1,
    clip_norm: float | None = None,
) -> None:
    """Train with AdamW on a one-cycle schedule. `loss_at` gets the number of each update."""
    optimiser = optim.AdamW(network.parameters(), weight_decay=weight_decay, fused=True)
    schedule = optim.lr_scheduler.OneCycleLR(optimiser, peak_rate, updates, pct_start=warm_up)
    for update in range(updates):
        optimiser.zero_grad()
        loss_at(update).backward()
        if clip_norm:
            nn.utils.clip_grad_norm_(network.parameters(), clip_norm)
        optimiser.step()
        schedule.step()
