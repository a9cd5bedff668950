from manyways.formats import table
from manyways.formats.lines import TextFile

translate_document = None


def format_of(file: TextFile, chosen: str | None = None) -> str:
    return table.format_of(file, chosen).name
