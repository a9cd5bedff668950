"""The public `Translator`."""

import os
import reprlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import islice
from typing import overload

from manyways.errors import InputError
from manyways.formats.lines import TextFile
from manyways.models.folder import ModelFolder
from manyways.models.hub import open_model
from manyways.storage import PathLike
from manyways.text.spans import joined
from manyways.translation.completion import complete
from manyways.translation.engine import Engine, Job, TranslatorInput, segment_of
from manyways.translation.files import WINDOW_LINES, translate_file
from manyways.translation.memory import memory_pairs
from manyways.translation.opening import MAX_BEAM, open_engine
from manyways.translation.results import Translation, translation_of

MAX_ALTERNATIVES = MAX_BEAM - 1


class Translator:
    """Translates with a model folder, without PyTorch. One instance can serve many threads.

    `glossary` is a file of pairs, or a mapping, of terms and their required translations.
    `memory` names corpora whose exact matches are returned as they are.
    To a model that was trained with context, each text is a document. `context` lowers its reach.
    """

    def __init__(
        self,
        model: PathLike,
        *,
        source_language: str | None = None,
        target_language: str | None = None,
        prompt: str | None = None,
        glossary: PathLike | Mapping[str, str] | None = None,
        memory: PathLike | Sequence[PathLike] | None = None,
        context: int | None = None,
        beam: int | None = None,
        threads: int | None = None,
        device: str = "cpu",
        encoding: str | None = None,
    ) -> None:
        folder = open_model(model, source_language, target_language, prompt)
        self._languages, self._encoding = folder.languages, encoding
        self.source_language, self.target_language = (
            folder.languages.source,
            folder.languages.target,
        )
        memories = [memory] if isinstance(memory, str | os.PathLike) else list(memory or ())
        named = memories + ([] if isinstance(glossary, Mapping | None) else [glossary])
        self._read_files = [TextFile.named(name) for name in named]
        self._open = partial(open_engine, folder, glossary, beam, threads, device, encoding)
        self._engine = self._open(context)
        if memories:
            # Without a header, the columns could be meant for either of a model's two directions.
            is_reverse = folder.path == ModelFolder(model).reverse_folder
            self._engine.memory.update(
                memory_pairs(memories, folder.languages, encoding, is_reverse)
            )

    @overload
    def translate(self, text: str) -> str: ...  # type: ignore[overload-overlap]
    @overload
    def translate(self, text: Iterable[str]) -> list[str]: ...
    def translate(self, text: str | Iterable[str]) -> str | list[str]:
        """Translate one text or several. Line breaks stay where they are."""
        translations = list(self.stream(text))
        return translations[0] if isinstance(text, str) else translations

    def stream(self, texts: Iterable[str], *, window: int = 2 * WINDOW_LINES) -> Iterator[str]:
        """Translate lazily and in order, reading at most `window` texts ahead."""
        if window < 1:
            raise InputError(f"A window of {window} texts is not possible. Choose at least 1.")
        return (joined(job.best()) for job in self._jobs(texts, window))

    @overload
    def review(self, text: str, *, alternatives: int = 0) -> Translation: ...  # type: ignore[overload-overlap]
    @overload
    def review(self, text: Iterable[str], *, alternatives: int = 0) -> list[Translation]: ...
    def review(
        self, text: str | Iterable[str], *, alternatives: int = 0
    ) -> Translation | list[Translation]:
        """Translate, with confidences, warnings and up to so many other wordings."""
        _check(alternatives)
        jobs = self._jobs(text, 2 * WINDOW_LINES, alternatives, scores=True)
        translations = list(map(translation_of, jobs))
        return translations[0] if isinstance(text, str) else translations

    def complete(self, source: str, prefix: str) -> str:
        """Translate a text so that the translation starts with `prefix`, exactly as it is typed.

        The prefix may end inside a word, a field or a tag. Context is not used.
        """
        return complete(self._sentence_engine, *_checked_texts([source, prefix]))

    @cached_property
    def _sentence_engine(self) -> Engine:
        if not self._engine.context:
            return self._engine
        engine = self._open(0)
        engine.memory = self._engine.memory
        return engine

    def translate_file(
        self,
        source: PathLike,
        output: PathLike,
        *,
        format: str | None = None,
        as_json: bool = False,
        alternatives: int = 0,
        document_ids: PathLike | None = None,
        existing: PathLike | None = None,
        columns: str | None = None,
    ) -> None:
        """Translate lines of text, or a document. `-` is standard input or output.

        With `as_json` or `alternatives`, each line of text comes out as `review` sees it, in JSON.
        `existing` is a catalogue's translation so far, and only what it lacks is translated.
        `columns` names a table's column to translate and, after a comma, the one to fill.
        """
        _check(alternatives)
        translate_file(
            self._engine,
            self._languages,
            TextFile.named(source, self._encoding),
            None if output == "-" else str(output),
            format=format,
            alternatives=alternatives if as_json or alternatives else None,
            ids=None if document_ids is None else TextFile.named(document_ids, self._encoding),
            existing=None if existing is None else TextFile.named(existing, self._encoding),
            columns=columns,
            also_read=self._read_files,
        )

    def _jobs(
        self, texts: Iterable[str], window: int, alternatives: int = 0, scores: bool = False
    ) -> Iterator[Job]:
        """Translate in order. One half of the window is tokenized while the other is decoded."""
        remaining, started = _checked_texts(texts), []
        while half := list(islice(remaining, max(window // 2, 1))):
            inputs = [TranslatorInput(segment_of(text), alternatives, scores) for text in half]
            started.append(self._engine.start(inputs))
            if len(started) == min(window, 2):
                yield from started.pop(0)()
        for wait in started:
            yield from wait()


def _checked_texts(texts: str | Iterable[str]) -> Iterator[str]:
    is_one = isinstance(texts, str | bytes) or not isinstance(texts, Iterable)
    for number, text in enumerate([texts] if is_one else texts, 1):
        if not isinstance(text, str):
            raise InputError(
                f"Text {number} is {reprlib.repr(text)}, not a string. Give an empty string for "
                "one that is missing."
            )
        yield text


def _check(alternatives: int) -> None:
    if not 0 <= alternatives <= MAX_ALTERNATIVES:
        raise InputError(
            f"{alternatives} alternatives are not possible. Choose from 0 to {MAX_ALTERNATIVES}."
        )
