"""A document's unit as sentences of plain text that a person can edit, and the way back.

Markup between sentences stays out of sight. Inside one it shows as `<1>`, `</1>` and `<2/>`, and a
field as itself or as `{3}`. `Translator` knows these forms, so its drafts have them too.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count, pairwise

from manyways.formats.document import text_of
from manyways.formats.messages import have_same_fields, is_field
from manyways.text.layout import SLOT, Layout, Mark, merged, ungrouped
from manyways.text.sentences import has_letters, sentence_spans, takes_no_space
from manyways.text.spans import Code, Segment, with_codes
from manyways.text.typography import OPTIONAL_INVISIBLES, clean
from manyways.workbench.words import RefusalError

_TAB = re.compile(r"(?<=\S)( *\t[ \t]*)(?=\S)")
# ASS subtitles spell theirs with a backslash.
_LINE_BREAK = re.compile(r"(?:\s|\\[Nn])+")
# A message such as <No name>, which only looks like a tag.
_WORDS_IN_BRACKETS = re.compile(r"<[^\W\d]+(?: [^\W\d]+)+>")


@dataclass(eq=False)
class Sentence:
    """`parts` are the source's characters and codes. `codes` are those that show in the `text`."""

    parts: Segment
    text: str = ""
    codes: list[tuple[str, Code]] = field(default_factory=list)
    # Line breaks in mid-sentence, each with the share of the text before it.
    breaks: list[tuple[float, Code]] = field(default_factory=list)
    closers: dict[Code, Code] = field(default_factory=dict)

    def label_of(self, code: Code | None) -> str | None:
        return next((label for label, own in self.codes if own is code), None)

    def translated(self, text: str) -> Segment:
        """Turn a translation into a segment, or refuse it if it would break the document."""
        waiting = defaultdict(list)
        for label, code in self.codes:
            waiting[label].append(code)
        pattern = "|".join(map(re.escape, sorted(waiting, key=len, reverse=True)))
        pieces = re.split(f"({pattern})", text) if waiting else [text]
        needed, found = Counter(label for label, _ in self.codes), Counter(pieces[1::2])
        if missing := needed - found:
            raise RefusalError("codes_missing", codes=" ".join(missing))
        if doubled := found - needed:
            raise RefusalError("codes_doubled", codes=" ".join(doubled))
        if not have_same_fields(self.text, text):
            fields = [part.content for part in with_codes(self.text) if is_field(part)]  # type: ignore[union-attr]
            raise RefusalError("fields" if fields else "new_fields", codes=" ".join(fields))
        parts: Segment = []
        for number, piece in enumerate(pieces):
            parts += [waiting[piece].pop(0)] if number % 2 else piece
        if self._structure(parts) != self._structure([code for _, code in self.codes]):
            raise RefusalError("codes_order", codes=" ".join(label for label, _ in self.codes))
        return self._with_breaks(self._without_shown_spaces(parts))

    def _structure(self, parts: Segment) -> object:
        """What must stay as it is: the pair around each tag, and the order of what is in turn."""
        around, unclosed = {}, list[Code]()
        codes = [part for part in parts if isinstance(part, Code) and not part.is_text]
        for code in codes:
            if unclosed and code is self.closers[unclosed[-1]]:
                unclosed.pop()
            elif code.kind in ("open", "close"):
                around[code] = unclosed[-1:]
                unclosed += [code] * (code in self.closers)
        lone = [code for code in around if code not in self.closers]
        return around, unclosed, lone, [code.content for code in codes if code.in_turn]

    def _without_shown_spaces(self, parts: Segment) -> Segment:
        """Take out the spaces that only showed that a code parts words, as a line break does."""
        tight = {
            (code, step)
            for place, code in enumerate(self.parts)
            for step in (-1, 1)
            if isinstance(code, Code) and code.gap != "none"
            if self.parts[place + step : place + step + 1] != [" "]
        }
        around = zip(["", *parts], parts, [*parts[1:], ""], strict=False)
        return [p for a, p, b in around if p != " " or not ({(a, 1), (b, -1)} & tight)]

    def _with_breaks(self, parts: Segment) -> Segment:
        """Put each line break at the space that is nearest to its place in the source."""
        last = 0
        for share, code in self.breaks:
            rest = range(last + 1, len(parts))
            spaces = [place for place in rest if parts[place] == " "]
            places = spaces or [place for place in rest if takes_no_space(str(parts[place - 1]))]
            last = min(places, key=lambda at: abs(at - share * len(parts)), default=len(parts))
            parts[last : last + bool(spaces)] = [code]
        return parts


class Passage:
    """A unit, cut into its sentences and what lies between them."""

    def __init__(self, segment: Segment, language: str) -> None:
        layout = Layout.of(list(_with_tabs(segment)), OPTIONAL_INVISIBLES)
        self._parts, starts, ends = _flattened(layout)
        closers = {mark.code: mark.closer.code for mark in layout.marks if mark.closer}
        self._spans: dict[Sentence, tuple[int, int]] = {}
        done = 0
        for first, last in _sentence_spans(layout, language):
            start, end = _with_partners(self._parts, starts[first], ends[last - 1], closers, done)
            sentence = _sentence(self._parts[start:end], closers)
            self._spans[sentence], done = (start, end), end
        if not self._spans and _WORDS_IN_BRACKETS.fullmatch(text := text_of(segment)):
            self._spans[Sentence(self._parts, text)] = 0, len(self._parts)
        self.sentences = list(self._spans)

    def translated(self, translations: Mapping[Sentence, Segment]) -> Segment:
        """Join the unit again. A sentence without a translation stays as it is."""
        parts: Segment = []
        done = 0
        for sentence, (start, end) in self._spans.items():
            between = self._parts[done:start]
            if done and between in ([], [" "]):  # Scripts differ in whether a space follows.
                between = [] if takes_no_space(str(parts[-1])[-1]) else [" "]
            parts += [*between, *translations.get(sentence, sentence.parts)]
            done = end
        return merged([each for part in parts + self._parts[done:] for each in ungrouped(part)])


def _with_tabs(segment: Segment) -> Iterator[str | Code]:
    """Make a code of each tab between words, since it parts columns."""
    for part in segment:
        for number, piece in enumerate(_TAB.split(part) if isinstance(part, str) else [part]):
            yield Code("mark", piece, gap="stop", is_text=True) if number % 2 else piece


def _flattened(layout: Layout) -> tuple[Segment, list[int], list[int]]:
    """List a layout's characters and codes, and where each character of its text is among them."""
    marks: dict[int, list[Mark]] = defaultdict(list)
    for mark in layout.marks:
        marks[mark.offset].append(mark)
    parts: Segment = [layout.leading_space] if layout.leading_space else []
    fields, starts, ends = iter(layout.fields), [], []
    for offset, character in enumerate([*layout.text, ""]):
        for mark in marks.get(offset, ()):
            has_space = bool(parts) and isinstance(parts[-1], str) and parts[-1].isspace()
            parts += [" "] * (mark.space_before and not has_space) + [mark.code]
            parts += [" "] * mark.space_after
        starts.append(len(parts))
        if character and not (character == " " and offset in marks):
            parts.append(next(fields) if character == SLOT else character)
        ends.append(len(parts))
    if layout.trailing_space:
        parts[len(parts) - (parts[-1:] == [" "]) :] = [layout.trailing_space]
    return parts, starts, ends


def _sentence_spans(layout: Layout, language: str) -> Iterator[tuple[int, int]]:
    stops = {0, len(layout.text), *(m.offset for m in layout.marks if m.code.gap == "stop")}
    for first, last in pairwise(sorted(stops)):
        line = layout.text[first:last]
        for start, end in sentence_spans(line, language):
            if has_letters(line[start:end]):
                yield first + start, first + end


def _with_partners(
    parts: Segment, start: int, end: int, closers: Mapping[Code, Code], earliest: int
) -> tuple[int, int]:
    """Widen a sentence to take in the tags beside it whose other half is inside."""
    if not closers:
        return start, end
    inside = set(parts[start:end])
    closing = {closers[part] for part in inside if part in closers}  # type: ignore[index]

    def is_between(part: str | Code) -> bool:
        return part == " " or (isinstance(part, Code) and part.kind != "word")

    for place in range(start - 1, earliest - 1, -1):
        if not is_between(part := parts[place]):
            break
        start = place if isinstance(part, Code) and closers.get(part) in inside else start
    for place in range(end, len(parts)):
        if not is_between(parts[place]):
            break
        end = place + 1 if parts[place] in closing else end
    return start, end


def _sentence(parts: Segment, closers: Mapping[Code, Code]) -> Sentence:
    codes = {part for part in parts if isinstance(part, Code)}
    own = {code: closers[code] for code in codes if closers.get(code) in codes}
    sentence, shown = Sentence(parts, closers=own), []
    written = "".join(p if isinstance(p, str) else p.content if p.is_text else "" for p in parts)
    written += "".join(code.content for code in codes if _shows_as_itself(code))
    numbers = (n for n in count(1) if not re.search(rf"[<{{]/?{n}\b", written))
    closing: dict[Code, str] = {}
    # Of what is text already, only tags that come in pairs must be kept. Others may be words.
    kept = {code.content for pair in own.items() for code in pair if code.is_text}
    kept |= {code.content for code in codes if not code.is_text and _shows_as_itself(code)}
    for place, part in enumerate(parts):
        if isinstance(part, str):
            shown.append(part)
        elif _is_line_break(part):
            sentence.breaks.append((place / len(parts), part))
            shown.append(" ")
        elif part.is_text and part.content not in kept:
            shown.append(part.content)
        else:
            if part in closing:
                label = closing[part]
            elif part.is_text or _shows_as_itself(part):
                label = part.content
            else:
                form = "{{{}}}" if part.kind == "word" else "<{}>" if part in own else "<{}/>"
                label = form.format(next(numbers))
            if part in own and not part.is_text:
                closing[own[part]] = f"</{label[1:]}"
            sentence.codes.append((clean(label), part))
            shown.append(label if part.gap == "none" else f" {label} ")
    sentence.text = clean("".join(shown))
    return sentence


def _is_line_break(code: Code) -> bool:
    is_written = code.kind == "mark" and isinstance(code.content, str)
    return is_written and _LINE_BREAK.fullmatch(code.content) is not None


def _shows_as_itself(code: Code) -> bool:
    """Whether a field would be taken for one in plain text too, as `%s` would."""
    if code.kind != "word" or not isinstance(code.content, str):
        return False
    found = with_codes(code.content)
    return len(found) == 1 and is_field(found[0])
