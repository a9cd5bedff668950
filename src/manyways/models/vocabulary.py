"""Text to piece ids and back."""

import copy
import hashlib
import io
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import sentencepiece

from manyways.text.spans import PLACEHOLDERS

WORD_START = "▁"
# Control pieces: no text is ever cut into them, so users' text cannot be mistaken for one.
RESERVED_PIECES = (
    "<separator>",
    *(f"<placeholder{number}>" for number in range(16)),
    *(f"<tag{number}>" for number in range(15)),
)
_PLACEHOLDER = re.compile(f"([{PLACEHOLDERS}])")
_SPECIAL_AND_BYTE_PIECES = 3 + len(RESERVED_PIECES) + 256
SMALLEST_VOCABULARY = _SPECIAL_AND_BYTE_PIECES + 100


class Vocabulary(ABC):
    """`spellings` holds each piece's bytes, with a space for a word start; specials have none."""

    suffix: str
    prompt = ""
    lead: tuple[int, ...] = ()
    # The pieces that the characters of PLACEHOLDERS are cut into. Each starts a word.
    placeholders: tuple[int, ...] = ()

    def __init__(
        self, stored: bytes, pieces: list[str], start: int, end: int, unknown: int | None
    ) -> None:
        self.stored, self.pieces = stored, pieces
        self.start, self.end, self.unknown = start, end, unknown

    def __len__(self) -> int:
        return len(self.pieces)

    def with_prefix(self, prompt: str = "", lead: Sequence[int] = ()) -> Self:
        """A copy that puts `prompt` before each text, and `lead` (a language tag) before that."""
        prefixed = copy.copy(self)
        prefixed.prompt, prefixed.lead = prompt, tuple(lead)
        return prefixed

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        """Each text as the network reads or writes it, with the end-of-sentence piece."""
        cut = self._tokenize([self.prompt + text for text in texts]) if texts else []
        return [[*self.lead, *pieces, self.end] for pieces in cut]

    @property
    def opening(self) -> list[int]:
        """The pieces that come before every text."""
        return [*self.lead, *self._tokenize([self.prompt.rstrip()])[0]]

    @abstractmethod
    def _tokenize(self, texts: list[str]) -> list[list[int]]: ...

    @cached_property
    def spellings(self) -> list[bytes]:
        return self._spell_pieces()

    @abstractmethod
    def _spell_pieces(self) -> list[bytes]: ...

    def spell(self, ids: Iterable[int]) -> bytes:
        spellings = self.spellings
        return b"".join(spellings[piece] for piece in ids)

    def decode(self, ids: Iterable[int]) -> str:
        """One clean line. A model can emit half a character or a line end as byte pieces."""
        text = self.spell(ids).decode("utf-8", errors="ignore")
        return " ".join(filter(None, text.translate(_UNPRINTABLE).split(" ")))

    @cached_property
    def ids(self) -> dict[str, int]:
        return {piece: number for number, piece in enumerate(self.pieces)}

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.stored).hexdigest()[:16]


_UNPRINTABLE: dict[int, str | None] = {
    **dict.fromkeys([*range(0x20), *range(0x7F, 0xA0), 0x2028, 0x2029], " "),
    0xFFFD: None,
}


class SentencePieceVocabulary(Vocabulary):
    suffix = ".model"

    def __init__(self, stored: bytes) -> None:
        model = self._model = sentencepiece.SentencePieceProcessor(model_proto=stored)
        pieces = model.id_to_piece(list(range(model.get_piece_size())))
        super().__init__(stored, pieces, model.bos_id(), model.eos_id(), model.unk_id())
        first = pieces.index("<placeholder0>")
        self.placeholders = tuple(range(first, first + len(PLACEHOLDERS)))

    def _tokenize(self, texts: list[str]) -> list[list[int]]:
        return [
            self._tokenize_around_placeholders(text) if _PLACEHOLDER.search(text) else pieces
            for text, pieces in zip(texts, self._model.encode(texts, num_threads=1), strict=True)
        ]

    def _tokenize_around_placeholders(self, text: str) -> list[int]:
        first, *others = _PLACEHOLDER.split(text)
        pieces = self._model.encode(first)
        for placeholder, after in zip(others[::2], others[1::2], strict=True):
            # In front of it, the rest is cut as in mid-sentence: without a space of its own.
            cut = self._model.encode(placeholder + after)
            start = len(self._model.encode(placeholder))
            pieces += [self.placeholders[PLACEHOLDERS.index(placeholder)], *cut[start:]]
        return pieces

    def _spell_pieces(self) -> list[bytes]:
        spellings = [
            b"" if self._model.is_control(number) or number == self.unknown else spelling_of(piece)
            for number, piece in enumerate(self.pieces)
        ]
        for number, character in zip(self.placeholders, PLACEHOLDERS, strict=True):
            spellings[number] = f" {character}".encode()
        return spellings


def spelling_of(piece: str) -> bytes:
    if len(piece) == len("<0x00>") and piece.startswith("<0x") and piece.endswith(">"):
        return bytes([int(piece[1:-1], 16)])
    return piece.replace(WORD_START, " ").encode()


@dataclass(frozen=True)
class Vocabularies:
    source: Vocabulary
    target: Vocabulary

    @property
    def joint(self) -> bool:
        return self.source is self.target

    @property
    def have_placeholders(self) -> bool:
        return bool(self.source.placeholders and self.target.placeholders)


def learn_vocabulary(texts: Sequence[str], size: int) -> SentencePieceVocabulary:
    """At most `size` pieces, unless the alphabet alone needs more; fewer for a small corpus."""
    alphabet = len({character for text in texts for character in text})
    stored = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(texts),
        model_writer=stored,
        vocab_size=max(size, _SPECIAL_AND_BYTE_PIECES + alphabet + alphabet // 4 + 1),
        hard_vocab_limit=False,
        byte_fallback=True,
        character_coverage=0.9995,
        normalization_rule_name="identity",
        control_symbols=list(RESERVED_PIECES),
        max_sentence_length=1 << 16,
        num_threads=1,  # The result depends on the count, and must not depend on the machine.
        minloglevel=2,
    )
    return SentencePieceVocabulary(stored.getvalue())
