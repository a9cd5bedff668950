"""`import`."""

from typing import Annotated

from typer import Argument

import manyways
from manyways.cli import options


def import_model(
    source: Annotated[
        str,
        Argument(
            metavar="SOURCE",
            help="A Hugging Face name or folder, or a fairseq checkpoint or its folder.",
        ),
    ],
    source_language: options.Source,
    target_language: options.Target,
    out: options.OutModel,
    prompt: options.Prompt = None,
) -> None:
    """Make a model folder from a Hugging Face model or a fairseq checkpoint."""
    folder = manyways.import_model(
        source,
        source_language=source_language,
        target_language=target_language,
        out=out,
        prompt=prompt,
    )
    print(folder)
