"""`translate` and `paraphrase`."""

from itertools import chain
from typing import Annotated, Literal

from typer import Option

import manyways
from manyways.cli import options
from manyways.cli.streams import input_file, line_writer


def translate(
    model: options.Model,
    text: options.Input = "-",
    output: options.Output = None,
    source_language: Annotated[
        str | None, Option("--from", metavar="LANGUAGE", help="Checked against the model's.")
    ] = None,
    target_language: Annotated[
        str | None, Option("--to", metavar="LANGUAGE", help="Checked against the model's.")
    ] = None,
    beam: Annotated[int | None, Option(min=1, help="Beam size; 1 is the fastest.")] = None,
    threads: options.Threads = None,
    device: Annotated[Literal["auto", "cpu", "cuda"], Option(help="Where to translate.")] = "cpu",
    encoding: options.Encoding = None,
) -> None:
    """Translate text: one line out for each line in."""
    translator = manyways.Translator(
        model,
        source_language=source_language,
        target_language=target_language,
        beam=beam,
        threads=threads,
        device=device,
    )
    source = input_file(text, encoding)
    with line_writer(output, source) as write:
        for lines in source.batches():
            write(translator.stream(lines))


def paraphrase(
    model: options.Model,
    text: options.Input = "-",
    samples: Annotated[int, Option("--samples", "-n", min=1, help="How many for each line.")] = 5,
    output: options.Output = None,
    top_k: Annotated[
        int | None, Option(min=1, help="Draw each piece from this many likeliest.")
    ] = None,
    temperature: Annotated[float | None, Option(help="Higher is more varied.")] = None,
    seed: Annotated[int, Option(min=0, help="The random seed.")] = 1,
    threads: options.Threads = None,
    encoding: options.Encoding = None,
) -> None:
    """Sample paraphrases: N lines out for each line in."""
    from manyways.paraphrasing.paraphrase import Sampler  # noqa: PLC0415 (keeps --help quick)

    sampler = Sampler(model, samples, top_k, temperature, seed, threads)
    source = input_file(text, encoding)
    with line_writer(output, source) as write:
        for lines in source.batches():
            write(chain.from_iterable(sampler.sample(lines)))
