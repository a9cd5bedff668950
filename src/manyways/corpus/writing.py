"""Writing pairs as a table that reads back unchanged."""

from collections.abc import Iterable, Sequence

from manyways.errors import InputError
from manyways.formats.delimited import unambiguous_lines
from manyways.formats.lines import TextFile
from manyways.formats.output import line_writer, output_stream
from manyways.formats.rows import ReadOptions
from manyways.formats.table import TABLE, TEXT, by_ending
from manyways.text.languages import LanguagePair


def write_pairs(
    output: str | None,
    pairs: Iterable[tuple[str, str]],
    languages: LanguagePair,
    sources: Sequence[TextFile] = (),
) -> None:
    """Write TSV, or a workbook if the output is named so. It is as private as its `sources`."""
    named = by_ending(output) or TABLE
    if named.name == "xlsx":
        with output_stream(output, *sources) as stream:
            named.code.write_sheet(stream, [(languages.source, 60), (languages.target, 60)], pairs)
    elif named in (TABLE, TEXT) and not str(output).lower().endswith(".csv"):
        with line_writer(output, *sources) as write:
            write(unambiguous_lines(pairs, ReadOptions(languages)))
    else:
        raise InputError(f"Pairs cannot be written as {output}. Name a .tsv or an .xlsx file.")
