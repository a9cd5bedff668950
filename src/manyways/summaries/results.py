"""A summary with the cells behind it, and the forms that it is written in."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from manyways.summaries.tables import Cell

_BESIDE_PUNCTUATION = re.compile(r"(?=[,;:!?](?: |$)|\)|\.$)|(?<=\()")


class SummarySentence(NamedTuple):
    text: str
    cells: tuple[Cell, ...]


@dataclass(frozen=True)
class Summary:
    id: str
    sentences: tuple[SummarySentence, ...]

    @property
    def text(self) -> str:
        return " ".join(sentence.text for sentence in self.sentences)


def _tokens(summary: Summary) -> list[str]:
    """The summary tokenised as the task's references are, whatever the model's habit."""
    spaced = (_BESIDE_PUNCTUATION.sub(" ", sentence.text) for sentence in summary.sentences)
    return " ".join(spaced).split()


def lines_of(summaries: Iterable[Summary], form: str) -> Iterator[str]:
    if form == "dgt":
        listed = [{"id": summary.id, "summary": _tokens(summary)} for summary in summaries]
        yield json.dumps(listed, ensure_ascii=False)
        return
    for summary in summaries:
        sentences = [
            {"text": text, "cells": [cell._asdict() for cell in cells]}
            for text, cells in summary.sentences
        ]
        whole = {"id": summary.id, "summary": summary.text, "sentences": sentences}
        yield json.dumps(whole, ensure_ascii=False) if form == "jsonl" else summary.text
