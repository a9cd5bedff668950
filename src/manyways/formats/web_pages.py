"""HTML pages and fragments. Markup is copied as it was written, never rebuilt from a tree."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser
from itertools import groupby, pairwise

from manyways.errors import InputError
from manyways.formats.document import Document, Limits, Targets, Unit, changed
from manyways.formats.lines import TextFile
from manyways.text.languages import LanguagePair, best_matches, is_right_to_left
from manyways.text.spans import BLOCK_TAGS, Code, Segment, joined

_CHARSET = re.compile(
    r"""(?is)(?:.*?<meta\b[^<>]*?charset|\s*<\?xml[^>]*?encoding)=["']?([\w.:-]+)"""
)
_HEAD = re.compile(r"(?i)<head(?:\s[^<>]*)?>")
_NEVER_TEXT = ("script", "style", "pre", "textarea", "xmp")
# Each stands in its sentence as a word.
_KEPT_AS_WORDS = ("code", "kbd", "samp", "var", "tt", "math")
_EMPTY = "area base br col embed hr img input link meta source wbr".split()  # noqa: SIM905
# In tokens, of a raised number such as that of a footnote.
_LONGEST_MARK = 9
# After this, a subscript or an exponent is part of its word, as in H<sub>2</sub>O.
_FORMULA_START = re.compile(r"\b(?:\d*(?:[A-Z][a-z]?)++|\d*(?:[^\W\d]|[ckmd]m|ft)|\d+)\Z")
_TEXT_ATTRIBUTES = ("alt", "title", "placeholder", "aria-label", "label")
_TEXT_METAS = ("description", "og:title", "og:description", "twitter:title", "twitter:description")
_ATTRIBUTE = re.compile(r"""(?<=[\s"'])([^\s"'=<>/]+)(\s*=\s*)("[^"]*"|'[^']*'|[^\s>]+)""")


@dataclass
class _Token:
    """A piece of a page, of the `kind` text, start, end, empty or other. `raw` is written."""

    kind: str
    name: str = ""
    attributes: dict[str, str] = field(default_factory=dict)
    raw: str = ""

    @property
    def shown(self) -> str:
        """The text of an element that stands in its sentence as a word."""
        is_word = self.kind == "word" and self.name not in BLOCK_TAGS
        return html.unescape(re.sub(r"<[^<>]*>", "", self.raw)) if is_word else ""

    def set(self, key: str, value: str) -> None:
        def replaced(found: re.Match[str]) -> str:
            is_it = found[1].lower() == key
            return f'{found[1]}{found[2]}"{html.escape(value)}"' if is_it else found[0]

        if key in self.attributes:
            self.raw = _ATTRIBUTE.sub(replaced, self.raw)
        else:
            self.raw = f'{self.raw[:-1]} {key}="{html.escape(value)}">'


class _Tokeniser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.found: list[tuple[tuple[int, int], _Token]] = []

    def _note(self, kind: str, name: str = "", attributes: list | None = None) -> None:
        values = {key: value or "" for key, value in attributes or ()}
        self.found.append((self.getpos(), _Token(kind, name, values)))

    def close(self) -> None:
        """Make one token of what never ends. Python's search for an end takes quadratic time."""
        self._note("other" if self.rawdata.startswith("<!") else "text")

    def handle_starttag(self, tag: str, attrs: list) -> None:
        self._note("empty" if tag in _EMPTY else "start", tag, attrs)

    def handle_startendtag(self, tag: str, attrs: list) -> None:
        self._note("empty", tag, attrs)

    def handle_endtag(self, tag: str) -> None:
        self._note("end", tag)

    def handle_data(self, data: str) -> None:
        self._note("text")

    def handle_comment(self, data: str) -> None:
        self._note("other")

    handle_decl = handle_pi = unknown_decl = handle_comment  # type: ignore[assignment]


def _tokens(page: str, name: str) -> list[_Token]:
    tokeniser = _Tokeniser()
    try:
        tokeniser.feed(page)
        tokeniser.close()
    except (AssertionError, ValueError) as error:
        line = tokeniser.getpos()[0]
        raise InputError(f"{name}, line {line}: this is not HTML ({error}). Mend it.") from None
    line_starts = [0, *(found.end() for found in re.finditer("\n", page))]
    starts = [line_starts[line - 1] + column for (line, column), _ in tokeniser.found]
    tokens = [_Token("other"), *(token for _, token in tokeniser.found)]
    for token, (start, end) in zip(tokens, pairwise([0, *starts, len(page)]), strict=True):
        token.raw = page[start:end]
    return tokens


def _with_kept_parts_whole(tokens: list[_Token]) -> Iterator[_Token]:
    """The tokens, with one word or mark for each element that must not be translated."""
    ends, unclosed = {}, dict[str, list[int]]()
    for number, token in enumerate(tokens):
        if token.kind == "start":
            unclosed.setdefault(token.name, []).append(number)
        elif token.kind == "end" and unclosed.get(token.name):
            ends[unclosed[token.name].pop()] = number
    number = 0
    while number < len(tokens):
        token, end = tokens[number], ends.get(number)
        attributes = token.attributes
        is_refused = attributes.get("translate", "").lower() == "no" or (
            "notranslate" in attributes.get("class", "").split()
        )
        # On a whole page it is meant for browsers, and the user has asked.
        is_refused &= token.name not in ("html", "body")
        if token.kind == "start" and end is None and (token.name in _NEVER_TEXT or is_refused):
            later = (n for n in range(number + 1, len(tokens)) if tokens[n].name in BLOCK_TAGS)
            end = (len(tokens) if token.name in _NEVER_TEXT else next(later, len(tokens))) - 1
        kind = None
        if is_refused or token.name in (*_NEVER_TEXT, *_KEPT_AS_WORDS):
            kind = "word" if token.kind == "start" else None
        elif token.name in ("svg", "rt", "rp") or (
            token.name in ("sup", "sub")
            and end
            and not _FORMULA_START.search(tokens[number - 1].raw[-20:])
            and _has_no_letters(tokens[number : min(end, number + _LONGEST_MARK)])
        ):
            kind = "mark"
        if kind and end is not None:
            token = _Token(kind, token.name, raw="".join(t.raw for t in tokens[number : end + 1]))
            number = end
        elif is_refused:
            token.attributes = {}
        yield token
        number += 1


def _has_no_letters(tokens: list[_Token]) -> bool:
    texts = (html.unescape(token.raw) for token in tokens if token.kind == "text")
    return len(tokens) < _LONGEST_MARK and not any(
        letter.isalpha() for text in texts for letter in text
    )


def _segment(tokens: list[_Token]) -> Segment:
    links, linked_only = 0, True
    for token in tokens:
        links += (token.name == "a") * {"start": 1, "end": -1}.get(token.kind, 0)
        linked_only &= links > 0 or _has_no_letters([token])

    def part(token: _Token) -> str | Code:
        if token.kind == "text":
            return html.unescape(token.raw)
        if token.kind in ("start", "end"):
            # Links with no words between them are a menu, not a sentence.
            is_apart = (linked_only and token.name == "a") or token.name == "label"
            return Code(
                "open" if token.kind == "start" else "close",
                token,
                token.name,
                "stop" if is_apart else "none",
            )
        if token.kind == "word":
            return Code("word", token)
        return Code("mark", token, gap="space" if token.name in ("br", "img", "input") else "none")

    return list(map(part, tokens))


def _text_attributes(token: _Token) -> Iterator[str]:
    attributes = token.attributes
    yield from (key for key in _TEXT_ATTRIBUTES if attributes.get(key))
    if token.name == "meta" and attributes.get("name", attributes.get("property")) in _TEXT_METAS:
        yield from attributes.keys() & {"content"}
    if token.name == "input" and attributes.get("type") in ("button", "submit", "reset"):
        yield from attributes.keys() & {"value"}


def open_document(file: TextFile, languages: LanguagePair, limits: Limits) -> Document:
    page = file.declaring(_CHARSET).text()
    tokens = list(_with_kept_parts_whole(_tokens(page, str(file))))
    groups = (list(group) for _, group in groupby(tokens, lambda token: token.name in BLOCK_TAGS))
    texts = {Unit([] if own[0].name in BLOCK_TAGS else _segment(own)): own for own in groups}
    values = {Unit([t.attributes[key]]): (t, key) for t in tokens for key in _text_attributes(t)}

    def write(targets: Targets) -> bytes:
        for unit, (token, key) in values.items():
            if segment := changed(targets, unit):
                token.set(key, joined(segment))
        _set_language([token for token in tokens if token.kind in ("start", "empty")], languages)
        written = []
        for unit, group in texts.items():
            if segment := changed(targets, unit):
                written += [_escaped(p) if isinstance(p, str) else p.content.raw for p in segment]
            else:
                written += [token.raw for token in group]
        return _encoded("".join(written), file, page.isascii())

    return Document([*texts, *values], write)


def _escaped(text: str) -> str:
    return html.escape(text, quote=False).replace("\xa0", "&#160;")


def _set_language(elements: list[_Token], languages: LanguagePair) -> None:
    """Give the target's language and direction to the page, and to elements with the source's.

    An element in a third language, or one that runs against the page, stays as it is marked.
    """
    old, new = (
        "rtl" if is_right_to_left(tag) else "ltr" for tag in (languages.source, languages.target)
    )
    roots = [each for each in elements if each.name in ("html", "body")]
    own = {root.attributes.get("lang") for root in roots}
    for element in elements:
        stated = {
            key: element.attributes[key]
            for key in ("lang", "xml:lang")
            if key in element.attributes
        }
        is_root = element.name in ("html", "body")
        if not all(
            is_root or tag in own or best_matches(languages.source, [tag])
            for tag in stated.values()
        ):
            continue
        for key in stated:
            element.set(key, languages.target)
        direction = element.attributes.get("dir", "").lower()
        if old != new and (element.name == "html" or direction == old):
            element.set("dir", new)


def _encoded(page: str, file: TextFile, was_ascii: bool) -> bytes:
    """The page in UTF-8, which it is made to declare."""
    declared, mark = _CHARSET.match(page[:4096]), file.utf8_mark
    if declared and declared[1].lower() != "utf-8":
        page = page[: declared.start(1)] + "utf-8" + page[declared.end(1) :]
    elif not (declared or mark or page.isascii()) and (was_ascii or file.encoding):
        page = _HEAD.sub(r'\g<0><meta charset="utf-8">', page, count=1)
    return mark + page.encode()
