"""Keeping the quotation marks and brackets of a translation paired as those of its source are."""

from bisect import bisect_left
from collections.abc import Mapping
from typing import NamedTuple

import regex

from manyways.text.sentences import token_spans
from manyways.text.token_alignment import alignment, cut_scores

_MARK = regex.compile(
    r"""(?P<round>[(（]|(?<![:;]-?)[)）])|(?P<square>[\[\]])
    |(?P<quote>«\ |\ »(?!\w)|[“”„«»「」『』]|"(?<!\p{Hebrew}"(?=\p{Hebrew})))
    |(?P<single>(?<!\S)['‘](?=\p{L})|(?<=\S)['’](?!\w))""",
    regex.VERBOSE,
)
_MAY_HAVE_MARKS = regex.compile(r"""[()（）\[\]"“”„«»「」『』]|(?<!\S)['‘]|[.,!?]['’]""")
_PLAIN = {"round": "()", "square": "[]", "quote": '""', "single": "''"}
_HAS_WORDS = regex.compile(r"[\w\ufdd0-\ufdef]")


class Bracket(NamedTuple):
    """A bracket or quotation mark, with the space that French puts inside it."""

    kind: str
    opens: bool
    start: int
    end: int


def brackets(text: str, single_quotes: bool = True) -> list[Bracket]:
    found: list[Bracket] = []
    inside = dict.fromkeys(_PLAIN, False)
    for mark in _MARK.finditer(text) if _MAY_HAVE_MARKS.search(text) else ():
        kind, (start, end) = str(mark.lastgroup), mark.span()
        before, after = text[start - 1 : start], text[end : end + 1]
        if mark[0] in ("(", "（", "[", "「", "『", "„", "« "):
            opens = True
        elif kind in ("round", "square") or mark[0] in ("」", "』", " »"):
            opens = False
        elif (before in " ([") != (after in " .,;:!?)]"):
            opens = before in " (["
        else:
            opens = not inside[kind] and bool(after) and mark[0] != "”"
        # An apostrophe, or a sign for inches.
        if kind == "single":
            if not single_quotes or not (
                after.isupper() if opens else inside[kind] or before in ".,!?"
            ):
                continue
        elif kind == "quote" and before.isdigit() and not inside[kind]:
            continue
        inside[kind] = opens
        found.append(Bracket(kind, opens, start, end))
    return found


def _partners(marks: list[Bracket]) -> dict[int, int]:
    """The number of each paired mark's partner."""
    partners: dict[int, int] = {}
    unclosed: dict[str, list[int]] = {kind: [] for kind in _PLAIN}
    for number, mark in enumerate(marks):
        if mark.opens:
            unclosed[mark.kind].append(number)
        elif unclosed[mark.kind]:
            opener = unclosed[mark.kind].pop()
            partners |= {number: opener, opener: number}
    return partners


def inside_of(text: str, marks: list[Bracket]) -> tuple[int, int]:
    """The text without the marks at its edges that enclose all of it, or reach beyond it."""
    partners, first, last, start, end = _partners(marks), 0, len(marks) - 1, 0, len(text)
    while first <= last:
        leads = marks[first].opens and marks[first].start == start
        trails = not marks[last].opens and marks[last].end == end
        encloses = leads and trails and partners.get(first) == last
        leads, trails = leads and first not in partners, trails and last not in partners
        if not (encloses or leads or trails):
            break
        if encloses or leads:
            start, first = marks[first].end, first + 1
        if encloses or trails:
            end, last = marks[last].start, last - 1
    return start, end


def _roles(marks: list[Bracket]) -> dict[str, list[bool]]:
    roles: dict[str, list[bool]] = {}
    for mark in marks:
        roles.setdefault(mark.kind.replace("single", "quote"), []).append(mark.opens)
    return roles


def misfits(wanted: list[Bracket], written: list[Bracket]) -> set[str]:
    """The kinds of mark that a translation lost or left unpaired. It may add whole pairs."""
    ours, theirs = _roles(wanted), _roles(written)

    def fits(own: list[bool], other: list[bool]) -> bool:
        are_pairs = all(side == [True, False] * (len(side) // 2) for side in (own, other))
        return own == other or (are_pairs and len(other) > len(own))

    return {kind for kind in ours | theirs if not fits(ours.get(kind, []), theirs.get(kind, []))}


def paired(
    source: str,
    wanted: list[Bracket],
    output: str,
    written: list[Bracket],
    quotes: Mapping[bool, str],
) -> str:
    """The output with the source's marks: where the model wrote them, or else by alignment.

    `quotes` are the target's opening (True) and closing quotation marks.
    """
    kinds = misfits(wanted, written)
    if len(_partners(wanted)) < len(wanted):  # The partner is in another sentence, and must match.
        kinds.add("quote")
    wanted, written = (
        [mark for mark in marks if mark.kind.replace("single", "quote") in kinds]
        for marks in (wanted, written)
    )
    bare, done, offers = "", 0, []
    for mark in written:
        bare += output[done : mark.start]
        offers.append(mark._replace(start=len(bare)))
        done = mark.end
    bare += output[done:]
    result, done = "", 0
    for number, mark in enumerate(wanted):
        own = [o for o in offers if (_PLAIN[o.kind], o.opens) == (_PLAIN[mark.kind], mark.opens)]
        later = sum((m.kind, m.opens) == (mark.kind, mark.opens) for m in wanted[number:])
        own = [offer for offer in own if offer.start >= done]
        if mark.opens and not _HAS_WORDS.search(source, 0, mark.start):
            place = done
        elif not mark.opens and not _HAS_WORDS.search(source, mark.end):
            ending = source[mark.end :].lstrip("\"'”’») ]")
            place = len(bare.rstrip(".,;:!? ") if ending else bare)
        elif len(own) >= later:
            place = own[0].start
            offers.remove(own[0])
        else:
            place = _aligned_place(source, mark, bare, done)
        sign = quotes[mark.opens] if mark.kind == "quote" else _PLAIN[mark.kind][not mark.opens]
        result += bare[done:place] + sign
        done = max(done, place)
    return " ".join(filter(None, (result + bare[done:]).split(" ")))


def _aligned_place(source: str, mark: Bracket, output: str, earliest: int) -> int:
    """The start of a word for an opening mark, and the end of one for a closing mark."""
    ours = [(a, b) for a, b in token_spans(source) if not _MARK.fullmatch(source[a:b])]
    theirs = token_spans(output)
    places = {
        number + (not mark.opens): start if mark.opens else end
        for number, (start, end) in enumerate(theirs)
        if start >= earliest
        and (output[start - 1 : start] if mark.opens else output[end : end + 1]) in " .,;:!?"
        and not (mark.opens and output[start] in ".,;:!?")
    }
    if not (places and ours):
        return len(output)
    tokens = [source[a:b] for a, b in ours], [output[a:b] for a, b in theirs]
    before = bisect_left(ours, (mark.start, 0))
    scores = cut_scores(alignment(*tokens, None)[:, :before].sum(1))
    return places[max(places, key=scores.__getitem__)]
