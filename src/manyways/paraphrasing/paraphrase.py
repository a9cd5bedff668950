"""Paraphrases as text."""

from collections.abc import Iterable, Iterator
from itertools import islice

from manyways.errors import InputError
from manyways.machine import thread_count
from manyways.models.folder import ModelFolder
from manyways.models.recipe import Recipe, check_settings
from manyways.storage import PathLike
from manyways.translation.lines import translate_lines
from manyways.translation.runtime import RuntimeDecoder, load_runtime, seed_sampling

MAX_SAMPLES = 1000
_SAMPLES_AT_ONCE = 1024


def paraphrase(
    model: PathLike,
    lines: str | Iterable[str],
    *,
    samples: int = 5,
    top_k: int | None = None,
    temperature: float | None = None,
    seed: int = 1,
    threads: int | None = None,
) -> list[list[str]]:
    """For each line, `samples` paraphrases. By default they are drawn as for SMRT's bank."""
    sampler = Sampler(model, samples, top_k, temperature, seed, threads)
    return list(sampler.sample([lines] if isinstance(lines, str) else lines))


class Sampler:
    def __init__(
        self,
        model: PathLike,
        samples: int,
        top_k: int | None,
        temperature: float | None,
        seed: int,
        threads: int | None,
    ) -> None:
        if not 1 <= samples <= MAX_SAMPLES:
            raise InputError(f"Cannot draw {samples} samples. Choose from 1 to {MAX_SAMPLES:,}.")
        if (top_k is not None and top_k < 1) or (temperature is not None and not temperature > 0):
            raise InputError("--top-k and --temperature must be above zero.")
        check_settings({"seed": seed})
        self.folder, self.samples, usual = ModelFolder.open(model), samples, Recipe()
        seed_sampling(seed)
        self.decoder = RuntimeDecoder(
            self.folder,
            load_runtime(self.folder, "cpu", workers=1, threads_each=thread_count(threads)),
            beam_size=1,
            sampling_topk=min(top_k or usual.smrt_top_k, len(self.folder.vocabularies.target)),
            sampling_temperature=temperature or usual.smrt_temperature,
        )

    def sample(self, lines: Iterable[str]) -> Iterator[list[str]]:
        remaining = iter(lines)
        while window := list(islice(remaining, _SAMPLES_AT_ONCE // self.samples)):
            repeated = [line for line in window for _ in range(self.samples)]
            drawn = iter(translate_lines(repeated, self.folder, self.decoder))
            yield from (list(islice(drawn, self.samples)) for _ in window)
