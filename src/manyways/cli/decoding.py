"""`translate` and `paraphrase`."""

from collections.abc import Iterable
from contextlib import ExitStack
from itertools import chain
from typing import Annotated

from typer import Argument, Option

import manyways
from manyways.cli import options
from manyways.formats.lines import TextFile
from manyways.formats.output import line_writer
from manyways.formats.table import DOCUMENT_FORMATS


def translate(
    model: options.Model,
    text: Annotated[
        str, Argument(metavar="[INPUT]", help="A text file, a document, or - for standard input.")
    ] = "-",
    output: options.Output = None,
    source_language: options.ModelSource = None,
    target_language: options.ModelTarget = None,
    prompt: options.Prompt = None,
    glossary: options.Glossary = None,
    memory: options.Memory = None,
    alternatives: Annotated[
        int, Option(min=0, help="Up to this many other wordings of each line, as JSON Lines.")
    ] = 0,
    as_json: Annotated[
        bool, Option("--json", "--jsonl", help="Write JSON Lines, with confidences and warnings.")
    ] = False,
    kind: Annotated[
        str | None,
        Option(
            "--format",
            metavar="NAME",
            help=f"One of: {', '.join(DOCUMENT_FORMATS)}. By default, INPUT tells.",
        ),
    ] = None,
    existing: Annotated[
        str | None,
        Option(metavar="FILE", help="A catalogue's translation so far. Only the rest is added."),
    ] = None,
    columns: Annotated[
        str | None,
        Option(
            "--columns",
            "--column",
            metavar="SOURCE[,TARGET]",
            help="A table's column to translate, and the one to fill. By default, headers tell.",
        ),
    ] = None,
    context: options.Context = None,
    document_ids: Annotated[
        str | None,
        Option(metavar="FILE", help="An id for each line. By default, blank lines tell."),
    ] = None,
    beam: options.Beam = None,
    threads: options.Threads = None,
    device: options.Device = "cpu",
    encoding: options.Encoding = None,
) -> None:
    """Translate text, one line out for each line in, or a document into the same form."""
    translator = manyways.Translator(
        model,
        source_language=source_language,
        target_language=target_language,
        prompt=prompt,
        glossary=glossary,
        memory=memory,
        context=context,
        beam=beam,
        threads=threads,
        device=device,
        encoding=encoding,
    )
    translator.translate_file(
        text,
        output or "-",
        format=kind,
        as_json=as_json,
        alternatives=alternatives,
        document_ids=document_ids,
        existing=existing,
        columns=columns,
    )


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
    report: Annotated[
        bool, Option("--report", help="Say whether MODEL is a good teacher for this text.")
    ] = False,
    lattice: Annotated[
        str | None, Option(metavar="FILE.svg", help="Draw a path for the first sentence.")
    ] = None,
    language: Annotated[
        str | None, Option(help="For a Hugging Face model; English by default.")
    ] = None,
    prompt: options.Prompt = None,
    threads: options.Threads = None,
    encoding: options.Encoding = None,
) -> None:
    """Sample paraphrases: N lines out for each line in. MODEL may be a round trip, THERE,BACK."""
    from manyways.paraphrasing import paraphrase as sampling  # noqa: PLC0415 (keeps --help quick)

    recipe = sampling.sampling_recipe(samples, top_k, temperature, seed)
    teacher, source = sampling.open_teacher(model, language, prompt), TextFile.named(text, encoding)
    with line_writer(output, source) as write, ExitStack() as stack:
        draw = stack.enter_context(line_writer(lattice, source)) if lattice else None
        batches: Iterable[list[str]] = source.batches()
        if report or draw:
            batches = [lines := list(source)]
            judged = manyways.judge_paraphraser(
                model,
                lines if report else next((line for line in lines if line.strip()), ""),
                samples=samples,
                top_k=top_k,
                temperature=temperature,
                seed=seed,
                language=language,
                prompt=prompt,
                threads=threads,
            )
            if draw:
                draw(judged.lattice.splitlines())
            if report:
                write([str(judged)])
                return
        sampler = sampling.TextSampler(teacher, recipe, threads)
        for batch in batches:
            write(chain.from_iterable(sampler.sample(batch)))
