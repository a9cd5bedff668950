"""Paraphrases as text."""

from collections.abc import Iterable, Iterator
from itertools import islice

from manyways.errors import InputError
from manyways.machine import thread_count
from manyways.models.recipe import Recipe, make_recipe
from manyways.paraphrasing.teacher import Teacher, open_teacher
from manyways.storage import PathLike
from manyways.translation.engine import Engine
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
    language: str | None = None,
    prompt: str | None = None,
    threads: int | None = None,
) -> list[list[str]]:
    """Sample paraphrases of each line. `language` and `prompt` are for a Hugging Face model."""
    recipe = sampling_recipe(samples, top_k, temperature, seed)
    sampler = TextSampler(open_teacher(model, language, prompt), recipe, threads)
    return list(sampler.sample([lines] if isinstance(lines, str) else lines))


def sampling_recipe(
    samples: int, top_k: int | None, temperature: float | None, seed: int
) -> Recipe:
    if not 1 <= samples <= MAX_SAMPLES:
        raise InputError(f"Cannot draw {samples} samples. Choose from 1 to {MAX_SAMPLES:,}.")
    if (top_k is not None and top_k < 1) or (temperature is not None and not temperature > 0):
        raise InputError("--top-k and --temperature must be above zero.")
    given = {"smrt_paths": samples, "smrt_top_k": top_k, "smrt_temperature": temperature}
    return make_recipe({"seed": seed} | {key: x for key, x in given.items() if x is not None})


class TextSampler:
    def __init__(self, teacher: Teacher, recipe: Recipe, threads: int | None) -> None:
        self.teacher, self.samples, self.threads = teacher, recipe.smrt_paths, threads
        seed_sampling(recipe.seed)
        decoder = RuntimeDecoder(
            teacher.writer,
            load_runtime(teacher.writer, "cpu", workers=1, threads_each=thread_count(threads)),
            beam=1,
            sampling_topk=min(recipe.smrt_top_k, len(teacher.vocabulary)),
            sampling_temperature=recipe.smrt_temperature,
        )
        self.engine = Engine(teacher.writer, decoder)

    def sample(self, lines: Iterable[str]) -> Iterator[list[str]]:
        remaining = iter(lines)
        while window := list(islice(remaining, _SAMPLES_AT_ONCE // self.samples)):
            inputs = self.teacher.inputs([line.replace("\n", " ") for line in window], self.threads)
            repeated = [line for line in inputs for _ in range(self.samples)]
            drawn = iter(self.engine.texts(repeated))
            yield from (list(islice(drawn, self.samples)) for _ in window)
