"""The `manyways` command, printing each update's real target tokens."""

from manyways.cli.main import main
from manyways.training.schedule import RunState

own_count = RunState.count_update


def counted_update(self: RunState, loss: float, tokens: int, updates_in_epoch: int) -> None:
    own_count(self, loss, tokens, updates_in_epoch)
    print("tokens", tokens, flush=True)


RunState.count_update = counted_update  # type: ignore[method-assign]
main()
