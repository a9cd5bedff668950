"""References and outputs, as lists, text files or documents, read so that they line up."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from manyways.errors import InputError
from manyways.formats.lines import TextFile, clean
from manyways.formats.table import translations_in
from manyways.storage import PathLike

Lines = PathLike | Sequence[str]


class Side(NamedTuple):
    """A reference or an output. A document's lines have `keys`."""

    name: str
    lines: list[str]
    keys: list[tuple[str, int]] | None = None


def read_side(lines: Lines, name: str, encoding: str | None, as_text: bool) -> Side:
    if not isinstance(lines, str | os.PathLike):
        return Side(name, _checked(lines, name))
    file = TextFile.named(lines, encoding)
    if as_text or (messages := translations_in(file)) is None:
        return Side(str(file), [clean(line) for line in file])
    seen, keys = Counter[str](), []
    for key, _ in messages:
        seen[key] += 1
        keys.append((key, seen[key]))
    return Side(str(file), [clean(text) for _, text in messages], keys)


def _checked(lines: Iterable[object], name: str) -> list[str]:
    shape = (
        "Give each reference and each output as a path or as one flat list of strings, like "
        "score(reference, output_1, output_2, more_references=[reference_2])."
    )
    if not isinstance(lines, Iterable) or isinstance(lines, dict | set):
        raise InputError(f"The {name} is of type {type(lines).__name__}. {shape}")
    texts = []
    for number, line in enumerate(lines, 1):
        if not isinstance(line, str):
            raise InputError(f"Item {number} of {name} is of type {type(line).__name__}. {shape}")
        texts.append(clean(line))
    return texts


def lined_up(sides: list[Side]) -> list[list[str]]:
    """Give each side's lines in the order of the first, which is the reference."""
    reference = sides[0]
    if not any(reference.lines):
        need = "one reference on each line" if reference.keys is None else "translations"
        raise InputError(f"{reference.name} is empty. It needs {need}.")
    if all(side.keys is not None for side in sides):
        return [_by_key(side, reference) for side in sides]
    # Blank lines past the reference's last sentence are padding.
    counted = sides if all(len(side.lines) == len(reference.lines) for side in sides) else sides[:1]
    count = max(number for side in counted for number, line in enumerate(side.lines, 1) if line)
    for side in sides:
        if len(side.lines) < count or any(side.lines[count:]):
            raise _misfit(side, reference.name, count)
    return [side.lines[:count] for side in sides]


def _by_key(side: Side, reference: Side) -> list[str]:
    """A side's translations of the messages that the reference has translated."""
    own = dict(zip(side.keys or (), side.lines, strict=True))
    wanted = [key for key, line in zip(reference.keys or (), reference.lines, strict=True) if line]
    # Units that are only numbered, such as paragraphs, all shift when one is added or lost.
    if len(own) != len(reference.lines) and all(key.isdigit() for key, _ in wanted):
        raise _misfit(side, reference.name, len(reference.lines))
    if missing := [key[0] for key in wanted if key not in own]:
        raise InputError(
            f"{side.name} lacks {len(missing):,} of the messages of {reference.name}, such as "
            f"{missing[0][:60]!r}. Score two translations of the same file."
        )
    return [own[key] for key in wanted]


def _misfit(side: Side, reference: str, count: int) -> InputError:
    unit = "line" if side.keys is None else "segment"
    return InputError(
        f"{side.name} has {len(side.lines)} {unit}s but {reference} has {count}. "
        f"Each {unit} must translate the same sentence as that {unit} of the reference."
    )
