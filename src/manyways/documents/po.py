"""gettext catalogues. Messages without a translation get one, marked fuzzy."""

import re
from contextlib import suppress

import polib
from babel import UnknownLocaleError
from babel.messages.plurals import get_plural

from manyways.corpus.po import parse_po, plural_forms, po_lines
from manyways.documents.task import Task
from manyways.documents.wraps import runs_on
from manyways.errors import InputError
from manyways.text.spans import Code, Segment, joined, with_codes

_USUAL_PLURALS = "nplurals=2; plural=(n != 1);"
# Line breaks, and the gaps that part columns.
_GAP = re.compile(r"((?<!\s)(?:[ \t\r]*+\n\s*+|\t\s*+| {3,}+))")
# The key of a menu item, as in _Open or Save &As.
_MENU_ITEM = re.compile(r"((?:[^\W_]+ ){0,3}(?:[A-Z][a-z]*)?)([_&])([^\W\d_][^_&;\n]{0,30})")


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
    if plural_forms(stated := catalogue.metadata.get("Plural-Forms", "")):
        return stated
    with suppress(UnknownLocaleError, ValueError):
        return get_plural(language.replace("-", "_")).plural_forms
    return _USUAL_PLURALS


def _is_translated(entry: polib.POEntry) -> bool:
    return bool(entry.msgstr or any(entry.msgstr_plural.values()))


def translate(task: Task) -> bytes:
    lines = list(po_lines(task.file))
    catalogue = parse_po(lines, str(task.file))
    header, target = catalogue.metadata, task.languages.target
    if not (header or len(catalogue)):
        raise InputError(
            f"{task.file} has no messages. Name a PO file, or choose another --format."
        )
    task.check_languages(header.get("X-Source-Language"), header.get("Language"))
    current = [entry for entry in catalogue if not entry.obsolete and entry.msgid]
    entries = [entry for entry in current if not _is_translated(entry)]
    task.report_kept(len(current) - len(entries))
    messages = list({text: None for e in entries for text in (e.msgid, e.msgid_plural) if text})
    results = task.translate([_segment(message) for message in messages])
    translations = dict(zip(messages, map(joined, results), strict=True))

    plurals = _plural_header(catalogue, target)
    count, singular = plural_forms(plurals) or (2, 0)
    for entry in entries:
        entry.flags = list(dict.fromkeys(["fuzzy", *entry.flags]))
        if entry.msgid_plural:
            forms = (entry.msgid if n == singular else entry.msgid_plural for n in range(count))
            entry.msgstr_plural = dict(enumerate(translations[form] for form in forms))
        else:
            entry.msgstr = translations[entry.msgid]
    header["Content-Type"] = "text/plain; charset=UTF-8"
    if len(entries) == len(current):
        header["Language"] = header.get("Language") or target.replace("-", "_")
    if "Plural-Forms" in header or any(entry.msgid_plural for entry in entries):
        header["Plural-Forms"] = plurals
    return str(catalogue).encode()
