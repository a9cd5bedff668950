"""The text of a TMX or XLIFF segment, without the codes of the document that it came from."""

from collections.abc import Iterator

from manyways.formats.xml_files import Element, name_of
from manyways.text.spans import Code, with_codes

_ALONE = ("ph", "x")
_CODES = (*_ALONE, "bpt", "ept", "it", "ut", "bx", "ex", "sc", "ec", "sm", "em", "cp")


def is_deleted(element: Element) -> bool:
    """Whether this is a tracked deletion, as Trados or memoQ writes it."""
    return element.get("mtype") == "x-sdl-deleted" or any(
        key.endswith("}tctype") and value == "del" for key, value in element.items()
    )


def plain_text(segment: Element) -> str:
    text = ""
    parts = list(_parts(segment))
    for part, following in zip(parts, [*parts[1:], ""], strict=True):
        # A lone code between two words is mostly a line break.
        parts_words = text[-1:] != "" and (following or "")[:1].isalnum() and text[-1] not in "('\""
        text += " " * parts_words if part is None else part
    return text


def _parts(element: Element) -> Iterator[str | None]:
    yield element.text or ""
    for inner in element:
        name = name_of(inner)
        if name in _ALONE:
            yield _format_field(inner)
        elif name and name not in _CODES and not is_deleted(inner):
            yield from _parts(inner)
        yield inner.tail or ""


def _format_field(code: Element) -> str | None:
    """The field, such as %s or {name}, that a code stands for. It is part of its sentence."""
    shown = code.get("equiv-text") or code.get("equiv") or code.get("disp") or code.text or ""
    first, *others = with_codes(shown.strip()) or [""]
    is_field = isinstance(first, Code) and first.kind == "word" and first.content[0] in "%{$"
    return shown.strip() if is_field and not others else None
