"""The text of a TMX or XLIFF segment, without the codes of the document that it came from."""

import re
from collections.abc import Iterator

from manyways.formats.xml_files import Element, name_of
from manyways.text.spans import Code, with_codes

_ALONE = ("ph", "x")
_PAIRED = dict.fromkeys(("bpt", "bx", "sc"), "<{}>") | dict.fromkeys(("ept", "ex", "ec"), "</{}>")
_CODES = (*_ALONE, *_PAIRED, "it", "ut", "sm", "em", "cp")
_TAG = re.compile(r"</?[A-Za-z][^<>]*>")


def is_deleted(element: Element) -> bool:
    """Whether this is a tracked deletion, as Trados or memoQ writes it."""
    return element.get("mtype") == "x-sdl-deleted" or any(
        key.endswith("}tctype") and value == "del" for key, value in element.items()
    )


def plain_text(segment: Element | None, codes_as_tags: bool = False) -> str:
    """A segment's text, and its fields. Other codes are left out, or written like `<b>`."""
    text = ""
    parts = [] if segment is None else list(_parts(segment, codes_as_tags))
    for part, following in zip(parts, [*parts[1:], ""], strict=False):
        # A lone code between two words is mostly a line break.
        parts_words = text[-1:] != "" and (following or "")[:1].isalnum() and text[-1] not in "('\""
        text += " " * parts_words if part is None else part
    return text


def _parts(element: Element, as_tags: bool) -> Iterator[str | None]:
    yield element.text or ""
    for inner in element:
        name = name_of(inner)
        if name in _ALONE:
            yield _format_field(inner) or (_tag(inner, "<{}/>") if as_tags else None)
        elif name in _PAIRED and as_tags:
            yield _tag(inner, _PAIRED[name])
        elif name and name not in _CODES and not is_deleted(inner):
            is_tagged = as_tags and name in ("g", "pc")
            yield _tag(inner, "<{}>", is_native=False) if is_tagged else ""
            yield from _parts(inner, as_tags)
            yield _tag(inner, "</{}>", is_native=False) if is_tagged else ""
        yield inner.tail or ""


def _tag(code: Element, form: str, is_native: bool = True) -> str:
    """The tag that a code holds, or else one that is named after its id."""
    if is_native and _TAG.fullmatch(native := (code.text or "").strip()):
        return native
    names = (code.get(key) for key in ("startRef", "rid", "id", "i", "x"))
    return form.format("c" + re.sub(r"\W", "", next(filter(None, names), ""), flags=re.ASCII))


def _format_field(code: Element) -> str | None:
    """The field, such as %s or {name}, that a code stands for. It is part of its sentence."""
    shown = code.get("equiv-text") or code.get("equiv") or code.get("disp") or code.text or ""
    first, *others = with_codes(shown.strip()) or [""]
    is_field = isinstance(first, Code) and first.kind == "word" and first.content[0] in "%{$"
    return shown.strip() if is_field and not others else None
