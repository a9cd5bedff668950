"""The ways to type one mark or letter, as one."""

import re
import unicodedata

# JSON can spell half a surrogate pair, which no encoding can write.
_NOT_TEXT = re.compile("[\ufeff\ud800-\udfff]|\x1b\\[[0-9;]*m")
_SPACES_AND_CONTROLS = re.compile("[\x00-\x20\x7f-\x9f\u2028\u2029]+")


def clean(text: str) -> str:
    """NFC on one line, with single spaces. Joiners, `m²` and no-break spaces stay as they are."""
    if "  " in text or not text.isprintable():
        text = _SPACES_AND_CONTROLS.sub(" ", _NOT_TEXT.sub("", text))
    return unicodedata.normalize("NFC", text.strip())
