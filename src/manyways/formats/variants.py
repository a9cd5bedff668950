"""Messages that choose among wordings by a number or a name, as ICU's and Fluent's do.

The words around a choice move into each of its branches, so that each variant is a whole sentence.
A plural gets the categories of the target language.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from manyways.formats.document import Target, Targets, Unit
from manyways.formats.messages import with_gaps
from manyways.formats.plurals import CATEGORIES, Count, cldr_forms, form_sources
from manyways.text.layout import merged
from manyways.text.spans import Code, Segment

MOST_VARIANTS = 200
Kind = Literal["plural", "selectordinal", "select"]


@dataclass(eq=False)
class Choice:
    """`head` is its start in the message's own syntax. An exact number's selector is like `=1`."""

    name: str
    kind: Kind
    head: str
    branches: dict[str, list["Part"]]
    default: str = "other"


class Hash(NamedTuple):
    """ICU's `#`, which stands for the number of its choice. Without one, it is only itself."""

    choice: Choice | None


Part = str | Code | Hash | Choice
WriteChoice = Callable[[Choice, dict[str, Segment]], Segment]


class _Branch(NamedTuple):
    """A selector that the target needs, the source's one for it, and numbers that select it."""

    choice: Choice
    selector: str
    source: str
    examples: tuple[str, ...] = ()


_Tree = Unit | tuple[Choice, dict[str, "_Tree"]]


class Message:
    """A message with a unit, like `unit`, for each variant that `language` needs.

    Without a language it has the variants that it came with. `units` says what selects each, in a
    form that is the same in all languages. Too many variants raise a ValueError.
    """

    def __init__(self, parts: list[Part], unit: Unit, language: str | None) -> None:
        self.units: dict[Unit, frozenset[tuple[str, str]]] = {}
        self.keeps_branches = True
        self._unit, self._language = unit, language
        self._tree = self._expanded(parts, [])

    def is_unchanged(self, targets: Targets) -> bool:
        """Whether the message's own text can stay."""
        return self.keeps_branches and all(
            _texts(targets[unit].segment) == _texts(unit.source) for unit in self.units
        )

    def joined(self, targets: Targets, write_choice: WriteChoice) -> Target:
        """The variants' targets as one, with all their notes."""

        def segment(tree: _Tree) -> Segment:
            if isinstance(tree, Unit):
                return targets[tree].segment
            return write_choice(tree[0], {key: segment(own) for key, own in tree[1].items()})

        own = [targets[unit] for unit in self.units]
        notes = dict.fromkeys(note for target in own for note in target.notes)
        return Target(segment(self._tree), tuple(notes), all(t.is_confirmed for t in own))

    def _expanded(self, parts: list[Part], path: list[_Branch]) -> _Tree:
        choices = ((n, part) for n, part in enumerate(parts) if isinstance(part, Choice))
        index, choice = next(choices, (0, None))
        if choice is None:
            return self._variant(parts, path)
        branches = list(_branches(choice, self._language))
        self.keeps_branches &= {(each.selector, each.source) for each in branches} == {
            (selector, selector) for selector in choice.branches
        }
        before, after = parts[:index], parts[index + 1 :]
        return choice, {
            own.selector: self._expanded(before + choice.branches[own.source] + after, [*path, own])
            for own in branches
        }

    def _variant(self, parts: list[Part], path: list[_Branch]) -> Unit:
        if len(self.units) >= MOST_VARIANTS:
            raise ValueError("it has too many variants")
        segment, count, innermost = Segment(), self._unit.count, path[-1].choice if path else None
        for part in parts:
            if not isinstance(part, Choice):
                segment.append(_hash(part, innermost) if isinstance(part, Hash) else part)
            for choice, _, _, examples in path:
                if examples and _is_number(part, choice) and isinstance(segment[-1], Code):
                    count = Count(segment[-1], examples)
        names = (self._unit.variant, *(f"{own.choice.name}:{own.selector}" for own in path))
        source, variant = with_gaps(merged(segment)), " ".join(filter(None, names))
        unit = replace(self._unit, source=source, variant=variant, count=count)
        self.units[unit] = frozenset(
            (choice.name, "one" if selector == "=1" and "one" not in choice.branches else selector)
            for choice, selector, _, _ in path
            if selector != choice.default
        )
        return unit


def _texts(segment: Segment) -> str:
    return "".join(part if isinstance(part, str) else str(part.content) for part in segment)


def _hash(sign: Hash, innermost: Choice | None) -> str | Code:
    if sign.choice is None:
        return Code("word", "'#'") if innermost and innermost.kind != "select" else "#"
    if sign.choice is innermost:
        return Code("word", "#")
    if "offset:" in sign.choice.head:
        raise ValueError("a number with an offset cannot be named")
    return Code("word", f"{{{sign.choice.name}, number}}")


def _is_number(part: Part, choice: Choice) -> bool:
    """Whether this part shows the number that the choice is made by."""
    if isinstance(part, Code):
        return bool(re.match(rf"\{{\s*(NUMBER\(\s*)?{re.escape(choice.name)}\b", part.content))
    return isinstance(part, Hash) and part.choice is choice


def _branches(choice: Choice, language: str | None) -> Iterator[_Branch]:
    is_by_number = language is not None and choice.kind != "select"
    forms = cldr_forms(language, choice.kind == "selectordinal") if is_by_number else None
    for selector in choice.branches:
        if not forms or selector not in CATEGORIES:
            yield _Branch(choice, selector, selector)
    if forms:
        given = {each: each for each in choice.branches if each in CATEGORIES}
        given = ({"one": "=1"} if "=1" in choice.branches else {}) | given
        given.setdefault("other", choice.default)
        singular = choice.branches.get(given.get("one", ""), [])
        has_number = any(_is_number(part, choice) for part in singular)
        for category, source in form_sources(forms, given, has_number).items():
            # Flutter takes `=1` and `one` for the same branch, and warns when both are there.
            is_covered = f"={forms[category].only}" in choice.branches
            if category == "other" or category in choice.branches or not is_covered:
                yield _Branch(choice, category, given[source], forms[category].examples)
