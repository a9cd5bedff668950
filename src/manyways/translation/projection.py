"""Putting tags and other marks back into a translation, at the words that they belong to.

The model never sees them, so they cost it nothing. Pairs keep their nesting, and marks under one
pair keep their order.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np

from manyways.text.layout import Layout, Mark, merged, ungrouped
from manyways.text.sentences import takes_no_space
from manyways.text.spans import Segment
from manyways.text.token_alignment import cut_scores
from manyways.translation.drafts import Draft, Sentence
from manyways.translation.spacing import Token, spaced_marks

Range = tuple[int, int]
# Each outweighs what the alignment can say.
_STRONGLY, _NEVER = 1e3, 1e9


def assemble(layout: Layout, sentences: Sequence[Sentence], drafts: Sequence[Draft]) -> Segment:
    tokens: list[Token] = []
    for sentence, draft in zip(sentences, drafts, strict=True):
        last = tokens[-1].content if tokens else ""
        spaced = bool(tokens) and not (isinstance(last, str) and takes_no_space(last[-1:]))
        around = layout.text[max(sentence.start - 1, 0) : sentence.start + 1]
        # As in code, where a full stop is followed by a bracket.
        if around.isascii() and around.startswith(".") and not around[1:].isalpha():
            spaced = False
        tokens += [Token(draft.tokens[0].content, spaced), *draft.tokens[1:]]
    in_turn = iter([code for code in layout.fields if code.in_turn])
    tokens = [
        Token(next(in_turn), token.spaced) if getattr(token.content, "in_turn", False) else token
        for token in tokens
    ]
    marks_at = defaultdict(list)
    if layout.marks:
        for cut, mark, role in _Projection(layout, sentences, drafts, tokens).placed():
            marks_at[cut].append((mark, role))
    parts: Segment = [layout.leading_space]
    for cut, token in enumerate([*tokens, None]):
        if cut in marks_at:
            parts += spaced_marks(marks_at[cut], token, first=cut == 0)
        elif token:
            parts += token.parts()
    parts.append(layout.trailing_space)
    return merged([each for part in parts for each in ungrouped(part)])


class _Projection:
    """Maps marks from `places` in the source to cuts in the target. Both count tokens."""

    def __init__(
        self,
        layout: Layout,
        sentences: Sequence[Sentence],
        drafts: Sequence[Draft],
        tokens: list[Token],
    ) -> None:
        self.layout, self.drafts = layout, drafts
        self.spaced = np.array([token.spaced for token in tokens] + [True])
        by_sentence = [
            [
                (sentence.start + start, sentence.start + end)
                for start, end in (
                    sentence.spans if sentence.has_marks else [(0, len(sentence.text))]
                )
            ]
            for sentence in sentences
        ]
        self.source_starts = [0, *accumulate(map(len, by_sentence))]
        self.target_starts = [0, *accumulate(len(draft.tokens) for draft in drafts)]
        starts, ends = zip(*(span for spans in by_sentence for span in spans), strict=True)
        self.places, place = {}, 0
        for mark in layout.marks:
            # A tag inside a word takes in the whole word.
            if mark.code.kind == "close" or mark.space_after:
                place = max(place, bisect_left(starts, mark.offset))
            else:
                place = max(place, bisect_right(ends, mark.offset))
            self.places[id(mark)] = place

    def placed(self) -> Iterator[tuple[int, Mark, str]]:
        whole = (0, self.source_starts[-1]), (0, self.target_starts[-1])
        return self._placed(self.layout.outermost, *whole)

    def _source_range(self, mark: Mark) -> Range:
        return self.places[id(mark)], self.places[id(mark.closer or mark)]

    def _placed(
        self, marks: list[Mark], source: Range, target: Range
    ) -> Iterator[tuple[int, Mark, str]]:
        sources = [self._source_range(mark) for mark in marks]
        low, high = target
        taken, inside = np.zeros(high - low, bool), np.zeros(high - low + 1, bool)
        targets: dict[int, Range] = {}
        # Short ones choose first, so that a long one leaves them their words.
        for number in sorted(range(len(marks)), key=lambda n: sources[n][1] - sources[n][0]):
            if sources[number][0] == sources[number][1] or low == high:
                continue
            found = (
                target if sources[number] == source else self._stretch(sources[number], low, taken)
            )
            if found:
                targets[number] = found
                taken[found[0] - low : found[1] - low] = True
                inside[found[0] - low + 1 : found[1] - low] = True
        earlier = source[0], low
        for number in (number for number in range(len(marks)) if number not in targets):
            place = sources[number][0]
            if place == source[1]:
                earlier = place, high
            elif place > earlier[0]:
                earlier = (
                    place,
                    self._insertion_point(marks[number], place, earlier[1], low, inside),
                )
            targets[number] = earlier[1], earlier[1]
        for number in sorted(targets, key=lambda number: (targets[number], number)):
            mark, (start, end) = marks[number], targets[number]
            yield start, mark, "open" if mark.closer and start < end else "alone"
            if mark.closer:
                yield from self._placed(mark.children, sources[number], targets[number])
                yield end, mark.closer, "close" if start < end else "alone"

    def _shares(self, source: Range) -> tuple[int, np.ndarray]:
        """The first token of the sentences that a range touches, and how much each owes to it."""
        first = bisect_right(self.source_starts, source[0]) - 1
        shares = []
        for number in range(first, bisect_left(self.source_starts, source[1])):
            draft, offset = self.drafts[number], self.source_starts[number]
            aligned = (
                np.ones((len(draft.tokens), 1)) if draft.alignment is None else draft.alignment
            )
            shares.append(aligned[:, max(source[0] - offset, 0) : source[1] - offset].sum(1))
        if len(shares) > 1:  # What spans sentences must not let go of the place where they meet.
            shares[0][-1] += _STRONGLY
            shares[-1][0] += _STRONGLY
        return self.target_starts[first], np.concatenate(shares)

    def _stretch(self, source: Range, low: int, taken: np.ndarray) -> Range | None:
        """The free stretch of tokens that owes most to a range."""
        first, shares = self._shares(source)
        start, end = max(first, low), min(first + len(shares), low + len(taken))
        if start >= end or taken[start - low : end - low].all():
            return None
        shares, barred = shares[start - first : end - first], taken[start - low : end - low]
        gains = shares - min(shares[~barred].max(), 1) / 2 + 1e-6
        totals = np.concatenate([[0], np.cumsum(np.where(barred, -_NEVER, gains))])
        stop = 1 + int((totals[1:] - np.minimum.accumulate(totals[:-1])).argmax())
        return start + int(totals[:stop].argmin()), start + stop

    def _insertion_point(
        self, mark: Mark, place: int, earliest: int, low: int, inside: np.ndarray
    ) -> int:
        """Where a lone mark goes: outside its siblings, and with words on both sides if it can."""
        number, high = bisect_right(self.source_starts, place) - 1, low + len(inside) - 1
        first, scores = self.target_starts[number], np.zeros(1)
        if place > self.source_starts[number]:
            scores = cut_scores(self._shares((self.source_starts[number], place))[1])
            wants_space = self.layout.text[mark.offset : mark.offset + 1] == " "
            scores -= (self.spaced[first : first + len(scores)] != wants_space) * (1 + wants_space)
            scores[[0, -1]] -= _STRONGLY * (mark.code.gap != "none" and not mark.code.is_text)
        cuts = np.arange(first, first + len(scores))
        allowed = (cuts >= earliest) & (cuts <= high)
        allowed[allowed] = ~inside[cuts[allowed] - low]
        if allowed.any():
            return int(cuts[(scores - _NEVER * ~allowed - _STRONGLY * (cuts == earliest)).argmax()])
        cut = min(max(first, earliest), high)
        return cut + int(inside[cut - low :].argmin())
