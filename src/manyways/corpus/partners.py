"""Which files translate each other, as their paths tell: `en/a.html` and `cy/a.html`.

A file's key is its path without a language's label. Partners have one key and two languages.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from os.path import commonpath
from pathlib import Path, PurePath

from manyways.errors import InputError
from manyways.formats.language_labels import OTHER_VARIETY, closeness
from manyways.formats.table import Format
from manyways.text.languages import LanguagePair, base_language, is_surely_a_language

SOURCE, TARGET = 0, 1
# A word, or a code with its script and region as apps write them: pt-BR, pt-rBR, b+sr+Latn, en-us.
_WORD = re.compile(
    r"(?:b\+)?([a-z]{2,3}(?:[-_+](?:Latn|Cyrl|Arab|Hans|Hant|Deva))?)"
    r"(?:[-_+]r?([A-Z]{2}|419|us|gb|br|cn|tw))?(?![^\W_])|[^\W_]+"
)
# Words that tell a file's role, and not which text it holds.
_ROLES = frozenset(("base", "default", "src", "ref", "source", "target", "txt", "gz"))


@dataclass(frozen=True)
class Member:
    """A file in one language, within one of the folders that were named.

    `work` says which text it holds, in a format whose files state that.
    """

    root: Path
    path: Path
    format: Format
    work: str | None = None

    @property
    def inner_path(self) -> PurePath:
        return self.path.relative_to(self.root)


Partners = tuple[Member, Member]
# A side, how far the file's label is from that side's language, and a key.
_Claim = tuple[int, int, Hashable]
_Word = tuple[str, int | None, int]


@lru_cache(maxsize=4096)
def _words(name: str, languages: LanguagePair) -> list[_Word]:
    """The words of a name, each with the side that it labels, if any, and how loosely."""
    tags = languages.source, languages.target
    # The name of a language without a code may have several words.
    for tag in tags:
        name = re.sub(re.escape(tag).replace(r"\-", "[ _-]"), tag, name) if "-" in tag else name
    own = "|".join(re.escape(tag) for tag in tags if "-" in tag) or "(?!)"
    words: list[_Word] = []
    for found in re.finditer(rf"(?:{own})(?![^\W_]|-[A-Z])|{_WORD.pattern}", name):
        label = "-".join(filter(None, found.groups())).replace("+", "-") or found[0]
        ranks = [(closeness(tag, label), side) for side, tag in enumerate(tags)]
        rank, side = min(((r, s) for r, s in ranks if r is not None), default=(0, None))
        words.append((found[0].casefold(), side, rank))
    return words


def side_of(path: PurePath, languages: LanguagePair) -> int | None:
    """The side whose language labels a path. A label that stands alone counts before the others."""
    parts = [_words(part, languages) for name in reversed(path.parts) for part in _dotted(name)]
    for words in sorted(parts, key=lambda words: len(words) > 1):
        if len(sides := {side for _, side, _ in words} - {None}) == 1:
            return sides.pop()
    return None


def _dotted(name: str) -> list[str]:
    return name.split(".")[::-1]


def in_order(first: Path, second: Path, languages: LanguagePair) -> tuple[Path, Path]:
    """Two paths as source and target: as they were named, unless their labels say otherwise."""
    paths = first.absolute(), second.absolute()
    common = commonpath(paths) if paths[0].anchor == paths[1].anchor else None
    own = [path.relative_to(common or path.anchor) for path in paths]
    words = [[word for name in path.parts for word in _words(name, languages)] for path in own]
    rests = [set(_key(word for word in each if word[1] is None)) for each in words]
    sides = [side_of(path, languages) for path in own]
    for path, side, rest, other in zip(own, sides, rests, rests[::-1], strict=True):
        if side is None:
            _check_is_no_third_language(path, rest, other, languages)
    # One label alone may be a mere word, as "it" is, unless the names are otherwise the same.
    is_sure = None not in sides or rests[0] == rests[1]
    is_reversed = is_sure and sides in ([TARGET, SOURCE], [TARGET, None], [None, SOURCE])
    return (second, first) if is_reversed else (first, second)


def _check_is_no_third_language(
    path: PurePath, words: set[str], others: set[str], languages: LanguagePair
) -> None:
    """Refuse a path whose `words` differ from its partner's only in naming a third language."""
    differ_in_labels = all(is_surely_a_language(own.partition("-")[0]) for own in words ^ others)
    if differ_in_labels and len(labels := words - others) == 1:
        raise InputError(
            f"The name {path} says that it is in '{labels.pop()}', which is neither "
            f"'{languages.source}' nor '{languages.target}'. Mend --from and --to, or rename it."
        )


def find_partners(
    members: Sequence[Member], languages: LanguagePair, sides: Sequence[Path] = ()
) -> tuple[list[Partners], set[Path]]:
    """Pair the files, by the surest signs first. `sides` may be two folders, one for each.

    With the partners come the sources among them whose partner is only a guess.
    """
    found: list[Partners] = []

    def match(claims: Callable[[Member], Iterable[_Claim]]) -> None:
        taken = {member for partners in found for member in partners}
        found.extend(_matched((m, own) for m in members if m not in taken for own in claims(m)))

    def labelled(member: Member) -> Iterator[_Claim]:
        for side, rank, key in _keys(member, languages):
            yield side, rank, (member.root, _kind(member), key)

    match(labelled)
    folders = {}
    if sides and not found:  # Or else each folder is a corpus of its own.
        folders = {root: side for side, root in enumerate(in_order(sides[0], sides[1], languages))}

    def side(member: Member) -> int | None:
        if folders:
            return folders[member.root]
        return side_of(PurePath(member.root.absolute().name, member.inner_path), languages)

    def across_folders(member: Member) -> Iterator[_Claim]:
        keys = [(side(member), 0, _key(_path_words(member, languages))), *_keys(member, languages)]
        for own, rank, key in keys:
            if own is not None and own == side(member):
                yield own, rank, (_kind(member), key)

    def with_unlabelled(member: Member) -> Iterator[_Claim]:
        """An app's own language has no label. It is taken for English, and for no other."""
        yield from labelled(member)
        for own, tag in enumerate((languages.source, languages.target)):
            if base_language(tag) == "en":
                key = _key(_path_words(member, languages))
                yield own, OTHER_VARIETY, (member.root, _kind(member), key)

    def by_content(member: Member) -> Iterator[_Claim]:
        if member.work is not None and (own := side(member)) is not None:
            yield own, 0, (member.format, member.work)

    for claims in (across_folders, with_unlabelled, by_content):
        match(claims)
    # The only two of their kind belong together, whatever their names.
    kinds = defaultdict(list)
    for member in members:
        if (own := side(member)) is not None and member.work is None:
            kinds[_kind(member)].append((own, member))
    only = {m: own for kind in kinds.values() if len(kind) == 2 for own, m in kind}
    sure = len(found)
    match(lambda member: [(only[member], 0, _kind(member))] if member in only else [])
    guessed = {source.path for source, _ in found[sure:]}
    return sorted(found, key=lambda partners: partners[0].path.parts), guessed


def _kind(member: Member) -> str:
    """What partners share. Documents may be of two formats."""
    return member.format.name + (member.work or "") if member.format.two_files else "document"


def _path_words(member: Member, languages: LanguagePair) -> list[_Word]:
    path = member.inner_path
    if not member.format.two_files and path.suffix.lower() in member.format.endings.split():
        path = path.with_suffix("")
    return [word for name in path.parts for word in _words(name, languages)]


def _key(words: Iterable[_Word]) -> tuple[str, ...]:
    return tuple(word for word, _, _ in words if word not in _ROLES)


def _keys(member: Member, languages: LanguagePair) -> Iterator[_Claim]:
    """The path without one label, and without all of one side. Any word may look like a label."""
    words = _path_words(member, languages)
    for place, (_, side, rank) in reversed(list(enumerate(words))):
        if side is not None:
            yield side, rank, _key(words[:place] + words[place + 1 :])
            yield side, rank, _key(word for word in words if word[1] != side)


def _matched(claims: Iterable[tuple[Member, _Claim]]) -> Iterator[Partners]:
    """For each key the closest file of each side, of one format if there is a choice."""
    groups: dict[Hashable, tuple[list[Member], list[Member]]] = defaultdict(lambda: ([], []))
    for member, (side, _, key) in sorted(claims, key=lambda claim: claim[1][1]):
        groups[key][side].append(member)
    taken: set[Member] = set()
    for sources, targets in groups.values():
        pairs = [(source, target) for source in sources for target in targets if source != target]
        for partners in sorted(pairs, key=lambda both: both[0].format != both[1].format):
            if taken.isdisjoint(partners):
                taken.update(partners)
                yield partners
