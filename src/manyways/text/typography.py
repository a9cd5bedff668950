"""The ways to type one mark or letter, as one."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import regex

# JSON can spell half a surrogate pair, which no encoding can write. Word writes U+001F for a
# soft hyphen, and U+001E for one that does not break.
_NOT_TEXT = re.compile("[\x1f\ufeff\ud800-\udfff]|\x1b\\[[0-9;]*m")
_SPACES_AND_CONTROLS = re.compile("[\x00-\x20\x7f-\x9f\u2028\u2029]+")
# Some corpora spell with these, as Khmer ones part their words with the first.
OPTIONAL_INVISIBLES = "\u200b\u200c\u200d"
# A joiner means something after a letter of a script that joins, and within emoji.
_INVISIBLE = regex.compile(
    r"""[\xad\u034f\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069]
    |[\u200c\u200d](?<=(?:^|[\p{ASCII}\p{Latin}\p{Greek}\p{Cyrillic}\p{P}])[\u200b-\u200d]{1,9})""",
    regex.VERBOSE,
)
# Mongolian script joins its suffixes with a narrow space.
_OTHER_SPACE = regex.compile(r"(?! |\u202f\p{Mongolian})\p{Zs}")
# Latin ligatures, full-width letters and digits, and Arabic presentation forms.
_OTHER_WIDTH = re.compile(
    r"[\ufb00-\ufb06\uff10-\uff19\uff21-\uff3a\uff41-\uff5a\ufb50-\ufbff\ufe80-\ufefc]+"
)

APOSTROPHES = "'’‘ʼʻʽꞌʹ‛＇"
QUOTES = '"“”„‟«»'
# Spaces, hyphens, quotation marks, invisible characters but for joiners, and ligatures.
_TYPED_IN_SEVERAL_WAYS = (
    APOSTROPHES
    + "\xa0\xad´"
    + "".join(map(chr, [*range(0x2000, 0x200C), *range(0x200E, 0x2070), *range(0xFB00, 0xFB07)]))
)
_QUOTED = regex.compile(r"(?<!\w)‘(?:[^‘’]|(?<=\w)[‘’](?=\w)){1,300}+’(?!\w)")
_STARTS_WORD = r"(?<![^\s(\[—–])"
_WIDE = r"\p{Han}\p{Hiragana}\p{Katakana}\u3000-\u303f\uff01-\uff1f"
_INDIC = r"[\u0900-\u0b7f]"


class Family(NamedTuple):
    """Ways to type one thing. Letters have no `plain` spelling: the corpus decides."""

    pattern: str
    plain: str = ""


FAMILIES = {
    "first_apostrophe": Family(rf"(?<![^\s(\[—–{QUOTES}])[{APOSTROPHES}]", "'"),
    "apostrophe": Family(rf"[{APOSTROPHES}]|(?<=\p{{L}})[´`′](?=\p{{L}})", "'"),
    "opening_quote": Family(rf"{_STARTS_WORD}(?:«\s|[{QUOTES}])(?=[^\s.,;:!?)]|\.\.)", '"'),
    "closing_quote": Family(rf"(?<=[^\s{_WIDE}])(?:\s»|[{QUOTES}])(?![\w{_WIDE}])", '"'),
    "other_quote": Family(rf"(?<![{_WIDE}])[{QUOTES}״](?![{_WIDE}])", '"'),
    "ellipsis": Family(r"…|\.\.\.(?!\.)", "..."),
    "dash": Family(r"(?<=\S )(?:--?|[–—―])(?= )", "-"),
    "hyphen": Family(r"[\u2010\u2011]", "-"),
    "space_before_punctuation": Family(r"(?<=\S)\s(?=[;:!?](?:\s|$))", " "),
    "danda": Family(rf"(?<={_INDIC}) ?[।|৷](?![|।])", "।"),
    "armenian_stop": Family(r"(?<=\p{Armenian}[»)]?)[։:]", "։"),
    "ethiopic_stop": Family(r"(?<=\p{Ethiopic} ?)(?:።|::|፡፡)", "።"),
    "retroflex_click": Family(r"(?<![^\s(])[!ǃ](?=\p{L})"),
    "dental_click": Family(r"(?<![^\s(])[|ǀ](?=\p{L})"),
    "s_comma": Family("[şș]"),
    "t_comma": Family("[ţț]"),
    "capital_s_comma": Family("[ŞȘ]"),
    "capital_t_comma": Family("[ŢȚ]"),
    "schwa": Family("[əǝ]"),
    "open_e": Family(r"ɛ|(?<=\p{Latin})ε|ε(?=\p{Latin})"),
    "yeh": Family("[يی]"),
    "kaf": Family("[كک]"),
}
# What any of them starts with, which spares trying them all at each letter.
_FIRST = (
    rf"[{APOSTROPHES}{QUOTES}´`′״…\-–—―\u2010\u2011।|৷։:።፡!ǃǀşșţțŞȘŢȚəǝɛεيیكک]|\.\.\.|\s[»;:!?।|৷]"
)
_CANDIDATE = re.compile(_FIRST)
_VARIANT = regex.compile("|".join(f"(?P<{name}>{each.pattern})" for name, each in FAMILIES.items()))


def clean(text: str) -> str:
    """NFC on one line, with single spaces. Joiners, `m²` and no-break spaces stay as they are."""
    if "  " in text or not text.isprintable():
        text = _SPACES_AND_CONTROLS.sub(" ", _NOT_TEXT.sub("", text).replace("\x1e", "-"))
    return unicodedata.normalize("NFC", text.strip())


def without_invisibles(text: str, kept: str = "") -> str:
    """With plain spaces, and without soft hyphens, direction marks and needless joiners."""
    if text.isprintable():
        return text
    text = _INVISIBLE.sub(lambda found: found[0] * (found[0] in kept), text)
    return clean(_OTHER_SPACE.sub(" ", text))


def has_invisibles(text: str) -> bool:
    return bool(_INVISIBLE.search(text) or _OTHER_SPACE.search(text))


def as_typed(part: str, whole: str) -> str:
    """The stretch of `whole` that `without_invisibles` made `part` of, if it can be found."""
    if part in whole:
        return part
    characters = (r"\s++" if each == " " else regex.escape(each) for each in part)
    found = regex.search(r"\p{Cf}*?".join(characters), whole)
    return found[0] if found else part


@dataclass(frozen=True)
class Typography:
    """How one language of a model is typed. Each mapping goes by the names in `FAMILIES`.

    `shown` is the spelling that the model reads and writes, where that is not the plain one.
    `written` is the corpus's habit, where it differs from that. `apart` lists the look-alikes that
    the corpus tells apart, the most frequent first, and `invisibles` those that it spells with.
    """

    shown: Mapping[str, str] = field(default_factory=dict)
    written: Mapping[str, str] = field(default_factory=dict)
    apart: Mapping[str, str] = field(default_factory=dict)
    invisibles: str = ""

    def normalise(self, text: str) -> str:
        """The text as the model sees it, however it was typed."""
        text = without_invisibles(text, self.invisibles)
        if (
            text.isascii()
            and not (self.shown or self.apart)
            and "`" not in text
            and " --" not in text
        ):
            return text
        text = _OTHER_WIDTH.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
        # Where an apostrophe is a letter, a pair of single quotation marks is still no letter.
        quotes = single_quotes(text) if self.shown.get("apostrophe", "").isalpha() else ()
        return _replaced(text, lambda found: "'" if found.start() in quotes else self._shown(found))

    def spellings_in_a_word(self) -> dict[str, str]:
        """The characters that `normalise` changes inside a word, and what each becomes."""
        spelt = {each: self.normalise(f"a{each}a")[1:-1] for each in _TYPED_IN_SEVERAL_WAYS}
        return {typed: plain for typed, plain in spelt.items() if typed != plain}

    def respell(self, text: str) -> str:
        """The text normalised as far as that leaves every character in its place."""

        def shown(found: regex.Match[str]) -> str:
            mark = self._shown(found)
            return mark if len(mark) == len(found[0]) else found[0]

        return _replaced(text, shown)

    def _shown(self, found: regex.Match[str]) -> str:
        name, typed = str(found.lastgroup), found[0]
        if marks := self.apart.get(name):
            alike = (mark for mark in marks if mark.isalpha() == typed.isalpha())
            return typed if typed in marks else next(alike, marks[0])
        return self.shown.get(name) or FAMILIES[name].plain or typed

    def restore(self, text: str) -> str:
        """The model's output, typed as the corpus is."""
        if not self.written:
            return text
        return _replaced(text, lambda found: self.written.get(str(found.lastgroup), found[0]))


PLAIN = Typography()


def variants(text: str) -> Iterator[regex.Match[str]]:
    """The marks that can be typed in several ways. `lastgroup` names their family."""
    place = 0
    while candidate := _CANDIDATE.search(text, place):
        found = _VARIANT.match(text, candidate.start())
        place = found.end() if found else candidate.start() + 1
        if found:
            yield found


def _replaced(text: str, spelling: Callable[[regex.Match[str]], str]) -> str:
    parts, done = [], 0
    for found in variants(text):
        parts += [text[done : found.start()], spelling(found)]
        done = found.end()
    return "".join(parts) + text[done:]


def single_quotes(text: str) -> set[int]:
    """The places of the curly single quotation marks that come in pairs."""
    return {end for found in _QUOTED.finditer(text) for end in (found.start(), found.end() - 1)}
