"""Qt Linguist's .ts. A message without a translation gets one, marked unfinished."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from manyways.formats.accelerators import Accelerator, Accelerators
from manyways.formats.catalogues.documents import warn_of_unfit
from manyways.formats.catalogues.fields import checked
from manyways.formats.catalogues.pairs import message_row
from manyways.formats.catalogues.qt_plurals import numerus_forms
from manyways.formats.catalogues.source_text import Edit, SourceText, edited
from manyways.formats.catalogues.tree import Merge, Node, indent_at
from manyways.formats.catalogues.xml_tree import (
    TOKEN,
    Element,
    escaped,
    parse_xml,
    read_xml,
    unescaped,
)
from manyways.formats.document import (
    Document,
    Limits,
    Target,
    Targets,
    Unit,
    check_language,
    language_notices,
)
from manyways.formats.lines import TextFile
from manyways.formats.messages import count_in, with_fields, with_gaps, without_accelerators
from manyways.formats.po import message_sides
from manyways.formats.rows import ReadOptions, Row
from manyways.text.languages import LanguagePair
from manyways.text.spans import joined

_FIELDS = re.compile(r"%L?(?:\d\d?|n)|&&")
_OPTIONAL_ENDING = re.compile(r"(?<=\w)\((e?s)\)")
_BYTE = re.compile(r"""<byte\s+value=["'](?:x([0-9A-Fa-f]{1,2})|(\d{1,3}))["']""")


@dataclass
class _Message:
    """`targets` has one text, or one for each plural form."""

    element: Element
    key: str
    source: str
    targets: list[str]
    state: str
    notes: tuple[str, ...]

    @property
    def is_plural(self) -> bool:
        return self.element.attributes.get("numerus") == "yes"

    @property
    def is_obsolete(self) -> bool:
        return self.state in ("vanished", "obsolete")

    def source_for(self, is_singular: bool) -> str:
        """A form's source, in which `file(s)` is `file` or `files`."""
        if not self.is_plural:
            return self.source
        return _OPTIONAL_ENDING.sub("" if is_singular else r"\1", self.source)


class _File:
    def __init__(self, source: SourceText) -> None:
        self.source, self.text = source, source.text
        self.element = parse_xml(source, "TS")
        attributes = self.element.attributes
        self.labels = [attributes.get(name) or None for name in ("sourcelanguage", "language")]
        self.root, self.messages = Node("", 0, 0, inner=self.element.inner[0]), list[_Message]()
        for context in (each for each in self.element.children if each.name == "context"):
            name = context.child("name")
            inner = name.end if name else None
            node = Node(self._text(name), context.start, context.end, inner=inner)
            self.root.children.append(node)
            for element in (each for each in context.children if each.name == "message"):
                self.messages.append(message := self._message(node.key, element))
                own = Node(message.key, element.start, element.end)
                own.stays_in_source = message.is_obsolete
                node.children.append(own)
        self.accelerators = Accelerators(message.source for message in self.messages)

    def _message(self, context: str, element: Element) -> _Message:
        source, comment, note = (
            self._text(element.child(name)) for name in ("source", "comment", "extracomment")
        )
        translation = element.child("translation")
        forms = [e for e in translation.children if e.name == "numerusform"] if translation else []
        key = element.attributes.get("id") or "\x04".join(filter(None, [context, source, comment]))
        state = translation.attributes.get("type", "") if translation else ""
        targets = [self._text(each) for each in forms or [translation]]  # type: ignore[list-item]
        return _Message(element, key, source, targets, state, tuple(filter(None, [comment, note])))

    def _text(self, element: Element | None) -> str:
        """An element's text, or that of its first length variant."""
        if element is None:
            return ""
        texts = []
        for token in TOKEN.finditer(self.text, *(element.child("lengthvariant") or element).inner):
            if byte := _BYTE.match(token[0]):
                texts.append(chr(int(byte[1], 16) if byte[1] else int(byte[2])))
            texts.append(unescaped(token["text"] or "") + (token["cdata"] or ""))
        return "".join(texts)


def read_pairs(file: TextFile, options: ReadOptions) -> Iterator[Row]:
    own = _File(read_xml(file))
    messages = [message for message in own.messages if not message.is_obsolete]
    is_template = not any(text for message in messages for text in message.targets)
    sides = (0, 1) if is_template else message_sides(own.labels, options.languages, str(file))
    forms = numerus_forms(own.labels[1] or "und")
    for message in messages:
        line, targets = own.source.line_at(message.element.start), message.targets
        singular = next((n for n, form in enumerate(forms[: len(targets)]) if form.has_one), None)
        plural = max((n for n in range(len(targets)) if n != singular), default=None)
        for number in (n for n in (singular, plural) if n is not None):
            pair = message.source_for(number == singular), targets[number]
            if options.use != "memory":
                pair = without_accelerators(*pair, own.accelerators)
            row = message_row(line, *pair)
            is_draft = message.state == "unfinished" and not row.fault
            fault = "the translation is marked unfinished" if is_draft else row.fault
            yield Row(line, pair[sides[0]], pair[sides[1]], fault)


def _units(own: _File, message: _Message, language: str) -> dict[Unit, Accelerator | None]:
    units, targets = {}, message.targets
    forms = numerus_forms(language) if message.is_plural else []
    is_started = any(map(str.strip, targets)) or (not message.is_plural and targets[0])
    for number in range(len(targets) if is_started else len(forms) or 1):
        form = forms[number] if number < len(forms) else None
        text = message.source_for(form is not None and form.takes_singular(True))
        segment, accelerator = own.accelerators.take_out(with_fields(text, _FIELDS))
        segment, examples = with_gaps(segment), form.examples if form else ()
        unit = Unit(
            segment,
            message.key,
            str(number) if message.is_plural else "",
            (targets[number] or None) if is_started else None,
            message.notes,
            count=count_in(segment, message.source_for(True), message.source_for(False), examples),
        )
        units[unit] = accelerator
    return units


def _with_missing(template: _File, old: _File) -> _File:
    """The existing translation, with the template's messages that it lacks, untranslated."""
    edits = [
        _edit(template, each, [""], False, ()) for each in template.messages if any(each.targets)
    ]
    empty = _File(template.source.translated(edited(template.text, edits)))
    if old.element.has_one_tag:
        return empty
    edits = list(Merge(empty.text, old.text).edits(empty.root, old.root))
    return _File(old.source.translated(edited(old.text, edits)))


def open_document(
    file: TextFile, languages: LanguagePair, limits: Limits, existing: TextFile | None = None
) -> Document:
    own = _File(read_xml(file))
    if existing:
        own = _with_missing(own, _File(read_xml(existing)))
        check_language(str(existing), own.labels[1], languages)
    current = [each for each in own.messages if each.source and not each.is_obsolete]
    messages = [(message, _units(own, message, languages.target)) for message in current]
    is_template = not any(text for message in current for text in message.targets)

    def write(targets: Targets) -> bytes:
        edits, unfit = [], []
        for message, units in messages:
            new = [targets[unit] for unit in units if unit in targets]
            if not new or len(new) < sum(unit.is_open for unit in units):
                continue
            texts = [_written(unit, key, targets.get(unit)) for unit, key in units.items()]
            if None in texts:
                unfit.append(message.source)
                continue
            notes = tuple(dict.fromkeys(note for target in new for note in target.notes))
            is_finished = all(target.is_confirmed for target in new)
            edits.append(_edit(own, message, list(map(str, texts)), is_finished, notes))
        warn_of_unfit(str(file), unfit)
        tag, root = escaped(languages.target.replace("-", "_")), own.element
        if "language" not in root.attributes:
            at = root.inner[0] - 1 - root.has_one_tag
            edits.append(Edit(at, at, f' language="{tag}"'))
        elif not own.labels[1] or (is_template and stated):
            edits.append(Edit(*root.spans["language"], tag))
        return own.source.translated(edited(own.text, edits)).encoded()

    stated = language_notices(file, languages, [None, own.labels[1]])
    notices = language_notices(file, languages, [own.labels[0], None])
    units = [unit for _, each in messages for unit in each]
    return Document(units, write, True, False, notices + ([] if is_template else stated))


def _written(unit: Unit, accelerator: Accelerator | None, target: Target | None) -> str | None:
    """A unit's translation with its accelerator, or None if its fields are not the source's."""
    if target is None:
        return unit.target
    segment = accelerator.put_into(target.segment) if accelerator else target.segment
    parts = checked(segment, [unit.source], _FIELDS)
    return None if parts is None else joined(parts)


def _edit(
    own: _File, message: _Message, texts: list[str], is_finished: bool, notes: tuple[str, ...]
) -> Edit:
    """Write a message's translation as Qt Linguist does, with its notes before it."""

    def element(name: str, text: str) -> str:
        content = escaped(text).replace('"', "&quot;").replace("'", "&apos;")
        return f"<{name}>{content}</{name}>"

    old = message.element.child("translation")
    last = old or message.element.children[-1]
    gap = f"\n{indent_at(own.text, last.start) or ''}"
    if message.is_plural:
        forms = "".join(f"{gap}    {element('numerusform', text)}" for text in texts)
        text = f"<translation>{forms}{gap}</translation>"
    else:
        text = element("translation", texts[0])
    if not is_finished:
        text = text.replace("<translation>", '<translation type="unfinished">', 1)
    if notes and not message.element.child("translatorcomment"):
        text = element("translatorcomment", "manyways: " + " ".join(notes)) + gap + text
    return Edit(old.start, old.end, text) if old else Edit(last.end, last.end, gap + text)
