"""The public `AnswerGenerator`."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

import numpy as np

from manyways.answers.choosing import chosen_answers
from manyways.answers.exercises import Exercise, read_exercises
from manyways.answers.generator import Generator
from manyways.answers.output import FORMATS, Answer, write_sets
from manyways.answers.pool import N_BEST, PoolBuilder, by_probability, setting_of
from manyways.answers.scoring import normal_form
from manyways.answers.search import Search
from manyways.answers.sheets import format_for
from manyways.answers.stored import ROLE, AnswerPart
from manyways.answers.workers import searching
from manyways.errors import InputError
from manyways.formats.lines import TextFile, clean
from manyways.formats.output import output_stream
from manyways.machine import thread_count
from manyways.models.hub import open_model
from manyways.progress import counted, log, progress
from manyways.storage import PathLike
from manyways.text.sentences import has_letters
from manyways.translation.opening import MAX_BEAM

PROMPTS_AT_ONCE = 32
# A further process pays for its start after about this many prompts.
PROMPTS_FOR_A_WORKER = 24
# A plain translator has nothing but its beam, and nothing was tuned for it.
PLAIN_BEAM, PLAIN_COVERAGE = 24, 0.3


class AnswerGenerator:
    """Lists translations with a model from `train_answers`, or with any translator."""

    def __init__(
        self,
        model: PathLike,
        *,
        source_language: str | None = None,
        target_language: str | None = None,
        prompt: str | None = None,
        filtered: bool = True,
        count: int | None = None,
        threads: int | None = None,
    ) -> None:
        """Open a model. `count` keeps up to that many answers, in place of the tuned number."""
        if count is not None and count < 1:
            raise InputError(f"A count of {count} answers is not possible. Choose at least 1.")
        self._folder = folder = open_model(model, source_language, target_language, prompt)
        self._part = part = AnswerPart.read(folder) if ROLE in folder.manifest.parts else None
        self._generator = Generator(folder, threads, bool(part and part.lower_case))
        self._filtered, self._count, self._threads = filtered, count, thread_count(threads)

    def generate(self, prompt: str = "", *, given: str | Iterable[str] = "") -> list[Answer]:
        """List the answers to a prompt, to `given` translations or to both, the likeliest first."""
        texts = filter(None, map(clean, [given] if isinstance(given, str) else given))
        (answers,) = self._sets([Exercise("", clean(prompt), dict.fromkeys(texts, 1.0))])
        return answers

    def generate_file(
        self,
        source: PathLike,
        output: PathLike,
        *,
        given: bool = False,
        paraphrase_only: bool = False,
        format: str | None = None,
        encoding: str | None = None,
    ) -> None:
        """Write the answers for each exercise in a file. `-` is standard input or output."""
        file, name = TextFile.named(source, encoding), None if output == "-" else str(output)
        kind = format_for(name, format, FORMATS)
        with output_stream(name, file) as stream, progress("Generating", quiet=not name) as show:
            exercises = read_exercises(file, self._folder.languages, given, paraphrase_only)
            used = [replace(each, prompt="") if paraphrase_only else each for each in exercises]

            added = Counter[bool]()

            def sets() -> Iterator[tuple[Exercise, list[Answer]]]:
                for number, answers in enumerate(self._sets(used)):
                    show(number / len(used), f"{number:,} prompts")
                    added.update(answer.text not in used[number].given for answer in answers)
                    yield exercises[number], answers

            write_sets(sets(), stream, kind)
        if added[False]:
            is_marked = not kind.startswith("staple")
            log.info(
                "Kept %s, and suggested %s. %s",
                *(counted(added[False], "given answer"), f"{added[True]:,} more"),
                "They are marked new." if is_marked else "-o FILE.xlsx marks them for review.",
            )

    def _sets(self, exercises: Sequence[Exercise]) -> Iterator[list[Answer]]:
        beam = N_BEST if self._part else min(max(PLAIN_BEAM, self._count or 0), MAX_BEAM)
        workers = min(self._threads, 1 + len(exercises) // PROMPTS_FOR_A_WORKER)
        with ExitStack() as stack:
            # Each thread waits for the runtime or for a process, so together they fill the cores.
            threads = stack.enter_context(ThreadPoolExecutor(workers))
            part = self._part
            search = stack.enter_context(searching(part.rewriter, workers)) if part else None
            for start in range(0, len(exercises), PROMPTS_AT_ONCE * workers):
                batch = exercises[start : start + PROMPTS_AT_ONCE * workers]
                sources = list(map(self._source, batch))
                found = iter(self._generator.n_best(list(filter(None, sources)), beam))
                generated = [next(found) if source else [] for source in sources]
                yield from threads.map(partial(self._answers, search), batch, sources, generated)

    def _source(self, exercise: Exercise) -> str:
        """What the generator reads."""
        languages = self._folder.languages
        if self._part or not exercise.given:
            return exercise.prompt
        if languages.source == languages.target:
            return exercise.first_given
        if not exercise.prompt:
            raise InputError(
                f"{self._folder} is a plain translator, so it needs the prompt. To reword a "
                "translation, use a model from `answers train`, or a paraphraser."
            )
        return exercise.prompt

    def _answers(
        self, search: Search | None, exercise: Exercise, source: str, generated: list[str]
    ) -> list[Answer]:
        given, part = list(filter(has_letters, exercise.given)), self._part
        generated = list(filter(has_letters, generated))
        if not (generated or given):
            texts = [] if exercise.given or not source else [source]
            return chosen_answers(exercise, texts, by_probability(np.zeros(len(texts))), 1, None)
        if part and search:
            tuning = part.tuning(setting_of(exercise.prompt, given), self._filtered)
            builder = PoolBuilder(search, self._generator, part.generator_chance, part.spellings)
            weight = tuning.generator_weight
            pool = builder.pool(exercise.prompt or None, given, generated, is_scored=weight > 0)
            predictions = pool.predictions(weight)
            return chosen_answers(exercise, pool.texts, predictions, tuning.coverage, self._count)
        starts = [*given, *generated]
        firsts = {normal_form(text): text for text in reversed(starts)}
        texts = [text for text in dict.fromkeys(starts) if firsts[normal_form(text)] == text]
        scores = self._generator.log_probabilities(source, texts)
        scores[[text in given for text in texts]] = scores.max()
        return chosen_answers(exercise, texts, by_probability(scores), PLAIN_COVERAGE, self._count)
