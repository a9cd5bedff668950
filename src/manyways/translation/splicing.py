"""Joining a translation onto the user's own way of typing its start."""

import unicodedata
from collections import Counter
from itertools import takewhile

from rapidfuzz.distance import Levenshtein, Prefix

from manyways.text.spans import Code, Segment, joined, with_codes
from manyways.text.typography import APOSTROPHES, QUOTES

_SAME_MARKS = str.maketrans(
    dict.fromkeys(APOSTROPHES + QUOTES, "'") | dict.fromkeys("‐‑–—―", "-") | {"…": "."}
)
# The guarantees may have put up to so many letters into the start, or taken them out.
_MOST_SHIFT = 60
# An insertion, a deletion and a substitution. All that was typed should be found.
_EDIT_COSTS = (1, 6, 6)


def rest_after(prefix: str, translation: str) -> str:
    """What a translation has after a prefix that it starts with, but for typography and codes.

    The prefix and the rest together have each field and tag as often as the translation does.
    """
    typed, written = _atoms(prefix), _atoms(translation)
    cut = _end_of_letters(typed, written)
    ending = list(takewhile(_is_no_letter, reversed(typed)))[::-1]
    for atom in (atom for atom in ending if not _is_space(atom)):
        following = list(map(_key, takewhile(_is_no_letter, written[cut:])))
        cut += following.index(_key(atom)) + 1 if _key(atom) in following else 0
    owed = _codes(written) - _codes(typed)
    rest, misplaced = _keep_owed(written[cut:], owed), _keep_owed(written[:cut], owed)
    # What the user has passed over comes after the word that is being typed.
    word = len(list(takewhile(lambda atom: not _is_no_letter(atom), rest)))
    rest[word:word] = [
        " " * (code.kind == "word") + code.content for code in misplaced if isinstance(code, Code)
    ]
    text = unicodedata.normalize("NFC", joined(rest))
    last = [atom for atom in typed if isinstance(atom, str) or atom.kind == "word"][-1:]
    if not (last and _is_space(last[0])):
        return text
    return text.lstrip(" ") if last[0] in (" ", "\xa0", "\u202f") else text.lstrip()


def _atoms(text: str) -> Segment:
    """The codes of a text, and each other character, with accents apart from their letters."""
    return [
        atom
        for part in with_codes(text)
        for atom in (unicodedata.normalize("NFD", part) if isinstance(part, str) else [part])
    ]


def _key(atom: str | Code) -> str:
    return atom.translate(_SAME_MARKS).casefold()[:1] if isinstance(atom, str) else atom.content


def _is_space(atom: str | Code) -> bool:
    return isinstance(atom, str) and atom.isspace()


def _is_no_letter(atom: str | Code) -> bool:
    if isinstance(atom, Code) or atom in APOSTROPHES:
        return True
    return unicodedata.category(atom)[0] not in "LMN"


def _end_of_letters(typed: Segment, written: Segment) -> int:
    """The place in what was written after the last letter or digit that was typed."""
    places = [place for place, atom in enumerate(written) if not _is_no_letter(atom)]
    ours = "".join(_key(atom) for atom in typed if not _is_no_letter(atom))
    theirs = "".join(_key(written[place]) for place in places)
    same = Prefix.similarity(ours, theirs)
    ours, theirs = ours[same:], theirs[same:]
    longest = min(len(ours) + _MOST_SHIFT, len(theirs))
    lengths = range(max(longest - 2 * _MOST_SHIFT, 0), longest + 1)
    count = same + min(
        lengths, key=lambda n: Levenshtein.distance(ours, theirs[:n], weights=_EDIT_COSTS)
    )
    return places[count - 1] + 1 if count else 0


def _codes(atoms: Segment) -> Counter[str]:
    return Counter(atom.content for atom in atoms if isinstance(atom, Code))


def _keep_owed(atoms: Segment, owed: Counter[str]) -> Segment:
    """The atoms with only the codes that are owed, the last ones first. It counts those off."""
    kept: Segment = []
    for atom in reversed(atoms):
        if isinstance(atom, str):
            if not (atom == " " and kept[-1:] == [" "]):
                kept.append(atom)
        elif owed[atom.content]:
            owed[atom.content] -= 1
            kept.append(atom)
    return kept[::-1]
