"""Bibles in eBible's layout: a line for each verse, blank where it is missing."""

from collections.abc import Iterator
from itertools import zip_longest

from manyways.errors import InputError
from manyways.formats.lines import TextFile
from manyways.formats.plain_text import open_document as open_document  # noqa: PLC0414
from manyways.formats.rows import ReadOptions, Row
from manyways.text.sentences import has_letters


def partner_key(file: TextFile) -> str:
    """The same for all, since any two of these files are partners."""
    return ""


def read_two_files(files: tuple[TextFile, TextFile], options: ReadOptions) -> Iterator[Row]:
    """A row for each line. The corpus reader joins those that `<range>` holds together."""
    source, target = ([line if has_letters(line) else "" for line in file] for file in files)
    shorter, longer = sorted((source, target), key=len)
    # An editor may have trimmed the blank lines of the last books, but only then is one shorter.
    if any(longer[len(shorter) :]):
        raise InputError(
            f"{files[0]} has {len(source)} lines but {files[1]} has {len(target)}. Each needs a "
            "line for every verse of vref.txt, and a blank one where it lacks the verse."
        )
    document = ""
    for number, (text, translation) in enumerate(zip_longest(source, target, fillvalue=""), 1):
        document = document if text and translation else str(number)
        yield Row(number, text, translation, document=document)
