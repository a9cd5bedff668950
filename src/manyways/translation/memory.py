"""Translations that are known, and come back as they are."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from manyways.formats.accelerators import Accelerators
from manyways.formats.messages import have_same_fields
from manyways.formats.rows import ReadOptions
from manyways.formats.wraps import runs_on
from manyways.progress import counted, log
from manyways.storage import PathLike
from manyways.text.languages import LanguagePair
from manyways.text.spans import Code, Segment, joined, with_codes
from manyways.text.typography import clean

Pair = tuple[str, str]
# In a key, these noncharacters stand for any tag of a kind, since each format writes its own.
_ANY_TAG = {"open": "\ufde0", "close": "\ufde1", "mark": "\ufde2", "word": "\ufde2"}


class TranslationMemory:
    """Exact matches. `normalise` makes the ways to type a source one. A later pair wins."""

    def __init__(self, normalise: Callable[[str], str] = clean) -> None:
        self._normalise = normalise
        self._targets: dict[str, str] = {}
        # What a pair also answers: its lines, and its text without tags, breaks or accelerators.
        self._implied: dict[str, str] = {}
        self._tagged: dict[str, list[str | int]] = {}

    def __bool__(self) -> bool:
        return bool(self._targets)

    def __contains__(self, text: str) -> bool:
        return self.get(text) is not None

    def update(self, pairs: Iterable[Pair]) -> None:
        """Add pairs, but none whose sides have different format fields."""
        for source, target in pairs:
            if not have_same_fields(source, target):
                continue
            self._targets[self._key(source)] = target
            for own, translation in _implied_pairs(source, target):
                self._implied[self._key(own)] = translation
            if "<" in source and (pattern := _pattern(with_codes(source), with_codes(target))):
                self._tagged[self._tagged_key(with_codes(source))] = pattern

    def get(self, text: str) -> str | None:
        if not self:
            return None
        key = self._key(text)
        target = self._targets.get(key) or self._implied.get(key)
        return target and _fitted(target, text)

    def recall(self, segment: Segment) -> Segment | None:
        """The translation of a whole segment, with the segment's own tags and outer spaces."""
        if not self:
            return None
        parts = [
            p for part in segment for p in (with_codes(part) if isinstance(part, str) else [part])
        ]
        tags = [part for part in parts if isinstance(part, Code) and _is_tag(part)]
        own = set(tags)
        text = joined([p for p in parts if isinstance(p, str) or p.is_text or p not in own])
        lead, trail = text[: len(text) - len(text.lstrip())], text[len(text.rstrip()) :]
        if all(tag.is_text for tag in tags) and (target := self.get(text)):
            return [lead + target + trail]
        if not (tags and (pattern := self._tagged.get(self._tagged_key(parts)))):
            return None
        found = [_fitted(part, text) if isinstance(part, str) else tags[part] for part in pattern]
        found = [
            part.content if isinstance(part, Code) and part.is_text else part for part in found
        ]
        return [lead, *found, trail] if _is_nested(found) else None

    def _key(self, text: str) -> str:
        return "\n".join(filter(None, (self._normalise(clean(line)) for line in text.split("\n"))))

    def _tagged_key(self, parts: Segment) -> str:
        texts = (
            _ANY_TAG[p.kind] if isinstance(p, Code) and _is_tag(p) else joined([p]) for p in parts
        )
        return self._key(clean("".join(texts)))


def _is_tag(code: Code) -> bool:
    return not isinstance(code.content, str) or code.content.startswith("<")


def _fitted(target: str, source: str) -> str:
    """A target without line breaks or tabs, unless the text that it answers has some too."""
    for gap in "\n\t":
        if gap in target and gap not in source.strip():
            target = re.sub(rf"\s*{gap}\s*", " ", target)
    return target


def _implied_pairs(source: str, target: str) -> Iterator[Pair]:
    if "\n" in source:
        lines = source.split("\n"), target.split("\n")
        # The lines of a wrapped sentence do not translate each other.
        if len(lines[0]) == len(lines[1]) and not any(map(runs_on, lines[0], lines[0][1:])):
            yield from (pair for pair in zip(*lines, strict=True) if have_same_fields(*pair))
        yield clean(source), target
    if "<" in source:
        yield _untagged(source), _untagged(target)
    if "_" in source or "&" in source:
        (own, key), (translation, _) = (Accelerators().take_out([t]) for t in (source, target))
        if key:
            yield (
                joined(own),
                re.sub(rf"\({key.mark}?\w\)|{key.mark}(?=\w)", "", joined(translation)),
            )


def _untagged(text: str) -> str:
    parts = with_codes(text)
    texts = (
        " " * (part.gap != "none" and joined(parts[n + 1 : n + 2])[:1].isalnum())
        if isinstance(part, Code) and _is_tag(part)
        else joined([part])
        for n, part in enumerate(parts)
    )
    return clean("".join(texts))


def _pattern(source: Segment, target: Segment) -> list[str | int] | None:
    """The target, with each tag as its number among the source's. None if the tags differ."""
    numbers: dict[str, list[int]] = defaultdict(list)
    for number, tag in enumerate(p for p in source if isinstance(p, Code) and _is_tag(p)):
        numbers[tag.content].append(number)
    pattern: list[str | int] = []
    for part in target:
        if isinstance(part, str) or not _is_tag(part):
            pattern.append(joined([part]))
        elif numbers[part.content]:
            pattern.append(numbers[part.content].pop(0))
        else:
            return None
    return None if any(numbers.values()) else pattern


def _is_nested(segment: Segment) -> bool:
    """Whether the codes that are elements of a tree open and close in order."""
    unclosed = []
    for code in (part for part in segment if isinstance(part, Code) and part.is_rigid):
        if code.kind == "open":
            unclosed.append(code.name)
        elif not unclosed or unclosed.pop() != code.name:
            return False
    return True


def memory_pairs(
    names: Sequence[PathLike],
    languages: LanguagePair,
    encoding: str | None,
    needs_header: bool = False,
) -> list[Pair]:
    """The pairs of some corpora, the oldest first: by their dates, or else as they come.

    With `needs_header`, a table must say which language each column is in.
    """
    from manyways.corpus.reading import usable_parts  # noqa: PLC0415 (slow to import)

    options = ReadOptions(languages, use="memory", needs_header=needs_header)
    rows = [row for _, part in usable_parts(names, options, encoding) for row in part]
    dated = iter(sorted((row for row in rows if row.date), key=lambda row: row.date))
    pairs = [(row.source, row.target) for row in (next(dated) if r.date else r for r in rows)]
    if unfit := sum(not have_same_fields(*pair) for pair in pairs):
        log.warning(
            "The memory has %s whose sides differ in their format fields. None of these is used.",
            counted(unfit, "pair"),
        )
    return pairs
