"""The table of file formats, from which every list of them and every choice among them derives."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from importlib import import_module
from types import ModuleType

from manyways.errors import InputError, nearest_name
from manyways.formats.archives import is_archive
from manyways.formats.catalogues import recognition as catalogues
from manyways.formats.dgt import is_dgt
from manyways.formats.document import Document, Limits
from manyways.formats.field_recognition import is_ebible, is_toolbox, is_usfm
from manyways.formats.icu import with_variants
from manyways.formats.lines import TextFile
from manyways.formats.recognition import (
    XML,
    Test,
    ending_of,
    has_ending,
    has_keys,
    has_root,
    has_start,
    is_html,
    is_json,
    is_markdown,
    is_office_file,
)
from manyways.formats.rows import ReadOptions, Row
from manyways.formats.staple import is_staple
from manyways.text.languages import LanguagePair


@dataclass(frozen=True)
class Format:
    """A row of the table. One without a module is known only so that it can be refused.

    What the format can do is what its module defines:
    - `pairs`: `read_pairs(file, options)`, which yields `Row`s;
    - `two_files`: `read_two_files(files, options)`, likewise, for a source and a target;
    - `document`: `open_document(file, languages, limits)`, which returns a `Document`.
      It also takes the keywords that `options` names.

    A file with one of the `shared_endings` is in this format only if its content says so.
    """

    name: str
    title: str
    endings: str = ""
    recognises: Test | None = None
    module: str = ""
    pairs: bool = False
    two_files: bool = False
    document: bool = False
    is_binary: bool = False
    shared_endings: str = ""
    options: str = ""

    @property
    def code(self) -> ModuleType:
        """The module, which is loaded only when a file needs it."""
        return import_module(f"manyways.formats.{self.module}")


def _catalogue(
    name: str, title: str, recognises: Test, module: str = "", endings: str = "", shared: str = ""
) -> Format:
    """A row for app catalogues that have a file for each language."""
    row = Format(name, title, endings, recognises, f"catalogues.{module or name}")
    return replace(row, two_files=True, document=True, shared_endings=shared, options="existing")


TEXT = Format("text", "plain text", ".txt", None, "plain_text", document=True)
TABLE = Format(
    "table",
    "TSV or CSV",
    ".tsv .csv",
    None,
    "delimited",
    pairs=True,
    document=True,
    options="columns",
)
# The first row that recognises a file's content decides. Endings that are also the codes of
# languages, such as .ts and .arb, are shared ones.
# fmt: off
FORMATS = [
    TEXT,
    Format("paragraphs", "wrapped text", "", None, "paragraphs", document=True),
    TABLE,
    Format("parquet", "Parquet", ".parquet", has_start(b"PAR1\x15"), "parquet", pairs=True,
           is_binary=True),
    Format("xlsx", "an Excel workbook", ".xlsx .xlsm", is_office_file("xl/"), "spreadsheets",
           pairs=True, document=True, is_binary=True, options="columns"),
    Format("docx", "Word", ".docx .docm .dotx", is_office_file("word/"), "word", document=True,
           is_binary=True),
    Format("zip", "a zip archive", ".zip", is_archive, "zipped_files", pairs=True, is_binary=True),
    Format("html", "HTML", ".html .htm .xhtml", is_html, "web_pages", document=True),
    Format("srt", "SubRip subtitles", ".srt", has_start(r"\s*\d+\s+\d+:\d+:[\d.,:]+ *-->"),
           "subtitles", document=True),
    Format("vtt", "WebVTT subtitles", ".vtt", has_start(r"\s*WEBVTT"), "subtitles", document=True),
    Format("po", "gettext PO", ".po .pot", has_start(r'(?:\s|#[^\r\n]*)*+msg(?:id|ctxt)\s+"'),
           "po", pairs=True, document=True, options="existing"),
    Format("mo", "gettext MO", ".mo .gmo", has_start(b"\xde\x12\x04\x95", b"\x95\x04\x12\xde"),
           "mo", pairs=True, is_binary=True),
    Format("xliff", "XLIFF", ".xlf .xliff .sdlxliff .mqxliff .mxliff .txlf", has_root("xliff"),
           "xliff", pairs=True, document=True, shared_endings=".xml"),
    Format("tmx", "TMX", ".tmx", has_root("tmx"), "tmx", pairs=True),
    Format("wmt", "WMT's XML", "", has_root("dataset"), "wmt", pairs=True),
    Format("sgml", "WMT's SGML", ".sgm .sgml", has_root("srcset", "refset", "tstset"), "sgml",
           two_files=True, document=True),
    Format("qt", "a Qt translation file", "", has_root("ts"), "catalogues.qt", pairs=True,
           document=True, shared_endings=".ts", options="existing"),
    Format("xcstrings", "an Xcode string catalogue", ".xcstrings", catalogues.is_xcstrings,
           "catalogues.xcstrings", pairs=True, document=True),
    _catalogue("android", "Android's strings.xml", has_root("resources"), shared=".xml"),
    _catalogue("strings", "Apple's .strings", catalogues.is_strings, endings=".strings"),
    _catalogue("fluent", "Fluent", has_ending(".ftl"), endings=".ftl"),
    _catalogue("properties", "Java properties", has_ending(".properties"), endings=".properties"),
    _catalogue("yaml", "a YAML catalogue", catalogues.is_yaml_catalogue, "rails_yaml",
               shared=".yml .yaml"),
    Format("dgt", "the DGT task's JSON", "", is_dgt, "dgt", pairs=True),
    Format("staple", "sets of translations", "", is_staple, "staple", pairs=True),
    _catalogue("arb", "ARB", catalogues.is_arb, shared=".arb .json"),
    _catalogue("webextension", "a browser extension's messages", catalogues.is_webextension,
               shared=".json"),
    _catalogue("i18next", "a JSON catalogue", catalogues.is_json_catalogue, shared=".json"),
    Format("json", "JSON", ".jsonl .ndjson .json", is_json, "json_lines", pairs=True),
    Format("lift", "a LIFT dictionary", ".lift", has_root("lift"), "lift", pairs=True),
    Format("elan", "ELAN", ".eaf", has_root("annotation_document"), "elan", pairs=True),
    Format("xml", "XML", ".xml .resx .ttml .svg", has_start(XML)),
    Format("markdown", "Markdown", ".md .markdown .mdx .rmd .qmd", is_markdown, "markdown_files",
           document=True),
    Format("ass", "ASS subtitles", ".ass .ssa", has_start(r"(?i)\s*\[Script Info\]"), "ass",
           document=True),
    Format("usfm", "USFM", ".usfm .sfm", is_usfm, "usfm", two_files=True, document=True),
    Format("toolbox", "Toolbox", "", is_toolbox, "toolbox", pairs=True),
    Format("ebible", "a Bible in eBible's layout", "", is_ebible, "ebible", two_files=True,
           document=True),
    Format("catalogue", "a file of keys and values",
           ".yaml .yml .toml .ini .stringsdict", has_keys),
    Format("markup", "text with markup", ".tex .rst .adoc .ipynb",
           has_start(r"\s*\\documentclass")),
    Format("rtf", "RTF", ".rtf", has_start(rb"{\rtf")),
    Format("pdf", "PDF", ".pdf", has_start(b"%PDF-"), is_binary=True),
    Format("doc", "an old Office file, or one with a password", ".doc .xls .ppt",
           has_start(b"\xd0\xcf\x11\xe0"), is_binary=True),
    Format("office", "a document of another kind", ".pptx .odt .ods .odp .epub .idml .pages",
           is_binary=True),
    Format("picture", "a picture", ".png .jpg .jpeg .gif .webp .tif .tiff .bmp .heic",
           has_start(b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a"), is_binary=True),
]
# fmt: on
DOCUMENT_FORMATS = tuple(each.name for each in FORMATS if each.document)
_NAMED_DOCUMENTS = [f for f in FORMATS if f.document and (f.endings or f.shared_endings)]
DOCUMENT_ENDINGS = tuple(
    dict.fromkeys(
        end for f in _NAMED_DOCUMENTS for end in f"{f.endings} {f.shared_endings}".split()
    )
)
DOCUMENT_TITLES = tuple(each.title for each in _NAMED_DOCUMENTS)
CORPUS_TITLES = ", ".join(each.title for each in FORMATS if each.pairs or each.two_files)


def by_ending(name: object) -> Format | None:
    ending = ending_of(name)
    return next((each for each in FORMATS if ending in each.endings.split()), None)


def by_content(file: TextFile) -> Format | None:
    """The format that the file's start shows, which a pipe cannot be asked for."""
    known = FORMATS if file.can_be_reread else ()
    return next((each for each in known if each.recognises and each.recognises(file)), None)


def format_of(file: TextFile, chosen: str | None = None) -> Format:
    """The format in which to translate a file: as chosen, or by its name, or by its content."""
    documents = {each.name: each for each in FORMATS if each.document}
    if chosen is not None:
        if chosen not in documents:
            raise InputError(f"'{chosen}' is not a format. {nearest_name(chosen, documents)}")
        return documents[chosen]
    named = by_ending(file)
    found = named if named and named is not TEXT else by_content(file) or TEXT
    if not found.document and (shown := by_content(file)):
        found = shown if ending_of(file) in shown.shared_endings.split() else found
    if not found.document and file.can_be_reread and not file.first_bytes:
        raise InputError(f"{file} is empty. Save or export it again.")
    if not found.document:
        raise InputError(
            f"{file} is {found.title}, which cannot be translated yet. Save it as one of these: "
            f"{', '.join(DOCUMENT_TITLES)}. Or add --format text to translate it line by line."
        )
    return found


def open_document(
    file: TextFile,
    languages: LanguagePair,
    format: str | None = None,
    limits: Limits | None = None,
    *,
    existing: TextFile | None = None,
    columns: str | None = None,
) -> Document:
    """Read a file's units of text, translating nothing.

    `existing` is the translation that a catalogue has so far. `columns` are a table's.
    """
    found, limits = format_of(file, format), limits or Limits()
    given = {"existing": existing and _within(existing, limits), "columns": columns}
    options = {name: value for name, value in given.items() if value is not None}
    for name in options.keys() - found.options.split():
        titles = ", ".join(each.title for each in FORMATS if name in each.options.split())
        raise InputError(f"{file} is {found.title}. Leave out --{name}, which is for: {titles}.")
    document = found.code.open_document(_within(file, limits), languages, limits, **options)
    has_messages = document.is_bilingual or found is TEXT
    return with_variants(document, languages.target) if has_messages else document


def _within(file: TextFile, limits: Limits) -> TextFile:
    """The file in a form that can be reread, once it is known to keep to the limits."""
    file = file.rereadable(limits.most_bytes)
    if not is_archive(file):
        limits.check(file, file.chunks_within(limits.most_bytes))
    return file


def read_rows(file: TextFile, options: ReadOptions) -> Iterator[Row]:
    """Read a file that can be reread as a corpus. Its content decides how, before its name."""
    named = by_ending(file)
    found = by_content(file)
    if found is None or found.name == "markdown":  # A table's cells may hold Markdown.
        found = named if named and named.name == "json" else TABLE
    if found.two_files:
        raise InputError(f"{file} is {found.title}, which holds one language. Name its two files.")
    if not found.pairs:
        raise InputError(
            f"{file} is {found.title}, which gives no pairs. Save its pairs as one of these: "
            f"{CORPUS_TITLES}."
        )
    return found.code.read_pairs(file, options)


def translations_in(file: TextFile) -> list[tuple[str, str]] | None:
    """The key and text of each translation in a document, for scoring. None for plain text."""
    if format_of(file) is TEXT:
        return None
    document = open_document(file, LanguagePair("und", "und"))
    return [
        (
            f"{unit.key} {unit.variant}".strip() if unit.key else str(number),
            (unit.target or "") if document.is_bilingual else unit.text,
        )
        for number, unit in enumerate(filter(lambda unit: unit.text, document.units), 1)
    ]
