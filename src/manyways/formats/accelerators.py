"""The mark before the key of a menu item or button, as in `_Open` or `Save &As`."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import regex

from manyways.text.spans import Code, Segment, with_codes

# A word with one mark in it, and nothing around it that makes it a name, a path or an entity.
_MARKED = regex.compile(
    r"(?<![^\s(\"'“‘«>-])(?P<before>[\p{L}'’]*+)(?P<mark>[_&])(?P<after>[\p{L}\d][\p{L}\p{M}]*+)"
    r"(?![\w&;@=(]|[./]\w|::)"
)
_WORD = regex.compile(r"\p{L}+")
_KEY = regex.compile(r"[\p{Lu}\p{Ll}]|[\p{Arabic}\p{Hebrew}&&\p{L}]", regex.V1)
_LABEL_END = re.compile(r"(?:\s*(?:\.\.\.|[…:：]))?\s*$")
_LONGEST_LABEL = 50
_RAREST_USE = 100


class Accelerator(NamedTuple):
    mark: str
    key: str

    def put_into(self, segment: Segment) -> Segment:
        """Mark the same key in a translation, or else its first letter, or add the key to it."""
        parts = [
            p for part in segment for p in (with_codes(part) if isinstance(part, str) else [part])
        ]
        places = [
            (found[0].casefold() != self.key.casefold(), index, found.start(), part)
            for index, part in enumerate(parts)
            if isinstance(part, str)
            for found in _KEY.finditer(part)
        ]
        if places:
            _, index, at, text = min(places)
            parts[index] = text[:at] + self.mark + text[at:]
            return parts
        # As is the custom in scripts that are not typed a letter at a time.
        last = parts.pop() if parts and isinstance(parts[-1], str) else ""
        return [
            *parts,
            _LABEL_END.sub(rf"({self.mark}{self.key.upper()})\g<0>", str(last), count=1),
        ]


class Accelerators:
    """Finds accelerators. A catalogue's messages show whether `pre_view` is a word or a name."""

    def __init__(self, messages: Iterable[str] = ()) -> None:
        marks, count, self._words = Counter[str](), 0, set[str]()
        for message in messages:
            marks.update({found["mark"] for found in _MARKED.finditer(message) if _is_sure(found)})
            self._words.update(_WORD.findall(_MARKED.sub(" ", message).casefold()))
            count += 1
        # A program without menus has a few names that look like marked words, among many messages.
        self._usual = {mark for mark, uses in marks.items() if uses * _RAREST_USE >= count}

    def take_out(self, segment: Segment) -> tuple[Segment, Accelerator | None]:
        """The message without its mark, and what that marked."""
        texts = [(n, part) for n, part in enumerate(segment) if not isinstance(part, Code)]
        marked = [(n, found) for n, text in texts for found in _MARKED.finditer(text)]
        if len(marked) != 1 or not (_is_sure(marked[0][1]) or self._is_likely(marked[0][1])):
            return segment, None
        ((index, found),) = marked
        text = found.string[: found.start("mark")] + found.string[found.end("mark") :]
        plain = [*segment[:index], text, *segment[index + 1 :]]
        return plain, Accelerator(found["mark"], found["after"][0])

    def _is_likely(self, found: regex.Match[str]) -> bool:
        before, after = found["before"], found["after"]
        if found["mark"] not in self._usual:
            return False
        if not before or (before + after).casefold() in self._words:
            return True
        are_words = min(len(before), len(after)) > 1 and {before.lower(), after} <= self._words
        return (before + after)[1:].islower() and not (are_words or found.string[0].islower())


def _is_sure(found: regex.Match[str]) -> bool:
    """Whether a short label has a word like `_Open` or `E&xit`, and not `R&D` or `user_name`."""
    label, word = found.string[:_LONGEST_LABEL], found["before"] + found["after"]
    if label != found.string or label.count(" ") > 4 or not label.lstrip("_&")[:1].isupper():
        return False
    return not found["before"] or (
        word[1:].islower() and (word[0].isupper() or found["mark"] == "&")
    )
