"""Teaching a model to copy names and numbers.

On a small corpus a model learns each name by heart, and garbles those that it has not seen. So a
name or number that stands on both sides of a pair is sometimes replaced, on both, by a new one.
"""

import numpy as np
import regex

from manyways.corpus.pairs import Corpus

_NAME_OR_NUMBER = regex.compile(r"\b(?:\p{Lu}\w+|[0-9]{2,})\b")
_PAIRS_TO_FIND_NAMES_IN = 20_000


def _shared(source: str, target: str) -> list[str]:
    in_source = _NAME_OR_NUMBER.findall(source)
    return sorted(set(in_source).intersection(_NAME_OR_NUMBER.findall(target)))


class NameSwapper:
    def __init__(self, corpus: Corpus, rate: float) -> None:
        shared = {
            word for pair in corpus.sample(_PAIRS_TO_FIND_NAMES_IN) for word in _shared(*pair)
        }
        self.names = sorted(word for word in shared if not word.isdigit())
        self.rate = rate

    def swap(self, source: str, target: str, random: np.random.Generator) -> tuple[str, str]:
        chosen = [word for word in _shared(source, target) if random.random() < self.rate]
        if not chosen:
            return source, target
        new = {word: self._invent(word, random) for word in chosen}

        def replaced(text: str) -> str:
            return _NAME_OR_NUMBER.sub(lambda match: new.get(match[0], match[0]), text)

        return replaced(source), replaced(target)

    def _invent(self, word: str, random: np.random.Generator) -> str:
        if word.isdigit():
            return "".join(map(str, random.integers(10, size=len(word))))
        if not self.names:
            return word
        first, second = (self.names[index] for index in random.integers(len(self.names), size=2))
        blend = first[: len(first) // 2 + 1] + second[len(second) // 2 :]
        return first if random.random() < 0.5 else blend
