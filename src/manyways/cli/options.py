"""Options that several commands share."""

from typing import Annotated, Literal

from typer import Argument, Option

Corpora = Annotated[
    list[str],
    Argument(
        metavar="CORPUS...",
        help="A TSV, CSV or JSON Lines file of pairs, the prefix of two line-aligned files "
        "(data/train for data/train.id and data/train.en), or opus:NAME@VERSION.",
    ),
]
Model = Annotated[
    str, Argument(metavar="MODEL", help="A model folder, or a Hugging Face name or folder.")
]
OutModel = Annotated[str, Option("--out", metavar="MODEL", help="The model folder to write.")]
Prompt = Annotated[
    str | None,
    Option(metavar="TEXT", help="What a Hugging Face model needs before each sentence."),
]
Device = Annotated[Literal["auto", "cpu", "cuda"], Option(help="The CPU, or a CUDA GPU.")]
Input = Annotated[str, Argument(metavar="[INPUT]", help="A text file, or - for standard input.")]
Source = Annotated[
    str, Option("--from", metavar="LANGUAGE", help="Source language: id, Welsh, ...")
]
Target = Annotated[str, Option("--to", metavar="LANGUAGE", help="Target language.")]
Output = Annotated[
    str | None, Option("--output", "-o", metavar="FILE", help="Write here, not to standard output.")
]
Encoding = Annotated[
    str | None, Option(help="For files that are not UTF-8 or UTF-16, such as windows-1252.")
]
Columns = Annotated[
    str | None,
    Option(metavar="SOURCE,TARGET", help="The two columns of a table, by number or header."),
]
Threads = Annotated[int | None, Option(min=1, help="CPU threads. By default, one for each core.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace what is already at --out.")]
