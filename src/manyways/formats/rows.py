"""What a format is asked, and what it gives, when it is read as a corpus."""

from typing import Literal, NamedTuple

from manyways.text.languages import LanguagePair


class ReadOptions(NamedTuple):
    """Which pairs are wanted, and for what. `columns` are a table's, by number or header.

    `spellings` are the two languages as the user typed them. A memory keeps inline codes, and a
    glossary may have comments. With `needs_header`, a table must say which column is which.
    With `is_po_verbatim`, a PO file keeps its accelerator marks and its credits.
    """

    languages: LanguagePair
    columns: tuple[str, str] | None = None
    spellings: tuple[str, str] = ("", "")
    use: Literal["corpus", "memory", "glossary"] = "corpus"
    needs_header: bool = False
    is_po_verbatim: bool = False


class Row(NamedTuple):
    """What a reader found at one line. `fault` is set to say why it is no pair.

    `part` names the sheet or member, in a file that has several. `date` sorts as time does.
    """

    line: int
    source: str
    target: str
    fault: str | None = None
    weight: float = 1.0
    document: str = ""
    part: str = ""
    date: str = ""
