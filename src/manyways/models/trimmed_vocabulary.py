"""A pretrained vocabulary with only the pieces that one pair of languages needs."""

import json
import zlib
from collections.abc import Sequence
from typing import Self

from manyways.models.foreign_vocabularies import ListedVocabulary, TokenizerVocabulary
from manyways.models.vocabulary import SentencePieceVocabulary, Vocabulary


def trimmed(vocabulary: Vocabulary, kept: Sequence[int]) -> Vocabulary:
    """Keep only these pieces, which must include the special ones, and any for bytes."""
    if not isinstance(vocabulary, SentencePieceVocabulary):
        return TrimmedVocabulary.of(vocabulary, kept)
    from sentencepiece.sentencepiece_model_pb2 import ModelProto  # noqa: PLC0415 (slow)

    whole = ModelProto.FromString(vocabulary.stored)
    model = ModelProto(
        pieces=[whole.pieces[number] for number in kept],
        trainer_spec=whole.trainer_spec,
        normalizer_spec=whole.normalizer_spec,
    )
    lead = [kept.index(piece) for piece in vocabulary.lead]
    return SentencePieceVocabulary(model.SerializeToString()).with_prefix(vocabulary.prompt, lead)


class TrimmedVocabulary(Vocabulary):
    """The whole vocabulary cuts the text, and a piece that is gone is spelt with others."""

    suffix = ".trimmed"

    def __init__(self, stored: bytes, size: int, start: int, end: int, unknown: int | None) -> None:
        content = json.loads(zlib.decompress(stored))
        kind = TokenizerVocabulary if content["suffix"] == ".json" else ListedVocabulary
        self.whole: Vocabulary = kind(content["whole"].encode(), *content["numbers"])
        self.kept: list[int] = content["kept"]
        super().__init__(stored, [self.whole.pieces[old] for old in self.kept], start, end, unknown)
        self._respelt: dict[int, tuple[int, ...]] = {
            old: (new,) for new, old in enumerate(self.kept)
        }

    @classmethod
    def of(cls, vocabulary: Vocabulary, kept: Sequence[int]) -> Self:
        new = {old: number for number, old in enumerate(kept)}
        whole = vocabulary
        if isinstance(vocabulary, TrimmedVocabulary):
            whole, kept = vocabulary.whole, [vocabulary.kept[number] for number in kept]
        content = {
            "suffix": whole.suffix,
            "whole": whole.stored.decode(),
            "numbers": [len(whole), whole.start, whole.end, whole.unknown],
            "kept": list(kept),
        }
        unknown = None if vocabulary.unknown is None else new[vocabulary.unknown]
        stored = zlib.compress(json.dumps(content).encode(), 9)
        fewer = cls(stored, len(kept), new[vocabulary.start], new[vocabulary.end], unknown)
        return fewer.with_prefix(vocabulary.prompt, [new[piece] for piece in vocabulary.lead])

    def _tokenize(self, texts: list[str]) -> list[list[int]]:
        respelt = self._respelt
        return [
            [new for old in pieces for new in respelt.get(old) or self._respell(old)]
            for pieces in self.whole._tokenize(texts)
        ]

    def _respell(self, old: int) -> tuple[int, ...]:
        pieces = self.longest_pieces(self.whole.pieces[old])
        self._respelt[old] = tuple((self.unknown or 0) if new is None else new for new in pieces)
        return self._respelt[old]

    def _spell_pieces(self) -> list[bytes]:
        return [self.whole.spellings[old] for old in self.kept]
