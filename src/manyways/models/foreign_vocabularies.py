"""The vocabularies that imported networks come with. Networks often have spare rows beyond them."""

import base64
import json
from collections.abc import Sequence

import sentencepiece

from manyways.models.vocabulary import Vocabulary, spelling_of


def _spare(number: int) -> str:
    return f"<spare{number}>"


class TokenizerVocabulary(Vocabulary):
    """A Hugging Face `tokenizer.json`."""

    suffix = ".json"

    def __init__(self, stored: bytes, size: int, start: int, end: int, unknown: int | None) -> None:
        from tokenizers import Tokenizer  # noqa: PLC0415 (native models start without it)

        tokenizer = self._tokenizer = Tokenizer.from_buffer(stored)
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # A user's "</s>" is text.
        pieces = [tokenizer.id_to_token(number) or _spare(number) for number in range(size)]
        super().__init__(stored, pieces, start, end, unknown)

    def _tokenize(self, texts: list[str]) -> list[list[int]]:
        return [self._tokenizer.encode(text, add_special_tokens=False).ids for text in texts]

    def _spell_pieces(self) -> list[bytes]:
        from tokenizers.decoders import ByteLevel  # noqa: PLC0415

        added = self._tokenizer.get_added_tokens_decoder()
        is_byte_level = isinstance(self._tokenizer.decoder, ByteLevel)
        alphabet = _byte_level_alphabet()

        def spelling(number: int, piece: str) -> bytes:
            if number in added:
                return b"" if added[number].special else piece.encode()
            if piece == _spare(number):
                return b""
            return bytes(map(alphabet.__getitem__, piece)) if is_byte_level else spelling_of(piece)

        return [spelling(number, piece) for number, piece in enumerate(self.pieces)]


def _byte_level_alphabet() -> dict[str, int]:
    """GPT-2's and BART's tokenizers write each invisible byte as a letter from U+0100 on."""
    visible = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
    invisible = [byte for byte in range(256) if byte not in visible]
    return {chr(byte): byte for byte in visible} | {
        chr(0x100 + rank): byte for rank, byte in enumerate(invisible)
    }


class ListedVocabulary(Vocabulary):
    """SentencePiece cuts the text, and a list numbers the pieces, as in fairseq and Marian."""

    suffix = ".list.json"

    def __init__(self, stored: bytes, size: int, start: int, end: int, unknown: int | None) -> None:
        content = json.loads(stored)
        model = base64.b64decode(content["sentencepiece"])
        self._model = sentencepiece.SentencePieceProcessor(model_proto=model)
        self._specials = {start, end, unknown, *content["specials"]}
        listed = content["pieces"] + [None] * (size - len(content["pieces"]))
        pieces = [piece or _spare(number) for number, piece in enumerate(listed)]
        super().__init__(stored, pieces, start, end, unknown)

    @staticmethod
    def pack(sentencepiece_model: bytes, pieces: Sequence[str | None], specials: set[int]) -> bytes:
        model = base64.b64encode(sentencepiece_model).decode()
        content = {"sentencepiece": model, "pieces": pieces, "specials": sorted(specials)}
        return json.dumps(content, ensure_ascii=False).encode()

    def _tokenize(self, texts: list[str]) -> list[list[int]]:
        ids, unknown = self.ids, self.unknown or 0
        cut = (self._model.encode(text, out_type=str) for text in texts)
        return [[ids.get(piece, unknown) for piece in pieces] for pieces in cut]

    def _spell_pieces(self) -> list[bytes]:
        return [
            b"" if number in self._specials or piece == _spare(number) else spelling_of(piece)
            for number, piece in enumerate(self.pieces)
        ]
