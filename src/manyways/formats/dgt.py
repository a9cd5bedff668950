"""The summaries in the files of WNGT's document task, which are aligned by sentence."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from manyways.errors import InputError
from manyways.formats.json_values import json_values
from manyways.formats.lines import TextFile
from manyways.formats.rows import ReadOptions, Row
from manyways.text.languages import base_language

# Every long value of a game, since any of them may fill the file's head.
_GAME_KEY = re.compile(r'"box_score"\s*:\s*{|"(summary|sentence_end_index)(_\w+)?"\s*:\s*\[')


def is_dgt(file: TextFile) -> bool:
    head = file.head().lstrip("\ufeff \t\r\n")
    return head.startswith(("[", "{")) and _GAME_KEY.search(head) is not None


def marked_sentences(game: dict[str, Any], label: str) -> list[str]:
    tokens = [str(token) for token in game[f"summary_{label}"]]
    ends = [int(end) for end in game[f"sentence_end_index_{label}"]]
    if isinstance(game[f"summary_{label}"], str) or ends != sorted(ends) or ends[-1] > len(tokens):
        raise ValueError(f"sentence_end_index_{label} must rise, within a list of tokens")
    # The last index tells whether they point at a sentence's last token, or past it.
    past = int(ends[-1] < len(tokens))
    bounds = [0, *(end + past for end in ends[:-1]), len(tokens)]
    return [" ".join(tokens[start:end]) for start, end in pairwise(bounds)]


def read_pairs(file: TextFile, options: ReadOptions) -> Iterator[Row]:
    labels = base_language(options.languages.source), base_language(options.languages.target)
    for line, value in json_values(file):
        for number, game in enumerate(value if isinstance(value, list) else [value], 1):
            try:
                sides = [marked_sentences(game, label) for label in labels]
            except (KeyError, TypeError, IndexError, ValueError, OverflowError) as error:
                raise InputError(
                    f"{file}, line {line}, game {number}: cannot read its sentences ({error}). It "
                    f"needs `summary_` and `sentence_end_index_` for {labels[0]} and {labels[1]}."
                ) from None
            if len(sides[0]) != len(sides[1]):
                yield Row(line, "", "", "the game's summaries differ in their number of sentences")
                continue
            for source, target in zip(*sides, strict=True):
                yield Row(line, source, target, document=f"{line} {number}")
