"""Learning a language's typography from a corpus, or from what is left of one in a vocabulary."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import regex

from manyways.text.typography import (
    APOSTROPHES,
    FAMILIES,
    OPTIONAL_INVISIBLES,
    Typography,
    single_quotes,
    variants,
    without_invisibles,
)

_APOSTROPHE_FAMILIES = ("apostrophe", "first_apostrophe")
_WORD = regex.compile(r"\w+")
_TO_WORD_END = regex.compile(rf"[\w{APOSTROPHES}]{{0,30}}")
_TO_WORD_START = regex.compile(_TO_WORD_END.pattern, regex.REVERSE)
_ANY_APOSTROPHE = str.maketrans(dict.fromkeys(APOSTROPHES, "'"))
# An invisible character in this share of the texts is part of the spelling.
_SPELLING_SHARE = 0.2
# A rarer letter is of a foreign name, and says nothing of the language.
_ALPHABET_SHARE = 0.01
# Further training changes a habit only on this many uses.
_USES_TO_CHANGE_A_HABIT = 20
# A mark that is this much rarer than its look-alike is a slip, and so many slips are tolerated.
_SLIP_SHARE = 0.05
_MOST_USES = 20_000


class _Use(NamedTuple):
    """A mark in a word, which is given as the letters around it, and the text's translation."""

    mark: str
    word: tuple[str, str]
    text: str
    translation: str


def learn_typography(
    pairs: Sequence[tuple[str, str]], earlier: Typography | None = None, as_typed: bool = False
) -> Typography:
    """The typography of the first side of these pairs.

    A model that is trained further goes on seeing text as in its `earlier` typography. One that
    was trained on the text `as_typed` knows the corpus's own habits best.
    """
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    uses: dict[str, list[_Use]] = defaultdict(list)
    for text, translation in dict(pairs).items():
        quotes = single_quotes(text)
        for found in variants(text):
            name = str(found.lastgroup)
            counts[name][found[0]] += 1
            is_in_word = name in _APOSTROPHE_FAMILIES or not FAMILIES[name].plain
            if is_in_word and found.start() not in quotes and len(uses[name]) < _MOST_USES:
                uses[name].append(_Use(found[0], _word_around(found), text, translation))
    habits = {
        name: marks.most_common(1)[0][0]
        for name, marks in counts.items()
        if FAMILIES[name].plain or marks.total() > _ALPHABET_SHARE * len(pairs)
    }
    apart = {name: _told_apart(each, name) for name, each in uses.items() if name in habits}
    apart = {name: marks for name, marks in apart.items() if len(marks) > 1}
    if marks := "".join(dict.fromkeys("".join(apart.get(n, "") for n in _APOSTROPHE_FAMILIES))):
        apart |= dict.fromkeys(_APOSTROPHE_FAMILIES, marks)
    shown = {
        # The model sees plain spaces, whatever it was trained on.
        name: regex.sub(r"\s", " ", habit)
        for name, habit in habits.items()
        if as_typed or habit.isalpha()
    }
    invisibles = "".join(
        mark
        for mark in OPTIONAL_INVISIBLES
        if sum(mark in text and mark not in without_invisibles(text) for text, _ in pairs)
        > _SPELLING_SHARE * len(pairs)
    )
    if earlier:
        for name in FAMILIES:
            old = earlier.written.get(name) or earlier.shown.get(name) or FAMILIES[name].plain
            if old and counts[name].total() < _USES_TO_CHANGE_A_HABIT:
                habits[name] = old
        shown = {name: mark for name, mark in shown.items() if not FAMILIES[name].plain}
        shown, apart = {**shown, **earlier.shown}, {**apart, **earlier.apart}
        invisibles = "".join(dict.fromkeys(earlier.invisibles + invisibles))
    shown = {name: mark for name, mark in shown.items() if mark != FAMILIES[name].plain}
    written = {
        name: habit
        for name, habit in habits.items()
        if name not in apart and habit != (shown.get(name) or FAMILIES[name].plain or habit)
    }
    return Typography(shown, {} if as_typed else written, apart, invisibles)


def _word_around(found: regex.Match[str]) -> tuple[str, str]:
    before = _TO_WORD_START.match(found.string, 0, found.start())
    after = _TO_WORD_END.match(found.string, found.end())
    left, right = (side[0].translate(_ANY_APOSTROPHE) if side else "" for side in (before, after))
    return left, right


def _told_apart(uses: list[_Use], family: str) -> str:
    """The most frequent mark, and each that is used otherwise than all the more frequent ones."""
    by_mark = defaultdict(list)
    for use in uses:
        by_mark[use.mark].append(use)
    test = _differ if family in _APOSTROPHE_FAMILIES else _stand_together
    kept = ""
    for mark in sorted(by_mark, key=lambda mark: -len(by_mark[mark])):
        if all(test(by_mark[mark], by_mark[other]) for other in kept):
            kept += mark
    return kept


def _stand_together(rare: list[_Use], common: list[_Use]) -> bool:
    """Whether two letters are often in one text, which two keyboards' ways to type one are not."""
    texts = {use.text for use in rare}
    return 3 * len(texts & {use.text for use in common}) > len(texts) or _differ(rare, common)


def _differ(rare: list[_Use], common: list[_Use]) -> bool:
    """Whether the word decides between two marks, in the middle of words or at their ends."""
    for is_inside in (True, False):
        ours, theirs = (
            [use for use in uses if all(use.word) == is_inside] for uses in (rare, common)
        )
        if min(len(ours), len(theirs)) > _SLIP_SHARE * max(len(ours), len(theirs)):
            return _go_by_word(_by_word(ours), _by_word(theirs))
    return False


def _by_word(uses: list[_Use]) -> dict[str, list[_Use]]:
    words = defaultdict(list)
    for use in uses:
        words["|".join(use.word).casefold()].append(use)
    return words


def _go_by_word(ours: Mapping[str, list[_Use]], theirs: Mapping[str, list[_Use]]) -> bool:
    both = ours.keys() & theirs.keys()
    contrasts = {word for word in both if _mean_two_things(ours[word], theirs[word])}
    for words in (ours, theirs):
        slips = sum(min(len(ours[word]), len(theirs[word])) for word in both - contrasts)
        # A name is often pasted in as someone else typed it.
        steady = [
            len(uses)
            for word, uses in words.items()
            if word in contrasts
            or (word not in both and sum(not "".join(u.word).istitle() for u in uses) > 1)
        ]
        if slips > _SLIP_SHARE * sum(steady) or not (contrasts or len(steady) > 1):
            return False
    return True


def _mean_two_things(ours: list[_Use], theirs: list[_Use]) -> bool:
    """Whether each spelling has a word in its translations that the other's lack."""
    shares = []
    for uses in (ours, theirs):
        words = Counter(w for use in uses for w in set(_WORD.findall(use.translation.casefold())))
        shares.append({word: count / len(uses) for word, count in words.items()})
    return min(len(ours), len(theirs)) > 1 and all(
        any(share > 1 / 2 and other.get(word, 0) <= _SLIP_SHARE for word, share in own.items())
        for own, other in (shares, shares[::-1])
    )


def typography_of_pieces(pieces: Iterable[str]) -> Typography:
    """The typography that a model knows best, by its own pieces, the most frequent first."""
    ranks: dict[str, int] = {}
    for rank, piece in enumerate(pieces, 1):
        for character in piece:
            ranks.setdefault(character, rank)
    known = sorted((mark for mark in APOSTROPHES if mark in ranks), key=ranks.__getitem__)
    # One vocabulary serves two languages, which may each have a habit of their own.
    marks = "".join(m for m in known if m.isalpha() or ranks[m] <= 4 * ranks[known[0]])
    quotes = min(('""', "“”", "«»"), key=lambda pair: max(ranks.get(m, math.inf) for m in pair))
    shown = {} if quotes == '""' else {"opening_quote": quotes[0], "closing_quote": quotes[1]}
    apart = dict.fromkeys(_APOSTROPHE_FAMILIES, marks) if marks not in ("", "'") else {}
    if apart:
        shown["apostrophe"] = marks[0]
    return Typography(shown, {}, apart, "".join(m for m in OPTIONAL_INVISIBLES if m in ranks))
