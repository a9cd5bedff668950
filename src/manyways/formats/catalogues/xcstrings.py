"""Xcode's string catalogues, which hold all languages. A new translation needs review."""

import json
import re
from collections.abc import Iterator
from typing import Any

from manyways.errors import InputError
from manyways.formats.catalogues.documents import warn_of_unfit
from manyways.formats.catalogues.fields import APPLE_PRINTF, checked
from manyways.formats.catalogues.json_tree import json_literal, parse_json
from manyways.formats.catalogues.pairs import NO_TRANSLATION, message_row
from manyways.formats.catalogues.source_text import Edit, SourceText, edited
from manyways.formats.catalogues.tree import Node, Path, gap_before, indent_at
from manyways.formats.document import Document, Limits, Targets, Unit, language_notices
from manyways.formats.language_labels import LanguagesSeen, closeness
from manyways.formats.lines import TextFile
from manyways.formats.messages import count_in, with_fields, with_gaps
from manyways.formats.plurals import cldr_forms, form_sources
from manyways.formats.rows import ReadOptions, Row
from manyways.text.languages import LanguagePair
from manyways.text.spans import joined

_FIELDS = re.compile(APPLE_PRINTF)
# A key such as `settings.title` or `okButton`, whose text has yet to be written.
_IDENTIFIER = re.compile(r"\w\w+(?:[._]\w+)+|[a-z]{2,}(?:[A-Z][a-z\d]+)+", re.ASCII)
_STRUCTURE = ("variations", "plural", "device", "substitutions")
# Apple names the script of these languages, although a standard tag leaves the usual one out.
_APPLE_TAGS = {"zh": "zh-Hans"}


class _File:
    def __init__(self, file: TextFile) -> None:
        self.source = SourceText.read(file)
        root = parse_json(self.source)
        self.language = _text(root, "sourceLanguage")
        if not (self.language and "strings" in root.by_key):
            raise InputError(f"{file} is no string catalogue of Xcode's. Choose another --format.")
        self.entries = [n for n in root.by_key["strings"].children if self._is_object(n)]
        labels = (own.key for entry in self.entries for own in _localizations(entry).values())
        self.labels = list(dict.fromkeys([self.language, *labels]))

    def _is_object(self, node: Node) -> bool:
        return self.source.text[node.value[0]] == "{"

    def is_locked(self, entry: Node) -> bool:
        flag = entry.by_key.get("shouldTranslate")
        is_marked = flag is not None and self.source.text[slice(*flag.value)] == "false"
        return is_marked or _text(entry, "extractionState") == "stale"

    def strings(self, entry: Node, label: str) -> dict[Path, tuple[str, str]]:
        """The text and state of each string in a language. A key in words is its own source."""
        node = _localizations(entry).get(label)
        if node is None or not node.children:
            is_text = label == self.language and not _IDENTIFIER.fullmatch(entry.key)
            return {(): (entry.key, "translated")} if is_text else {}
        return {
            path[:-1]: (text, state)
            for path, own in node.walk()
            if path[-1:] == ("stringUnit",) and (text := _text(own, "value"))
            if (state := _text(own, "state")) != "new" or label == self.language
        }


def _text(node: Node, key: str) -> str:
    return (node.by_key[key].text or "") if key in node.by_key else ""


def _localizations(entry: Node) -> dict[str, Node]:
    return entry.by_key["localizations"].by_key if "localizations" in entry.by_key else {}


def read_pairs(file: TextFile, options: ReadOptions) -> Iterator[Row]:
    own = _File(file)
    seen = LanguagesSeen(options.languages, lambda: own.labels)
    labels = [own.labels[side] for side in seen.sides(own.labels) or ()]
    seen.check(str(file))
    for entry in (entry for entry in own.entries if not own.is_locked(entry)):
        line = own.source.line_at(entry.start)
        sources, targets = (own.strings(entry, label) for label in labels)
        if sources and not sources.keys() & targets.keys():
            yield Row(line, "", "", NO_TRANSLATION)
        for path in (path for path in sources if path in targets):
            sides = sources[path], targets[path]
            states = (
                state for (_, state), tag in zip(sides, labels, strict=True) if tag != own.language
            )
            if any(state != "translated" for state in states):
                yield Row(line, "", "", "the translation is marked as needing review")
            else:
                yield message_row(line, sides[0][0], sides[1][0])


def _units(
    entry: Node, sources: dict[Path, str], old: dict[Path, str], language: str, is_locked: bool
) -> Iterator[tuple[Path, Unit]]:
    """A unit for each string that the target needs, with the path of that string."""
    # A translation that varies in other ways than its source is complete as it is.
    stems = [{path[:-1] for path in own} for own in (sources, old)]
    kept = next(iter(old.values()), None) if stems[0] != stems[1] else None
    notes = tuple(filter(None, [_text(entry, "comment")]))
    for path, text in sources.items():
        stem, needed = path[:-1], [(path, text, ())]
        given = {own[-1]: sources[own] for own in sources if own and own[:-1] == stem}
        singular = given.get("one", text)
        if stem[-1:] == ("plural",) and "other" in given and (forms := cldr_forms(language)):
            if path[-1] != "other":
                continue
            has_number = len(_FIELDS.findall(singular)) == len(_FIELDS.findall(text)) > 0
            # A `zero` form serves for 0 in every language.
            origins = {c: c for c in given if c == "zero"} | form_sources(forms, given, has_number)
            needed = [
                ((*stem, c), given[origin], forms[c].examples if c in forms else ())  # type: ignore[misc]
                for c, origin in origins.items()
            ]
        for place, own, examples in needed:
            segment = with_gaps(with_fields(own, _FIELDS))
            variant = " ".join(key for key in place if key not in _STRUCTURE)
            count = count_in(segment, singular, text, examples)
            target = old.get(place, kept)
            yield place, Unit(segment, entry.key, variant, target, notes, is_locked, count)


def open_document(file: TextFile, languages: LanguagePair, limits: Limits) -> Document:
    own = _File(file)

    def label_of(tag: str, worst: int) -> str | None:
        ranks = {label: closeness(tag, label) for label in own.labels}
        fitting = [label for label, rank in ranks.items() if rank is not None and rank <= worst]
        return min(fitting, key=lambda label: ranks[label] or 0, default=None)

    source = label_of(languages.source, 2) or own.language
    target = label_of(languages.target, 0) or _APPLE_TAGS.get(languages.target, languages.target)
    entries: dict[Node, dict[Path, Unit]] = {}
    for entry in own.entries:
        sources, old = (
            {p: t for p, (t, _) in own.strings(entry, tag).items()} for tag in (source, target)
        )
        if any(sources.values()):
            entries[entry] = dict(_units(entry, sources, old, target, own.is_locked(entry)))

    def write(targets: Targets) -> bytes:
        edits, unfit = [], []
        for entry, units in entries.items():
            waiting = {path: unit for path, unit in units.items() if unit.is_open}
            if not waiting or not all(unit in targets for unit in waiting.values()):
                continue
            value = _localization(own, entry, target)
            for path, unit in waiting.items():
                parts = checked(targets[unit].segment, (u.source for u in units.values()), _FIELDS)
                if parts is None:
                    unfit.append(entry.key)
                    break
                state = "translated" if targets[unit].is_confirmed else "needs_review"
                _put(value, _localization(own, entry, source), path, state, joined(parts))
            else:
                edits.append(_edit(own.source.text, entry, target, value))
        warn_of_unfit(str(file), unfit)
        return own.source.translated(edited(own.source.text, edits)).encoded()

    units = [unit for each in entries.values() for unit in each.values()]
    notices = language_notices(file, languages, [source, None])
    return Document(units, write, True, False, notices, drops_notes=True)


def _localization(file: _File, entry: Node, label: str) -> dict[str, Any]:
    def value(node: Node) -> Any:
        written = file.source.text[slice(*node.value)]
        if written[0] not in "{[":
            return json.loads(written, strict=False) if node.text is None else node.text
        own = {child.key: value(child) for child in node.children}
        return own if written[0] == "{" else list(own.values())

    node = _localizations(entry).get(label)
    return found if node and isinstance(found := value(node), dict) else {}


def _put(value: dict[str, Any], source: dict[str, Any], path: Path, state: str, text: str) -> None:
    """Set a string, and the numbers and types of the arguments on its way."""
    for key in path:
        source = source.get(key) or {}
        value[key] = value[key] if isinstance(value.get(key), dict) else {}
        value = value[key]
        for name in ("argNum", "formatSpecifier"):
            value.update({name: source[name]} if name in source else {})
    value["stringUnit"] = {"state": state, "value": text}


def _edit(text: str, entry: Node, label: str, value: dict[str, Any]) -> Edit:
    """Set an entry's localization, in Xcode's layout and its order of keys."""
    group, key = entry, "localizations"
    if _localizations(entry):
        group, key = entry.by_key[key], label
    else:
        value = {label: value}
    if not group.children:
        group, key, value = Node("", 0, 0, children=[entry]), entry.key, {key: value}
    same = group.by_key.get(key)
    later = next((child for child in group.children if child.key > key), None)
    beside = same or later or group.children[-1]
    lines = json.dumps(value, ensure_ascii=False, indent=2, separators=(",", " : "), sort_keys=True)
    member = f"{json_literal(key)} : {lines}".replace(
        "\n", f"\n{indent_at(text, beside.start) or ''}"
    )
    gap = "," + gap_before(text, beside)
    if same:
        return Edit(same.start, same.end, member)
    return (
        Edit(later.start, later.start, member + gap)
        if later
        else Edit(beside.end, beside.end, gap + member)
    )
