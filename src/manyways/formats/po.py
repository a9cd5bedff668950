"""gettext's PO files. A message without a translation gets one, marked fuzzy."""

import gettext
import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import polib
from babel import UnknownLocaleError
from babel.messages.plurals import get_plural

from manyways.errors import InputError
from manyways.formats.accelerators import Accelerators
from manyways.formats.document import Document, Limits, Targets, check_language, language_notices
from manyways.formats.language_labels import LanguagesSeen
from manyways.formats.lines import TextFile
from manyways.formats.messages import without_accelerators
from manyways.formats.plurals import PluralForm, plural_forms
from manyways.formats.po_entries import CREDITS, Entry
from manyways.formats.rows import ReadOptions, Row
from manyways.progress import counted, log
from manyways.text.languages import LanguagePair, base_language

_CHARSET = re.compile(r'(?s).*?Content-Type:[^"]*?charset=([\w.:-]+)')
_PLURAL_FORMS = re.compile(r"\s*nplurals\s*=\s*([1-9])\s*;\s*plural\s*=([^;]{1,1000})")
_LANGUAGE_KEYS = ("X-Source-Language", "Language")
_LINES_AT_ONCE = 20_000
_USUAL_PLURALS = "nplurals=2; plural=(n != 1);"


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


@lru_cache
def _plural_forms(header: str) -> list[PluralForm] | None:
    """The forms in their order, or None if the header does not state them."""
    if not (found := _PLURAL_FORMS.match(header)):
        return None
    try:
        forms = plural_forms(gettext.c2py(found[2].strip()))
    except (ValueError, ZeroDivisionError):
        return None
    return [forms.get(number, PluralForm((), False, False)) for number in range(int(found[1]))]


def _forms(header: str) -> list[PluralForm]:
    return _plural_forms(header) or _forms(_USUAL_PLURALS)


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
    return rows_of(_catalogues(file), str(file), options)


def rows_of(
    catalogues: Iterable[tuple[int, polib.POFile | polib.MOFile]], name: str, options: ReadOptions
) -> Iterator[Row]:
    """The pairs of a catalogue's parts, each of which comes with the number of lines before it."""
    sides, singular = None, None
    skipped = () if options.is_po_verbatim else CREDITS
    keeps_marks = options.is_po_verbatim or options.use == "memory"
    for before, catalogue in catalogues:
        if sides is None:
            labels = [catalogue.metadata.get(key) or None for key in _LANGUAGE_KEYS]
            sides = message_sides(labels, options.languages, name)
            stated = _forms(catalogue.metadata.get("Plural-Forms", ""))
            singular = next((n for n, form in enumerate(stated) if form.has_one), None)
        entries = [each for each in catalogue if not (each.obsolete or each.msgid in skipped)]
        accelerators = Accelerators(entry.msgid for entry in entries)
        for number, entry in enumerate(entries, 1):
            line, forms = before + (getattr(entry, "linenum", 0) or number), entry.msgstr_plural
            pairs = [] if forms else [(entry.msgid, entry.msgstr)]
            if singular in forms:
                pairs.append((entry.msgid, forms[singular]))
            if plurals := [text for n, text in sorted(forms.items()) if n != singular]:
                pairs.append((entry.msgid_plural, plurals[-1]))
            for pair in pairs:
                is_fuzzy = "fuzzy" in entry.flags and pair[1]
                fault = "the entry is marked fuzzy" if is_fuzzy else None
                own = pair if keeps_marks else without_accelerators(*pair, accelerators)
                yield Row(line, own[sides[0]], own[sides[1]], fault)


def message_sides(labels: list[str | None], languages: LanguagePair, name: str) -> tuple[int, int]:
    """Which of message and translation are source and target. By custom, messages are English."""
    into_english = base_language(languages.target) == "en" != base_language(languages.source)
    if labels == [None, None] and into_english:
        labels = ["en", None]
    seen = LanguagesSeen(languages)
    sides = seen.sides([label and label.partition("@")[0].partition(".")[0] for label in labels])
    seen.check(name)
    return sides or (0, 1)


def _plural_header(catalogue: polib.POFile, language: str) -> str:
    if _plural_forms(stated := catalogue.metadata.get("Plural-Forms", "")):
        return stated
    with suppress(UnknownLocaleError, ValueError):
        return get_plural(language.replace("-", "_")).plural_forms
    return _USUAL_PLURALS


def _whole(file: TextFile) -> polib.POFile:
    catalogue = _parse(list(file.declaring(_CHARSET)), str(file))
    if not (catalogue.metadata or len(catalogue)):
        raise InputError(f"{file} has no messages. Name a PO file, or choose another --format.")
    return catalogue


def _add_missing(template: polib.POFile, catalogue: polib.POFile) -> None:
    """Add the template's messages that the catalogue lacks, or has only as obsolete ones."""
    known = {(entry.msgctxt, entry.msgid): entry for entry in catalogue}
    for entry in (entry for entry in template if not entry.obsolete):
        if (own := known.get((entry.msgctxt, entry.msgid))) is None:
            entry.msgstr, entry.msgstr_plural = "", dict.fromkeys(entry.msgstr_plural, "")
            catalogue.append(entry)
        else:
            own.obsolete = False


def open_document(
    file: TextFile, languages: LanguagePair, limits: Limits, existing: TextFile | None = None
) -> Document:
    catalogue = _whole(existing or file)
    if existing:
        _add_missing(_whole(file), catalogue)
        check_language(str(existing), catalogue.metadata.get("Language"), languages)
        file = existing
    header, plurals = catalogue.metadata, _plural_header(catalogue, languages.target)
    current = [entry for entry in catalogue if not entry.obsolete and entry.msgid]
    accelerators = Accelerators(entry.msgid for entry in current)
    entries = [Entry(entry, _forms(plurals), accelerators) for entry in current]

    def write(targets: Targets) -> bytes:
        filled = [entry for entry in entries if all(unit in targets for unit in entry.units)]
        if unfit := sum(not entry.fill(targets) for entry in filled):
            log.warning(
                "%s: %s left untranslated, as its notes say.", file, counted(unfit, "message")
            )
        header["Content-Type"] = "text/plain; charset=UTF-8"
        if not any(unit.target for unit in units):
            header["Language"] = header.get("Language") or languages.target.replace("-", "_")
        if "Plural-Forms" in header or any(entry.entry.msgid_plural for entry in filled):
            header["Plural-Forms"] = plurals
        return str(catalogue).encode()

    stated = [header.get(key) for key in _LANGUAGE_KEYS]
    units = [unit for entry in entries for unit in entry.units]
    notices = language_notices(file, languages, stated)
    return Document(units, write, is_bilingual=True, in_a_row=False, notices=notices)
