"""WMT's source files. Each segment is translated in its document, and all else stays."""

import re
from html import escape

from manyways.corpus.wmt import segments_of, unescaped
from manyways.documents.task import Task
from manyways.formats.lines import clean
from manyways.text.spans import joined

_SEGMENT = re.compile(r"(<seg\b[^<>]*>)(.*?)(?=</seg\b)", re.IGNORECASE | re.DOTALL)
_DOCUMENT = re.compile(r"(?=<doc\b)", re.IGNORECASE)


def translate(task: Task) -> bytes:
    for _ in segments_of(task.file):  # It reports a segment that is not closed.
        pass
    documents = _DOCUMENT.split(task.file.text())
    found = [[clean(unescaped(each[2])) for each in _SEGMENT.finditer(text)] for text in documents]
    # An empty segment ends a document.
    results = iter(task.translate([[text] for texts in found for text in (*texts, "")]))
    written = []
    for document, texts in zip(documents, found, strict=True):
        new = iter([(text, joined(next(results))) for text in (*texts, "")])

        def replaced(segment: re.Match[str]) -> str:
            old, text = next(new)  # noqa: B023
            return segment[0] if text == old else segment[1] + escape(text, quote=False)

        written.append(_SEGMENT.sub(replaced, document))
    return "".join(written).encode()
