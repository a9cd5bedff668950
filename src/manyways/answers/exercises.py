"""Reading the input of `answers generate`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from manyways.errors import InputError
from manyways.formats.answer_sets import (
    MOST_PIPED_BYTES,
    WrittenAnswer,
    WrittenSet,
    is_table,
    joined_rows,
    staple_sets,
    table_rows,
)
from manyways.formats.lines import TextFile, clean
from manyways.formats.staple import is_staple
from manyways.progress import counted, log
from manyways.text.languages import LanguagePair

Notes = Mapping[str, str]


@dataclass(frozen=True)
class Exercise:
    """A prompt, its `given` answers with their weights, or both.

    `notes` are the other cells of each answer's row, and under "" those that all its rows share.
    """

    id: str
    prompt: str
    given: Mapping[str, float] = field(default_factory=dict)
    rejected: Sequence[str] = ()
    notes: Mapping[str, Notes] = field(default_factory=dict)

    @property
    def first_given(self) -> str:
        return max(self.given, key=self.given.__getitem__, default="")


def read_exercises(
    file: TextFile, languages: LanguagePair, given: bool, paraphrase_only: bool
) -> list[Exercise]:
    """Read a STAPLE file, a table or lines. A table's answers always count as given."""
    file = file.rereadable(MOST_PIPED_BYTES)
    if is_staple(file):
        sets = _from_staple(file, given or paraphrase_only)
    elif given or is_table(file, languages):
        sets = joined_rows(table_rows(file, languages))
    else:
        sets = [WrittenSet(str(file), n, "", clean(line), []) for n, line in enumerate(file, 1)]
    if not any(each.answers for each in sets):
        if given or (paraphrase_only and is_staple(file)):
            raise InputError(f"{file} has no translations. Give one for each prompt, or none.")
        if paraphrase_only:
            sets = [_as_translation(each) for each in sets]
    if waiting := sum(answer.keep is None for each in sets for answer in each.answers):
        log.info("%s: made afresh, having nothing under `keep`: %s.", file, counted(waiting, "row"))
    taken = {each.id for each in sets}
    names = (name for number in count(1) if (name := f"prompt_{number}") not in taken)
    return [_exercise(each, each.id or next(names)) for each in sets]


def _from_staple(file: TextFile, with_answers: bool) -> list[WrittenSet]:
    sets = list(staple_sets(file))
    if with_answers:
        return sets
    if any(each.answers for each in sets):
        log.warning("%s has answers, which are not used. Add --given to keep them.", file)
    return [replace(each, answers=[]) for each in sets]


def _as_translation(line: WrittenSet) -> WrittenSet:
    answers = [WrittenAnswer(line.line, line.prompt, notes=line.notes)] if line.prompt else []
    return replace(line, prompt="", answers=answers)


def _exercise(written: WrittenSet, name: str) -> Exercise:
    given: dict[str, float] = {}
    for answer, weight in written.accepted():
        given[answer.text] = given.get(answer.text, 0) + weight
    notes = {answer.text: answer.notes for answer in reversed(written.answers)}
    shared = {
        title: cell
        for title, cell in written.notes.items()
        if all(own.get(title) == cell for own in notes.values())
    }
    return Exercise(name, written.prompt, given, written.rejected, notes | {"": shared})
