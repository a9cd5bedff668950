"""Pairs with a side that is not in its language.

Each language's spelling is learnt from the corpus itself, so a language needs no detector of its
own. Capitalised words are passed over, since names are in no language.
"""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import regex

from manyways.corpus.pairs import Corpus
from manyways.ragged import Integers
from manyways.text.identification import language_identifier
from manyways.text.languages import LanguagePair, base_language, best_matches
from manyways.text.lexicon import words_of

WRONG_LANGUAGE = "in the wrong language"
_FEWEST_PAIRS, _SAMPLE, _PAIRS_AT_ONCE = 50, 5000, 5000
# A side needs so many words to be taken for the other side's language, and for a third one.
_WORDS_OF_THE_OTHER, _WORDS_OF_A_THIRD = 4, 6
# The least usual share of the sentences is not learnt from.
_TRIMMED = 0.15
# A third language surprises so many times as much as usual, and has few letters in known words.
_STRANGE, _MOST_KNOWN = 1.35, 0.3
_BUCKETS = 1 << 18
_NOT_PROSE = regex.compile(r"\S*(?:://|[@_\\=<>{}]|\w\.\w|\w/\w+/)\S*|%\S+|(?<!\S)--?\w\S*")
_MAY_NOT_BE_PROSE = regex.compile(r"[@_\\=<{%/]|\.\w|(?<!\S)-\S")
_ACCENTS = regex.compile(r"[\u0300-\u036f]+")


class _Prose:
    """The lower-case words of some sentences without their accents, and their letters' n-grams."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.words = [_plain_words(text) for text in texts]
        self.counts = np.fromiter(map(len, self.words), np.int64)
        joined = "  " + "".join(f"{word} " for words in self.words for word in words)
        letters = np.frombuffer(joined.encode("utf-32-le"), np.uint32).astype(np.int64)
        is_space = letters == ord(" ")
        pairs = letters[1:-1] * 1009 + letters[2:]
        triples = np.where(is_space[1:-1], 0, letters[:-2]) * 1_000_003 + pairs
        self.grams = np.stack([letters[2:], pairs, triples]) % _BUCKETS
        self.contexts = np.stack([0 * pairs, letters[1:-1], triples - letters[2:]]) % _BUCKETS
        self.word_of_letter = np.cumsum(is_space[1:-1]) - 1
        self.sentence_of_word = np.repeat(np.arange(len(self.counts)), self.counts)

    def by_sentence(self, of_words: np.ndarray) -> np.ndarray:
        return np.bincount(self.sentence_of_word, of_words, len(self.counts))

    def surprise(self, log_chances: np.ndarray) -> np.ndarray:
        """For each sentence, the mean surprise at a letter."""
        letters = self.by_sentence(np.bincount(self.word_of_letter))
        return -self.by_sentence(log_chances) / letters.clip(1)


def _plain_words(text: str) -> list[str]:
    text = _NOT_PROSE.sub(" ", text) if _MAY_NOT_BE_PROSE.search(text) else text
    text = text if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFD", text))
    return [word for word in words_of(text) if not (word[0].isupper() or word[0].isdigit())]


class _Spelling:
    """A trigram model of the letters in the `chosen` sentences, and their `known` words."""

    def __init__(self, prose: _Prose, chosen: np.ndarray) -> None:
        self.chosen, weights = chosen, chosen[prose.sentence_of_word][prose.word_of_letter]
        self.known = {word for n in np.flatnonzero(chosen) for word in prose.words[n]}
        self.grams, self.contexts = (
            [np.bincount(own, weights, _BUCKETS) for own in keys]
            for keys in (prose.grams, prose.contexts)
        )

    def log_chances(self, prose: _Prose) -> np.ndarray:
        """The log probability of each word."""
        chances = np.full(len(prose.word_of_letter), 1 / 256)
        for order in range(3):
            seen = self.contexts[order][prose.contexts[order]]
            chances = (self.grams[order][prose.grams[order]] + 5 * chances) / (seen + 5)
        return np.bincount(prose.word_of_letter, np.log(chances), len(prose.sentence_of_word))


def in_wrong_language(corpus: Corpus, languages: LanguagePair) -> np.ndarray:
    """For each pair, whether a side is clearly in the other side's language, or in a third."""
    found = np.zeros(len(corpus), bool)
    if len(corpus) < _FEWEST_PAIRS:
        return found
    sample, tags = (
        replace(corpus, weights=None).sample(_SAMPLE),
        (languages.source, languages.target),
    )
    texts = list(sample.sources), list(sample.targets)
    prose = [_Prose(own) for own in texts]
    if min(np.count_nonzero(own.counts) for own in prose) < _FEWEST_PAIRS:
        return found
    spellings = [_Spelling(own, own.counts > 0) for own in prose]
    for _ in range(2):
        spellings = [_refitted(prose[n], spellings[n], spellings[1 - n]) for n in (0, 1)]
    for side, own in enumerate((corpus.sources, corpus.targets)):
        third = _ThirdLanguages(texts[side], prose[side], spellings[side], tags[side])
        for number, chunk in enumerate(own.chunks(_PAIRS_AT_ONCE)):
            words = prose[side] if len(sample) == len(corpus) else _Prose(chunk)
            chances, start = spellings[side].log_chances(words), number * _PAIRS_AT_ONCE
            is_wrong = np.zeros(len(chunk), bool)
            if base_language(tags[0]) != base_language(tags[1]):
                is_wrong = _is_of_the_other(words, chances, spellings[1 - side])
            is_wrong[third.among(chunk, words, words.surprise(chances) * ~is_wrong)] = True
            found[start : start + len(chunk)] |= is_wrong
    return found


def _refitted(prose: _Prose, own: _Spelling, other: _Spelling) -> _Spelling:
    """The spelling of the sentences that are usual for their side."""
    chances = own.log_chances(prose)
    is_own = (prose.counts > 0) & (prose.by_sentence(chances - other.log_chances(prose)) >= 0)
    if not is_own.any():
        return own
    surprise = prose.surprise(chances)
    return _Spelling(prose, is_own & (surprise <= np.quantile(surprise[is_own], 1 - _TRIMMED)))


def _is_of_the_other(prose: _Prose, chances: np.ndarray, other: _Spelling) -> np.ndarray:
    """Whether most words are spelt as the other language spells, and hardly any as their own."""
    odds = other.log_chances(prose) - chances
    foreign, native = prose.by_sentence(odds > 2), prose.by_sentence(odds < -2)
    found = (foreign >= np.maximum(_WORDS_OF_THE_OTHER, 0.7 * prose.counts)) & (
        10 * native <= foreign
    )
    # A row of loanwords is spelt so too, but lacks the other language's everyday words.
    for number in np.flatnonzero(found):
        found[number] = (
            4 * sum(word in other.known for word in prose.words[number]) >= prose.counts[number]
        )
    return found


class _ThirdLanguages:
    """Finds sentences of unknown words, strangely spelt, that py3langid gives to another language.

    py3langid gives a language that it lacks to one that it has. So what it calls the usual
    sentences is taken for their language too.
    """

    def __init__(self, texts: list[str], prose: _Prose, spelling: _Spelling, tag: str) -> None:
        chosen = np.flatnonzero(spelling.chosen)
        self.tag, self.usual = tag, [texts[n] for n in chosen[:: len(chosen) // 200 + 1]]
        self.known = spelling.known
        self.limit = _STRANGE * np.median(prose.surprise(spelling.log_chances(prose))[chosen])
        self.names: Counter[str] = Counter()

    def among(self, texts: Sequence[str], prose: _Prose, surprise: np.ndarray) -> Integers:
        strange = np.flatnonzero((surprise > self.limit) & (prose.counts >= _WORDS_OF_A_THIRD))
        return np.array(
            [n for n in strange.tolist() if self._is_third(texts[n], prose.words[n])], np.int64
        )

    def _is_third(self, text: str, words: list[str]) -> bool:
        is_list = 3 * text.count(",") > len(words)
        known = sum(len(word) for word in words if word in self.known)
        if is_list or known > _MOST_KNOWN * sum(map(len, words)):
            return False
        self.names = self.names or Counter(
            language_identifier().classify(own)[0] for own in self.usual
        )
        name, confidence = language_identifier().classify(text)
        is_usual = self.names[name] > len(self.usual) / 100 or best_matches(self.tag, [name])
        return confidence > 0.9 and not is_usual
