"""A catalogue as a tree of entries that know their places in its text."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from manyways.formats.catalogues.source_text import Edit
from manyways.formats.plurals import CATEGORIES

MAX_DEPTH = 100
Path = tuple[str, ...]
_BEFORE_KEY = re.compile(r"[ \t]*+(?:- +)*+")
_REST_OF_LINE = re.compile(r"[ \t]*+(?:#.*|//.*|/\*.*?\*/|<!--.*?-->)?(?<!\r)(?=\r?\n|\Z)")
_LONGEST_INDENT = 500


class Form(NamedTuple):
    """A plural form. Its siblings share the `plural`. `at` is where its category is written."""

    plural: str
    category: str
    at: int


@dataclass(eq=False)
class Node:
    """An entry, from `start` to `end`: a message, a group of entries, or something else.

    A message has a `text`, which is written at `value`. It is empty for a null or an empty group.
    `data` is the format's own. The children of a group are parted by its `separator`, and a first
    one can be added at `inner`. A group that `is_whole`, as a list is, takes no more children.
    What `stays_in_source` is not added to an existing translation.
    """

    key: str
    start: int
    end: int
    text: str | None = None
    value: tuple[int, int] = (0, 0)
    children: list["Node"] = field(default_factory=list)
    data: Any = None
    notes: tuple[str, ...] = ()
    form: Form | None = None
    separator: str = ""
    inner: int | None = None
    is_whole: bool = False
    is_locked: bool = False
    stays_in_source: bool = False

    @cached_property
    def by_key(self) -> dict[str, "Node"]:
        """The children. Of two with one key, programs take the later."""
        return {child.key: child for child in self.children}

    @property
    def is_blank(self) -> bool:
        return self.text == "" and not self.children

    @property
    def is_closed(self) -> bool:
        """Whether no child can be added."""
        return self.is_whole or not (self.children or self.is_blank or self.inner is not None)

    def walk(self, path: Path = ()) -> Iterator[tuple[Path, "Node"]]:
        yield path, self
        for child in self.children:
            yield from child.walk((*path, child.key))

    def find(self, path: Path) -> tuple["Node | None", bool]:
        """What translates the entry at `path`, and whether that is at just this path."""
        node = self
        for key in path:
            if key not in node.by_key:
                return node if node.is_closed else None, False
            node = node.by_key[key]
        return None if node.is_blank else node, True


def as_list(node: Node) -> Node:
    """Key a list's items, so that they match only those of a list of the same length."""
    for number, child in enumerate(node.children, 1):
        child.key = f"{number}/{len(node.children)}"
    node.is_whole = bool(node.children)
    return node


def mark_plurals(group: Node, text: str, suffix: re.Pattern[str] | None = None) -> None:
    """Find the plural forms among a group's children: all of them, or those with a `suffix`."""
    plurals: dict[str, dict[str, Node]] = {}
    are_all_forms = all(child.key in CATEGORIES for child in group.children)
    for child in (child for child in group.children if child.text is not None):
        if are_all_forms:
            plurals.setdefault("", {})[child.key] = child
        elif suffix and (found := suffix.search(child.key)):
            plurals.setdefault(child.key[: found.start(1)], {})[found[1]] = child
    for plural, forms in plurals.items():
        if "other" in forms and ("one" in forms or "count" in (forms["other"].text or "")):
            for category, child in forms.items():
                if (at := text.rfind(category, child.start, child.value[0])) >= 0:
                    child.form = Form(plural, category, at)


def indent_at(text: str, index: int) -> str | None:
    """The indentation of what starts at `index`, or None if that does not open its line."""
    reach = max(index - _LONGEST_INDENT, 0)
    start = text.rfind("\n", reach, index) + 1
    found = _BEFORE_KEY.fullmatch(text, start, index) if start or not reach else None
    return found[0].replace("-", " ") if found else None


def gap_before(text: str, node: Node) -> str:
    """What parts a new sibling from this node."""
    indent = indent_at(text, node.start)
    return " " if indent is None else f"\n{indent}"


def removals(text: str, group: Node, dropped: set[Node]) -> Iterator[Edit]:
    """Edits that take children out of a group, with their separators but not their comments."""
    last = max(child.start for child in group.children if child not in dropped)
    after = re.compile(rf"\s*+{group.separator or '(?:)'}?\s*+")
    for node in dropped:
        if node.start < last and (gap := after.match(text, node.end)):
            yield Edit(node.start, gap.end(), "")
        else:
            before = text[group.start : node.start].rstrip().removesuffix(group.separator)
            yield Edit(group.start + len(before), node.end, "")


@dataclass
class Merge:
    """Adds the entries of one text that another lacks, each after the one that it follows.

    With `reindents`, all of an entry's lines move with its first.
    """

    source: str
    target: str
    is_wanted: Callable[[Path, Node], bool] = lambda _, __: True
    reindents: bool = False

    def edits(self, group: Node, own: Node, path: Path = ()) -> Iterator[Edit]:
        """The edits that complete the target's group `own` from the source's `group`."""
        previous = None
        for node in (node for node in group.children if group.by_key[node.key] is node):
            place, twin = (*path, node.key), own.by_key.get(node.key)
            if twin and not twin.is_blank:
                yield from self.edits(node, twin, place)
            elif node.stays_in_source or node.is_blank or not self.is_wanted(place, node):
                pass
            elif twin:
                space = " " * (self.target[twin.start - 1 : twin.start] == "-")
                yield Edit(twin.start, twin.end, space + self._copy(node, twin))
            elif not own.is_closed:
                yield self._added(node, own, previous)
            previous = twin or previous

    def _copy(self, node: Node, beside: Node | None) -> str:
        text = self.source[node.start : node.end]
        old = indent_at(self.source, node.start)
        new = indent_at(self.target, beside.start) if beside else None
        if not self.reindents or old is None or new is None:
            return text
        return re.sub(rf"\n{old}(?=.)", f"\n{new}", text)

    def _added(self, node: Node, own: Node, previous: Node | None) -> Edit:
        beside = previous or next(iter(own.children), None)
        gap = gap_before(self.target, beside) if beside else gap_before(self.source, node)
        is_first = beside is not None and previous is None
        is_set_apart = (
            self.source.startswith("\n\n", node.end)
            if is_first
            else re.search(r"\n\s*\n\s*\Z", self.source[max(node.start - 50, 0) : node.start])
        )
        gap = "\n" + gap if is_set_apart and gap != " " else gap
        text = self._copy(node, beside)
        if beside and is_first:
            return Edit(beside.start, beside.start, text + own.separator + gap)
        at = previous.end if previous else own.inner or 0
        if not own.separator and (rest := _REST_OF_LINE.match(self.target, at)):
            at = rest.end()
        return Edit(at, at, own.separator + gap + text)
