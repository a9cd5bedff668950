"""Writing the output of `answers generate`."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from manyways.answers.exercises import Exercise
from manyways.errors import InputError, nearest_name

FORMATS = ("staple", "staple-weighted", "jsonl", "xlsx", "csv")
_BY_ENDING = {".jsonl": "jsonl", ".json": "jsonl", ".xlsx": "xlsx", ".csv": "csv"}
_COLUMNS = ("id", "prompt", "answer", "weight", "confidence", "keep")
_WIDTHS = (12, 45, 55, 10, 12, 8)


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
        _write_workbook(sets, stream)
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
    yield _COLUMNS
    for exercise, answers in sets:
        for text, weight, confidence in answers:
            yield exercise.id, exercise.prompt, text, round(weight, 4), round(confidence, 2), ""


def _csv(sets: Sets) -> Iterator[str]:
    yield "\ufeff"  # Excel needs it to read UTF-8.
    for row in _rows(sets):
        line = io.StringIO()
        # A spreadsheet would run these as formulas.
        csv.writer(line).writerow(
            f"'{cell}" if str(cell).startswith(("=", "+", "-", "@")) else cell for cell in row
        )
        yield line.getvalue()


def _write_workbook(sets: Sets, stream: BinaryIO) -> None:
    from openpyxl import Workbook  # noqa: PLC0415 (slow)
    from openpyxl.cell import WriteOnlyCell  # noqa: PLC0415

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("answers")
    sheet.freeze_panes = "A2"
    for letter, width in zip("ABCDEF", _WIDTHS, strict=True):
        sheet.column_dimensions[letter].width = width

    def cell(value: str | float) -> object:
        if not isinstance(value, str):
            return value
        written = WriteOnlyCell(sheet, "".join(filter(_fits_in_xml, value)))
        written.data_type = "s"  # Never a formula.
        return written

    for row in _rows(sets):
        sheet.append(list(map(cell, row)))
    workbook.save(stream)


def _fits_in_xml(character: str) -> bool:
    return character >= " " and character not in "\ufffe\uffff"
