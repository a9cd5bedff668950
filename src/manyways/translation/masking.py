"""One sentence as the model is shown it, and the model's answers made whole again."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import regex

from manyways.text import capitals, verbatim
from manyways.text.brackets import brackets, inside_of, misfits, paired
from manyways.text.layout import SLOT
from manyways.text.sentences import first_words, is_heading, joins_a_word, without_full_stop
from manyways.text.spans import PLACEHOLDERS, Code, joined, with_codes
from manyways.text.typography import PLAIN, clean
from manyways.text.verbatim import Item, Verbatim
from manyways.translation import warnings
from manyways.translation.drafts import Draft, Sentence, tokens_of
from manyways.translation.glossary import Term, has_terms
from manyways.translation.model import Model
from manyways.translation.runtime import Hypothesis
from manyways.translation.slots import Slot, aligned_by_attention, with_slots_filled
from manyways.translation.spacing import Token

_PLACEHOLDER = regex.compile(f"[{PLACEHOLDERS}]")
_FIELD_OR_TAG = re.compile(r"[%{<]|\$\D|\[X")


class _Output(NamedTuple):
    """A hypothesis as text, with placeholders, and what is wrong with it."""

    text: str
    hypothesis: Hypothesis
    is_cut: bool
    missing: list[Item]
    invented: list[Item]
    loses_placeholders: bool
    loses_brackets: bool

    @property
    def faults(self) -> tuple[int, ...]:
        return self.loses_placeholders, len(self.missing + self.invented), self.loses_brackets


class MaskedSentence:
    """A sentence with placeholders for its fields, and for what the model cannot spell.

    If `forced`, its terms, numbers, symbols and unknown names become placeholders too. A model that
    was not taught placeholders gets names that any model tends to copy.
    """

    def __init__(
        self, sentence: Sentence, model: Model, terms: Sequence[Term] = (), forced: bool = False
    ) -> None:
        self.sentence, self.model, self.terms, self.forced = sentence, model, terms, forced
        self.in_capitals = capitals.is_in_capitals(sentence.text)
        items = self._items()
        copied = [(item.start, item.end) for item in items] if forced else []
        self.verbatim = Verbatim(sentence.text, items, model.profile)
        self._mask(copied)
        doubtful = sentence.text if model.may_misspell(self.text, self.pieces) else ""
        if strange := {place for place, each in enumerate(doubtful) if not model.can_spell(each)}:
            copied += [(a, b) for *_, a, b in items if not strange.isdisjoint(range(a - 1, b + 1))]
            self._mask(copied + [(place, place + 1) for place in strange])
        taken = [(slot.first, slot.end) for slot in self.slots]
        self.verbatim.items = self._outside(items, taken)

    @property
    def needs_no_digits(self) -> bool:
        """Whether any digit that the model wrote would be made up."""
        spells = "0" in self.model.profile.target.spells_with
        return not (spells or any(map(str.isdecimal, self.text)))

    def _items(self) -> list[Item]:
        """What must come through, outside the terms."""
        text, model = self.sentence.text, self.model
        items = verbatim.signs(text, model.profile.source)
        unknown = model.unknown_words(text)
        items += verbatim.names(text, unknown, model.profile, model.nouns_have_capitals)
        return self._outside(items, [self._tokens_at(start, end) for start, end, _ in self.terms])

    def _tokens_at(self, start: int, end: int) -> tuple[int, int]:
        spans = self.sentence.spans
        return bisect_right(spans, start, key=lambda span: span[1]), bisect_left(spans, (end, 0))

    def _outside(self, items: list[Item], stretches: list[tuple[int, int]]) -> list[Item]:
        if not stretches:
            return items
        taken = {number for stretch in stretches for number in range(*stretch)}
        return [item for item in items if taken.isdisjoint(range(*self._tokens_at(*item[2:])))]

    def _mask(self, copied: list[tuple[int, int]]) -> None:
        model, text, source = self.model, self.sentence.text, self.model.profile.source
        has_slots = self.sentence.fields or copied or (self.forced and self.terms)
        self.slots = self._slots(copied) if has_slots else []
        for slot in reversed(self.slots):
            spans = self.sentence.spans
            before, after = text[: spans[slot.first][0]], text[spans[slot.end - 1][1] :]
            gaps = [" " * joins_a_word(letter) for letter in (before[-1:], after[:1])]
            text = before + slot.placeholder.join(gaps) + after
        if capitals.has_capitals_to_lower(text):
            text = capitals.in_normal_case(text, model.source_language, model.encode_words)
        self.masked = text = model.with_known_dashes(source.normalise(text))
        self.brackets = brackets(text, "'" not in source.spells_with)
        start, end = inside_of(text, self.brackets)
        self.text = self.core = text[start:end]
        self.inner_brackets = [mark for mark in self.brackets if start <= mark.start < end]
        self.stand_ins: dict[str, str] = {}
        if self.slots and not model.knows_placeholders:
            letter = next((c for c in "XZQW" if not regex.search(rf"(?i){c} ?\d", text)), "Y")
            self.stand_ins = {each: f"{letter}{n}" for n, each in enumerate(PLACEHOLDERS, 1)}
            self.text = self.core.translate(str.maketrans(self.stand_ins))
        shown = capitals.with_first_word_lowered(self.text, model.knows_only_in_lower_case)
        self.pieces, self.was_lowered = model.source.encode([shown])[0], shown != self.text
        self.most_words = model.most_words(self.text)

    def _slots(self, copied: list[tuple[int, int]]) -> list[Slot]:
        text, spans = self.sentence.text, self.sentence.spans
        places = [number for number, (start, _) in enumerate(spans) if text[start] == SLOT]
        found = [(n, n + 1, code) for n, code in zip(places, self.sentence.fields, strict=True)]
        for start, end, term in self.terms if self.forced else ():
            found.append(
                (*self._tokens_at(start, end), Code("word", term, name="term", is_text=True))
            )
        taken = {number for first, end, _ in found for number in range(first, end)}
        runs: list[list[int]] = []
        for number in sorted(
            {n for each in copied for n in range(*self._tokens_at(*each))} - taken
        ):
            # Neighbours share a placeholder, and so do the two ends of 10-12.
            gap = text[spans[runs[-1][1] - 1][1] : spans[number][0]] if runs else None
            if gap in ("", " ", "-", "–", "/") and number - 1 not in taken:
                runs[-1][1] = number + 1
            else:
                runs.append([number, number + 1])
        for first, end in runs:
            copy = PLAIN.normalise(self.verbatim.copy(spans[first][0], spans[end - 1][1]))
            copy = self.model.profile.target.typography.restore(copy)
            found.append((first, end, Code("word", copy, name="copy", is_text=True)))
        return [
            Slot(first, end, code, PLACEHOLDERS[number % len(PLACEHOLDERS)])
            for number, (first, end, code) in enumerate(sorted(found, key=lambda each: each[0]))
        ]

    def drafts(self, hypotheses: list[Hypothesis]) -> Iterator[Draft]:
        """First the hypotheses that have all that they must, and then those that can be mended.

        There may be none, unless the sentence is `forced`.
        """
        drafts = map(self._draft, self._sound_outputs(hypotheses))
        return (each for each in drafts if self.forced or has_terms(each.text, self.terms))

    def _sound_outputs(self, hypotheses: list[Hypothesis]) -> Iterator[_Output]:
        faulty = []
        for output in map(self._output, hypotheses):
            if any(output.faults):
                faulty.append(output)
            else:
                yield output
        for output in sorted(faulty, key=lambda output: output.faults):
            if self.forced or not (output.missing or output.invented):
                yield output
            elif mended := self.verbatim.mended(output.text, output.missing, output.invented):
                yield output._replace(text=mended, missing=[], invented=[])

    def _output(self, hypothesis: Hypothesis) -> _Output:
        model = self.model
        text = model.target.decode(hypothesis.pieces)
        for placeholder, stand_in in self.stand_ins.items():
            text = regex.sub(
                rf"(?i)(?<![a-z]){stand_in[0]} ?{stand_in[1]}(?!\d)", placeholder, text
            )
        if not (self.slots or text.isascii()):
            text = _PLACEHOLDER.sub("", text)
        # A field or tag that the model made up would break a program or a page.
        kept = (
            part
            for part in (with_codes(text) if _FIELD_OR_TAG.search(text) else [text])
            if isinstance(part, str)
            or not _FIELD_OR_TAG.match(part.content)
            or part.content in self.text
        )
        whole = clean(joined(list(kept)))
        text = first_words(whole, self.most_words)
        is_cut = text != whole or len(hypothesis.pieces) >= model.most_pieces(self.pieces)
        wanted = [slot.placeholder for slot in self.slots]
        written = brackets(text, "'" not in model.profile.target.spells_with)
        return _Output(
            text,
            hypothesis if text == whole else hypothesis._replace(attention=None),
            is_cut,
            *self.verbatim.faults(text),
            bool(wanted) and Counter(_PLACEHOLDER.findall(text)) != Counter(wanted),
            bool(written or self.inner_brackets) and bool(misfits(self.inner_brackets, written)),
        )

    def _draft(self, output: _Output) -> Draft:
        sentence, text, confidence = self.sentence, output.text, output.hypothesis.confidence
        notes = [warnings.CUT] if output.is_cut else []
        for item in reversed(output.invented):
            notes.append(warnings.invented(text[item.start : item.end]))
            text = clean(text[: item.start] + text[item.end :])
        if not (self.forced and self.terms):
            # A model with nothing to say must not lose a sentence. Required terms are something.
            if not text:
                return replace(sentence.unchanged(0.0), warnings=(warnings.EMPTY,))
            if text == self.core:  # A copy keeps the capitals and the marks that it came with.
                return sentence.unchanged(confidence)
        text = self._finished(text, output.loses_brackets)
        if not (self.slots or sentence.has_marks):
            return Draft([Token(text, False)], None, confidence, warnings=tuple(notes))
        tokens = tokens_of(text)
        source = [sentence.text[start:end] for start, end in sentence.spans]
        for first, end, _, placeholder in self.slots:
            source[first:end] = [placeholder] + [""] * (end - first - 1)
        aligned = np.zeros((len(tokens), len(source)))
        if sentence.has_marks or output.loses_placeholders:
            aligned = aligned_by_attention(
                self.model, source, self.pieces, tokens, output.hypothesis, self.stand_ins
            )
        tokens, aligned, lost = with_slots_filled(sentence, self.slots, tokens, aligned)
        notes += map(warnings.lost, lost)
        return Draft(
            tokens, aligned if sentence.has_marks else None, confidence, False, tuple(notes)
        )

    def _finished(self, text: str, loses_brackets: bool) -> str:
        """Give the text the source's brackets and capitals, and the targets' typography."""
        target = self.model.profile.target
        if loses_brackets or self.core != self.masked or len(self.brackets) % 2:
            shown = target.typography.shown
            quotes = {True: shown.get("opening_quote", '"'), False: shown.get("closing_quote", '"')}
            written = brackets(text, "'" not in target.spells_with)
            text = paired(self.masked, self.brackets, text, written, quotes)
        if is_heading(self.masked):
            text = without_full_stop(text, target.abbreviations)
        if self.in_capitals:
            text = capitals.in_capitals(text, self.model.target_language)
        elif self.was_lowered:
            text = capitals.in_capitals(text[:1], self.model.target_language) + text[1:]
        return target.typography.restore(text)
