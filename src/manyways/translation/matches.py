"""Close matches: the known pairs whose source is most like a sentence."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from manyways.errors import InputError
from manyways.text.typography import PLAIN, clean

# The similarity of a source that differs only in its capitals.
_NEARLY_EXACT = 0.99


@dataclass(frozen=True)
class Match:
    """A known pair. Its `similarity` is 1 less the share of characters that must be edited."""

    source: str
    target: str
    similarity: float


class CloseMatches:
    """An index of pairs by their sources, which needs no model. Threads can share it."""

    def __init__(self, pairs: Iterable[tuple[str, str]] = ()) -> None:
        self._lock = threading.Lock()
        self._pairs: dict[str, list[tuple[str, str]]] = {}
        for source, target in pairs:
            self.add(source, target)

    def add(self, source: str, target: str) -> None:
        key = _plain(source).casefold()
        with self._lock:
            self._pairs.setdefault(key, []).append((source, target))

    def remove(self, source: str, target: str) -> None:
        """Remove one copy of a pair, if there is one."""
        key = _plain(source).casefold()
        with self._lock:
            if (source, target) in (own := self._pairs.get(key, [])):
                own.remove((source, target))
                if not own:
                    del self._pairs[key]

    def find(self, sentence: str, most: int = 3, least: float = 0.6) -> list[Match]:
        """At `most` so many pairs with a similarity of at `least` so much, the closest first.

        Of two pairs with one source, the later comes first.
        """
        if most < 1 or not 0 <= least <= 1:
            raise InputError("Ask for at least one match, and for a similarity from 0 to 1.")
        plain = _plain(sentence)
        with self._lock:
            found = process.extract(
                plain.casefold(),
                list(self._pairs) if plain else [],
                scorer=Levenshtein.normalized_similarity,
                limit=most,
                score_cutoff=least,
            )
            matches = [
                Match(*pair, 1.0 if _plain(pair[0]) == plain else min(similarity, _NEARLY_EXACT))
                for key, similarity, _ in found
                for pair in dict.fromkeys(reversed(self._pairs[key]))
            ]
        matches.sort(key=lambda match: -match.similarity)
        return [match for match in matches if match.similarity >= least][:most]


def _plain(text: str) -> str:
    return PLAIN.normalise(clean(text))
