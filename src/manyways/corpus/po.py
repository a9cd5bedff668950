"""gettext's PO files."""

import gettext
import re
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import polib

from manyways.errors import InputError
from manyways.formats.lines import TextFile
from manyways.formats.rows import Row
from manyways.text.languages import LanguagePair, LanguagesSeen, base_language

_CHARSET = re.compile(r'(?s).*?Content-Type:[^"]*?charset=([\w.:-]+)')
_FIRST_ENTRY = re.compile(r'(?:\s|#[^\r\n]*)*+msg(?:id|ctxt)\s+"')
_PLURAL_FORMS = re.compile(r"\s*nplurals\s*=\s*([1-9])\s*;\s*plural\s*=([^;]{1,1000})")
_LINES_AT_ONCE = 20_000


def is_po(file: TextFile) -> bool:
    return bool(_FIRST_ENTRY.match(file.head()))


def po_lines(file: TextFile) -> Iterable[str]:
    return file.declaring(_CHARSET)


def parse_po(lines: list[str], name: str, lines_before: int = 0) -> polib.POFile:
    # polib cuts a string at every Unicode line separator, and a file only at line ends.
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "messages.po"
        path.write_text("\n".join([*lines, ""]), encoding="utf-8")
        try:
            return polib.pofile(str(path), encoding="utf-8")
        except (OSError, ValueError, IndexError) as error:
            found = re.search(r"\(line (\d+)\)", str(error))
            raise InputError(
                f"{name}, line {lines_before + (int(found[1]) if found else 1)}: this is not "
                "gettext's PO syntax. Check the quotation marks and keywords there."
            ) from None


def plural_forms(header: str) -> tuple[int, int | None] | None:
    """How many forms there are, and which is the singular. None if the header does not say."""
    if not (found := _PLURAL_FORMS.match(header)):
        return None
    try:
        form_of = gettext.c2py(found[2].strip())
        singular = form_of(1)
        return int(found[1]), None if singular == form_of(5) else singular
    except (ValueError, ZeroDivisionError):
        return None


def _catalogues(file: TextFile) -> Iterator[tuple[int, polib.POFile]]:
    """Some entries at a time, with the number of lines before them."""
    lines: list[str] = []
    before, has_translation = 0, False
    for line in po_lines(file):
        if line.startswith(("#", "msgid ", "msgctxt ")):
            if has_translation and len(lines) >= _LINES_AT_ONCE:
                yield before, parse_po(lines, str(file), before)
                before, lines = before + len(lines), []
            has_translation = False
        has_translation |= line.startswith("msgstr")
        lines.append(line)
    yield before, parse_po(lines, str(file), before)


def read_po(file: TextFile, languages: LanguagePair) -> Iterator[Row]:
    sides, singular = None, None
    for before, catalogue in _catalogues(file):
        if sides is None:
            sides = _sides(catalogue.metadata, languages, str(file))
            _, singular = plural_forms(catalogue.metadata.get("Plural-Forms", "")) or (2, 0)
        for entry in (entry for entry in catalogue if not entry.obsolete):
            line, forms = before + (entry.linenum or 1), entry.msgstr_plural
            pairs = [] if forms else [(entry.msgid, entry.msgstr)]
            if singular in forms:
                pairs.append((entry.msgid, forms[singular]))
            if plurals := [text for number, text in sorted(forms.items()) if number != singular]:
                pairs.append((entry.msgid_plural, plurals[-1]))
            for pair in pairs:
                fault = "the entry is marked fuzzy" if entry.fuzzy and pair[1] else None
                yield Row(line, pair[sides[0]], pair[sides[1]], fault)


def _sides(header: dict[str, str], languages: LanguagePair, name: str) -> tuple[int, int]:
    """Where the header leaves it open, the messages are the English side, as is the custom."""
    labels = [header.get("X-Source-Language") or None, header.get("Language") or None]
    into_english = base_language(languages.target) == "en" != base_language(languages.source)
    if labels == [None, None] and into_english:
        labels[0] = "en"
    seen = LanguagesSeen(languages)
    sides = seen.sides([label and label.partition("@")[0].partition(".")[0] for label in labels])
    seen.check(name)
    return sides or (0, 1)
