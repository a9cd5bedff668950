"""How far test sentences repeat training sentences, which flatters a model's scores."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np
import regex

from manyways.text.lexicon import words_of
from manyways.text.sentences import UNSPACED

# A sentence nearly repeats another that has this share of its words.
_NEARLY = 0.8
_UNSPACED = regex.compile(f"[{UNSPACED}]")


def repeated_share(sentences: Iterable[str], training: Iterable[str]) -> float:
    """The share of the sentences that nearly repeat a training sentence."""
    wanted = [_words(sentence) for sentence in sentences]
    places: dict[str, list[int]] = {word: [] for words in wanted for word in words}
    sizes = []
    for number, words in enumerate(map(_words, training)):
        sizes.append(len(words))
        for word in words & places.keys():
            places[word].append(number)
    found, lengths = {word: np.array(own, int) for word, own in places.items()}, np.array(sizes)

    def is_repeated(words: set[str]) -> bool:
        shared = np.bincount(np.concatenate([found[word] for word in words]), minlength=len(sizes))
        return bool((shared >= _NEARLY * np.maximum(lengths, len(words))).any())

    return sum(map(is_repeated, filter(None, wanted))) / len(wanted)


def _words(text: str) -> set[str]:
    """The words without case, with one for all numbers. Unspaced text gives pairs of letters."""
    words = ["0" if word.isdigit() else word for word in words_of(text.casefold())]
    return {word + last if _UNSPACED.match(word) else word for last, word in pairwise(["", *words])}
