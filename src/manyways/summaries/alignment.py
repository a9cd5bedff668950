"""Which cell each number or value in the training summaries comes from.

A value may stand in several cells, or in one by chance. Expectation maximisation learns from the
clear cases which words go with which field, and so decides the others.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from manyways.summaries.tables import Item, Table
from manyways.summaries.values import ORDINALS, TRUTH_VALUES, spellings
from manyways.summaries.words import Sentence, Span, key_of, name_keys, number_key, outside
from manyways.text.languages import base_language

ROUNDS = 6
# In a table of no more entities, a sentence need not say whose value it gives.
FEW_ENTITIES = 2
NAME_FORMS = ("", "'", "''")
_SMOOTHING, _CONTEXTS, _MOST_TOKENS, _STEM = 0.02, 500, 12, 5
_FEWEST_ALIKE, _SHARE_ALIKE = 3, 0.1
_NO_CELL = Item(-1)


class Link(NamedTuple):
    """Tokens and the item that they state. `form` is which of its names or spellings is used."""

    span: Span
    item: Item
    form: str = ""


@dataclass
class Aligned:
    """A sentence with its links, and the names and values in it that its table lacks."""

    sentence: Sentence
    links: list[Link]
    unsupported: list[Span]


@dataclass
class _Value:
    """A value in a text. `options` are the cells that hold it, with the features of each choice.

    One that `may_be_a_word` is no fault where the table lacks it, like "one" or "home".
    """

    aligned: Aligned
    table: Table
    span: Span
    neighbours: str
    may_be_a_word: bool
    options: Mapping[Item, tuple[str, ...]]
    shares: dict[Item, float]
    is_in_a_cell: bool = False


def cells_by_value(table: Table) -> dict[str, list[Item]]:
    """Return the cells that hold each number."""
    cells = defaultdict(list)
    for item, number in table.numbers.items():
        cells[number_key(number)].append(item)
    return cells


@lru_cache(1 << 14)
def _phrase_key(text: str) -> str:
    return " ".join(Sentence(text.lower(), "und", splits_units=True).tokens)


def _cells_by_phrase(table: Table, ranks: set[str]) -> dict[str, list[Item]]:
    """Return the cells that each phrase may spell, but for plain numbers."""
    cells = defaultdict[str, list[Item]](list)
    for number, entity in enumerate(table.entities):
        for field, value in entity.fields.items():
            forms, item = spellings(value, table.language), Item(number, field)
            if item in table.numbers:
                texts = [forms[form] for form in ORDINALS if form in forms and field in ranks]
                texts += [value] if value != forms["bare"] else []
            else:
                texts = [] if value.lower() in TRUTH_VALUES else list(forms.values())
            for key in dict.fromkeys(map(_phrase_key, texts)):
                cells[key] += [item] if key_of(key) else []
    return cells


def align(tables: Sequence[Table], language: str) -> list[list[Aligned]]:
    """Link the names and values in each table's summary to its entities and cells."""
    numbers = [pair for table in tables for pair in table.numbers.items()]
    ranks = {item.field for item, _ in numbers} - {item.field for item, n in numbers if n < 1}
    phrases = [_cells_by_phrase(table, ranks) for table in tables]
    names = {key for table in tables for key in name_keys(table)}
    known = {key for own in phrases for key in own if not any(map(str.isdigit, key))}
    summaries, values = [], list[_Value]()
    for table, own in zip(tables, phrases, strict=True):
        sentences = (Sentence(text, language, True) for text in table.summary(language))
        summaries.append([Aligned(sentence, [], []) for sentence in sentences])
        values += _values(summaries[-1], table, names, own, known)
    values = list(_settled(values, len(tables)))
    uses = Counter(value.span.key for value in values)
    for _ in range(ROUNDS):
        _em_step(values, {key: count / len(values) for key, count in uses.items()})
    _link(values)
    return summaries


def _phrases_in(sentence: Sentence, *keys: dict[str, list[Item]] | set[str]) -> Iterator[Span]:
    """Find the longest spans that have one of these keys, from left to right."""
    words, first = [token.lower() for token in sentence.tokens], 0
    while first < len(words):
        ends = range(min(first + _MOST_TOKENS, len(words)), first, -1)
        spans = (Span(first, end, " ".join(words[first:end])) for end in ends)
        found = next((span for span in spans if any(span.key in each for each in keys)), None)
        if found:
            yield found
        first = found.end if found else first + 1


def _names_as_written(table: Table, summary: list[Aligned]) -> dict[str, tuple[int, int]]:
    """Return the keys of the table's names, in other cases too where the text lacks its own."""
    text, keys = " ".join(each.sentence.text for each in summary), name_keys(table)
    for number in table.named:
        name = table.entities[number].name
        cases = (name.title(), name.capitalize(), name.lower(), name.upper())
        if len(name) > 1 and (name not in text or name.islower()):
            keys = {key_of(case): (number, 0) for case in cases if case in text} | keys
    return keys


def _pronoun(
    sentence: Sentence, mentions: list[Link], earlier: list[int], forms: dict[int, str]
) -> list[Link]:
    """Take an English "he" or "she" before any name for a name, as a table tells no gender."""
    end = mentions[0].span.first if mentions else None
    places = [n for n, token in enumerate(sentence.tokens[:end]) if token.lower() in ("he", "she")]
    if not (places and len(earlier) == 1 and base_language(sentence.language) == "en"):
        return []
    return [Link(Span(places[0], places[0] + 1, ""), Item(earlier[0]), forms[earlier[0]])]


def _places(span: Span, mentions: list[Link], earlier: list[int]) -> dict[int, str]:
    """Say where each entity that a value may belong to was named."""
    before = [link.item.entity for link in mentions if link.span < span]
    places = {} if before else {entity: f"earlier {at}" for at, entity in enumerate(earlier)}
    places |= {link.item.entity: "after" for link in mentions}
    return places | dict.fromkeys(before, "before") | dict.fromkeys(before[-1:], "nearest")


def _is_written_as_a_word(span: Span, sentence: Sentence) -> bool:
    written = sentence.written(span)
    return (written[0].lower() + written[1:] if span.first == 0 else written).islower()


def _values(
    summary: list[Aligned],
    table: Table,
    names: set[str],
    phrases: dict[str, list[Item]],
    known: set[str],
) -> Iterator[_Value]:
    """Link the summary's names, and yield its values with the cells that may hold them."""
    own, cells, earlier = _names_as_written(table, summary), cells_by_value(table), list[int]()
    for item, number in table.numbers.items():
        cells[number_key(-number)] += [item] if number < 0 else []
    few = table.named if len(table.named) <= FEW_ENTITIES else []
    anywhere = {n: "whole" for n, entity in enumerate(table.entities) if not entity.name}
    anywhere |= dict.fromkeys(few, "unnamed")
    forms = {n: NAME_FORMS[bool(table.entities[n].group)] for n in table.named}
    for aligned in summary:
        sentence = aligned.sentence
        named = list(sentence.matches(names, own))
        keys = {span: own[span.key] for span in named if span.key in own}
        mentions = [Link(span, Item(n), NAME_FORMS[form]) for span, (n, form) in keys.items()]
        mentions = sorted([*mentions, *_pronoun(sentence, mentions, earlier or few, forms)])
        forms |= {
            k.item.entity: k.form for k in mentions if not table.entities[k.item.entity].group
        }
        named += [link.span for link in mentions if link.span not in keys]
        aligned.links = list(mentions)
        aligned.unsupported = [span for span in named if span.key and span not in keys]
        texts = outside(_phrases_in(sentence, phrases, known), named)
        numbers = outside(sentence.numbers, named + texts)
        spans = sorted(texts + numbers + outside(sentence.figures, named + texts + numbers))
        shown = [token.lower()[:_STEM] for token in sentence.tokens] + [""] * 3
        for span in spans + named:
            shown[span.first : span.end] = ["@" if span in named else "#"] * (span.end - span.first)
        for span in spans:
            places = anywhere | _places(span, mentions, earlier)
            left, right = shown[span.first - 1], shown[span.end : span.end + 3]
            both = f"{left}|{right[0]}"
            context = f"<{left}", f">{right[0]}", both, f">>{right[:2]}", f"3{right}"
            holders = (phrases if span in texts else cells).get(span.key, ())
            at = {_NO_CELL: "none"} | {c: places[c.entity] for c in holders if c.entity in places}
            options = {c: (place, f"{place} {both}", *context) for c, place in at.items()}
            is_plain = span in texts and _is_written_as_a_word(span, sentence)
            shares = dict.fromkeys(options, 1 / len(options))
            yield _Value(aligned, table, span, both, is_plain, options, shares)
        entities = list(dict.fromkeys(link.item.entity for link in mentions))
        members = [number for number in entities if table.entities[number].group]
        earlier = members[:1] or (entities if few else entities[:1]) or earlier


def _settled(values: list[_Value], summaries: int) -> Iterator[_Value]:
    """Decide what is clear from all the values that stand between the same words.

    If they never change, they are wording, as in "the next 24 hours", and are left out. If the
    table always has them, that is no chance.
    """
    alike = defaultdict(list)
    for value in values:
        alike[value.neighbours].append(value)
    for own in alike.values():
        keys, held = {value.span.key for value in own}, sum(len(v.options) > 1 for v in own)
        is_common = len(own) >= max(_FEWEST_ALIKE, _SHARE_ALIKE * summaries)
        if is_common and len(keys) > 1 and held == len(own):
            for value in own:
                value.is_in_a_cell = True
        if not (is_common and len(keys) == 1 and 2 * held < len(own)):
            yield from own


def _em_step(values: list[_Value], chance_of: dict[str, float]) -> None:
    counts: dict[tuple[str, str], float] = defaultdict(float)
    for value in values:
        for item, share in value.shares.items():
            for feature in ("", *value.options[item]):
                counts[item.field, feature] += share
    for value in values:
        scores = {}
        for item, share in value.shares.items():
            # Its own share is left out, or a rare context would only confirm itself.
            total = max(counts[item.field, ""] - share, 0.01)
            scores[item] = total * (chance_of[value.span.key] if item == _NO_CELL else 1)
            scores[item] *= not (item == _NO_CELL and value.is_in_a_cell)
            for feature in value.options[item]:
                count = max(counts[item.field, feature] - share, 0)
                scores[item] *= (count + _SMOOTHING) / (total + _SMOOTHING * _CONTEXTS)
        value.shares = {item: score / sum(scores.values()) for item, score in scores.items()}


def _link(values: list[_Value]) -> None:
    """Give each value its likeliest cell, which in one sentence is used only once: "drew 1-1"."""
    taken: set[tuple[int, Item]] = set()
    chosen, unlinked = [], []
    for value in sorted(values, key=lambda value: -max(value.shares.values())):
        free = (item for item in value.shares if (id(value.aligned), item) not in taken)
        if (item := max(free, key=value.shares.__getitem__)) == _NO_CELL:
            unlinked.append(value)
        else:
            taken.add((id(value.aligned), item))
            chosen.append((value, item, _forms(value, item)))
    habits = Counter((item.field, form) for _, item, forms in chosen for form in forms)
    for value, item, forms in chosen:
        form = max(forms, key=lambda form: habits[item.field, form])
        value.aligned.links = sorted([*value.aligned.links, Link(value.span, item, form)])
    linked, failed = (
        Counter(v.span.key for v in own) for own in ((each[0] for each in chosen), unlinked)
    )
    for value in unlinked:
        is_a_word = value.may_be_a_word and failed[value.span.key] > linked[value.span.key]
        if not (is_a_word or value.aligned.sentence.is_vague(value.span)):
            value.aligned.unsupported.append(value.span)


def _forms(value: _Value, item: Item) -> list[str]:
    """Return the forms of the cell that the text may be using."""
    table, written = value.table, value.aligned.sentence.written(value.span)
    forms = spellings(table.value(item), table.language)
    opening = written[0].lower() + written[1:] if value.span.first == 0 else written
    exact = [form for form, text in forms.items() if text in (written, opening)]
    similar = [form for form, text in forms.items() if _phrase_key(text) == value.span.key]
    if exact or similar:
        return exact or similar
    if table.numbers[item] < 0 and not value.span.key.startswith("-"):
        return ["unsigned"]
    return ["", "bare"] if forms[""] == forms["bare"] else ["bare"]
