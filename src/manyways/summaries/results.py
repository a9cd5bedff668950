"""A summary with the cells behind it, and the forms that it is written in."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import BinaryIO, NamedTuple

from manyways.summaries.tables import Cell

_BESIDE_PUNCTUATION = re.compile(r"(?=[,;:!?](?: |$)|\)|\.$)|(?<=\()")


class SummarySentence(NamedTuple):
    text: str
    cells: tuple[Cell, ...]


class SummaryWarning(NamedTuple):
    """Why a text is not fit to use as it is. `kind` is `empty`, `missing` or `rare`."""

    kind: str
    text: str


@dataclass(frozen=True)
class Summary:
    """The text for the table `id`, with `warnings` if it is blank or lacks an expected fact."""

    id: str
    sentences: tuple[SummarySentence, ...]
    warnings: tuple[SummaryWarning, ...] = ()

    @property
    def text(self) -> str:
        return " ".join(sentence.text for sentence in self.sentences)


def _tokens(summary: Summary) -> list[str]:
    """The summary tokenised as the task's references are, whatever the model's habit."""
    spaced = (_BESIDE_PUNCTUATION.sub(" ", sentence.text) for sentence in summary.sentences)
    return " ".join(spaced).split()


def write_workbook(stream: BinaryIO, summaries: Iterable[Summary]) -> None:
    """Write a sheet with a row for each summary, and its warnings beside it."""
    from manyways.formats.spreadsheets import write_sheet  # noqa: PLC0415 (slow to import)

    rows = ((s.id, s.text, "\n".join(each.text for each in s.warnings)) for s in summaries)
    write_sheet(stream, [("id", 12), ("summary", 100), ("warnings", 50)], rows, "Summaries")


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
        whole: dict[str, object] = {
            "id": summary.id,
            "summary": summary.text,
            "sentences": sentences,
        }
        whole["warnings"] = [warning._asdict() for warning in summary.warnings]
        yield json.dumps(whole, ensure_ascii=False) if form == "jsonl" else summary.text
