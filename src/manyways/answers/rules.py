"""Rewrites that turn one right answer into another: found in sets, and proposed for a sentence.

A rule replaces a few words. In a stem rule, such as `meu *o` to `minha *a`, one stem is left open.
Moves need no rule: any short span may change places with its neighbour.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice, permutations, product
from typing import NamedTuple

from manyways.answers.sets import GoldSet
from manyways.answers.tokens import BOUNDARIES, Words, is_unspaced

STEM = "\x06"
KINDS = ("phrase", "stem", "move")
# In words. A character of a script without spaces counts as half of one.
LONGEST_SPAN = 3
_LONGEST_ENDING, _LONGEST_BEGINNING, _SHORTEST_STEM = 9, 12, 2
_ANSWERS_READ, _ANSWERS_COUNTED, _MOST_FILLERS = 400, 5, 24
_RULES_FOR_A_PATTERN = 16
_LEAST_SHARE = 0.04

Rule = tuple[str, str]
Rules = dict[str, list[str]]


class Edit(NamedTuple):
    """A replacement of words. `first` and `second` are its stem, or the spans that move."""

    start: int
    end: int
    new: Words
    kind: int
    rule: str
    first: str = ""
    second: str = ""

    def applied(self, words: Words) -> Words:
        return words[: self.start] + self.new + words[self.end :]


def _spans(words: Words) -> Iterator[tuple[int, int]]:
    sizes = [0.5 if is_unspaced(word) else 1 for word in words]
    for start in range(len(words)):
        size = 0.0
        for end in range(start + 1, len(words) + 1):
            if (size := size + sizes[end - 1]) > LONGEST_SPAN:
                break
            if end - start == 1 or (start > 0 and end < len(words)):
                yield start, end


@lru_cache(1 << 16)
def _stem_patterns(word: str) -> list[tuple[str, str]]:
    """Each pattern that the word fits, with its stem."""
    if word in BOUNDARIES or is_unspaced(word):
        return []
    endings = range(max(_SHORTEST_STEM, len(word) - _LONGEST_ENDING), len(word) + 1)
    beginnings = range(1, min(_LONGEST_BEGINNING, len(word) - 1) + 1)
    return [(STEM + word[cut:], word[:cut]) for cut in endings] + [
        (word[:cut] + STEM, word[cut:]) for cut in beginnings
    ]


@lru_cache(1 << 14)
def _patterns(span: Words) -> list[tuple[str, str]]:
    found = [(" ".join(span), "")]
    for place, word in enumerate(span):
        before, after = " ".join((*span[:place], "")), " ".join(("", *span[place + 1 :]))
        found += [(before + pattern + after, stem) for pattern, stem in _stem_patterns(word)]
    return found


def proposed_edits(words: Words, rules: Rules) -> Iterator[Edit]:
    spans = list(_spans(words))
    for start, end in spans:
        for pattern, stem in _patterns(words[start:end]):
            for result in rules.get(pattern, ()):
                new = tuple(result.replace(STEM, stem).split())
                if len(words) - (end - start) + len(new) > 2:
                    yield Edit(start, end, new, int(bool(stem)), f"{pattern}>{result}", stem, stem)
    yield from _moves(words, spans)


def _moves(words: Words, spans: list[tuple[int, int]]) -> Iterator[Edit]:
    last = len(words) - 1
    inner = [(start, end) for start, end in spans if start > 0 and end <= last]
    ends = defaultdict(list)
    for start, end in inner:
        ends[start].append(end)
    cuts = [(start, middle, end) for start, middle in inner for end in (*ends[middle], last)]
    cuts += [(1, middle, end) for middle, end in inner]
    for start, middle, end in dict.fromkeys(cuts):
        if start < middle < end:
            first, second = words[start:middle], words[middle:end]
            shape = f"{min(len(first), 4)} {min(len(second), 4)} {start == 1} {end == last}"
            yield Edit(start, end, second + first, 2, shape, " ".join(first), " ".join(second))


class Evidence(NamedTuple):
    """The rules that one set bears out, and how often each pattern fits one of its answers."""

    rules: set[Rule]
    patterns: Counter[str]

    @classmethod
    def of(cls, gold: GoldSet) -> "Evidence":
        rules = set()
        for old, new in _differences(list(islice(gold.wordings, _ANSWERS_READ))):
            rules.add((" ".join(old), " ".join(new)))
            rules.update(_stem_rules(old, new))
        patterns: Counter[str] = Counter()
        for words in islice(gold.wordings, _ANSWERS_COUNTED):
            spans = (words[start:end] for start, end in _spans(words))
            patterns |= Counter(pattern for each in spans for pattern, _ in _patterns(each))
        return cls(rules, patterns)


def _differences(answers: Sequence[Words]) -> set[tuple[Words, Words]]:
    """Spans that fill the same hole. An insertion takes a neighbour with it."""
    holes: dict[tuple[Words, Words], dict[Words, None]] = defaultdict(dict)
    for words in answers:
        empty = ((place, place) for place in range(1, len(words)))
        for start, end in (*_spans(words), *empty):
            if start > 0 and end < len(words):
                holes[words[:start], words[end:]][words[start:end]] = None
    found: set[tuple[Words, Words]] = set()
    seen = set()
    for (before, after), fillers in holes.items():
        some = tuple(islice(fillers, _MOST_FILLERS))
        if len(some) < 2 or (before[-1], some, after[0]) in seen:
            continue
        seen.add((before[-1], some, after[0]))
        for old, new in permutations(some, 2):
            if (old, new) in found or not _is_one_choice(old, new, fillers):
                continue
            if old:
                found.add((old, new))
            else:
                found |= {(before[-1:], before[-1:] + new), (after[:1], new + after[:1])}
    return found


def _is_one_choice(old: Words, new: Words, fillers: dict[Words, None]) -> bool:
    if old[:1] == new[:1] or old[-1:] == new[-1:]:
        return False
    halfway = (
        mixed
        for i in range(len(old) + 1)
        for j in range(len(new) + 1)
        for mixed in (old[:i] + new[j:], new[:j] + old[i:])
        if mixed and mixed != old and mixed != new and len(mixed) >= min(len(old), len(new))
    )
    return not any(mixed in fillers for mixed in halfway)


def _stem_rules(old: Words, new: Words) -> Iterator[Rule]:
    """Rules that leave open the longest start, or end, that two of their words share."""
    places = list(product(range(len(old)), range(len(new))))
    for step in (1, -1) if places else ():
        sizes = [_shared_letters(old[i][::step], new[j][::step]) for i, j in places]
        size, (i, j) = max(zip(sizes, places, strict=True))
        # The letters next to the stem may be what the rule depends on.
        for kept in (size, size - 1, size - 3) if step == 1 else (size,):
            pattern, result = ((STEM + word[::step][kept:])[::step] for word in (old[i], new[j]))
            if kept > 0 and any(pattern == known for known, _ in _stem_patterns(old[i])):
                yield (
                    " ".join((*old[:i], pattern, *old[i + 1 :])),
                    " ".join((*new[:j], result, *new[j + 1 :])),
                )


def _shared_letters(first: str, second: str) -> int:
    pairs = zip(first, second, strict=False)
    return next((n for n, (a, b) in enumerate(pairs) if a != b), min(len(first), len(second)))


def chosen_rules(evidence: Iterable[Evidence]) -> Rules:
    """The rules that held in a fair share of the sets where they could have."""
    support: Counter[Rule] = Counter()
    occurrences: Counter[str] = Counter()
    for each in evidence:
        support.update(each.rules)
        occurrences.update(each.patterns)
    results = defaultdict(list)
    for (pattern, result), count in support.items():
        # One set can show that two words mean the same, but not that two endings do.
        is_lexical = STEM not in pattern or (len(pattern) > 4 and pattern.endswith(STEM))
        if (is_lexical or count > 1) and count >= _LEAST_SHARE * occurrences[pattern]:
            results[pattern].append((-count, len(result), result))
    return {
        pattern: [result for _, _, result in sorted(found)[:_RULES_FOR_A_PATTERN]]
        for pattern, found in sorted(results.items())
    }
