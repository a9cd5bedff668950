"""A catalogue as a document. Its translation is its own text with other messages in it.

An existing translation is completed from that, so that none of its bytes change.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from manyways.errors import InputError
from manyways.formats.accelerators import Accelerator
from manyways.formats.catalogues.catalogue import Catalogue
from manyways.formats.catalogues.fields import checked
from manyways.formats.catalogues.pairs import variant_texts
from manyways.formats.catalogues.source_text import Edit, edited
from manyways.formats.catalogues.tree import Merge, Node, Path, gap_before, removals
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
from manyways.formats.messages import count_in
from manyways.formats.plurals import CATEGORIES, cldr_forms, form_sources
from manyways.formats.variants import Message
from manyways.progress import counted, log
from manyways.text.languages import LanguagePair
from manyways.text.spans import Code, Segment

_KEYS_SHOWN = 3


def open_catalogue(
    kind: type[Catalogue],
    file: TextFile,
    languages: LanguagePair,
    limits: Limits,
    existing: TextFile | None = None,
) -> Document:
    source = kind.read(file, languages)
    if not any(source.texts()):
        raise InputError(f"{file} has no messages. Name the catalogue in the source language.")
    old = kind.read(existing, languages) if existing else None
    if old and old.label:
        check_language(old.source.name, old.label.language, languages)
    translation = _Translation(source, old, languages)
    units = [unit for entry in translation.entries for unit in entry.message.units]
    notices = language_notices(file, languages, [source.label and source.label.language, None])
    notices += source.notices()
    if keys := translation.malformed:
        notices.append(f"{file}: {_listed(keys)} stay untranslated, being malformed or too large.")
    return Document(units, translation.write, in_a_row=False, notices=notices)


def warn_of_unfit(name: str, keys: list[str]) -> None:
    if keys:
        log.warning(
            "%s: %s stay untranslated, as the fields or tags differed.", name, _listed(keys)
        )


def _listed(keys: list[str]) -> str:
    more = ", ..." if keys[_KEYS_SHOWN:] else ""
    return f"{counted(len(keys), 'message')} ({', '.join(keys[:_KEYS_SHOWN])}{more})"


@dataclass
class _Entry:
    """A message of the translation, made from the source's `node`. A form has a `category`."""

    path: Path
    node: Node
    message: Message
    accelerator: Accelerator | None
    category: str = ""

    @property
    def is_open(self) -> bool:
        return next(iter(self.message.units)).is_open


class _Translation:
    def __init__(self, source: Catalogue, old: Catalogue | None, languages: LanguagePair) -> None:
        self.source, self.old, self.target = source, old, languages.target
        self.language = None if languages.source == languages.target else languages.target
        self.malformed: list[str] = []
        # Each message or plural is written whole: its group, its nodes, and its entries.
        self.wholes: list[tuple[Node, dict[Path, Node], list[_Entry]]] = []
        self._add(source.root, ())
        self.entries = [entry for _, _, entries in self.wholes for entry in entries]

    def _add(self, group: Node, path: Path) -> None:
        plurals: dict[str, dict[str, Node]] = {}
        for node in group.children:
            if node.form:
                plurals.setdefault(node.form.plural, {})[node.form.category] = node
        for node in group.children:
            forms = plurals[node.form.plural] if node.form else {}
            if "other" in forms and forms["other"].text and not forms["other"].is_locked:
                if node is forms["other"]:
                    nodes = {(*path, own.key): own for own in forms.values()}
                    self.wholes.append((group, nodes, list(self._forms(path, forms))))
            elif node.text and node.text.strip():
                entry = self._entry((*path, node.key), node, ".".join((*path, node.key)))
                self.wholes.append((group, {entry.path: node}, [entry]))
            self._add(node, (*path, node.key))

    def _forms(self, path: Path, nodes: dict[str, Node]) -> Iterator[_Entry]:
        """An entry for each plural form that the target needs."""
        given = {category: node for category, node in nodes.items() if node.text}
        stem = given["other"].key.removesuffix("other")
        texts = given.get("one", given["other"]).text or "", given["other"].text or ""
        forms = self.language and cldr_forms(self.language, stem.endswith("_ordinal_"))
        sources = {category: category for category in given}
        if forms:
            counts = [len(self.source.fields.findall(text)) for text in texts]
            sources = form_sources(forms, given, counts[0] == counts[1] > 0)
            if self.source.has_own_zero and "zero" in given:
                sources.setdefault("zero", "zero")
        key = ".".join((*path, stem)).rstrip("._")
        for category in filter(sources.__contains__, CATEGORIES):
            examples = forms[category].examples if forms and category in forms else ()
            node = given[sources[category]]
            yield self._entry((*path, stem + category), node, key, category, texts, examples)

    def _entry(
        self,
        path: Path,
        node: Node,
        key: str,
        category: str = "",
        texts: tuple[str, str] = ("", ""),
        examples: tuple[str, ...] = (),
    ) -> _Entry:
        catalogue, accelerator = self.source, None
        twin = self.old.root.find(path)[0] if self.old else None
        unit = Unit([], key, category, None, node.notes, catalogue.is_locked(node))
        try:
            parts = catalogue.parts(node)
            segment: Segment = [part for part in parts if isinstance(part, str | Code)]
            if len(segment) == len(parts):
                if catalogue.accelerators:
                    segment, accelerator = catalogue.accelerators.take_out(segment)
                parts, unit = [*segment], replace(unit, count=count_in(segment, *texts, examples))
            is_kept = twin or unit.is_locked
            message = Message(parts, unit, None if is_kept else self.language)
        except (ValueError, RecursionError):
            message = Message([node.text or ""], replace(unit, is_locked=True), None)
            self.malformed += [] if twin else [key]
        if twin and self.old:
            found = variant_texts(self.old, twin) if twin.text else {}
            default = found.get(frozenset(), twin.text or "")
            message.units = {
                replace(own, target=found.get(selectors, default)): selectors
                for own, selectors in message.units.items()
            }
        return _Entry(path, node, message, accelerator, category)

    def write(self, targets: Targets) -> bytes:
        source, edits, unfit = self.source, list[Edit](), list[str]()
        filled, unfilled = set[Path](), set[Path]()
        for group, nodes, entries in self.wholes:
            waiting = [entry for entry in entries if entry.is_open]
            if not waiting:
                unfilled.update(nodes.keys() - {entry.path for entry in entries})
                continue
            units = [unit for entry in waiting for unit in entry.message.units]
            literals = None
            if all(unit in targets for unit in units):
                literals = self._literals(entries, targets)
                unfit += [] if literals else [units[0].key]
            if literals:
                edits += self._edits(group, list(nodes.values()), entries, literals)
                filled.update(entry.path for entry in waiting)
            else:
                unfilled.update(nodes)
        warn_of_unfit(source.source.name, unfit)
        if (label := source.label) and label.language.replace("_", "-") != self.target:
            edits.append(Edit(label.start, label.end, source.label_for(self.target)))
        new = source.with_text(edited(source.text, edits))
        if not (self.old and (self.old.root.children or self.old.root.inner)):
            return new.encoded()

        def is_wanted(path: Path, node: Node) -> bool:
            paths = {own for own, _ in node.walk(path)}
            return not paths.isdisjoint(filled) or paths.isdisjoint(unfilled)

        merge = Merge(new.text, self.old.text, is_wanted, source.reindents)
        text = edited(self.old.text, merge.edits(new.root, self.old.root))
        return self.old.with_text(self.old.completed(text, new)).encoded()

    def _literals(self, entries: list[_Entry], targets: Targets) -> list[str] | None:
        """Each entry's value as it is to be written, or None if a program could not fill one."""
        catalogue, literals = self.source, []
        sources = [unit.source for entry in entries for unit in entry.message.units]
        for entry in entries:
            node, message, own = entry.node, entry.message, dict[Unit, Target]()
            if not entry.is_open or message.is_unchanged(targets):
                literals.append(catalogue.text[slice(*node.value)])
                continue
            for unit in message.units:
                segment = targets[unit].segment
                segment = entry.accelerator.put_into(segment) if entry.accelerator else segment
                if (parts := checked(segment, sources, catalogue.fields)) is None:
                    return None
                own[unit] = Target(
                    [catalogue.escaped(node, p) if isinstance(p, str) else p for p in parts]
                )
            whole = message.joined(own, catalogue.write_choice)
            literals.append(catalogue.literal(node, whole.segment))
        return literals

    def _edits(
        self, group: Node, nodes: list[Node], entries: list[_Entry], literals: list[str]
    ) -> Iterator[Edit]:
        """Put in the new values. A new plural form goes before the next one that is there."""
        text = self.source.text
        if not entries[0].category:
            yield Edit(*nodes[0].value, literals[0])
            return
        places, waiting = {node.key: node for node in nodes}, []
        for entry, literal in zip(entries, literals, strict=True):
            node, (_, category, at) = entry.node, entry.node.form or ("", "", 0)
            opening = (
                text[node.start : at] + entry.category + text[at + len(category) : node.value[0]]
            )
            waiting.append(opening + literal + text[node.value[1] : node.end])
            if place := places.pop(entry.path[-1], None):
                gap = group.separator + gap_before(text, place)
                yield Edit(place.start, place.end, gap.join(waiting))
                waiting.clear()
        if places:
            yield from removals(text, group, set(places.values()))
