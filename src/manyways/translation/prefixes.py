"""The start of a sentence's translation, as a user typed it and as the model must write it."""

from typing import NamedTuple

import regex

from manyways.text import capitals
from manyways.text.brackets import brackets
from manyways.text.layout import SLOT
from manyways.text.spans import Code
from manyways.text.typography import clean
from manyways.translation.masking import MaskedSentence
from manyways.translation.prefix_search import Prefix

# So much of an unfinished word may be cut into other pieces.
_OPEN_BYTES = 14


class TypedPrefix(NamedTuple):
    """Text without tags, with its `fields` at its slots. A last space says that a word is whole."""

    text: str
    fields: list[Code]

    def encoded(self, masked: MaskedSentence) -> Prefix | None:
        """What the model must start with when it is shown this sentence, if anything."""
        target = masked.model.target
        pieces = tuple(target.encode([self._shown(masked)])[0][:-1])
        if len(pieces) == len(target.lead):
            return None
        if self.text.endswith(" "):
            return Prefix(pieces, b" ", ())
        first, rest = len(pieces), b""
        while first and target.spellings[pieces[first - 1]] and len(rest) < _OPEN_BYTES:
            first -= 1
            if (rest := target.spell(pieces[first:])).startswith(b" "):
                break
        return Prefix(pieces[:first], rest, pieces[first:])

    def _shown(self, masked: MaskedSentence) -> str:
        """The text with the sentence's placeholders, and in the form of the training targets."""
        model, unused = masked.model, list(masked.slots)
        normalise = model.profile.target.normalise
        text, *others = self.text.split(SLOT)
        for field, after in zip(self.fields, others, strict=True):
            slot = next((slot for slot in unused if slot.code.content == field.content), None)
            unused = [other for other in unused if other is not slot]
            text += (slot.placeholder if slot else "") + after
        text = normalise(text)
        for slot in (slot for slot in unused if slot.code.name in ("term", "copy")):
            whole = rf"(?i)(?<![^\W\p{{Lo}}]){regex.escape(normalise(slot.code.content))}"
            found = regex.search(whole + r"(?![^\W\p{Lo}])", text, partial=True)
            if found and found[0] and not (found.partial and self._has_whole_word(found[0])):
                text = text[: found.start()] + slot.placeholder + text[found.end() :]
        if masked.in_capitals:
            text = capitals.in_normal_case(text, model.target_language, model.target.encode)
            start, gap, last = text.rpartition(" ")
            if start and not self.text.endswith(
                " "
            ):  # Half a word does not show that it is a name.
                text = start + gap + last.lower()
        # The model is not shown the marks that enclose a sentence, so it does not write them.
        for _ in range(
            sum(mark.end <= masked.masked.find(masked.core) for mark in masked.brackets)
        ):
            text = next((text[mark.end :] for mark in brackets(text) if mark.start == 0), text)
        return clean(text).translate(str.maketrans(masked.stand_ins))

    def _has_whole_word(self, ending: str) -> bool:
        return self.text.endswith(" ") and not ending.endswith(" ")
