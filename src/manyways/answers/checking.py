"""The public `AnswerChecker`, which grades learners' answers against a course's sets."""

import csv
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from typing import Any

from manyways.answers.dictionary import Dictionary
from manyways.answers.grading import Grade, Wording, grade
from manyways.answers.sheets import format_for, write_table
from manyways.answers.spelling import Spelling
from manyways.errors import InputError
from manyways.formats.answer_sets import (
    MOST_PIPED_BYTES,
    WrittenAnswer,
    WrittenSet,
    is_table,
    prompt_key,
    read_sets,
    staple_sets,
    table_rows,
    warn_of_unreviewed,
)
from manyways.formats.lines import TextFile, clean
from manyways.formats.output import output_stream, write_lines
from manyways.formats.staple import is_staple
from manyways.progress import counted, log
from manyways.storage import PathLike
from manyways.text.languages import LanguagePair, language_tag

FORMATS = ("text", "jsonl", "xlsx", "csv")
_COLUMNS = {"id": 12, "prompt": 40, "answer": 45, "verdict": 9, "nearest": 45, "differences": 45}

Graded = tuple[WrittenSet, WrittenSet, Grade]


class AnswerChecker:
    """Grades answers as right, a slip or wrong. It needs no model, and threads can share it."""

    def __init__(
        self,
        sets: PathLike | Mapping[str, Iterable[str]],
        *,
        source_language: str | None = None,
        target_language: str | None = None,
        words: PathLike | None = None,
        encoding: str | None = None,
    ) -> None:
        """Read a file of sets, or take each prompt's accepted answers from a mapping.

        `words` is a word list or any text in the answers' language, in place of its dictionary.
        """
        self._languages = None
        if source_language and target_language:
            self._languages = LanguagePair.of(source_language, target_language)
        self._files = [TextFile.named(words, encoding)] if words else []
        if isinstance(sets, Mapping):
            self._name, found = "the given sets", list(map(_given_set, sets, sets.values()))
        else:
            self._files.append(TextFile.named(sets, encoding))
            self._name, found = str(self._files[-1]), read_sets(self._files[-1], self._languages)
        warn_of_unreviewed(found)
        self._sets = found
        if not any(each.accepted() for each in found):
            raise InputError(f"{self._name} has no accepted answers. Write them by their prompts.")
        stated = target_language or next((each.language for each in found if each.language), None)
        self._language = stated and language_tag(stated)
        self._by_name: dict[tuple[str, str], list[WrittenSet]] = defaultdict(list)
        self._wordings: dict[str, Wording] = {}
        for each in found:
            for key in _keys(each.id, each.prompt):
                self._by_name[key].append(each)
            self._wordings |= {own.text: self._wording(own.text) for own, _ in each.accepted()}
        own_words = dict.fromkeys(word for each in self._wordings.values() for word in each.words)
        listed = None
        if words:
            listed = Dictionary.of(
                {w for line in self._files[0] for w in self._wording(line).words}
            )
        self._spelling = Spelling(own_words, self._language, listed)

    def _wording(self, text: str) -> Wording:
        return self._wordings.get(text) or Wording(text, self._language)

    def check(self, prompt: str, answer: str) -> Grade:
        """Grade an answer to the exercise that has this prompt or id."""
        if not (isinstance(prompt, str) and isinstance(answer, str)):
            raise InputError("Give the prompt, or its id, and the answer as text.")
        return self._grade(self._find("", clean(prompt)), clean(answer))

    def _find(self, name: str, prompt: str) -> WrittenSet:
        """The set with this prompt or else this id. A prompt's several sets count as one."""
        keys = [*_keys("", prompt), *_keys(name or prompt, "")]
        found = next((self._by_name[key] for key in keys if key in self._by_name), [])
        if not found:
            known = [text for each in self._sets for text in (each.prompt, each.id) if text]
            close = get_close_matches((prompt or name)[:200], known, n=1)
            advice = f"Did you mean '{close[0]}'?" if close else "Give its prompt or its id."
            raise InputError(f"There is no exercise '{(prompt or name)[:200]}'. {advice}")
        found = [each for each in found if name and each.id.lower() == name.lower()] or found
        if len(prompts := {prompt_key(each.prompt).lower() for each in found}) > 1:
            raise InputError(
                f"'{prompt or name}' fits {len(prompts)} exercises. Give the exact prompt."
            )
        joined = replace(found[0], answers=[answer for each in found for answer in each.answers])
        if not joined.accepted():
            raise InputError(f"'{prompt or name}' has no accepted answer. Add one to the sets.")
        return joined

    def _grade(self, exercise: WrittenSet, answer: str) -> Grade:
        ranked = sorted(exercise.accepted(), key=lambda each: -each[1])
        accepted = [self._wording(each.text) for each, _ in ranked]
        rejected = list(map(self._wording, exercise.rejected))
        return grade(self._wording(answer), accepted, rejected, self._spelling)

    def check_file(
        self,
        source: PathLike,
        output: PathLike,
        *,
        prompt: str | None = None,
        format: str | None = None,
        encoding: str | None = None,
    ) -> None:
        """Grade each answer in a file. With `prompt`, its lines all answer that one exercise."""
        file, name = TextFile.named(source, encoding), None if output == "-" else str(output)
        kind = format_for(name, format, FORMATS)
        with output_stream(name, file, *self._files) as stream:
            graded = list(self._graded(file.rereadable(MOST_PIPED_BYTES), prompt))
            if not graded:
                raise InputError(f"{file} holds no answers. Write each beside its prompt.")
            if kind in ("xlsx", "csv"):
                write_table(stream, kind, _COLUMNS, map(_row, graded))
            else:
                write_lines(stream, map(_json if kind == "jsonl" else _text, graded))
        counts = Counter(each.verdict for _, _, each in graded)
        slips = counted(counts["slip"], "slip")
        log.info("%s right, %s, %s wrong.", f"{counts['right']:,}", slips, f"{counts['wrong']:,}")

    def _graded(self, file: TextFile, prompt: str | None) -> Iterator[Graded]:
        for row in self._attempts(file, prompt):
            try:
                exercise = self._find(row.id, row.prompt)
            except InputError as error:
                raise InputError(f"{row.place}: {error}") from None
            for answer in row.answers or [WrittenAnswer(row.line, "")]:
                yield replace(row, line=answer.line), exercise, self._grade(exercise, answer.text)

    def _attempts(self, file: TextFile, prompt: str | None) -> list[WrittenSet]:
        """The learners' answers, each with the prompt or id that it names."""
        if prompt is not None:
            return self._lines(file, prompt)
        starts_with_a_name = partial(self._starts_with_a_name, file)
        if is_table(file, self._languages) or any(map(starts_with_a_name, ",;")):
            rows = list(table_rows(file, self._languages))
        elif is_staple(file) or starts_with_a_name("|"):
            rows = list(staple_sets(file))
        else:
            return self._lines(file, None)
        # An id may be followed by the answer, in place of the prompt.
        is_prompt = (key in self._by_name for row in rows for key in _keys("", row.prompt))
        if any(row.answers or not row.id for row in rows) or any(is_prompt):
            return rows
        return [replace(r, prompt="", answers=[WrittenAnswer(r.line, r.prompt)]) for r in rows]

    def _lines(self, file: TextFile, prompt: str | None) -> list[WrittenSet]:
        lines = list(map(clean, file))
        while len(lines) > len(self._sets) * (prompt is None) and not lines[-1]:
            lines.pop()
        if prompt is None and len(lines) != len(self._sets):
            raise InputError(
                f"{file} has {counted(len(lines), 'line')} for "
                f"{counted(len(self._sets), 'exercise')}. Give a line for each, or a table with "
                "the columns `prompt` and `answer`, or name one exercise with --prompt."
            )
        names = [(each.id, each.prompt) for each in self._sets]
        if prompt is not None:
            names = [("", clean(prompt))] * len(lines)
        return [
            WrittenSet(str(file), number, *name, [WrittenAnswer(number, line)])
            for number, (name, line) in enumerate(zip(names, lines, strict=True), 1)
        ]

    def _starts_with_a_name(self, file: TextFile, delimiter: str) -> bool:
        """Whether the first line has several cells, and the first is an exercise's id or prompt."""
        line = next(filter(str.strip, file), "")
        first, *others = next(csv.reader([clean(line)[:10_000]], delimiter=delimiter)) or [""]
        return bool(others) and any(key in self._by_name for key in _keys(first.strip(), first))


def _given_set(prompt: str, answers: Iterable[str]) -> WrittenSet:
    texts = [answers] if isinstance(answers, str) or not isinstance(answers, Iterable) else answers
    written = [prompt, *texts]
    if not all(isinstance(text, str) for text in written):
        raise InputError(f"The set of {prompt!r} is not all text. Give a list of its answers.")
    found = [WrittenAnswer(0, text) for text in map(clean, written[1:]) if text]
    return WrittenSet("the given sets", 0, "", clean(prompt), found)


def _keys(name: str, prompt: str) -> Sequence[tuple[str, str]]:
    """What an exercise is looked up by, the most exact first."""
    keys = {
        "prompt": prompt_key(prompt),
        "words": " ".join(Wording(prompt, None).words),
        "id": name.lower(),
    }
    return [(kind, key) for kind, key in keys.items() if key]


def _explained(result: Grade) -> str:
    return "; ".join(
        f"{kind}: {' → '.join(filter(None, texts))}" for kind, *texts in result.differences
    )


def _text(graded: Graded) -> str:
    _, exercise, result = graded
    lines = [f"{result.verdict:<5}  {exercise.prompt or exercise.id} | {result.answer}".rstrip()]
    if result.verdict != "right":
        reasons = _explained(result) if result.answer else ""
        lines.append(f"       nearest: {result.nearest}" + f"  ({reasons})" * bool(reasons))
    return "\n".join(lines)


def _json(graded: Graded) -> str:
    row, exercise, result = graded
    fields: dict[str, Any] = {"line": row.line, "id": exercise.id, "prompt": exercise.prompt}
    notes = {"notes": row.notes} if row.notes else {}
    return json.dumps(fields | result.as_dict() | notes, ensure_ascii=False)


def _row(graded: Graded) -> dict[str, str | float]:
    row, exercise, result = graded
    own = exercise.id, exercise.prompt, result.answer, result.verdict, result.nearest
    return {**row.notes, **dict(zip(_COLUMNS, (*own, _explained(result)), strict=True))}
