"""How a model's text is normalised, cut into sentences and checked, as learnt from its corpus."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Protocol

import regex

from manyways.text.habits import learn_typography
from manyways.text.languages import LanguagePair
from manyways.text.lexicon import Lexicon, learn_lexicons
from manyways.text.sentences import learn_abbreviations
from manyways.text.typography import Typography

_PAIRS_FOR_HABITS = 50_000
_THOUSANDS = regex.compile(r"(?<![\d.,])[1-9]\d{0,2}([.,])\d{3}(?!\d)")
_LEAST_THOUSANDS = 3
_CAPITALISED = regex.compile(r"(?<=\p{Ll},? )\p{Lu}\p{Ll}{2,}+")
_LEAST_NAMES = 20
_SIGN_IN_A_WORD = regex.compile(
    r"(?<=\p{Ll})[\d\p{S}\p{No}#@](?!\w*\.\w)|(?<!\S)[\d'’‘](?=\p{Ll}{3})"
)
_SPELLING_SHARE = 0.1


class Pairs(Protocol):
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[tuple[str, str]]: ...


@dataclass(frozen=True)
class Side:
    """One language of a profile. What is empty, the corpus did not show."""

    typography: Typography = field(default_factory=Typography)
    abbreviations: frozenset[str] = frozenset()
    script: str = ""
    thousands_separator: str = ""
    # Digits and signs that its words are spelt with, as tones and glottal stops often are.
    spells_with: str = ""
    # Whether its rare names mostly stand in the other language as they are, without inflection.
    copies_names: bool = True
    lexicon: Lexicon | None = None

    def normalise(self, text: str) -> str:
        """The text as the model sees it, however it was typed."""
        return self.typography.normalise(text)


@dataclass(frozen=True)
class TextProfile:
    source: Side = field(default_factory=Side)
    target: Side = field(default_factory=Side)

    @classmethod
    def learn(
        cls, pairs: Pairs, earlier: "TextProfile | None" = None, as_typed: bool = False
    ) -> "TextProfile":
        """Learn the habits of pairs as they were typed. `with_words` adds the lexicons.

        `earlier` is the profile of the model that is trained further. `as_typed` is for a model
        that was trained without a profile, on these pairs as they are.
        """
        sample = list(islice(pairs, 0, None, len(pairs) // _PAIRS_FOR_HABITS + 1))
        return cls(
            _learn_side(sample, earlier.source if earlier else None, as_typed),
            _learn_side([(b, a) for a, b in sample], earlier.target if earlier else None, as_typed),
        )

    def with_words(self, training: Pairs, languages: LanguagePair) -> "TextProfile":
        """The profile that also knows the words of the pairs that the model is trained on."""
        lexicons = learn_lexicons(self.normalised(training), len(training), languages)
        source, target = (
            replace(side, lexicon=side.lexicon.merged(new) if side.lexicon else new)
            for side, new in zip((self.source, self.target), lexicons, strict=True)
        )
        return TextProfile(source, target)

    def normalised(self, pairs: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str]]:
        """The pairs as the model sees them. A text that is all invisible stays as it is."""
        source, target = self.source.normalise, self.target.normalise
        return ((source(a) or a, target(b) or b) for a, b in pairs)

    def reversed(self) -> "TextProfile":
        return TextProfile(self.target, self.source)


def script_of(letter: str) -> str:
    """LATIN, CYRILLIC, CJK and so on."""
    return unicodedata.name(letter, "").partition(" ")[0]


def _spelling_signs(texts: Sequence[str]) -> str:
    counts: Counter[str] = Counter()
    for text in texts:
        signs = _SIGN_IN_A_WORD.findall(text)
        counts.update({"0123456789" if s.isdecimal() else "'" if s in "’‘" else s for s in signs})
    return "".join(signs for signs, n in counts.items() if n > _SPELLING_SHARE * len(texts))


def _learn_side(pairs: Sequence[tuple[str, str]], earlier: Side | None, as_typed: bool) -> Side:
    texts, old = [text for text, _ in pairs], earlier or Side()
    whole = "\n".join(texts)
    scripts: Counter[str] = Counter()
    for letter, count in Counter(whole).items():
        scripts[script_of(letter)] += count * letter.isalpha()
    separators = Counter(_THOUSANDS.findall(whole))
    usual = (
        m for m, n in separators.items() if n >= max(_LEAST_THOUSANDS, separators.total() * 0.7)
    )
    names = Counter(_CAPITALISED.findall(whole))
    copied = [
        n in other for text, other in pairs for n in _CAPITALISED.findall(text) if names[n] == 1
    ]
    return Side(
        learn_typography(pairs, earlier.typography if earlier else None, as_typed),
        old.abbreviations | learn_abbreviations(texts),
        max(scripts, key=scripts.__getitem__, default=old.script),
        next(usual, old.thousands_separator),
        "".join(sorted({*old.spells_with, *_spelling_signs(texts)})),
        2 * sum(copied) > len(copied) if len(copied) >= _LEAST_NAMES else old.copies_names,
        old.lexicon,
    )
