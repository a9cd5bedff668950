"""The public `Translator`."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import overload

from manyways.errors import InputError
from manyways.machine import thread_count
from manyways.models.hub import open_model
from manyways.storage import PathLike
from manyways.translation.lines import translate_lines
from manyways.translation.runtime import RuntimeDecoder, load_runtime

MAX_BEAM = 64


class Translator:
    """Translates with a model folder, without PyTorch. One instance can serve many threads."""

    def __init__(
        self,
        model: PathLike,
        *,
        source_language: str | None = None,
        target_language: str | None = None,
        prompt: str | None = None,
        beam: int | None = None,
        threads: int | None = None,
        device: str = "cpu",
    ) -> None:
        folder = self._folder = open_model(model, source_language, target_language, prompt)
        self.source_language = folder.manifest.source_language
        self.target_language = folder.manifest.target_language
        if beam is not None and not 1 <= beam <= MAX_BEAM:
            raise InputError(f"A beam of {beam} is not possible. Choose from 1 to {MAX_BEAM}.")
        self._decoder = RuntimeDecoder(
            folder,
            load_runtime(folder, device, workers=thread_count(threads)),
            beam_size=beam or folder.recipe.beam,
            length_penalty=folder.recipe.length_penalty,
        )

    @overload
    def translate(self, text: str) -> str: ...  # type: ignore[overload-overlap]
    @overload
    def translate(self, text: Iterable[str]) -> list[str]: ...
    def translate(self, text: str | Iterable[str]) -> str | list[str]:
        """Translate one text or several. Line breaks stay where they are."""
        if isinstance(text, str):
            return next(self.stream([text]))
        return list(self.stream(text))

    def stream(self, texts: Iterable[str], *, window: int = 1024) -> Iterator[str]:
        """Translate lazily and in order, reading at most `window` texts ahead."""
        if window < 1:
            raise InputError(f"A window of {window} texts is not possible. Choose at least 1.")
        remaining = iter([texts] if isinstance(texts, str) else texts)
        while batch := [text.split("\n") for text in islice(remaining, window)]:
            flat = [line for lines in batch for line in lines]
            translated = iter(translate_lines(flat, self._folder, self._decoder))
            for lines in batch:
                yield "\n".join(islice(translated, len(lines)))
