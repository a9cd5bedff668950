"""Word documents: every part that has paragraphs. All other parts are copied as they are."""

import io
import zipfile

from manyways.errors import InputError
from manyways.formats.archives import is_archive, opened_archive
from manyways.formats.document import Document, Limits, Targets, Unit, changed
from manyways.formats.lines import TextFile
from manyways.formats.word_code import CodeFinder
from manyways.formats.word_language import changes_direction, set_direction, set_language
from manyways.formats.word_paragraphs import Paragraph
from manyways.formats.xml_files import name_of, parse, serialised
from manyways.text.languages import LanguagePair

_TYPES = "[Content_Types].xml"
_WITH_TEXT = tuple(
    f"{kind}+xml" for kind in ("main", "header", "footer", "footnotes", "endnotes", "comments")
)


def open_document(file: TextFile, languages: LanguagePair, limits: Limits) -> Document:
    not_word = InputError(f"{file} is not a Word document. Save it as .docx, with no password.")
    if not is_archive(file):
        raise not_word
    with opened_archive(file, limits.most_bytes) as archive:
        contents = {member.filename: archive.read(member) for member in archive.infolist()}

    def part(name: str) -> TextFile:
        return TextFile(None, shown_as=f"{name} in {file}", data=contents[name])

    if _TYPES not in contents:
        raise not_word
    limits.check(file, [contents[_TYPES]])
    types = {
        entry.get("PartName", "").lstrip("/"): entry.get("ContentType", "")
        for entry in parse(part(_TYPES))
        if name_of(entry) == "Override"
    }
    names = [name for name, kind in types.items() if "word" in kind and kind.endswith(_WITH_TEXT)]
    limits.check(file, (contents.get(name, b"") for name in names))
    roots = {name: parse(part(name)) for name in names if name in contents}
    if not roots:
        raise not_word
    styles = next(
        (n for n, kind in types.items() if kind.endswith(".styles+xml") and n in contents), None
    )
    limits.check(file, [contents[styles]] if styles else [])
    finder = CodeFinder(parse(part(styles)) if styles else None, roots.values())
    paragraphs = [
        Paragraph(element, finder.is_code)
        for root in roots.values()
        for element in root.iter(root.tag.removesuffix(name_of(root)) + "p")
    ]
    units = {Unit(paragraph.segment): paragraph for paragraph in paragraphs}

    def write(targets: Targets) -> bytes:
        for unit, paragraph in units.items():
            if segment := changed(targets, unit):
                paragraph.rewrite(segment)
            # A name that stays as it is must not run against the paragraphs around it.
            has_words = any(isinstance(part, str) and part.strip() for part in unit.source)
            if segment or (has_words and changes_direction(languages)):
                set_language(paragraph.element, languages)
        for root in roots.values():
            set_direction(root, languages)
        written = io.BytesIO()
        with zipfile.ZipFile(written, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in contents.items():
                archive.writestr(name, serialised(roots[name]) if name in roots else content)
        return written.getvalue()

    return Document(list(units), write)
