"""`train` and `demo`."""

import os
from typing import Annotated, Literal

from typer import Option

import manyways
from manyways.cli import options


def train(
    corpus: options.Corpora,
    source_language: options.Source,
    target_language: options.Target,
    out: Annotated[str, Option(metavar="MODEL", help="The model folder to write.")],
    valid: Annotated[
        str | None,
        Option(metavar="CORPUS", help="Validation pairs. By default, some are held out."),
    ] = None,
    paraphraser: Annotated[
        str | None, Option(metavar="MODEL", help="Train with SMRT, with this model as the teacher.")
    ] = None,
    smrt: Annotated[
        Literal["bank", "exact"] | None,
        Option(help="Sample paraphrases once (bank, the default), or at every use as published."),
    ] = None,
    init: Annotated[
        str | None,
        Option(metavar="MODEL", help="Fine-tune this model folder or Hugging Face model."),
    ] = None,
    size: Annotated[
        Literal["tiny", "small", "base", "paper"] | None,
        Option(help="By default, chosen from the corpus and the machine."),
    ] = None,
    epochs: Annotated[int | None, Option(min=1, help="The most passes over the corpus.")] = None,
    minutes: Annotated[float | None, Option(help="A time budget for the whole run.")] = None,
    seed: Annotated[int | None, Option(min=0, help="The random seed; 1 by default.")] = None,
    recipe: Annotated[
        str | None, Option(metavar="FILE.toml", help="Further settings, as `key = value` lines.")
    ] = None,
    threads: options.Threads = None,
    device: Annotated[Literal["auto", "cpu", "cuda"], Option(help="Where to train.")] = "auto",
    encoding: options.Encoding = None,
    columns: options.Columns = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Train a translator or a paraphraser. After an interruption, the same command goes on."""
    result = manyways.train(
        corpus,
        source_language=source_language,
        target_language=target_language,
        out=out,
        valid=valid,
        paraphraser=paraphraser,
        smrt=smrt,
        init=init,
        size=size,
        epochs=epochs,
        minutes=minutes,
        seed=seed,
        recipe=recipe,
        threads=threads,
        device=device,
        encoding=encoding,
        columns=columns,
        overwrite=overwrite,
    )
    if os.environ.get("RANK", "0") == "0":  # Once, when torchrun started several processes.
        print(result.summary)


def demo(
    out: Annotated[
        str | None, Option(metavar="FOLDER", help="Keep the corpus and the models in this folder.")
    ] = None,
    threads: options.Threads = None,
) -> None:
    """Train and compare a plain and an SMRT model on a built-in synthetic corpus, offline."""
    print(manyways.demo(out=out, threads=threads))
