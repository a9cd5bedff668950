"""Text to piece ids and back."""

import copy
import hashlib
import io
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import regex
import sentencepiece

from manyways.text.spans import PLACEHOLDERS

WORD_START = "▁"
# Control pieces: no text is ever cut into them, so users' text cannot be mistaken for one.
RESERVED_PIECES = (
    "<separator>",
    *(f"<placeholder{number}>" for number in range(16)),
    *(f"<tag{number}>" for number in range(15)),
)
PLACEHOLDER_PIECES = RESERVED_PIECES[1 : 1 + len(PLACEHOLDERS)]
BYTE_PIECES = tuple(f"<0x{byte:02X}>" for byte in range(256))
# Glottal stops and tone marks, which belong to words though Unicode gives them no script.
_OF_NO_SCRIPT = regex.compile(r"[\u02b9-\u02ff\ua700-\ua721\ua788-\ua78a⁰¹²³⁴⁵⁶⁷⁸⁹]")
_PLACEHOLDER = regex.compile(f"([{PLACEHOLDERS}])")
_SPECIAL_AND_BYTE_PIECES = 3 + len(RESERVED_PIECES) + len(BYTE_PIECES)
SMALLEST_VOCABULARY = _SPECIAL_AND_BYTE_PIECES + 100


class Vocabulary(ABC):
    """A numbered list of pieces, and the way to cut text into them."""

    suffix: str
    prompt = ""
    lead: tuple[int, ...] = ()

    def __init__(
        self, stored: bytes, pieces: list[str], start: int, end: int, unknown: int | None
    ) -> None:
        self.stored, self.pieces = stored, pieces
        self.start, self.end, self.unknown = start, end, unknown
        # The pieces that the characters of PLACEHOLDERS are cut into. Each starts a word.
        has_them = PLACEHOLDER_PIECES[0] in pieces
        self.placeholders = tuple(map(pieces.index, PLACEHOLDER_PIECES)) if has_them else ()

    def __len__(self) -> int:
        return len(self.pieces)

    def with_prefix(self, prompt: str = "", lead: Sequence[int] = ()) -> Self:
        """Return a copy that puts `prompt` before each text, and the `lead` pieces before that."""
        prefixed = copy.copy(self)
        prefixed.prompt, prefixed.lead = prompt, tuple(lead)
        return prefixed

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        """Return each text as the network reads or writes it, with the end-of-sentence piece."""
        texts = [self.prompt + text for text in texts]
        cut = self._tokenize(texts) if texts else []
        for number, text in enumerate(texts if self.placeholders else ()):
            if _PLACEHOLDER.search(text):
                cut[number] = self._tokenize_around_placeholders(text)
        return [[*self.lead, *pieces, self.end] for pieces in cut]

    def _tokenize_around_placeholders(self, text: str) -> list[int]:
        first, *others = _PLACEHOLDER.split(text)
        (pieces,) = self._tokenize([first.rstrip()])
        for placeholder, after in zip(others[::2], others[1::2], strict=True):
            # In front of it, the rest is cut as in mid-sentence: without a space of its own.
            cut, own = self._tokenize([placeholder + after.rstrip(), placeholder])
            pieces += [self.placeholders[PLACEHOLDERS.index(placeholder)], *cut[len(own) :]]
        return pieces

    @property
    def opening(self) -> list[int]:
        """The pieces that come before every text."""
        return [*self.lead, *self._tokenize([self.prompt.rstrip()])[0]]

    @abstractmethod
    def _tokenize(self, texts: list[str]) -> list[list[int]]: ...

    @cached_property
    def spellings(self) -> list[bytes]:
        """Each piece's bytes, with a space for a word start. Special pieces have none."""
        spellings = self._spell_pieces()
        for number, character in zip(self.placeholders, PLACEHOLDERS, strict=False):
            spellings[number] = f" {character}".encode()
        return spellings

    @abstractmethod
    def _spell_pieces(self) -> list[bytes]: ...

    def spell(self, ids: Iterable[int]) -> bytes:
        return b"".join(map(self.spellings.__getitem__, ids))

    def decode(self, ids: Iterable[int]) -> str:
        """Spell one clean line, though byte pieces may hold half a character or a line end."""
        text = self.spell(ids).decode("utf-8", errors="ignore")
        return " ".join(filter(None, text.translate(_UNPRINTABLE).split(" ")))

    @cached_property
    def ids(self) -> dict[str, int]:
        return {piece: number for number, piece in enumerate(self.pieces)}

    def longest_pieces(self, text: str) -> list[int | None]:
        """Spell a piece's text with the longest piece that fits, again and again, or with None."""
        pieces = []
        while text:
            length = next((n for n in range(len(text), 1, -1) if text[:n] in self.ids), 1)
            pieces.append(self.ids.get(text[:length]))
            text = text[length:]
        return pieces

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

    def _tokenize(self, texts: list[str]) -> list[list[int]]:
        return [self._model.encode(text) for text in texts]  # A list would start a thread.

    def _spell_pieces(self) -> list[bytes]:
        return [
            b"" if self._model.is_control(number) or number == self.unknown else spelling_of(piece)
            for number, piece in enumerate(self.pieces)
        ]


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
    """Learn at most `size` pieces, unless the alphabet needs more, and fewer for a small corpus."""
    letters = {character for text in texts for character in text}
    # SentencePiece ends a piece where the script changes. While it learns, letters of no script
    # are therefore combining marks, which take the script of the letter before.
    marks = (mark for mark in map(chr, range(0x20D0, 0x20F1)) if mark not in letters)
    stand_ins = dict(zip(sorted(filter(_OF_NO_SCRIPT.match, letters)), marks, strict=False))
    if stand_ins:
        texts = [text.translate(str.maketrans(stand_ins)) for text in texts]
    alphabet = len(letters)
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
    if not stand_ins:
        return SentencePieceVocabulary(stored.getvalue())
    from sentencepiece.sentencepiece_model_pb2 import ModelProto  # noqa: PLC0415 (slow)

    model = ModelProto.FromString(stored.getvalue())
    for each in model.pieces:
        each.piece = each.piece.translate({ord(mark): own for own, mark in stand_ins.items()})
    return SentencePieceVocabulary(model.SerializeToString())
