"""USFM books: two give pairs by verse, and one can be drafted."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import groupby

from manyways.errors import InputError
from manyways.formats.document import Document, Limits, Targets, Unit
from manyways.formats.field_recognition import is_toolbox, is_usfm
from manyways.formats.lines import TextFile
from manyways.formats.passages import Markup, Passage, Placed, spliced, units_of
from manyways.formats.rows import ReadOptions, Row
from manyways.formats.usfm_markers import Run, Token, book_code, runs_of, tokens_of, without_layout
from manyways.formats.verses import Verse, paired_verses
from manyways.text.languages import LanguagePair
from manyways.text.layout import merged
from manyways.text.sentences import has_letters
from manyways.text.spans import Code, Segment

# What comes before the words of a footnote, and of a picture's caption in USFM 2 or 3.
_NOTE_START = re.compile(
    r"\\e?fe?\s++[^\s\\]*+\s*+(?:\\cat\s[^\\]*+\\cat\*\s*+)?(?:\\fr\s[^\\]*+(?:\\fr\*)?)?"
)
_CAPTION = re.compile(r"\\fig\s++(?:(?:[^|\\]*+\|){5})?([^|]*+)\|")
_LEGACY_ENCODING = re.compile(r"(?im)^(\\ide[ \t]++)(?!utf-?8|65001)[^\r\n\\]++")


def partner_key(file: TextFile) -> str:
    """The book's code, which is all that its files in two Bibles are sure to share."""
    return book_code(file.head())


def read_two_files(files: tuple[TextFile, TextFile], options: ReadOptions) -> Iterator[Row]:
    source, target = (_books(file) for file in files)
    if source.keys().isdisjoint(target) and "" not in (*source, *target):
        raise InputError(
            f"{files[0]} is the book {', '.join(source)}, but {files[1]} is {', '.join(target)}. "
            "Name the same book in both languages, or the folders of both Bibles."
        )
    for book, verses in source.items():
        # A file without \id can only be the book that it was named with.
        other = target.get(book, target.get("", []) if book else next(iter(target.values())))
        yield from paired_verses(book, verses, other)


def _books(file: TextFile) -> dict[str, list[Verse]]:
    runs = [run for run in runs_of(file.text(), str(file)) if run.marker]
    books: dict[str, list[Verse]] = {run.book: [] for run in runs} or {"": []}
    for marker, group in groupby(runs, lambda run: run.verse):
        if marker:
            own = list(group)
            numbers = [int(number) for number in re.findall(r"\d+", marker.name)]
            text = " ".join(run.text for run in own if run.kind == "verse").strip()
            books[own[0].book].append(
                Verse(
                    own[0].chapter,
                    min(numbers),
                    max(numbers),
                    text if has_letters(text) else "",
                    own[0].line,
                    is_part=any(map(str.isalpha, marker.name)),
                    fault=_fault(own),
                )
            )
    return books


def _fault(runs: list[Run]) -> str | None:
    """Why a verse's text may not be whole."""
    for run in runs:
        if run.marker and run.marker.kind == "unknown" and has_letters(run.text):
            return f"the verse has text under the unknown marker \\{run.marker.name}"
        if run.kind == "verse" and any(token.kind == "unclosed note" for token in run.tokens):
            return "a note in the verse is not closed"
    return None


def open_document(file: TextFile, languages: LanguagePair, limits: Limits) -> Document:
    text = file.text()
    runs = list(runs_of(text, str(file)))
    if (len(runs) == 1 and text.strip()) or (is_toolbox(file) and not is_usfm(file)):
        raise InputError(f"{file} is not a book in USFM. Choose another file, or --format.")
    stretches = [
        placed for run in runs if run.kind != "kept" and (placed := _placed(run.tokens, _key(run)))
    ]
    unknown = {
        f"\\{run.marker.name}": None
        for run in runs
        if run.marker and run.marker.kind == "unknown" and has_letters(run.text)
    }

    def write(targets: Targets) -> bytes:
        written = spliced(text, stretches, targets)
        if written != text or file.encoding:
            written = _LEGACY_ENCODING.sub(r"\1UTF-8", written, count=1)
        return file.utf8_mark + written.encode()

    notice = f"{file}: the text of these unknown markers stays as it is: {', '.join(unknown)}."
    return Document(units_of(stretches), write, notices=[notice] if unknown else [])


def _key(run: Run) -> str:
    return f"{run.book} {run.chapter}:{run.verse.name}" if run.verse and run.kind == "verse" else ""


def _placed(tokens: list[Token], key: str = "") -> Placed | None:
    """The passage among some tokens, without the spaces and paragraph markers around it."""
    filled = [
        number
        for number, token in enumerate(tokens)
        if token.kind not in ("body", "cell", "part") and token.text.strip()
    ]
    if not filled:
        return None
    tokens = tokens[filled[0] : filled[-1] + 1]
    whole = "".join(token.text for token in tokens)
    segment = _trimmed([part for token in tokens if (part := _part(token))])
    start = tokens[0].start + len(whole) - len(whole.lstrip())
    # An opening marker's own space must stay with it.
    original = whole.strip() if tokens[-1].kind == "text" else whole.lstrip()
    syntax = partial(_as_usfm, has_bars=any("|" in own for own in segment if isinstance(own, str)))
    return Placed(start, start + len(original), Passage(Unit(segment, key), original, syntax))


def _trimmed(segment: Segment) -> Segment:
    parts = merged(segment)
    if parts and isinstance(parts[0], str):
        parts[0] = parts[0].lstrip()
    if parts and isinstance(parts[-1], str):
        parts[-1] = parts[-1].rstrip()
    return [part for part in parts if part]


def _part(token: Token) -> str | Code | None:
    """A token in a segment. Word-level markup describes the source's words, so a draft has none."""
    markup = Markup(token.text)
    match token.kind:
        case "text":
            return re.sub(r"[ \t\r\n]+", " ", without_layout(token.text))
        case "word":
            return None
        case "open" | "close":
            return Code("open" if token.kind == "open" else "close", markup, token.name)
        case "reference":
            return Code("word" if token.text.endswith("*") else "mark", markup)
        case "note":
            return Code("mark", _note(token.text))
        case "body" | "cell":
            is_apart = token.kind == "cell" or token.name == "tr" or token.name.startswith("li")
            return Code("mark", markup, gap="stop" if is_apart else "space")
    return Code("mark", markup, gap="space" if token.text[0].isspace() else "none")


def _note(text: str) -> Markup:
    """A footnote or a picture, with its words as a passage. Other notes hold only references."""
    if found := _CAPTION.match(text):
        start, end = found.span(1)
    elif found := _NOTE_START.match(text):
        start, end = found.end(), text.rindex("\\")
    else:
        return Markup(text)
    placed = _placed(tokens_of(text[start:end]))
    if not (placed and isinstance(placed.content, Passage)):
        return Markup(text)
    return Markup(text[: start + placed.start], placed.content, text[start + placed.end :])


def _as_usfm(segment: Segment, targets: Targets, has_bars: bool) -> str:
    # USFM cannot escape what starts a marker, or the attributes of a style or a picture.
    written = "".join(
        part.replace("\\", "/").replace("|", "|" if has_bars else "¦").replace("\n", " ")
        if isinstance(part, str)
        else part.content.written(targets)
        for part in segment
    )
    return re.sub(r"(?<! ) ++(?=[\r\n])", "", written)
