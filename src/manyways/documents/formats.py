"""Which format a document is in, and the code for each."""

from importlib import import_module
from pathlib import PurePath

from manyways.corpus.subtitles import subtitle_format
from manyways.documents.task import Task
from manyways.errors import InputError, nearest_name
from manyways.formats.lines import ZIP_MARK, TextFile

ENDINGS = {
    "html": (".html", ".htm", ".xhtml"),
    "srt": (".srt",),
    "vtt": (".vtt",),
    "docx": (".docx", ".docm", ".dotx"),
    "po": (".po", ".pot"),
    "xliff": (".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff", ".txlf"),
    "sgml": (".sgm", ".sgml"),
    "text": (".txt",),
}
_MODULES = {"html": "web_pages", "srt": "subtitles", "vtt": "subtitles", "docx": "word"}
_NOT_DOCUMENTS = (".tmx", ".xlsx", ".pptx", ".odt", ".doc", ".pdf", ".rtf", ".epub")


def format_of(file: TextFile, chosen: str | None = None) -> str:
    """By the name or, failing that, by the start of a file that can be read twice."""
    if chosen is not None:
        if chosen not in ENDINGS:
            raise InputError(f"'{chosen}' is not a format. {nearest_name(chosen, ENDINGS)}")
        return chosen
    ending = PurePath(str(file).lower().removesuffix(".gz")).suffix
    for name, endings in ENDINGS.items():
        if ending in endings:
            return name
    found = _by_content(file) if file.can_be_reread and ending not in _NOT_DOCUMENTS else "text"
    if found is None or ending in _NOT_DOCUMENTS:
        raise InputError(
            f"{file} is not in a format that can be translated. Save it as one of these: "
            f"{', '.join(ENDINGS)}. Or add --format text to translate it line by line."
        )
    return found


def _by_content(file: TextFile) -> str | None:
    head = file.head().lstrip()
    if head.startswith(ZIP_MARK.decode()):
        return "docx"
    if subtitles := subtitle_format(head):
        return subtitles
    if head.startswith(("#", "msgid", "msgctxt")):
        from manyways.corpus.po import is_po  # noqa: PLC0415 (plain text starts without it)

        return "po" if is_po(file) else "text"
    if head.startswith("<"):
        from manyways.corpus.xml_files import root_name  # noqa: PLC0415

        if (root := root_name(file)) in ("xliff", "html") or head[:14].lower() == "<!doctype html":
            return "xliff" if root == "xliff" else "html"
        if root in ("srcset", "refset", "tstset"):
            return "sgml"
        if head.startswith("<?xml"):
            return None
    return "text"


def translate_document(task: Task, format_name: str) -> bytes:
    """Of any format but plain text, which is streamed."""
    if format_name != "docx":
        task.check_size()
    module = import_module(f"manyways.documents.{_MODULES.get(format_name, format_name)}")
    return module.translate(task)
