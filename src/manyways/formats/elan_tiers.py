"""The tiers of an ELAN file, and the annotations of two tiers that belong together."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from manyways.formats.lines import TextFile
from manyways.formats.xml_files import Element, parse

MAX_DEPTH = 50
# Of the time that two annotations span together, they must share this much.
_LEAST_OVERLAP = 0.75


class Annotation(NamedTuple):
    """A stretch of text. `parents` has its id, and those that it refers to, by their tiers."""

    line: int
    text: str
    start: int
    end: int
    parents: dict[str, str]


@dataclass(eq=False)
class Tier:
    name: str
    type: str
    participant: str
    language: str
    locale: str
    # The names of the tier and those above it, the nearest first.
    lineage: list[str]
    annotations: list[Annotation] = field(default_factory=list)

    @property
    def speaker(self) -> str:
        return self.participant or self.name.partition("@")[2]

    @property
    def texts(self) -> list[str]:
        return [annotation.text for annotation in self.annotations]


class Utterance(NamedTuple):
    start: int
    line: int
    text: str
    translation: str


def read_tiers(file: TextFile) -> list[Tier]:
    """The tiers that have any text."""
    root, times, time = parse(file), {}, 0
    for slot in root.iterfind("TIME_ORDER/TIME_SLOT"):
        value = slot.get("TIME_VALUE", "")
        # A slot that is not aligned with the recording lies after the one before it.
        time = times[slot.get("TIME_SLOT_ID")] = int(value[:15]) if value.isdecimal() else time
    above = {tier.get("TIER_ID", ""): tier.get("PARENT_REF") for tier in root.iterfind("TIER")}
    by_id = {own.get("ANNOTATION_ID"): own for own in root.iterfind("TIER/ANNOTATION/*")}

    def annotation(element: Element) -> Annotation:
        line, text, parents = element.sourceline, element.findtext("ANNOTATION_VALUE", ""), {}
        for _ in range(MAX_DEPTH):
            tier = element.getparent().getparent().get("TIER_ID", "")
            parents[tier], reference = element.get("ANNOTATION_ID"), element.get("ANNOTATION_REF")
            if not reference or reference not in by_id:
                break
            element = by_id[reference]
        start, end = (times.get(element.get(f"TIME_SLOT_REF{n}"), 0) for n in (1, 2))
        return Annotation(line, text.strip(), start, end, parents)

    tiers = []
    for element in root.iterfind("TIER"):
        lineage = [element.get("TIER_ID", "")]
        while (parent := above.get(lineage[-1])) and len(lineage) < MAX_DEPTH:
            lineage.append(parent)
        keys = "TIER_ID", "LINGUISTIC_TYPE_REF", "PARTICIPANT", "LANG_REF", "DEFAULT_LOCALE"
        name, kind, participant, language, locale = (element.get(key, "") for key in keys)
        annotations = [own for own in map(annotation, element.iterfind("ANNOTATION/*")) if own.text]
        if annotations:
            language = "" if language == "und" else language
            tiers.append(Tier(name, kind, participant, language, locale, lineage, annotations))
    return tiers


def utterances(text: Tier, translation: Tier) -> list[Utterance]:
    """Join two tiers by the nearest annotations that both refer to or, if none, by their times."""
    above = translation.annotations[0].parents
    shared = next((name for name in text.annotations[0].parents if name in above), None)
    groups = (
        _by_time(text, translation) if shared is None else _by_parent(text, translation, shared)
    )
    return [
        Utterance(
            (sides[0] or sides[1])[0].start,
            (sides[0] or sides[1])[0].line,
            *(" ".join(annotation.text for annotation in side) for side in sides),
        )
        for sides in groups
    ]


Sides = tuple[list[Annotation], list[Annotation]]


def _by_parent(text: Tier, translation: Tier, shared: str) -> Iterator[Sides]:
    groups: dict[object, Sides] = defaultdict(lambda: ([], []))
    for side, tier in enumerate((text, translation)):
        for annotation in tier.annotations:
            groups[annotation.parents.get(shared) or id(annotation)][side].append(annotation)
    return iter(groups.values())


def _by_time(text: Tier, translation: Tier) -> Iterator[Sides]:
    """Each annotation of the coarser tier, with those of the other whose middles lie in it."""
    is_finer = len(text.annotations) >= len(translation.annotations)
    coarse, fine = (translation, text) if is_finer else (text, translation)
    parts = sorted(fine.annotations, key=lambda own: own.start + own.end)
    middles, used = [(own.start + own.end) / 2 for own in parts], set[int]()
    for whole in coarse.annotations:
        first, last = bisect_left(middles, whole.start), bisect_left(middles, whole.end)
        inside = parts[first:last]
        if inside:
            starts, ends = (whole.start, inside[0].start), (whole.end, inside[-1].end)
            if min(ends) - max(starts) >= _LEAST_OVERLAP * (max(ends) - min(starts)):
                used.update(range(first, last))
            else:
                inside = []
        yield (inside, [whole]) if is_finer else ([whole], inside)
    for part in (part for number, part in enumerate(parts) if number not in used):
        yield ([part], []) if is_finer else ([], [part])
