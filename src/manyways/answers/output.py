"""Writing the output of `answers generate`."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import BinaryIO, NamedTuple

from manyways.answers.exercises import Exercise
from manyways.errors import InputError, nearest_name

FORMATS = ("staple", "staple-weighted", "jsonl", "xlsx", "csv")
_BY_ENDING = {".jsonl": "jsonl", ".json": "jsonl", ".xlsx": "xlsx", ".csv": "csv"}
# With their widths in a sheet.
_COLUMNS = {"id": 12, "prompt": 45, "answer": 55, "weight": 10, "confidence": 12, "keep": 8}


class Answer(NamedTuple):
    """One translation, with its share of its set's weight and its chance of being right."""

    text: str
    weight: float
    confidence: float


Sets = Iterable[tuple[Exercise, list[Answer]]]


def format_for(name: str | None, wanted: str | None) -> str:
    kind = wanted or _BY_ENDING.get(Path(name or "").suffix.lower(), "staple")
    if kind not in FORMATS:
        raise InputError(f"'{kind}' is not a format for answers. {nearest_name(kind, FORMATS)}")
    if kind == "xlsx" and name is None:
        raise InputError("A workbook needs a file. Add -o FILE.xlsx.")
    return kind


def write_sets(sets: Sets, stream: BinaryIO, kind: str) -> None:
    if kind == "xlsx":
        from manyways.formats.spreadsheets import write_sheet  # noqa: PLC0415 (slow to import)

        write_sheet(stream, list(_COLUMNS.items()), _rows(sets), title="answers")
        return
    texts = {"csv": _csv(sets), "jsonl": _jsonl(sets)}.get(kind, _staple(sets, kind))
    for text in texts:
        stream.write(text.encode(errors="backslashreplace"))
        stream.flush()


def _staple(sets: Sets, kind: str) -> Iterator[str]:
    for exercise, answers in sets:
        if exercise.prompt or answers:
            title = (exercise.prompt or exercise.given).replace("|", "¦")
            lines = [f"{exercise.id}|{title}"]
            for text, weight, _ in answers:
                lines.append(text if kind == "staple" else f"{text}|{weight:.6g}")
            yield "\n".join([*lines, "", ""])


def _jsonl(sets: Sets) -> Iterator[str]:
    for exercise, answers in sets:
        listed = [
            {"text": text, "weight": round(weight, 6), "confidence": round(confidence, 4)}
            for text, weight, confidence in answers
        ]
        yield json.dumps(vars(exercise) | {"answers": listed}, ensure_ascii=False) + "\n"


def _rows(sets: Sets) -> Iterator[tuple[str | float, ...]]:
    for exercise, answers in sets:
        for text, weight, confidence in answers:
            yield exercise.id, exercise.prompt, text, round(weight, 4), round(confidence, 2), ""


def _csv(sets: Sets) -> Iterator[str]:
    yield "\ufeff"  # Excel needs it to read UTF-8.
    for row in chain([tuple(_COLUMNS)], _rows(sets)):
        line = io.StringIO()
        # A spreadsheet would run these as formulas.
        csv.writer(line).writerow(
            f"'{cell}" if str(cell).startswith(("=", "+", "-", "@")) else cell for cell in row
        )
        yield line.getvalue()
