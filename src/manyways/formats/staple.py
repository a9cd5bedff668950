"""Sets of translations, in the text format of the STAPLE task (Mayhew et al. 2020)."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from manyways.errors import InputError
from manyways.formats.lines import TextFile
from manyways.formats.rows import ReadOptions, Row

# A set teaches more than a pair does, so an epoch draws this many of its answers.
MOST_USES_OF_A_SET = 3
_HEADER = re.compile(r"[\w.:#-]+ *\|[^\t]*")
_DIGITS = re.compile(r"\d+")
_TASK_HEADER = re.compile(r"prompt_\w+\|", re.IGNORECASE)

Line = tuple[int, str]


@dataclass(frozen=True)
class Block:
    """A prompt and the lines under it, trimmed but otherwise as they are."""

    line: int
    id: str
    prompt: str
    lines: list[Line]


def is_staple(file: TextFile) -> bool:
    lines = [line.strip() for line in file.head().lstrip("\ufeff").lstrip().splitlines()[:200]]
    if not (lines and _HEADER.fullmatch(lines[0])):
        return False
    if _TASK_HEADER.match(lines[0]) or (lines[1:] and _weight(lines[1]) is not None):
        return True
    name, filled = lines[0].partition("|")[0].strip(), list(filter(None, lines))
    headers = [line for line in filled[1:] if "|" in line]
    if headers and _is_next_prompt(name, headers[0]):
        return True
    firsts = [next(group) for is_filled, group in groupby(lines, bool) if is_filled]
    has_ids = len(firsts) > 1 or name[-1].isdigit()
    return has_ids and firsts[1:] == headers and len(firsts) < len(filled)


def read_blocks(file: TextFile) -> Iterator[Block]:
    numbered = ((number, line.strip(" \t\ufeff").strip()) for number, line in enumerate(file, 1))
    for filled, group in groupby(numbered, lambda line: bool(line[1])):
        if not filled:
            continue
        header, *lines = group
        block = _opened(file, *header)
        for number, text in lines:
            # Lists of prompts have no blank lines.
            if _TASK_HEADER.match(text) or _is_next_prompt(block.id, text):
                yield block
                block = _opened(file, number, text)
            else:
                block.lines.append((number, text))
        yield block


def _is_next_prompt(last_id: str, line: str) -> bool:
    """Whether a line's id differs from the last only in digits, as `p1` and `p2` do."""
    name, bar, _ = map(str.strip, line.partition("|"))
    is_alike = _DIGITS.sub("0", name) == _DIGITS.sub("0", last_id) and name != last_id
    return bool(bar) and is_alike and not name.isdigit() and _weight(line) is None


def _opened(file: TextFile, number: int, header: str) -> Block:
    if header.count("|") != 1:
        raise InputError(
            f"{file}, line {number}: a set must start with `id|prompt`, with exactly one bar. "
            "Put blank lines between sets only."
        )
    name, prompt = map(str.strip, header.split("|"))
    if " " in name and _weight(header) is not None:
        raise InputError(
            f"{file}, line {number}: this answer has no prompt. Remove the blank line above."
        )
    return Block(number, name, prompt, [])


def has_weights(block: Block) -> bool:
    return any(_weight(text) is not None for _, text in block.lines)


def weighted_lines(file: TextFile, block: Block) -> Iterator[tuple[int, str, float]]:
    """Each answer's line number, text and weight. Without weights, all weigh the same."""
    is_weighted = has_weights(block)
    for number, text in block.lines:
        if not is_weighted and "|" not in text:
            yield number, text, 1 / len(block.lines)
        elif (weight := _weight(text)) is None or not 0 <= weight < math.inf:
            raise InputError(
                f"{file}, line {number}: this answer has no weight. Write `answer|0.25`, with a "
                "number of at least 0, and put a blank line before each prompt."
            )
        else:
            yield number, text.rpartition("|")[0], weight


def _weight(line: str) -> float | None:
    _, bar, last = line.rpartition("|")
    try:
        return float(last.replace(",", ".")) if bar else None
    except ValueError:
        return None


def uses_in_an_epoch(weights: Sequence[float]) -> list[float]:
    total, uses = sum(weights), min(len(weights), MOST_USES_OF_A_SET)
    return [uses * (weight / total if total else 1 / len(weights)) for weight in weights]


def read_pairs(file: TextFile, options: ReadOptions) -> Iterator[Row]:
    for block in read_blocks(file):
        answers = list(weighted_lines(file, block))
        if not answers:
            yield Row(block.line, block.prompt, "")
        uses = uses_in_an_epoch([weight for _, _, weight in answers])
        for (number, text, _), use in zip(answers, uses, strict=True):
            yield Row(number, block.prompt, text, weight=use)
