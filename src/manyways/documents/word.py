"""Word documents: every part that has paragraphs. All other parts are copied as they are."""

import io
import zipfile

from manyways.corpus.archives import is_archive, opened_archive
from manyways.corpus.xml_files import name_of, parse
from manyways.documents.task import Task
from manyways.documents.trees import serialised
from manyways.documents.word_paragraphs import Paragraph
from manyways.errors import InputError
from manyways.formats.lines import TextFile

_TYPES = "[Content_Types].xml"
_WITH_TEXT = tuple(
    f"{kind}+xml" for kind in ("main", "header", "footer", "footnotes", "endnotes", "comments")
)


def translate(task: Task) -> bytes:
    not_word = InputError(
        f"{task.file} is not a Word document. Save it as .docx, with no password."
    )
    if not is_archive(task.file):
        raise not_word
    with opened_archive(task.file, task.most_bytes) as archive:
        contents = {member.filename: archive.read(member) for member in archive.infolist()}

    def part(name: str) -> TextFile:
        return TextFile(None, shown_as=f"{name} in {task.file}", data=contents[name])

    if _TYPES not in contents:
        raise not_word
    task.check_size([contents[_TYPES]])
    types = {
        entry.get("PartName", "").lstrip("/"): entry.get("ContentType", "")
        for entry in parse(part(_TYPES))
        if name_of(entry) == "Override"
    }
    names = [name for name, kind in types.items() if "word" in kind and kind.endswith(_WITH_TEXT)]
    task.check_size(contents.get(name, b"") for name in names)
    roots = {name: parse(part(name)) for name in names if name in contents}
    if not roots:
        raise not_word
    paragraphs = [
        Paragraph(element)
        for root in roots.values()
        for element in root.iter(root.tag.removesuffix(name_of(root)) + "p")
    ]
    results = task.translate([paragraph.segment for paragraph in paragraphs])
    for paragraph, result in zip(paragraphs, results, strict=True):
        if result != paragraph.segment:
            paragraph.rewrite(result)
    written = io.BytesIO()
    with zipfile.ZipFile(written, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in contents.items():
            archive.writestr(name, serialised(roots[name]) if name in roots else content)
    return written.getvalue()
