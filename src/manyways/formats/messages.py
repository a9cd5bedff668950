"""A program's messages: their format fields, their counts and their line breaks."""

import re
from collections import Counter
from collections.abc import Iterable

from manyways.formats.accelerators import Accelerators
from manyways.formats.plurals import Count
from manyways.formats.wraps import runs_on
from manyways.text.spans import Code, Segment, joined, with_codes

_PRINTF = r"""%%|%(?:\d+\$|\([^()]*\)|\[\d+\])?[-+\ \#0'I]*(?:\*(?:\d+\$)?|\d+)?
    (?:\.(?:\*(?:\d+\$)?|\d*))?(?:<PRI\w+>|(?:hh|ll|[hlLqjz])?[A-Za-z@])"""
_BRACES = r"\{\{|\}\}|\{(?:[^{}]|\{[^{}]*\})*\}"
_PRINTF_FLAGS = "c objc python perl php awk tcl lua javascript go java-printf elisp librep d"
_FIELDS = {
    f"{name}-format": re.compile(pattern, re.VERBOSE)
    for names, pattern in (
        (_PRINTF_FLAGS, _PRINTF),
        ("ruby", rf"%[-+\ \#0\d.]*(?:<\w+>[-+\ \#0\d.]*[A-Za-z]|\{{\w+\}})|{_PRINTF}"),
        (
            "gcc-internal gfc-internal",
            rf"%<[^%]*%>|%[<>']|%(?:\d+\$)?[q+\#]+[lw]*[A-Za-z]|{_PRINTF}",
        ),
        ("boost", rf"%\d+%|%\|[^|]*\||{_PRINTF}"),
        ("object-pascal", r"%%|%(?:\d+:)?-?[\d*]*(?:\.[\d*]+)?[A-Za-z]"),
        ("python-brace perl-brace csharp java c++ rust", _BRACES),
        ("sh", r"\$[A-Za-z_][A-Za-z0-9_]*|\$\{\w+\}"),
        ("qt qt-plural kde kde-kuit smalltalk ycp", r"%L?(?:\d\d?|n)"),
        ("lisp scheme", r"~(?:[-+\d,\#vV:@]|'.)*\S"),
    )
    for name in names.split()
}
# These are filled in the order in which they stand.
_IN_TURN = re.compile(
    r"%(?![\d:]+[$%:]|[(\[<{|>'%]|L?\d\d?$|[-+ #0\d.]+<(?!PRI))|~[^%~&]|\{(?:[:!].*)?\}"
)
_FIELD_START = re.compile(r"(?!%%|~/|\$\d)[%{$~]|#\{|\[X")
_POSITION = re.compile(r"(?<=^%)\d+\$")
_BRACE_NAME = re.compile(r"\$?\{+\s*\w*")
# The field that a number fills.
_NUMERIC = re.compile(r"%.*(?:[diu]|<PRI\w+>)|%L?n|%arg|.*\b(?:n|num|number|count)\b.*")
_COUNT = re.compile(r"\W*count\b.*|%L?n|%arg")
_ADDED_KEY = re.compile(r"\([_&]\w\)")
# Line breaks, and the gaps that part columns.
_GAP = re.compile(r"((?<!\s)(?:[ \t\r]*+\n\s*+|\t\s*+| {3,}+))")


def field_pattern(flags: Iterable[str]) -> re.Pattern[str] | None:
    """What a field is in a message with these flags, or None where they do not say."""
    patterns = [_FIELDS[flag].pattern for flag in flags if flag in _FIELDS]
    return re.compile("|".join(patterns), re.VERBOSE) if patterns else None


def with_fields(text: str, pattern: re.Pattern[str] | None) -> Segment:
    parts: Segment = []
    done = 0
    for found in pattern.finditer(text) if pattern else ():
        in_turn = bool(_IN_TURN.match(found[0]))
        parts += [text[done : found.start()], Code("word", found[0], in_turn=in_turn)]
        done = found.end()
    return [part for part in (*parts, text[done:]) if part]


def with_gaps(segment: Segment) -> Segment:
    """The segment with a code for each line break or tab. A sentence may run on through a wrap."""
    parts: Segment = []
    for part in segment:
        if isinstance(part, Code):
            parts.append(part)
            continue
        texts = _GAP.split(part)
        parts.append(texts[0])
        for before, gap, after in zip(texts[::2], texts[1::2], texts[2::2], strict=False):
            is_wrap = gap.count("\n") == 1 and runs_on(before, after)
            parts += [Code("mark", gap, gap="space" if is_wrap else "stop"), after]
    return [part for part in parts if part]


def is_field(part: str | Code) -> bool:
    """Whether a program fills this part in, unlike a link, a path or a price."""
    if isinstance(part, str) or part.kind != "word" or not isinstance(part.content, str):
        return False
    return _FIELD_START.match(part.content) is not None


def have_same_fields(source: str, target: str, pattern: re.Pattern[str] | None = None) -> bool:
    """Whether a program can fill the target as it does the source."""
    sides = [
        [part for part in parts if isinstance(part, Code) and is_field(part)]
        for parts in (
            with_fields(t, pattern) if pattern else with_codes(t) for t in (source, target)
        )
    ]
    is_numbered = any(_POSITION.search(code.content) for side in sides for code in side)
    names = [Counter(_name(code.content) for code in side) for side in sides]
    orders = [[code.content for code in side if code.in_turn] for side in sides]
    return names[0].keys() == names[1].keys() and (is_numbered or orders[0] == orders[1])


def _name(field: str) -> str:
    """A field without its position, or the words of its branches."""
    return found[0] if (found := _BRACE_NAME.match(field)) else _POSITION.sub("", field)


def count_in(
    segment: Segment, singular: str, plural: str, examples: tuple[str, ...]
) -> Count | None:
    """A plural form's count, if it needs `examples` and its field can be told."""
    field = _counted_field(segment, singular, plural) if examples else None
    return Count(field, examples) if field else None


def _counted_field(segment: Segment, singular: str, plural: str) -> Code | None:
    """The field that is named so, or else the last before the words that change with it."""
    changing = set(re.findall(r"\w+", singular)) ^ set(re.findall(r"\w+", plural))
    fields = [part for part in segment if isinstance(part, Code) and is_field(part)]
    numeric = [field for field in fields if _NUMERIC.fullmatch(field.content)]
    if named := [field for field in fields if _COUNT.fullmatch(field.content)]:
        return named[0]
    last = None
    for part in segment:
        if isinstance(part, Code):
            last = part if part in (numeric or fields) else last
        elif last and changing.intersection(re.findall(r"\w+", part)[: None if numeric else 2]):
            return last
    return numeric[0] if len(numeric) == 1 else None


def without_accelerators(source: str, target: str, accelerators: Accelerators) -> tuple[str, str]:
    """A pair as a model is shown it when it translates: without the marks of its keys."""
    if _ADDED_KEY.search(source) and not _ADDED_KEY.search(target):
        target, source = without_accelerators(target, source, accelerators)
        return source, target
    plain, found = accelerators.take_out([source])
    if not found:
        return source, target
    mark = rf" ?\({found.mark}\w\)|(?<!&){found.mark}(?![a-z]+;)(?=[^\W_])"
    return joined(plain), re.sub(mark, "", target, count=1)
