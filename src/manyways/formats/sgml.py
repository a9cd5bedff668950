"""WMT's test sets in SGML, which has a file for the source and one for each reference."""

import html
import re
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from manyways.errors import InputError
from manyways.formats.document import Document, Limits, Targets, Unit, changed
from manyways.formats.language_labels import LanguagesSeen
from manyways.formats.lines import TextFile, clean
from manyways.formats.rows import ReadOptions, Row
from manyways.text.languages import LanguagePair, known_tag
from manyways.text.spans import joined

_SEGMENT = re.compile(r"(<seg\b[^<>]*>)(.*?)(?=</seg\b)|<doc\b", re.IGNORECASE | re.DOTALL)
_TAG = re.compile(r"<(/?)(doc|seg)\b([^<>]*)>", re.IGNORECASE)
# The files are not XML: a bare ampersand is text.
_REFERENCE = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[0-9A-Fa-f]{1,6});")
_ROLE_AND_LANGUAGE = re.compile(r"(.*[-.])(src|ref)\.([\w-]+)(\.sgml?(?:\.gz)?)")


def partner_of(path: Path) -> Path:
    """The reference beside a source, or the source beside a reference."""
    partners = []
    if own := _ROLE_AND_LANGUAGE.fullmatch(path.name):
        siblings = (_ROLE_AND_LANGUAGE.fullmatch(each.name) for each in path.parent.iterdir())
        partners = [
            each[0] for each in siblings if each and each[1] == own[1] and each[2] != own[2]
        ]
    if len(partners) != 1:
        raise InputError(
            f"{path} is SGML, which holds one language. Name the source and the reference file."
        )
    return path.with_name(partners[0])


def read_two_files(files: tuple[TextFile, TextFile], options: ReadOptions) -> Iterator[Row]:
    seen = LanguagesSeen(options.languages)
    sides = seen.sides([_language(file) for file in files])
    seen.check(f"{files[0]} with {files[1]}")
    source, target = (files[side] for side in sides or (0, 1))
    # Documents may come in another order, so those that are early wait for their partners.
    waiting: tuple[dict[tuple[str, str], tuple[int, str]], ...] = ({}, {})
    for both in zip_longest(_segments(source), _segments(target)):
        for side, found in enumerate(both):
            if found:
                key, line, text = found
                waiting[side].setdefault(key, (line, text))
                if key in waiting[1 - side]:
                    line, text = waiting[0].pop(key)
                    yield Row(line, text, waiting[1].pop(key)[1], document=f"doc {key[0]}")
    for file, other, unpaired in ((source, target, waiting[0]), (target, source, waiting[1])):
        for (document, segment), (line, _) in unpaired.items():
            raise InputError(
                f"{file}, line {line}: segment {segment} of document '{document}' is not in "
                f"{other}. Name the source and one reference of the same test set."
            )


def _attribute(name: str, text: str) -> str:
    found = re.search(rf"""\b{name}\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""", text, re.IGNORECASE)
    return found[found.lastindex or 0] if found else ""


def _language(file: TextFile) -> str | None:
    root = file.head().partition("<doc")[0]
    named = _ROLE_AND_LANGUAGE.fullmatch(str(file))
    stated = _attribute("srclang" if "<srcset" in root.lower() else "trglang", root)
    labels = (named[3] if named else "", "" if stated == "any" else stated)
    return next(filter(known_tag, labels), None)


def _segments(file: TextFile) -> Iterator[tuple[tuple[str, str], int, str]]:
    document, segment, first_line = "", "", 0
    texts: list[str] | None = None
    for number, line in enumerate(file, 1):
        done = 0
        for tag in _TAG.finditer(line):
            if texts is not None and (tag[1], tag[2].lower()) != ("/", "seg"):
                raise _unclosed(file, first_line)
            if texts is not None:
                text = " ".join([*texts, line[done : tag.start()]])
                texts = None
                yield (document, segment), first_line, _unescaped(text)
            elif not tag[1] and tag[2].lower() == "doc":
                document = _attribute("docid", tag[3])
            elif not tag[1]:
                segment, first_line, texts = _attribute("id", tag[3]), number, []
            done = tag.end()
        if texts is not None:
            texts.append(line[done:])
    if texts is not None:
        raise _unclosed(file, first_line)


def _unescaped(text: str) -> str:
    return _REFERENCE.sub(lambda reference: html.unescape(reference[0]), text)


def _unclosed(file: TextFile, line: int) -> InputError:
    return InputError(f"{file}, line {line}: this <seg> is never closed. Add its </seg>.")


def open_document(file: TextFile, languages: LanguagePair, limits: Limits) -> Document:
    for _ in _segments(file):  # It reports a segment that is not closed.
        pass
    text = file.text()
    # A document's start is a blank unit, which ends the context.
    units = [Unit([clean(_unescaped(each[2] or ""))]) for each in _SEGMENT.finditer(text)]

    def write(targets: Targets) -> bytes:
        segments = (changed(targets, unit) for unit in units)

        def replaced(old: re.Match[str]) -> str:
            new = next(segments)
            return old[1] + html.escape(joined(new), quote=False) if new and old[1] else old[0]

        return _SEGMENT.sub(replaced, text).encode()

    return Document(units, write)
