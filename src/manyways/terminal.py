"""Tables for the terminal."""

import io
from collections.abc import Iterable, Sequence


def terminal_table(rows: Iterable[Sequence[str]], alignments: str) -> str:
    """The rows in aligned columns, never cut or wrapped. Each column has a `<` or a `>`."""
    from rich import console, table, text  # noqa: PLC0415 (slow to import)

    columns = (table.Column(justify="left" if side == "<" else "right") for side in alignments)
    grid, written = table.Table.grid(*columns, padding=(0, 2)), io.StringIO()
    for row in rows:
        grid.add_row(*map(text.Text, row))
    console.Console(file=written, width=1 << 16, color_system=None, force_jupyter=False).print(grid)
    return "\n".join(map(str.rstrip, written.getvalue().splitlines()))
