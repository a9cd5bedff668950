"""Writing the output of `answers generate`."""

import json
from collections.abc import Iterable, Iterator
from typing import BinaryIO, NamedTuple

from manyways.answers.exercises import Exercise
from manyways.answers.sheets import write_table
from manyways.formats.output import write_lines

FORMATS = ("staple", "staple-weighted", "jsonl", "xlsx", "csv")
# With their widths in a sheet.
_COLUMNS = {"id": 12, "prompt": 45, "answer": 55, "weight": 10, "confidence": 12, "keep": 8}


class Answer(NamedTuple):
    """One translation, with its share of its set's weight and its chance of being right."""

    text: str
    weight: float
    confidence: float


Sets = Iterable[tuple[Exercise, list[Answer]]]


def write_sets(sets: Sets, stream: BinaryIO, kind: str) -> None:
    if kind in ("xlsx", "csv"):
        rows = (row for each in sets for row in _rows(*each))
        write_table(stream, kind, _COLUMNS | {"status": 10}, rows)
        return
    for exercise, answers in sets:
        if kind == "jsonl":
            write_lines(stream, [_json(exercise, answers)])
        elif exercise.prompt or answers:
            write_lines(stream, _staple(exercise, answers, kind == "staple-weighted"))


def _given_first(exercise: Exercise, answers: list[Answer]) -> list[Answer]:
    places = {text: place for place, text in enumerate(exercise.given)}
    return sorted(answers, key=lambda answer: places.get(answer.text, len(places)))


def _staple(exercise: Exercise, answers: list[Answer], with_weights: bool) -> Iterator[str]:
    title = exercise.prompt or exercise.first_given
    yield "|".join(text.replace("|", "¦") for text in ("_".join(exercise.id.split()), title))
    for text, weight, _ in _given_first(exercise, answers):
        yield f"{text}|{weight:.6g}" if with_weights else text
    yield ""


def _json(exercise: Exercise, answers: list[Answer]) -> str:
    listed = [
        {"text": text, "weight": round(weight, 6), "confidence": round(confidence, 4)}
        | {"new": text not in exercise.given}
        for text, weight, confidence in answers
    ]
    fields = {"id": exercise.id, "prompt": exercise.prompt, "given": exercise.first_given}
    return json.dumps({**fields, "answers": listed}, ensure_ascii=False)


def _rows(exercise: Exercise, answers: list[Answer]) -> Iterator[dict[str, str | float]]:
    """The review sheet: given answers, then suggestions, then those that were ruled out before."""

    def row(text: str, **cells: str | float) -> dict[str, str | float]:
        is_new = cells.get("status", "new") == "new"
        notes = exercise.notes.get("" if is_new else text, {})
        return {**notes, "id": exercise.id, "prompt": exercise.prompt, "answer": text, **cells}

    for text, weight, confidence in _given_first(exercise, answers):
        share = float(f"{weight:.3g}")
        if text in exercise.given:
            yield row(text, weight=share, keep="yes", status="given")
        else:
            yield row(text, weight=share, confidence=round(confidence, 2), status="new")
    for text in exercise.rejected:
        yield row(text, keep="no", status="rejected")
    if exercise.prompt and not (answers or exercise.rejected):
        yield row("")
