"""USFM's markers: a book's text as tokens, and as runs of them that are verses or other text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from manyways.errors import InputError
from manyways.text.typography import clean

# Paragraphs that carry verses on: prose, poetry, lists and tables.
_BODY = "p m po pr cls pmo pm pmc pmr pi mi nb pc ph phi ps psi pb b q qr qc qm qd lh li lf lim tr"
_CELLS = "th thr thc tc tcr tcc"
_IN_NOTES = "ft fq fqa fk fl fw fp fdc"
_HEADINGS = """h toc toca mt mte ms s sd sp d qa cl cd lit esb esbe imt imte is ip ipi im imi ipq
    imq ipr ipc iq ili ib iot io iex ie"""
_NOT_PROSE = "id ide usfm sts rem restore periph r sr mr cp toc3 toca3"
_STYLES = """add addpn bd bdit bk dc em it jmp k lik liv litl nd no ord pn png qac qs qt sc sig sls
    sup tl wa wg wh wj wl iqt ior ref xt fv"""
_KINDS = {
    name: kind
    for kind, names in {
        "body": _BODY + " s5",  # unfoldingWord's \s5 parts chunks, and is no heading.
        "cell": _CELLS,
        "part": _IN_NOTES,
        "heading": _HEADINGS,
        "kept": _NOT_PROSE,
        "open": _STYLES,
        "word": "w rb",
    }.items()
    for name in names.split()
}
_UNTIL_A_PARAGRAPH = rf"(?:[^\\]++|\\(?!(?:[cvs]|{'|'.join(_BODY.split())})\d*+\s))"
_NUMBER = r"\d{1,3}+(?:[^\W\d](?![^\s,–\\-]))?"
# A bar before any other closing marker may be a danda, as it is often typed in India.
_ATTRIBUTES = re.compile(r'\|\s*+[\w-]++ ?= ?"')
_WITH_BARE_ATTRIBUTE = ("w", "rb", "jmp", "wl")
_TOKEN = re.compile(
    rf"""\\(?:(?P<note>f|fe|ef|efe|x|ex|fig|rq|va|vp|ca|cat|fm|pro|ndx)\s
            (?:(?!\\(?P=note)[\s*])(?:[^\\]++|{_UNTIL_A_PARAGRAPH}))*+(?P<closed>\\(?P=note)\*)?
        |(?P<reference>\+?(?:ref|ior|fv|xt))\s[^\\]*+(?:\\(?P=reference)\*)?
        |c\s*+(?P<chapter>\d{{1,3}}+)(?!\w)\s*+
        |v\s*+(?P<verse>{_NUMBER}(?:[\u200e\u200f]?[-–,]{_NUMBER})*+)(?!\d)[\u200e\u200f.]?\s*+
        |(?P<milestone>[a-z]++\d*+)(?:-[se]\b\ *+(?:\|[^\\\r\n]*+)?(?:\\\*)?|\ *+(?:\|[^\\]*+)?\\\*)
        |\+?(?P<name>[A-Za-z]++\d*+(?:-\d++)?)(?:(?P<closes>\*)|\s*+))""",
    re.VERBOSE,
)


class Token(NamedTuple):
    """A marker, with the spaces that belong to it, or the text between two."""

    kind: str
    name: str
    start: int
    text: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def tokens_of(text: str) -> list[Token]:
    closed = set(re.findall(r"\\\+?(\w+)\*", text))
    tokens: list[Token] = []
    done = 0
    for found in _TOKEN.finditer(text):
        kind, name = _kind_and_name(found, closed)
        before = text[done : found.start()]
        if kind == "close" or (kind == "word" and found["closes"]):
            if name in _WITH_BARE_ATTRIBUTE or _ATTRIBUTES.search(before):
                before = before.partition("|")[0]
        elif kind in ("body", "cell", "part") or (
            found[0].startswith("\\zaln-e") and "\n" in before
        ):
            before = before.rstrip()
        if before:
            tokens.append(Token("text", "", done, before))
        start, done = done + len(before), found.end()
        tokens.append(Token(kind, name, start, text[start:done]))
    return [*tokens, Token("text", "", done, text[done:])]


def _kind_and_name(found: re.Match[str], closed: set[str]) -> tuple[str, str]:
    if found["note"]:
        return "note" if found["closed"] else "unclosed note", found["note"]
    for group in ("reference", "chapter", "verse"):
        if found[group]:
            return group, found[group]
    if name := found["milestone"]:
        return "word" if name in ("zaln", "k") else "milestone", name
    name = found["name"]
    kind = _KINDS.get(name) or _KINDS.get(name.rstrip("-0123456789"))
    if found["closes"]:
        return "word" if kind == "word" else "close", name
    return kind or ("open" if name in closed else "unknown"), name


@dataclass
class Run:
    """Tokens that are read as one: a verse up to any heading inside it, a heading, or a remark."""

    kind: Literal["verse", "prose", "kept"]
    book: str
    chapter: int
    verse: Token | None
    line: int
    marker: Token | None = None
    tokens: list[Token] = field(default_factory=list)

    @property
    def text(self) -> str:
        """The words, without notes and markers."""
        parts = (
            token.text if token.kind == "text" else " " * (token.kind in ("body", "cell"))
            for token in self.tokens
        )
        return clean(without_layout("".join(parts)))


def without_layout(text: str) -> str:
    """Text with USFM's no-break space and optional line break as what they stand for."""
    return re.sub(r"(?<!:)//", " ", text).replace("~", "\xa0")


def book_code(text: str) -> str:
    found = re.search(r"\\id\s+(\w{3})(?!\w)", text)
    return found[1].upper() if found else ""


def runs_of(text: str, name: str) -> Iterator[Run]:
    """The runs of a book, in order. They hold all tokens but the markers that start them."""
    run, line, in_sidebar, book = Run("kept", "", 0, None, 1), 1, False, ""
    line_end = "\n" if "\n" in text else "\r"
    for token in tokens_of(text):
        chapter, verse = run.chapter, run.verse
        in_sidebar = (in_sidebar or token.name == "esb") and token.name != "esbe"
        kind: Literal["verse", "prose", "kept"] | None = None
        if token.name in ("c", "v"):
            raise InputError(f"{name}, line {line}: this \\{token.name} has no number. Add it.")
        if token.name == "id":
            book, chapter, verse = book_code(text[token.start : token.end + 4]), 0, None
        if token.kind == "chapter":
            kind, chapter, verse, in_sidebar = "prose", int(token.name), None, False
        elif token.kind == "verse":
            kind, verse = "verse", token
        elif token.kind == "body" and (run.kind != "verse" or in_sidebar):
            kind = "verse" if verse and not in_sidebar else "prose"
        elif token.kind in ("heading", "kept", "unknown"):
            kind = "prose" if token.kind == "heading" else "kept"
        if kind:
            yield run
            run = Run(kind, book, chapter, verse, line, token)
        else:
            run.tokens.append(token)
        line += token.text.count(line_end)
    yield run
