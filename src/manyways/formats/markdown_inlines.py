"""Markdown inside a paragraph: from its source to a segment, and back."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.footnote import footnote_plugin

from manyways.formats.document import Targets, Unit
from manyways.formats.passages import Markup, Passage
from manyways.text.layout import merged
from manyways.text.spans import Code, Segment, with_codes

Rule = Callable[[StateInline, bool], bool]

# What CommonMark takes for text, and its dialects do not: HTML that holds code, templates, wiki
# links, citations, formulas and emoji. Then footnotes' marks and attributes, which are no words.
_KEPT = re.compile(
    r"""<(code|kbd|samp|var|tt)\b[^<>]*+>.{0,999}?</\1>|\{\{.{0,999}?\}\}|\{%.{0,999}?%\}
    |\[\[[^\[\]]++\]\]|\[-?@[^\[\]]++\](?![(\[])|\$\$[^$]++\$\$|\$(?!\s)[^$\n]++(?<!\s)\$(?!\w)
    |(?<![\w:]):[a-z+][\w+-]*+:(?!\w)|(?P<mark>\[\^[^\[\]\s]++\]|\{[:.\#][^{}]*+\})""",
    re.VERBOSE | re.DOTALL,
)
# Jekyll and Hugo fill in addresses, whose spaces must be hidden for CommonMark to see a link.
_TEMPLATED_ADDRESS = re.compile(r"\]\((?:[^()\s{]*+\{[{%][^{}\n]*+\}\}?)++")
_NO_SPACE = "\ufdef"
_HTML_NAMES = {"em": "em", "strong": "strong", "s": "del"}
_SYNTAX = re.compile(
    r"[\\`*\[\]<~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|!$|\{(?=[{%:.#])|:(?=\S+:)"
)


def _kept(state: StateInline, silent: bool) -> bool:
    found = _KEPT.match(state.src, state.pos, state.posMax)
    if found:
        state.pos = found.end()
        if not silent:
            state.push("mark" if found["mark"] else "word", "", 0).content = found[0]
    return bool(found)


def _with_source(rule: Rule) -> Rule:
    """A rule whose last token also keeps its source, which markdown-it's tokens do not."""

    def run(state: StateInline, silent: bool) -> bool:
        start, count = state.pos, len(state.tokens)
        if not rule(state, silent):
            return False
        if len(state.tokens) > count:
            meta = state.tokens[-1].meta
            meta["source"] = state.src[start : state.pos]
            if rule in (rules_inline.link, rules_inline.image):
                start += rule is rules_inline.image
                middle = state.md.helpers.parseLinkLabel(state, start)
                meta["end"] = state.src[middle : state.pos]
                if meta["end"] in (
                    "]",
                    "][]",
                ):  # The text is the reference's name, and will change.
                    meta["end"] = f"][{state.src[start + 1 : middle]}]"
        return True

    return run


@cache
def parser() -> MarkdownIt:
    markdown = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
    markdown.use(admon_plugin).use(footnote_plugin, inline=False, move_to_end=False)
    markdown.validateLink = lambda url: True  # type: ignore[method-assign]
    rules = markdown.inline.ruler
    rules.after("text", "kept", _kept)
    rules.at("backticks", _with_source(rules_inline.backtick))
    for name in ("link", "image", "autolink"):
        rules.at(name, _with_source(getattr(rules_inline, name)))
    return markdown


@dataclass(frozen=True)
class Inlines:
    """Reads and writes one paragraph, heading or cell. `references` are the file's links."""

    source: str
    references: dict[str, Any]

    def passage(self, original: str, finish: Callable[[str], str] = str) -> Passage:
        """The passage, whose Markdown is given to `finish` to fit it to its block."""
        unit = Unit(self._segment(self.source))
        return Passage(unit, original, lambda own, targets: finish(self._written(own, targets)))

    def _tokens(self, source: str) -> list[Token]:
        markdown = parser()
        source = _TEMPLATED_ADDRESS.sub(lambda found: found[0].replace(" ", _NO_SPACE), source)
        tokens = markdown.inline.parse(source, markdown, self.references, [])
        for token in tokens if _NO_SPACE in source else ():
            token.content = token.content.replace(_NO_SPACE, " ")
            token.meta = {key: own.replace(_NO_SPACE, " ") for key, own in token.meta.items()}
        return tokens

    def _segment(self, source: str) -> Segment:
        return merged(list(self._parts(self._tokens(source))))

    def _parts(self, tokens: Sequence[Token]) -> Iterator[str | Code]:
        is_autolink = False
        for token in tokens:
            name, _, edge = token.type.rpartition("_")
            source = token.meta.get("source", token.content).replace("\n", " ")
            if token.markup == "autolink":
                if not (is_autolink := edge == "open"):
                    yield Code("word", source)
            elif token.type in ("text", "text_special"):
                yield "" if is_autolink else token.content.replace("\n", " ")
            elif token.type == "softbreak":
                yield Code("mark", Markup("\n"), gap="space")
            elif token.type == "hardbreak":
                yield Code("mark", Markup("\\\n" if "\\\n" in self.source else "  \n"), gap="stop")
            elif token.type == "image" and "![" not in token.content:
                text = Inlines(token.content.replace("\n", " "), self.references)
                end = token.meta["end"].replace("\n", " ")
                yield Code("mark", Markup("![", text.passage(text.source), end), gap="space")
            elif edge in ("open", "close"):
                markup = token.markup or token.meta.get("end", "[").replace("\n", " ")
                yield Code(
                    "open" if edge == "open" else "close", Markup(markup), name, is_rigid=True
                )
            elif token.type == "html_inline":
                tag = with_codes(source)[0]
                is_tag = isinstance(tag, Code) and tag.content == source
                code = tag if isinstance(tag, Code) and is_tag else Code("mark", source)
                yield replace(code, content=Markup(source), name=f"<{code.name}>", is_text=False)
            elif token.type == "mark":
                yield Code("mark", Markup(source))
            else:
                yield Code("word", source)

    def _written(self, segment: Segment, targets: Targets) -> str:
        """The plainest Markdown that reads back as the segment."""
        parts = _without_empty_styles(segment)
        # What the source always escapes may be syntax in its dialect, as { is in MDX.
        tokens = self._tokens(self.source)
        bare = set("".join(token.content for token in tokens if token.type == "text"))
        spellings = {
            ord(token.content): token.markup
            for token in tokens
            if token.type == "text_special" and len(token.content) == 1
            if token.content not in bare and token.content != " "
        }
        for escapes, in_html in ((False, False), (True, False), (True, True)):
            written = [
                (_escaped(part, spellings) if escapes else part.translate(spellings))
                if isinstance(part, str)
                else _markup(part, targets, in_html)
                for part in parts
            ]
            if _outline(self._segment("".join(written))) == _outline(parts):
                break
        return "".join(written)


def _without_empty_styles(segment: Segment) -> Segment:
    parts: Segment = []
    for part in filter(None, segment):
        last = parts[-1] if parts else ""
        if _is_style(part, "close") and _is_style(last, "open"):
            parts.pop()
        else:
            parts.append(part)
    return merged(parts)


def _is_style(part: str | Code, kind: str) -> bool:
    return isinstance(part, Code) and part.kind == kind and part.name in _HTML_NAMES


def _escaped(text: str, spellings: dict[int, str]) -> str:
    """Text in which nothing is syntax. Addresses and names with underscores stay as they are."""

    def escaped(piece: str) -> str:
        syntax = {found.start() for found in _SYNTAX.finditer(piece)}
        return "".join(
            spellings.get(ord(each)) or "\\" * (number in syntax) + each
            for number, each in enumerate(piece)
        )

    pieces = (part if isinstance(part, str) else part.content for part in with_codes(text))
    return "".join(own if re.match(r"\w+://", own) else escaped(own) for own in pieces)


def _markup(code: Code, targets: Targets, in_html: bool) -> str:
    """A code's Markdown. Asterisks that touch both a letter and punctuation mark nothing."""
    if in_html and code.name in _HTML_NAMES:
        return f"<{'/' * (code.kind == 'close')}{_HTML_NAMES[str(code.name)]}>"
    return code.content if isinstance(code.content, str) else code.content.written(targets)


def _outline(segment: Segment) -> list[object]:
    """The words and codes, to compare segments by."""
    outline: list[object] = []
    for part in segment:
        if isinstance(part, str):
            outline += part.split()
        elif isinstance(part.content, str):
            outline.append((part.content, ""))
        elif part.content.start.strip():
            outline.append((part.content.start, part.content.end))
    return outline
