"""Text to piece ids and back, for our SentencePiece models and for pretrained tokenizers."""

import hashlib
import io
import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import sentencepiece

WORD_START = "▁"
# Control pieces: no text is ever cut into them, so users' text cannot be mistaken for one.
RESERVED_PIECES = (
    "<separator>",
    *(f"<placeholder{number}>" for number in range(16)),
    *(f"<tag{number}>" for number in range(15)),
)
_SPECIAL_AND_BYTE_PIECES = 3 + len(RESERVED_PIECES) + 256
SMALLEST_VOCABULARY = _SPECIAL_AND_BYTE_PIECES + 100


class Vocabulary(ABC):
    """`spellings` holds each piece's bytes, with a space for a word start; specials have none."""

    suffix: str

    def __init__(
        self, stored: bytes, pieces: list[str], start: int, end: int, unknown: int | None
    ) -> None:
        self.stored, self.pieces = stored, pieces
        self.start, self.end, self.unknown = start, end, unknown

    def __len__(self) -> int:
        return len(self.pieces)

    @abstractmethod
    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        """Each text as the network reads or writes it, with the end-of-sentence piece."""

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

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        return self._model.encode(list(texts), add_eos=True, num_threads=1) if texts else []

    def _spell_pieces(self) -> list[bytes]:
        def spelling(number: int, piece: str) -> bytes:
            if self._model.is_byte(number):
                return bytes([int(piece[1:-1], 16)])
            if self._model.is_control(number) or self._model.is_unknown(number):
                return b""
            return piece.replace(WORD_START, " ").encode()

        return [spelling(number, piece) for number, piece in enumerate(self.pieces)]


class PretrainedVocabulary(Vocabulary):
    """A Hugging Face `tokenizer.json`. Networks often have spare rows beyond its pieces."""

    suffix = ".json"

    def __init__(self, stored: bytes, size: int, start: int, end: int, unknown: int | None) -> None:
        from tokenizers import Tokenizer  # noqa: PLC0415 (native models start without it)

        tokenizer = self._tokenizer = Tokenizer.from_buffer(stored)
        tokenizer.no_padding()
        tokenizer.no_truncation()
        pieces = [tokenizer.id_to_token(number) or f"<spare{number}>" for number in range(size)]
        super().__init__(stored, pieces, start, end, unknown)

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        encoded = (self._tokenizer.encode(text).ids for text in texts)
        return [ids if ids[-1:] == [self.end] else [*ids, self.end] for ids in encoded]

    def _spell_pieces(self) -> list[bytes]:
        added = self._tokenizer.get_added_tokens_decoder()
        decoder = json.loads(self.stored)["decoder"] or {}
        byte_level = _byte_level_alphabet() if decoder.get("type") == "ByteLevel" else None

        def spelling(number: int, piece: str) -> bytes:
            if number in added:
                return b"" if added[number].special else piece.encode()
            if self._tokenizer.id_to_token(number) is None:
                return b""
            if byte_level:
                return bytes(byte_level[character] for character in piece)
            if len(piece) == len("<0x00>") and piece.startswith("<0x"):
                return bytes([int(piece[1:-1], 16)])
            return piece.replace(WORD_START, " ").encode()

        return [spelling(number, piece) for number, piece in enumerate(self.pieces)]


def _byte_level_alphabet() -> dict[str, int]:
    """GPT-2's and BART's tokenizers write each invisible byte as a letter from U+0100 on."""
    visible = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
    invisible = [byte for byte in range(256) if byte not in visible]
    return {chr(byte): byte for byte in visible} | {
        chr(0x100 + rank): byte for rank, byte in enumerate(invisible)
    }


@dataclass(frozen=True)
class Vocabularies:
    source: Vocabulary
    target: Vocabulary

    @property
    def joint(self) -> bool:
        return self.source is self.target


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
