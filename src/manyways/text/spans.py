"""The parts of a text that are not language: links, paths, format fields, emoji and tags."""

import re
from dataclasses import dataclass
from typing import Any, Literal

import regex

# Unicode keeps these noncharacters for a program's own use. Each is one of a model's placeholders.
PLACEHOLDERS = "\ufdd0\ufdd1\ufdd2\ufdd3"

# HTML's elements that no sentence runs into or out of.
BLOCK_TAGS = frozenset(
    """address article aside blockquote body button caption dd details dialog div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hgroup hr html legend li link main
    menu meta nav noscript ol optgroup option p pre script section select style summary table tbody
    td template textarea tfoot th thead title tr ul""".split()  # noqa: SIM905
)

# A link may hold brackets in pairs, and leaves a sentence's last punctuation alone.
_IN_LINK = r"[^\s<>\"“”«»()\[\]\u3000-\u303f\uff01-\uff1f]"
_LINK = rf"""(?<![A-Za-z0-9])(?i:(?:https?|s?ftp|file)://|www\.|mailto:)
    (?:{_IN_LINK}|\({_IN_LINK}*+\)|\[{_IN_LINK}*+\])+(?<![.,;:!?'’…])"""
_SPACED = r"[\p{Latin}\p{Greek}\p{Cyrillic}\p{M}\d]"
_ADDRESS = rf"""(?<!{_SPACED}|[._%+-]|{_SPACED}['’])(?:{_SPACED}|[._%+-]|['’](?<=\w.))++
    @(?:{_SPACED}|-)++(?:\.(?:{_SPACED}|-)++)++"""
_IN_PATH = rf"(?:{_SPACED}|[_~*+@-]|\.(?=[\w*]))"
_FILE_ENDING = """bat|bin|cfg|com|conf|cpp|css|csv|dll|docx?|edu|exe|gif|gov|gz|html?|ini|java|jpe?g
    |js|json|log|md|mp[34]|net|od[pst]|org|pdf|php|png|pot?|pptx?|py|sh|sql|srt|svg|tar|tmp|tmx|toml
    |tsv|txt|wav|xlsx?|xml|ya?ml|zip"""
_FOLDER = r"[\w$%~.()+-]++"
_PATH = rf"""(?<![\w/\\.~*+@<-])(?:(?:~|\.\.?|\$\w++)?(?:/(?!\d){_IN_PATH}++)(?:/{_IN_PATH}++)*+/?
    |(?:[A-Za-z]:|\\|%\w++%|\.\.?)\\(?:{_FOLDER}(?:\ [\p{{Lu}}(][\w()]*+){{0,3}}\\)*+{_IN_PATH}*+
    |(?={_IN_PATH}++[/\\]|[\w.*+@~-]{{0,99}}\.)[\w./\\*-]{{1,200}}\.(?:{_FILE_ENDING})\b)"""
# Options, names with underscores, calls, keys, variables, `code`, and Weblate's placeholders.
_IDENTIFIER = r"""(?<![\w-])(?:--[A-Za-z][\w-]*+(?:=[^\s,;)]++(?<!\.))?|-[A-Za-z](?![\w'’-])
    |_{0,2}[A-Za-z][A-Za-z\d]*+(?:(?:_++[A-Za-z\d]++)++_{0,2}(?:\(\))?|\(\))
    |(?:(?:Ctrl|Alt|Shift|Cmd|Meta|Super)\+)++\w++)
    |(?<![\w$])\$(?:[A-Za-z_]\w*+\$?|\([\w-]++\)|[1-9](?!\w|[.,]\d))|%[A-Z_]{2,}+%
    |`[^`\s](?:[^`]{0,200}+)(?<!\s)`|\[X\d++X\]"""
_BRACES = r"[$%\#]?\{(?:[^{}]|\{(?:[^{}]|\{[^{}]{0,99}+\}){0,99}+\}){0,99}+\}"
# Any letter, for dates such as %Y-%m. Without the space flag, which would take "20% of" apart.
_PRINTF = r"""%%|%L?[1-9](?:![a-z]++!)|%L[1-9]
    |(?<![\s(]\d{1,3}|^\d{1,3})%(?:\([^()\s]{1,99}+\)|\d++\$|<(?!PRI)\w++>)?[-+\#0']*+
    (?:\d++|\*(?:\d++\$)?)?+(?:\.(?:\d++|\*))?+
    (?:<PRI\w++>|(?:hh|ll|[hlLqjzt])[diouxXfeg]|q[A-Zs]|[A-Za-z@])|%[1-9](?!\d)"""
_ENTITY = r"&(?:[A-Za-z]{2,8}|\#\d++|\#x[0-9A-Fa-f]++);"
_ATTRIBUTE = r"""\s++[\w:.@-]++(?:\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s"'<>]++))?+"""
_TAG = rf"""<(?P<closes>/)?(?P<name>[A-Za-z][\w:-]*+|\d[\d:]*+)(?:\.[\w-]++)*+(?:=[^<>\s]++)?+
    (?:{_ATTRIBUTE})*+\s*+(?P<empty>/)?>"""
_PICTURE = r"\p{Extended_Pictographic}\p{Regional_Indicator}\p{Emoji_Modifier}"
_EMOJI = rf"(?:(?:[0-9\#*]\ufe0f?\u20e3|[{_PICTURE}])[\ufe0e\ufe0f\u200d\U000e0020-\U000e007f]*+)++"
_SPAN = regex.compile(
    rf"""(?P<tag>{_TAG})|(?P<mark>{_EMOJI}|\{{\\[^{{}}]{{0,200}}+\}}|[{PLACEHOLDERS}])
    |{_LINK}|{_ADDRESS}|{_BRACES}|{_PATH}|{_IDENTIFIER}|{_PRINTF}|{_ENTITY}""",
    regex.VERBOSE,
)
# A quick test, since most text has none. All pictures but © and ® come after the punctuation.
_MAY_HAVE_SPANS = re.compile(
    r"[<{%@&$_`/\\+©®\u203c-\u3299\ufdd0-\ufdd3\U0001f000-\U0001ffff.(\[-]"
    r"(?:(?<![.(\[-])|(?<=\.)[a-z]|(?<=[wW]\.)\w|(?<=-)(?<!\w-)[-A-Za-z]|(?<=\()\)|(?<=\[)X)"
)
_FILLED_IN_TURN = regex.compile(r"%(?:[^%({$<]*[A-Za-z@]|[^%({$<]*<PRI\w+>)|\{(?:[:!][^{}]*)?\}")


@dataclass(frozen=True, eq=False)
class Code:
    """Something among the text that must come out once, unchanged.

    A `word` stands in the sentence as a name does, a `mark` sits between words, and `open` and
    `close` of one `name` enclose some. `gap` says whether it parts words, or even sentences.
    """

    kind: Literal["word", "mark", "open", "close"]
    content: Any
    name: object = None
    gap: Literal["none", "space", "stop"] = "none"
    # Words with this flag keep their order, as %s and %d must.
    in_turn: bool = False
    # It was found in the text, and goes back there.
    is_text: bool = False
    # It is an element of a tree, so no other pair may cross it.
    is_rigid: bool = False


Segment = list[str | Code]


def with_codes(text: str) -> Segment:
    if not _MAY_HAVE_SPANS.search(text):
        return [text]
    parts: Segment = []
    done = 0
    for found in _SPAN.finditer(text):
        parts += [text[done : found.start()], _code(found)]
        done = found.end()
    return [part for part in (*parts, text[done:]) if part]


def _code(found: regex.Match[str]) -> Code:
    if found["mark"] or found["empty"]:
        return Code("mark", found[0], gap="space", is_text=True)
    if not found["tag"]:
        in_turn = bool(_FILLED_IN_TURN.fullmatch(found[0]))
        return Code("word", found[0], in_turn=in_turn, is_text=True)
    name = found["name"].lower()
    if name in ("br", "img"):
        return Code("mark", found[0], gap="space", is_text=True)
    return Code(
        "close" if found["closes"] else "open",
        found[0],
        name,
        "stop" if name in BLOCK_TAGS else "none",
        is_text=True,
    )


def joined(segment: Segment) -> str:
    """The text of a segment whose codes all hold text."""
    return "".join(part if isinstance(part, str) else part.content for part in segment)


def masked_pair(source: str, target: str) -> tuple[str, str]:
    """A pair as translating shows text to a model: fields as placeholders, and no other codes."""
    in_source = [part for part in with_codes(source) if isinstance(part, Code)]
    if not in_source:
        return source, target
    in_target = {part.content for part in with_codes(target) if isinstance(part, Code)}
    masks: dict[str, str] = {}
    for code in in_source:
        if code.content in in_target and code.content not in masks:
            number = sum(mask.strip() != "" for mask in masks.values()) % len(PLACEHOLDERS)
            blank = "" if code.gap == "none" else " "
            masks[code.content] = PLACEHOLDERS[number] if code.kind == "word" else blank

    def masked(text: str) -> str:
        return " ".join(_SPAN.sub(lambda found: masks.get(found[0], found[0]), text).split())

    return masked(source) or source, masked(target) or target
