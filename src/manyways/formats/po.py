"""gettext's PO files. A message without a translation gets one, marked fuzzy."""

import gettext
import re
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import polib
from babel import UnknownLocaleError
from babel.messages.plurals import get_plural

from manyways.errors import InputError
from manyways.formats.document import Document, Limits, Targets, Unit, language_notices
from manyways.formats.lines import TextFile
from manyways.formats.rows import ReadOptions, Row
from manyways.formats.wraps import runs_on
from manyways.text.languages import LanguagePair, LanguagesSeen, base_language
from manyways.text.spans import Code, Segment, joined, with_codes

_CHARSET = re.compile(r'(?s).*?Content-Type:[^"]*?charset=([\w.:-]+)')
_PLURAL_FORMS = re.compile(r"\s*nplurals\s*=\s*([1-9])\s*;\s*plural\s*=([^;]{1,1000})")
_LINES_AT_ONCE = 20_000
_USUAL_PLURALS = "nplurals=2; plural=(n != 1);"
# Line breaks, and the gaps that part columns.
_GAP = re.compile(r"((?<!\s)(?:[ \t\r]*+\n\s*+|\t\s*+| {3,}+))")
# The key of a menu item, as in _Open or Save &As.
_MENU_ITEM = re.compile(r"((?:[^\W_]+ ){0,3}(?:[A-Z][a-z]*)?)([_&])([^\W\d_][^_&;\n]{0,30})")


def _parse(lines: list[str], name: str, lines_before: int = 0) -> polib.POFile:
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


def _plural_forms(header: str) -> tuple[int, int | None] | None:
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
    for line in file.declaring(_CHARSET):
        if line.startswith(("#", "msgid ", "msgctxt ")):
            if has_translation and len(lines) >= _LINES_AT_ONCE:
                yield before, _parse(lines, str(file), before)
                before, lines = before + len(lines), []
            has_translation = False
        has_translation |= line.startswith("msgstr")
        lines.append(line)
    yield before, _parse(lines, str(file), before)


def read_pairs(file: TextFile, options: ReadOptions) -> Iterator[Row]:
    sides, singular = None, None
    for before, catalogue in _catalogues(file):
        if sides is None:
            sides = _sides(catalogue.metadata, options.languages, str(file))
            _, singular = _plural_forms(catalogue.metadata.get("Plural-Forms", "")) or (2, 0)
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
    """Which of message and translation are source and target. By custom, messages are English."""
    labels = [header.get("X-Source-Language") or None, header.get("Language") or None]
    into_english = base_language(languages.target) == "en" != base_language(languages.source)
    if labels == [None, None] and into_english:
        labels[0] = "en"
    seen = LanguagesSeen(languages)
    sides = seen.sides([label and label.partition("@")[0].partition(".")[0] for label in labels])
    seen.check(name)
    return sides or (0, 1)


def _segment(message: str) -> Segment:
    if (item := _MENU_ITEM.fullmatch(message)) and len(with_codes(message)) == 1:
        return [item[1], Code("mark", item[2]), item[3]]
    texts = _GAP.split(message)
    parts: Segment = [texts[0]]
    for before, gap, after in zip(texts[::2], texts[1::2], texts[2::2], strict=False):
        is_wrap = gap.count("\n") == 1 and runs_on(before, after)
        parts += [Code("mark", gap, gap="space" if is_wrap else "stop"), after]
    return parts


def _plural_header(catalogue: polib.POFile, language: str) -> str:
    if _plural_forms(stated := catalogue.metadata.get("Plural-Forms", "")):
        return stated
    with suppress(UnknownLocaleError, ValueError):
        return get_plural(language.replace("-", "_")).plural_forms
    return _USUAL_PLURALS


def _units(entry: polib.POEntry, count: int, singular: int | None) -> list[Unit]:
    """A unit for the message, or for each of its plural forms."""
    key = f"{entry.msgctxt}\x04{entry.msgid}" if entry.msgctxt else entry.msgid
    notes = tuple(filter(None, [entry.comment, entry.tcomment]))
    if not entry.msgid_plural:
        return [Unit(_segment(entry.msgid), key, "", entry.msgstr or None, notes)]
    is_translated = any(entry.msgstr_plural.values())
    units = []
    for form in range(count):
        source = _segment(entry.msgid if form == singular else entry.msgid_plural)
        target = entry.msgstr_plural.get(form, "") if is_translated else None
        units.append(Unit(source, key, str(form), target, notes))
    return units


def open_document(file: TextFile, languages: LanguagePair, limits: Limits) -> Document:
    catalogue = _parse(list(file.declaring(_CHARSET)), str(file))
    header, plurals = catalogue.metadata, _plural_header(catalogue, languages.target)
    if not (header or len(catalogue)):
        raise InputError(f"{file} has no messages. Name a PO file, or choose another --format.")
    forms = _plural_forms(plurals) or (2, 0)
    entries = [(e, _units(e, *forms)) for e in catalogue if not e.obsolete and e.msgid]

    def write(targets: Targets) -> bytes:
        filled = [(entry, units) for entry, units in entries if all(u in targets for u in units)]
        for entry, units in filled:
            entry.flags = list(dict.fromkeys(["fuzzy", *entry.flags]))
            texts = [joined(targets[unit].segment) for unit in units]
            if entry.msgid_plural:
                entry.msgstr_plural = dict(enumerate(texts))
            else:
                entry.msgstr = texts[0]
        header["Content-Type"] = "text/plain; charset=UTF-8"
        if len(filled) == len(entries):
            header["Language"] = header.get("Language") or languages.target.replace("-", "_")
        if "Plural-Forms" in header or any(entry.msgid_plural for entry, _ in filled):
            header["Plural-Forms"] = plurals
        return str(catalogue).encode()

    stated = header.get("X-Source-Language"), header.get("Language")
    units = [unit for _, own in entries for unit in own]
    notices = language_notices(file, languages, stated)
    return Document(units, write, is_bilingual=True, in_a_row=False, notices=notices)
