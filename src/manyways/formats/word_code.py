"""Which text in a Word document is code, as its style or its font shows."""

import re
from collections.abc import Iterable

from manyways.formats.xml_files import Element

_STYLE = re.compile(
    r"(?i:\b(?:code|verbatim|preformatted|source text|macro)\b(?! (?:of|de)\b))"
    r"|[a-z]Code|^Code[A-Z]|HTML (?:Keyboard|Typewriter|Sample|Variable)"
)
_FONT = re.compile(r"Courier|Consolas|Menlo|Monaco|Console|Inconsolata|\b(?:Mono|Code)\b")


def _value(element: Element, path: str, key: str = "val") -> str:
    found = element.find("/".join("{*}" + name for name in path.split("/")))
    values = () if found is None else (v for k, v in found.items() if k.endswith("}" + key))
    return next(iter(values), "")


class CodeFinder:
    """Tells which runs are code: those in a code style or a monospaced font.

    The font does not count if most of the text has one, as a screenplay does.
    """

    def __init__(self, styles: Element | None, roots: Iterable[Element]) -> None:
        self._names, self._fonts = dict[str, str](), dict[str, str]()
        for style in () if styles is None else styles.iter("{*}style"):
            name = next((value for key, value in style.items() if key.endswith("}styleId")), "")
            self._names[name] = _value(style, "name")
            self._fonts[name] = _value(style, "rPr/rFonts", "ascii")
        lengths = [0, 0]
        for text in (text for root in roots for text in root.iter("{*}t")):
            lengths[self._is_monospaced(text.getparent())] += len(text.text or "")
        self._font_tells = lengths[True] < lengths[False]

    def is_code(self, run: Element) -> bool:
        names = (self._names.get(style, style) for style in self._styles(run))
        return any(map(_STYLE.search, names)) or (self._font_tells and self._is_monospaced(run))

    def _styles(self, run: Element) -> list[str]:
        paragraph = next(run.iterancestors("{*}p"), run)
        return [_value(run, "rPr/rStyle"), _value(paragraph, "pPr/pStyle")]

    def _is_monospaced(self, run: Element) -> bool:
        fonts = (_value(run, "rPr/rFonts", "ascii"), *map(self._fonts.get, self._styles(run)))
        return _FONT.search(next(filter(None, fonts), "")) is not None
