"""Comparing a learner's answer with the accepted ones."""

import math
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any, Literal, NamedTuple

import regex
from rapidfuzz import process
from rapidfuzz.distance import OSA, Indel

from manyways.answers.dictionary import without_accents
from manyways.answers.spelling import Spelling
from manyways.answers.tokens import is_question
from manyways.text.languages import base_language
from manyways.text.sentences import UNSPACED
from manyways.text.typography import Typography, clean

SLIPS = ("accent", "typo", "spacing")
# An answer may have one slip that is not an accent for so many words.
_WORDS_FOR_A_SLIP = 5
_NEAREST_COMPARED = 8
# Letters that have two code points, of which a keyboard gives either.
_TYPOGRAPHY = Typography(
    {"yeh": "ی", "kaf": "ک", "schwa": "ə", "open_e": "ɛ", "s_comma": "ș", "t_comma": "ț"}
    | {"capital_s_comma": "Ș", "capital_t_comma": "Ț"}
)
_QUOTED = regex.compile(r"(?<!\w)['‘](.{1,300}?)['’](?!\w)")
# Other punctuation is ignored. That of a number is not, nor is an apostrophe.
_WORD = regex.compile(
    rf"""(?:(?<![\w.,])[-−]?[.,]?)?\d+(?:[.,:/]\d+)*
    |(?!\p{{P}})[{UNSPACED}]\p{{M}}*
    |'?(?:(?![{UNSPACED}])[\p{{L}}\p{{M}}])+'?
    |[\p{{S}}%‰&\#@]""",
    regex.VERBOSE,
)
# Arabic and Hebrew are usually written without these.
_VOWEL_POINTS = regex.compile("[\u064b-\u0652\u0670\u0640\u05b0-\u05bd\u05c1\u05c2\u05c7]")

Verdict = Literal["right", "slip", "wrong"]


class Difference(NamedTuple):
    """Where an answer departs from the nearest accepted one. Either text may be empty."""

    kind: str
    typed: str
    expected: str


@dataclass(frozen=True)
class Grade:
    """A learner's answer, with the `nearest` accepted one and how they differ."""

    answer: str
    verdict: Verdict
    nearest: str
    differences: tuple[Difference, ...] = ()

    def as_dict(self) -> dict[str, Any]:
        return vars(self) | {"differences": [each._asdict() for each in self.differences]}


class Wording:
    """A sentence, with its words as they are written and as they are compared."""

    def __init__(self, text: str, language: str | None) -> None:
        self.text = text
        plain = _TYPOGRAPHY.normalise(_QUOTED.sub(r'"\1"', clean(text)))
        self.written = _WORD.findall(unicodedata.normalize("NFKC", plain))
        dotless = "ı" if language and base_language(language) in ("tr", "az") else "i"
        cases = {ord("I"): dotless, ord("İ"): "i", ord("−"): "-"}
        self.words = [word.translate(cases).lower() for word in self.written]

    @cached_property
    def letters(self) -> str:
        return without_accents(" ".join(self.words))

    def says(self, typed: "Wording") -> bool:
        """Whether a learner's answer is this one, but for case, punctuation and vowel points."""
        if not (self.words or typed.words):
            return self.text == typed.text
        return len(self.words) == len(typed.words) and all(map(_is_same, typed.words, self.words))


def _is_same(typed: str, meant: str) -> bool:
    return typed == meant or (
        not typed.isascii()
        and (_VOWEL_POINTS.sub("", meant) == typed or _VOWEL_POINTS.sub("", typed) == meant)
    )


def grade(
    typed: Wording, accepted: Sequence[Wording], rejected: Sequence[Wording], spelling: Spelling
) -> Grade:
    """Grade an answer. Of accepted ones that are equally near, the first counts."""
    same = [each for each in accepted if each.says(typed)]
    texts = [each.letters for each in accepted]
    near = process.extract(typed.letters, texts, scorer=OSA.distance, limit=_NEAREST_COMPARED)
    same.sort(key=lambda each: each.text != typed.text)
    grades = [
        _compared(typed, each, spelling) for each in same or (accepted[n] for _, _, n in near)
    ]
    best = min(grades, key=lambda each: (each.verdict == "wrong", _slips(each)))
    # A slip may as well be one of an answer that the author has ruled out.
    is_rejected = any(each.text == typed.text for each in rejected) or (
        best.verdict == "slip"
        and any(_compared(typed, each, spelling).verdict != "wrong" for each in rejected)
    )
    return Grade(best.answer, "wrong", best.nearest, best.differences) if is_rejected else best


def _slips(grade: Grade) -> int:
    return 0 if grade.verdict == "wrong" else len(grade.differences)


def _compared(typed: Wording, meant: Wording, spelling: Spelling) -> Grade:
    is_same = meant.says(typed)
    differences = [] if is_same else list(_differences(typed, meant, spelling))
    # A missing end mark is haste, but in many languages a question mark alone makes a question.
    if is_question(typed.text) and meant.text[-1:] in tuple(".。।۔"):
        differences.append(Difference("question", typed.text[-1], meant.text[-1]))
    kinds = [each.kind for each in differences]
    most = math.ceil(len(meant.words) / _WORDS_FOR_A_SLIP)
    is_slip = kinds and set(kinds) <= set(SLIPS) and len(kinds) - kinds.count("accent") <= most
    verdict: Verdict = "slip" if is_slip else "right" if is_same and not kinds else "wrong"
    return Grade(typed.text, verdict, meant.text, tuple(differences))


def _differences(typed: Wording, meant: Wording, spelling: Spelling) -> Iterator[Difference]:
    opcodes = Indel.opcodes(typed.words, meant.words)
    for is_equal, group in groupby(opcodes, lambda each: each.tag == "equal"):
        if is_equal:
            continue
        steps = list(group)
        own = slice(steps[0].src_start, steps[-1].src_end)
        other = slice(steps[0].dest_start, steps[-1].dest_end)
        words, wanted = typed.words[own], meant.words[other]
        shown = _joined(typed.written[own]), _joined(meant.written[other])
        if not (words and wanted):
            yield Difference("extra" if words else "missing", *shown)
        elif spelling.is_only_spacing(words, wanted):
            yield Difference("spacing", *shown)
        elif len(words) == len(wanted):
            kinds = map(spelling.difference, words, wanted)
            yield from map(Difference, kinds, typed.written[own], meant.written[other])
        else:
            yield Difference("word", *shown)


def _joined(words: list[str]) -> str:
    return regex.sub(rf"(?<=['{UNSPACED}]) ", "", " ".join(words))
