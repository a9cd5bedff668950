"""Markdown files. markdown-it finds the text, and each piece is written back in its own place."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from markdown_it.common.utils import normalizeReference
from markdown_it.token import Token

from manyways.formats import web_pages
from manyways.formats.document import Document, Limits, Targets, Unit, changed
from manyways.formats.front_matter import front_matter
from manyways.formats.lines import TextFile
from manyways.formats.markdown_inlines import Inlines, parser
from manyways.formats.passages import Placed, spliced, units_of
from manyways.text.languages import LanguagePair

# Displayed formulas, and the code blocks of Jekyll and Hugo.
_KEPT_BLOCK = re.compile(
    r"""^[\ >]*+\$\$(?:(?!\$\$|\n\s*\n|```).)*+\$\$[^\n]*+
    |^\ *+\{(?:%|\{<)-?\ *+(highlight|comment)\b
        (?:(?!\{[%{]<?-?\ *+\1).){0,9999}?(?:end|/\ ?)\1[^\n]*+""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
# Lines that are syntax in some dialect: containers, alerts, templates, includes and grid tables.
_KEPT_LINE = re.compile(
    r":::.*|\[![\w-]+\][-+]?|\{%[^%]*%\}|\{\{[^{}]*\}\}|\{:[^{}]*\}|(?i:\[+_?toc_?\]+)|<<< .*"
    r"|--8<--.*|\*\[[^\]]+\]:.*|\+[-=+:]+\+|\|.*\|"
)
_MDX_CODE = re.compile(r"""import\s(?:[^'"]*\sfrom\s+)?['"]|export (?:const|default|function|\{)""")
# A container's title, and what opens a task, an alert or a definition.
_TITLE = re.compile(r":::+ ?(?:tip|info|note|warning|danger|caution|details)(?: +|\[)([^\]{]+)\]?")
_OPENER = re.compile(r"(?:\[[ xX]\]|\[![\w-]+\][-+]?|:) +")
_ATTRIBUTES = re.compile(r" *\{[^{}]*\}$")
_STARTS_BLOCK = re.compile(
    r"(?:\d{1,9}(?=[.)](?: |$))|(?=#{1,6}(?: |$)|>|[-+*:](?: |$)|[-=_*|: ]+$"
    r"|```[^`]*$|~~~|:::|!!!))"
)


class _Line(NamedTuple):
    """The text of a line, without the marks of the lists and quotations that it is in."""

    start: int
    text: str
    prefix: str
    ending: str

    @property
    def end(self) -> int:
        return self.start + len(self.text.rstrip())


@dataclass(frozen=True)
class _Html:
    """A block of HTML, which is translated as a page is."""

    original: str
    page: Document

    def units(self) -> Iterator[Unit]:
        return iter(self.page.units)

    def written(self, targets: Targets) -> str:
        is_changed = any(changed(targets, unit) for unit in self.page.units)
        return self.page.write(targets).decode() if is_changed else self.original


def open_document(file: TextFile, languages: LanguagePair, limits: Limits) -> Document:
    text = file.text()
    body, stretches = front_matter(text)
    blocks = _Blocks(text, body)
    for before, token in pairwise([Token("", "", 0), *blocks.tokens]):
        if token.type == "html_block":
            stretches += blocks.html(token, file, languages, limits)
        elif token.type == "inline" and token.map and token.content:
            stretches += blocks.inline(token, before)
    return Document(
        units_of(stretches),
        lambda targets: file.utf8_mark + spliced(text, stretches, targets).encode(),
    )


class _Blocks:
    """A file's blocks, and where their text lies. They must be asked for in order."""

    def __init__(self, text: str, body: int) -> None:
        self.text, self.done = text, body
        self.lines = list(re.compile(r"([^\r\n]*)(\r\n|\r|\n|\Z)").finditer(text, body))
        source = "\n".join(line[1] for line in self.lines)
        source = _KEPT_BLOCK.sub(lambda found: "\n" * found[0].count("\n"), source)
        # MkDocs' tabs hold indented text, as its admonitions do.
        source = re.sub(r'(?m)^( *)===(?= ")', r"\1!!! tab", source)
        self.references: dict[str, Any] = {}
        self.tokens: list[Token] = []
        parser().block.parse(source, parser(), self.references, self.tokens)
        # A site may define a link's address in another file.
        for label in re.findall(r"\]\[([^\[\]^]+)\](?!\[)", source):
            defined = self.references.setdefault("references", {})
            defined.setdefault(normalizeReference(label), {"href": "", "title": ""})

    def _located(self, token: Token, from_left: bool = False) -> list[_Line]:
        """The lines of a token's text, or none if the file does not have them as they are."""
        found = []
        for number, content in enumerate(token.content.split("\n"), (token.map or [0])[0]):
            if number >= len(self.lines):
                return []
            line, content = self.lines[number], content.lstrip(" \t")  # noqa: PLW2901
            find = self.text.find if from_left else self.text.rfind
            start = find(content, max(line.start(), self.done), line.end(1))
            if start < 0:
                return []
            found.append(_Line(start, content, self.text[line.start() : start], line[2]))
        self.done = found[-1].end
        return found

    def _placed(self, lines: list[_Line], finish: Callable[[str], str] = str) -> Placed:
        source = "\n".join(line.text for line in lines).rstrip()
        start, end = lines[0].start, lines[-1].end
        inlines = Inlines(source, self.references)
        return Placed(start, end, inlines.passage(self.text[start:end], finish))

    def inline(self, token: Token, opener: Token) -> Iterator[Placed]:
        if opener.type in ("th_open", "td_open"):
            cell = token.copy(content=token.content.replace("|", "\\|"))
            for line in self._located(cell, from_left=True):
                inlines = Inlines(token.content, self.references)
                yield Placed(line.start, line.end, inlines.passage(line.text, _in_cell))
        elif opener.type == "admonition_title_open":
            for line in self._located(token):
                if line.prefix.endswith('"'):
                    yield self._placed([line], lambda text: _on_one_line(text).replace('"', "'"))
        elif opener.markup.startswith("#"):
            for line in self._located(token):
                yield self._placed(
                    [line._replace(text=_ATTRIBUTES.sub("", line.text))], _in_heading
                )
        elif not _MDX_CODE.match(token.content):
            yield from self._paragraph(self._located(token))

    def _paragraph(self, lines: list[_Line]) -> Iterator[Placed]:
        """The runs of lines between those that are syntax."""
        for is_kept, group in groupby(lines, lambda line: bool(_KEPT_LINE.fullmatch(line.text))):
            if is_kept:
                for line in group:
                    if title := _TITLE.fullmatch(line.text):
                        own = line._replace(start=line.start + title.start(1), text=title[1])
                        yield self._placed([own], _on_one_line)
                continue
            runs: list[list[_Line]] = []
            for line in group:
                if opener := _OPENER.match(line.text):
                    start, text = line.start + opener.end(), line.text[opener.end() :]
                    runs.append([line._replace(start=start, text=text)])
                elif runs:
                    runs[-1].append(line)
                else:
                    runs.append([line])
            for run in runs:
                line_break = run[0].ending + run[1].prefix if run[1:] else " "
                yield self._placed(run, partial(_in_paragraph, line_break=line_break))

    def html(
        self, token: Token, file: TextFile, languages: LanguagePair, limits: Limits
    ) -> Iterator[Placed]:
        lines = self._located(token.copy(content=token.content.rstrip()))
        # Only indentation may come between its lines, and a fence in it holds code.
        if lines and not any(line.prefix.strip() or line.text[:3] == "```" for line in lines[1:]):
            start, end = lines[0].start, lines[-1].end
            block = TextFile(None, "utf-8", str(file), self.text[start:end].encode())
            page = web_pages.open_document(block, languages, limits)
            yield Placed(start, end, _Html(self.text[start:end], page))


def _on_one_line(markdown: str) -> str:
    return markdown.replace("\n", " ").strip()


def _in_cell(markdown: str) -> str:
    return re.sub(r"\\$", r"\\ ", _on_one_line(markdown).replace("|", "\\|"))


def _in_heading(markdown: str) -> str:
    return re.sub(r"(?<![^ ])(#+)$", r"\\\1", _on_one_line(markdown))


def _in_paragraph(markdown: str, line_break: str) -> str:
    """With no blank line, which would end the paragraph, and no line that starts another block."""
    lines = [line.lstrip() for line in markdown.split("\n") if line.strip()]
    for number, line in enumerate(lines):
        if found := _STARTS_BLOCK.match(line):
            lines[number] = f"{found[0]}\\{line[found.end() :]}"
    return line_break.join(lines).rstrip() or "…"
