"""Options that several commands share."""

from typing import Annotated, Literal

from typer import Argument, Option

from manyways.formats.table import CORPUS_TITLES

Corpora = Annotated[
    list[str],
    Argument(
        metavar="CORPUS...",
        help=f"A file of pairs ({CORPUS_TITLES}), the prefix of two "
        "line-aligned files (data/train for data/train.id and data/train.en), two catalogues, "
        "Bibles or documents, a folder of any of these, or opus:NAME.",
    ),
]
Model = Annotated[
    str, Argument(metavar="MODEL", help="A model folder, or a Hugging Face name or folder.")
]
OutModel = Annotated[str, Option("--out", metavar="MODEL", help="The model folder to write.")]
Init = Annotated[
    str | None, Option(metavar="MODEL", help="Fine-tune this model folder or Hugging Face model.")
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Prompt = Annotated[
    str | None,
    Option(metavar="TEXT", help="What a Hugging Face model needs before each sentence."),
]
Device = Annotated[
    Literal["auto", "cpu", "cuda", "mps"],
    Option(help="The CPU, a CUDA GPU, or for training Apple's GPU."),
]
Input = Annotated[str, Argument(metavar="[INPUT]", help="A text file, or - for standard input.")]
Source = Annotated[
    str, Option("--from", metavar="LANGUAGE", help="Source language: id, Welsh, ...")
]
Target = Annotated[str, Option("--to", metavar="LANGUAGE", help="Target language.")]
_SEVERAL = "language, where MODEL has several."
ModelSource = Annotated[str | None, Option("--from", metavar="LANGUAGE", help=f"Source {_SEVERAL}")]
ModelTarget = Annotated[str | None, Option("--to", metavar="LANGUAGE", help=f"Target {_SEVERAL}")]
Context = Annotated[
    int | None, Option(min=0, metavar="N", help="Read this many earlier sentences of a document.")
]
Beam = Annotated[int | None, Option(min=1, help="Beam size; 1 is the fastest.")]
Glossary = Annotated[
    str | None, Option(metavar="FILE", help="Two columns: terms, and what they must become.")
]
Memory = Annotated[
    list[str] | None,
    Option(metavar="CORPUS", help="Return its exact matches as they are. May be repeated."),
]
Output = Annotated[
    str | None, Option("--output", "-o", metavar="FILE", help="Write here, not to standard output.")
]
Encoding = Annotated[
    str | None,
    Option(help="Of files that are not UTF-8 and have no byte order mark, such as windows-1252."),
]
Columns = Annotated[
    str | None,
    Option(metavar="SOURCE,TARGET", help="The two columns of a table, by number or header."),
]
KeepDoubtful = Annotated[
    bool,
    Option("--keep-doubtful", help="Keep pairs that seem misaligned or in the wrong language."),
]
Threads = Annotated[int | None, Option(min=1, help="CPU threads. By default, one for each core.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace what is already at --out.")]
Epochs = Annotated[int | None, Option(min=1, help="The most passes over the corpus.")]
Minutes = Annotated[float | None, Option(help="A time budget for the whole run.")]
Seed = Annotated[int | None, Option(min=0, help="The random seed; 1 by default.")]
Recipe = Annotated[
    str | None, Option(metavar="FILE.toml", help="Further settings, as `key = value` lines.")
]
