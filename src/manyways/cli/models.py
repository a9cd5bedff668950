"""`import` and `export`."""

from typing import Annotated, Literal

from typer import Argument, Option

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
    languages = {"source_language": source_language, "target_language": target_language}
    print(manyways.import_model(source, **languages, out=out, prompt=prompt))


def export(
    model: options.Model,
    kind: Annotated[
        Literal["manyways", "transformers", "ctranslate2", "argos"],
        Option("--format", help="The program that is to load it."),
    ],
    output: Annotated[str, Option("--output", "-o", metavar="PATH", help="What to write.")],
    source_language: options.ModelSource = None,
    target_language: options.ModelTarget = None,
    prompt: options.Prompt = None,
) -> None:
    """Copy a model without your text: to share, or for transformers, CTranslate2 or Argos."""
    languages = {"source_language": source_language, "target_language": target_language}
    print(manyways.export(model, format=kind, out=output, **languages, prompt=prompt))
