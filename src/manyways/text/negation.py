"""Whether a sentence is negated, in any language.

The negations of some widely spoken languages are listed. A corpus that has one of these on either
side shows the words, or the parts of words, that the other language has in the same pairs.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from zlib import crc32

import regex

from manyways.text.languages import base_language

# A hyphen stands for the rest of a word.
_NEGATIONS = {
    "ar": "لا لم لن ليس ليست لست ولا ولم ولن بدون دون",
    "de": "nicht nichts nie niemals niemand kein- ohne weder",
    "en": "-n't not no never none nothing nobody nowhere neither nor cannot without",
    "es": "no nunca jamás nada nadie ningún ninguna ninguno ni sin tampoco",
    "fr": "ne n'- pas jamais rien aucun aucune sans ni",
    "hi": "नहीं न मत बिना",
    "id": "tidak tak bukan- jangan- belum tanpa tiada nggak gak enggak tidakkah tidaklah",
    "it": "non mai niente nulla nessun- senza né",
    "ms": "tidak tak bukan- jangan- belum tanpa tiada",
    "nl": "niet geen nooit niets niks niemand nergens zonder",
    "pt": "não nunca jamais nada ninguém nenhum nenhuma nem sem",
    "ru": "не нет ни никогда ничего никто без нельзя",
    "zh": "-不- -没- -沒- -无- -無- -未- -勿-",
}
_WORD = regex.compile(r"[\p{L}\p{M}]++(?:'[\p{L}\p{M}]*+)*+")
# A cue that is sure has a negation on the other side in this share of its pairs.
SURE, POSSIBLE, NEVER = 2, 1, 0
_SURE_SHARE, _POSSIBLE_SHARE, _LEAST_PAIRS = 0.75, 0.5, 4
# Part of a word is a cue only if no word has more than this share of its uses.
_LARGEST_SHARE_OF_A_WORD = 0.4


def _key(text: str) -> int:
    return crc32(text.encode())


def _parts(word: str) -> set[str]:
    marked = f"<{word}>"
    return {marked[n : n + size] for size in (2, 3, 4) for n in range(len(marked) - size + 1)}


@lru_cache
def listed_negations(language: str) -> regex.Pattern[str] | None:
    """A pattern for a whole word in lower case, or None for a language that is not listed."""
    words = _NEGATIONS.get(base_language(language))
    return regex.compile(words.replace("-", ".*").replace(" ", "|")) if words else None


@dataclass(frozen=True)
class Negation:
    """One language's negations: the listed ones, and the level of each of its `cues`."""

    language: str
    cues: Mapping[int, int]

    @cached_property
    def is_known(self) -> bool:
        return SURE in self.cues.values() or listed_negations(self.language) is not None

    @cached_property
    def _levels(self) -> dict[str, int]:
        return {}

    def find(self, text: str) -> tuple[int, str]:
        """The level of the surest cue in a normalised text, and its word."""
        levels, best = self._levels, (NEVER, "")
        for word in _WORD.findall(text):
            if (level := levels.get(word)) is None:
                if len(levels) > 1 << 16:
                    levels.clear()
                level = levels[word] = self._level(word.casefold())
            if level > best[0]:
                best = level, word
        return best

    def _level(self, word: str) -> int:
        listed, own = listed_negations(self.language), self.cues.get(_key(word))
        if listed and listed.fullmatch(word):
            return SURE if own is None else max(own, POSSIBLE)
        if own is not None or not self.cues:
            return own or NEVER
        return max(self.cues.get(_key("-" + part), NEVER) for part in _parts(word))


def learn_cues(pairs: Sequence[tuple[str, str]], languages: Sequence[str]) -> list[dict[int, int]]:
    """The cues of each side of some normalised pairs."""
    sides = [Negation(language, {}) for language in languages]
    for side in (0, 1) if sides[1].is_known else (1, 0):
        if sides[1 - side].is_known:
            negated = {n for n, pair in enumerate(pairs) if sides[1 - side].find(pair[1 - side])[0]}
            rows = defaultdict(set)
            for number, pair in enumerate(pairs):
                for word in _WORD.findall(pair[side].casefold()):
                    rows[word].add(number)
            sides[side] = Negation(languages[side], dict(_cues(rows, negated, languages[side])))
    return [dict(side.cues) for side in sides]


def _cues(
    rows: Mapping[str, set[int]], negated: set[int], language: str
) -> Iterator[tuple[int, int]]:
    """The words and parts that go with negations which no better cue accounts for."""
    listed, words_with, hits = listed_negations(language), defaultdict(list), Counter[str]()
    for word, own in rows.items():
        count = hits[word] = len(own & negated)
        for part in () if listed else _parts(word):
            words_with["-" + part].append(word)
            hits["-" + part] += count
    candidates = {word: own for word, own in rows.items() if 2 * hits[word] >= len(own) > 1}
    for part, words in words_with.items():
        uses = sum(len(rows[word]) for word in words)
        is_spread = max(hits[word] for word in words) < _LARGEST_SHARE_OF_A_WORD * hits[part]
        if is_spread and hits[part] >= max(_POSSIBLE_SHARE * uses, 2 * _LEAST_PAIRS):
            candidates[part] = set().union(*(rows[word] for word in words))
    explained: set[int] = set()
    for word in filter(listed.fullmatch, rows) if listed else ():
        explained |= rows[word]
        if len(rows[word]) >= _LEAST_PAIRS and hits[word] < _SURE_SHARE * len(rows[word]):
            yield _key(word), POSSIBLE
    for cue in sorted(candidates, key=lambda c: (-(hits[c] ** 3) / len(candidates[c]) ** 2, c)):
        # Such as Czech "nebo", which only looks like the verbs with "ne".
        exceptions = [w for w in words_with.get(cue, ()) if 3 * hits[w] < len(rows[w]) - 1]
        fresh = candidates[cue].difference(explained, *(rows[word] for word in exceptions))
        count = len(fresh & negated)
        if count > 1 and count >= _POSSIBLE_SHARE * len(fresh):
            is_sure = count >= max(_LEAST_PAIRS, _SURE_SHARE * len(fresh))
            yield _key(cue), SURE if is_sure else POSSIBLE
            yield from ((_key(word), NEVER) for word in exceptions)
            explained |= fresh
