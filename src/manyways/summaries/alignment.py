"""Which cell each number or value in the training summaries comes from.

A value may stand in several cells, or in one by chance. Expectation maximisation learns from the
clear cases which words go with which field, and so decides the others.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from manyways.summaries.tables import Item, Table, number_in
from manyways.summaries.words import Sentence, Span, key_of, name_keys, outside

ROUNDS = 6
TRUTH_VALUES = frozenset({"yes", "no", "true", "false"})
_SMOOTHING, _CONTEXTS = 0.02, 500
_NO_CELL = Item(-1)


class Link(NamedTuple):
    """Tokens and the item that they state. `form` is which of an entity's names is used."""

    span: Span
    item: Item
    form: int = 0


@dataclass
class Aligned:
    """A sentence with its links, and the places of names and values that its table lacks."""

    sentence: Sentence
    links: list[Link]
    unsupported: list[int]


@dataclass
class _Value:
    """A value in a text. `options` are the cells that hold it, and where their entity is named."""

    aligned: Aligned
    span: Span
    context: tuple[str, ...]
    options: dict[Item, str]
    shares: dict[Item, float]


def cells_by_value(table: Table) -> dict[str, list[Item]]:
    cells = defaultdict(list)
    for number, entity in enumerate(table.entities):
        for field, value in entity.fields.items():
            if value.lower() not in TRUTH_VALUES and key_of(value):
                cells[key_of(value)].append(Item(number, field))
    return cells


def known_words(tables: Sequence[Table]) -> tuple[set[str], set[str]]:
    """The keys of all names, and of all values that are not numbers."""
    values = {key for table in tables for key in cells_by_value(table) if number_in(key) is None}
    return {key for table in tables for key in name_keys(table)}, values


def align(tables: Sequence[Table], language: str) -> list[list[Aligned]]:
    names, words = known_words(tables)
    summaries, values = [], list[_Value]()
    for table in tables:
        summaries.append([Aligned(Sentence(t, language), [], []) for t in table.summary(language)])
        values += _values(summaries[-1], table, names, words)
    uses = Counter(value.span.key for value in values)
    for _ in range(ROUNDS):
        _em_step(values, {key: count / len(values) for key, count in uses.items()})
    for value in values:
        item, aligned = max(value.shares, key=value.shares.__getitem__), value.aligned
        if item != _NO_CELL:
            aligned.links = sorted([*aligned.links, Link(value.span, item)])
        elif not aligned.sentence.is_vague(value.span):
            aligned.unsupported.append(value.span.first)
    return summaries


def _values(
    summary: list[Aligned], table: Table, names: set[str], words: set[str]
) -> Iterator[_Value]:
    own, cells, earlier = name_keys(table), cells_by_value(table), -1
    for aligned in summary:
        sentence = aligned.sentence
        named = list(sentence.matches(names))
        mentions = [Link(s, Item(own[s.key][0]), own[s.key][1]) for s in named if s.key in own]
        aligned.links, aligned.unsupported = (
            list(mentions),
            [s.first for s in named if s.key not in own],
        )
        texts = outside(sentence.matches(words), named)
        spans = sorted(outside(sentence.numbers, named + texts) + texts)
        shown = [token.lower() for token in sentence.tokens] + [""] * 3
        for span in spans + named:
            shown[span.first : span.end] = ["@" if span in named else "#"] * (span.end - span.first)
        for span in spans:
            before = [link.item.entity for link in mentions if link.span < span]
            places = {n: "whole" for n, entity in enumerate(table.entities) if not entity.name}
            places |= {earlier: "earlier"} if not before else {}
            places |= {link.item.entity: "after" for link in mentions}
            places |= dict.fromkeys(before, "before") | dict.fromkeys(before[-1:], "nearest")
            options = {c: places[c.entity] for c in cells.get(span.key, ()) if c.entity in places}
            left, right = shown[span.first - 1], shown[span.end : span.end + 3]
            both = f"{left}|{right[0]}"
            context = f"<{left}", f">{right[0]}", both, f">>{right[:2]}", f"3{right}"
            shares = dict.fromkeys([_NO_CELL, *options], 1 / (len(options) + 1))
            yield _Value(aligned, span, context, options, shares)
        members = [link.item.entity for link in mentions if table.entities[link.item.entity].group]
        earlier = members[0] if members else mentions[0].item.entity if mentions else earlier


def _em_step(values: list[_Value], chance_of: dict[str, float]) -> None:
    counts: dict[tuple[str, str], float] = defaultdict(float)
    for value in values:
        for item, share in value.shares.items():
            for feature in ("", value.options.get(item, "none"), *value.context):
                counts[item.field, feature] += share
    for value in values:
        scores = {}
        for item, share in value.shares.items():
            # Its own share is left out, or a rare context would only confirm itself.
            total = max(counts[item.field, ""] - share, 0.01)
            scores[item] = total * (chance_of[value.span.key] if item == _NO_CELL else 1)
            for feature in (value.options.get(item, "none"), *value.context):
                count = max(counts[item.field, feature] - share, 0)
                scores[item] *= (count + _SMOOTHING) / (total + _SMOOTHING * _CONTEXTS)
        value.shares = {item: score / sum(scores.values()) for item, score in scores.items()}
