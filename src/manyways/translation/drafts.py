"""One sentence as the model is shown it, and the model's answer made whole again."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import starmap
from typing import NamedTuple

import numpy as np
import regex

from manyways.models.folder import ModelFolder
from manyways.models.text_profile import profile_of
from manyways.text import capitals
from manyways.text.languages import base_language
from manyways.text.layout import SLOT
from manyways.text.sentences import count_words, first_words, token_spans
from manyways.text.spans import PLACEHOLDERS, Code, joined, with_codes
from manyways.text.typography import clean
from manyways.translation.alignment import alignment, by_row, cut_scores, overlaps
from manyways.translation.glossary import Term
from manyways.translation.runtime import Hypothesis
from manyways.translation.spacing import Token, spaced_around_fields
from manyways.translation.warnings import TranslationWarning

# An output may be this many times its expected length, plus a little for very short sentences.
LENGTH_FACTOR = 2
SPARE_PIECES = 10
SPARE_WORDS = 3
_PLACEHOLDER = regex.compile(f"[{PLACEHOLDERS}]")


@dataclass(frozen=True)
class Draft:
    """`alignment` is `[tokens, source tokens]`. A sentence without marks counts as one token."""

    tokens: list[Token]
    alignment: np.ndarray | None
    confidence: float
    is_remembered: bool = False
    warnings: tuple[TranslationWarning, ...] = ()

    @property
    def text(self) -> str:
        """A document's own codes have no text."""
        parts = (part for token in self.tokens for part in token.parts())
        return joined([part for part in parts if isinstance(part, str) or part.is_text])

    def is_copy_of(self, sentence: "Sentence") -> bool:
        parts = [part for token in self.tokens for part in token.parts()]
        text = "".join(part if isinstance(part, str) else SLOT for part in parts)
        return text == sentence.text and sentence.fields == [
            part for part in parts if isinstance(part, Code)
        ]


@dataclass(frozen=True)
class Sentence:
    """`fields` are the codes at its slots. One that `has_marks` inside needs an alignment."""

    text: str
    start: int
    fields: list[Code]
    has_marks: bool

    @cached_property
    def spans(self) -> list[tuple[int, int]]:
        return token_spans(self.text)

    def unchanged(self, confidence: float) -> Draft:
        fields = iter(self.fields)
        tokens = [
            Token(next(fields) if token.content == SLOT else token.content, token.spaced)
            for token in _tokens(self.text)
        ]
        return Draft(tokens, np.eye(len(tokens)) if self.has_marks else None, confidence)


def _tokens(text: str) -> list[Token]:
    return [
        Token(text[start:end], text[start - 1 : start] == " ") for start, end in token_spans(text)
    ]


class Model:
    """What drafting needs to know of a model, worked out once."""

    def __init__(self, folder: ModelFolder) -> None:
        manifest = folder.manifest
        self.source, self.target = folder.vocabularies.source, folder.vocabularies.target
        self.profile = profile_of(folder)
        self.source_language = base_language(manifest.source_language)
        self.target_language = base_language(manifest.target_language)
        self.lengths, self.prompt_pieces = manifest.lengths, len(self.source.opening)
        self.knows_placeholders = (
            folder.vocabularies.have_placeholders and manifest.decoding.placeholders
        )

    def most_pieces(self, source: list[int]) -> int:
        return math.ceil(LENGTH_FACTOR * self.lengths.pieces_ratio * len(source)) + SPARE_PIECES

    def most_words(self, source: str) -> int:
        words = LENGTH_FACTOR * self.lengths.words_ratio * count_words(source)
        return math.ceil(words) + SPARE_WORDS


class _Slot(NamedTuple):
    first: int
    end: int
    code: Code
    placeholder: str


class MaskedSentence:
    """Fields and required terms become placeholders, or names that any model tends to copy."""

    def __init__(self, sentence: Sentence, model: Model, terms: list[Term]) -> None:
        self.sentence, self.model = sentence, model
        self.in_capitals = capitals.is_in_capitals(sentence.text)
        self.slots = self._slots(terms) if sentence.fields or terms else []
        self.stand_ins: dict[str, str] = {}
        text = sentence.text
        for slot in reversed(self.slots):
            start, end = sentence.spans[slot.first][0], sentence.spans[slot.end - 1][1]
            text = text[:start] + slot.placeholder + text[end:]
        if capitals.has_capitals_to_lower(text):
            text = capitals.in_normal_case(
                text, model.source_language, model.source.with_prefix().encode
            )
        self.masked = text
        if self.slots and not model.knows_placeholders:
            letter = next((c for c in "XZQW" if not regex.search(rf"(?i){c} ?\d", text)), "Y")
            self.stand_ins = {each: f"{letter}{n}" for n, each in enumerate(PLACEHOLDERS, 1)}
        self.text = text.translate(str.maketrans(self.stand_ins)) if self.stand_ins else text
        self.pieces = model.source.encode([self.text])[0]

    def _slots(self, terms: list[Term]) -> list[_Slot]:
        text, spans = self.sentence.text, self.sentence.spans
        places = [number for number, (start, _) in enumerate(spans) if text[start] == SLOT]
        found = [(n, n + 1, code) for n, code in zip(places, self.sentence.fields, strict=True)]
        found += [(a, b, Code("word", term, name="term", is_text=True)) for a, b, term in terms]
        return [
            _Slot(first, end, code, PLACEHOLDERS[number % len(PLACEHOLDERS)])
            for number, (first, end, code) in enumerate(sorted(found, key=lambda each: each[0]))
        ]

    def drafts(self, hypotheses: list[Hypothesis]) -> Iterator[Draft]:
        """In their order, but first those that carried every placeholder by themselves."""
        outputs = [(self._output(hypothesis), hypothesis) for hypothesis in hypotheses]
        if self.slots:
            wanted = Counter(slot.placeholder for slot in self.slots)
            outputs.sort(key=lambda each: Counter(_PLACEHOLDER.findall(each[0])) != wanted)
        return starmap(self._draft, outputs)

    def _output(self, hypothesis: Hypothesis) -> str:
        text = clean(self.model.target.decode(hypothesis.pieces))
        for placeholder, stand_in in self.stand_ins.items():
            text = regex.sub(
                rf"(?i)(?<![a-z]){stand_in[0]} ?{stand_in[1]}(?!\d)", placeholder, text
            )
        if not self.slots:
            text = _PLACEHOLDER.sub("", text)
        # A field or tag that the model made up would break a program or a page.
        kept = (
            part
            for part in with_codes(text)
            if isinstance(part, str) or part.content[0] in self.text or part.content[0] not in "%{<"
        )
        text = clean(joined(list(kept)))
        return capitals.in_capitals(text, self.model.target_language) if self.in_capitals else text

    def _draft(self, output: str, hypothesis: Hypothesis) -> Draft:
        text = first_words(output, self.model.most_words(self.text))
        # A model with nothing to say must not lose a sentence. Required terms are something.
        has_no_terms = len(self.slots) == len(self.sentence.fields)
        if not text and has_no_terms:
            warning = TranslationWarning("untranslated", "The model wrote nothing for this.")
            return replace(self.sentence.unchanged(0.0), warnings=(warning,))
        if output == self.masked and has_no_terms:  # A copy keeps the capitals that it came with.
            return self.sentence.unchanged(hypothesis.confidence)
        if not (self.slots or self.sentence.has_marks):
            return Draft([Token(text, False)], None, hypothesis.confidence)
        tokens = _tokens(output)
        aligned = self._alignment([str(token.content) for token in tokens], hypothesis)
        kept = len(token_spans(text))
        tokens, aligned = self._with_fields(tokens[:kept], aligned[:kept])
        return Draft(tokens, aligned if self.sentence.has_marks else None, hypothesis.confidence)

    def _alignment(self, target: list[str], hypothesis: Hypothesis) -> np.ndarray:
        model = self.model
        source = [self.sentence.text[start:end] for start, end in self.sentence.spans]
        for first, end, _, placeholder in self.slots:
            source[first:end] = [placeholder] + [""] * (end - first - 1)
        read, attention = self.pieces[model.prompt_pieces : -1], None
        if hypothesis.attention is not None and target and read:

            def overlap(pieces: list[int], spellings: list[bytes], tokens: list[str]) -> np.ndarray:
                return overlaps(
                    [len(spellings[piece].replace(b" ", b"")) for piece in pieces],
                    [len(self.stand_ins.get(token, token).encode()) for token in tokens],
                )

            attention = (
                overlap(hypothesis.pieces, model.target.spellings, target).T
                @ hypothesis.attention[:, model.prompt_pieces :][:, : len(read)]
                @ by_row(overlap(read, model.source.spellings, source))
            )
        return alignment(source, target, attention) if target else np.zeros((0, len(source)))

    def _with_fields(
        self, written: list[Token], aligned: np.ndarray
    ) -> tuple[list[Token], np.ndarray]:
        """Each slot exactly once: in the model's place for it, or else where the alignment says."""
        waiting, tokens, rows, spaced = list(self.slots), [], [], False

        def row_of(slot: _Slot) -> np.ndarray:
            row = np.zeros(aligned.shape[1])
            row[slot.first : slot.end] = 1 / (slot.end - slot.first)
            return row

        for token, row in zip(written, aligned, strict=True):
            slot = next((slot for slot in waiting if slot.placeholder == token.content), None)
            if slot:
                waiting.remove(slot)
            elif str(token.content) in PLACEHOLDERS:
                spaced = spaced or token.spaced
                continue
            tokens.append(Token(slot.code if slot else token.content, token.spaced or spaced))
            rows.append(row_of(slot) if slot else row)
            spaced = False
        for slot in waiting:
            cut = int(cut_scores(np.array([row[: slot.first].sum() for row in rows])).argmax())
            tokens.insert(cut, Token(slot.code, True))
            rows.insert(cut, row_of(slot))
        text, spans = self.sentence.text, self.sentence.spans
        surroundings = {
            slot.code: (text[: spans[slot.first][0]], text[spans[slot.end - 1][1] :])
            for slot in self.slots
        }
        return spaced_around_fields(tokens, surroundings), np.array(rows)
