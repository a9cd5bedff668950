"""What may be wrong with a translation, where nothing can be guaranteed."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal[
    "unknown_word", "omission", "addition", "loop", "cut", "untranslated", "glossary", "placement"
]


@dataclass(frozen=True)
class TranslationWarning:
    """A reason to check a sentence. `text` is a full sentence, for people to read."""

    kind: Kind
    text: str

    def as_dict(self) -> dict[str, str]:
        return {"kind": self.kind, "text": self.text}
