"""Any vocabulary as a SentencePiece model, which is what other programs read."""

import base64
import json
from collections.abc import Sequence
from typing import Any

from sentencepiece import sentencepiece_model_pb2 as proto

from manyways.models.foreign_vocabularies import ListedVocabulary, TokenizerVocabulary
from manyways.models.trimmed_vocabulary import TrimmedVocabulary
from manyways.models.vocabulary import Vocabulary

_Piece = proto.ModelProto.SentencePiece


def as_sentencepiece(vocabulary: Vocabulary) -> bytes | None:
    """Return the model, or None for a Hugging Face tokenizer that is no unigram model."""
    if isinstance(vocabulary, TrimmedVocabulary):
        whole = as_sentencepiece(vocabulary.whole)
        return whole and _restricted(whole, vocabulary)
    if isinstance(vocabulary, TokenizerVocabulary):
        return _from_tokenizer(json.loads(vocabulary.stored))
    if isinstance(vocabulary, ListedVocabulary):
        return base64.b64decode(json.loads(vocabulary.stored)["sentencepiece"])
    return vocabulary.stored


def lightened(vocabulary: Vocabulary) -> Vocabulary:
    """Cut the same pieces with SentencePiece, which needs 30 MB less than a tokenizer does."""
    model = as_sentencepiece(vocabulary) if isinstance(vocabulary, TokenizerVocabulary) else None
    return vocabulary if model is None else cut_by(model, vocabulary)


def cut_by(
    model: bytes, vocabulary: Vocabulary, new: Sequence[str] = (), new_specials: Sequence[str] = ()
) -> Vocabulary:
    """Keep the vocabulary's numbering and prefix, and cut text with this SentencePiece model."""
    pieces = [*vocabulary.pieces, *new, *new_specials]
    specials = {number for number, spelling in enumerate(vocabulary.spellings) if not spelling}
    specials.update(range(len(pieces) - len(new_specials), len(pieces)))
    stored = ListedVocabulary.pack(model, pieces, specials)
    numbers = len(pieces), vocabulary.start, vocabulary.end, vocabulary.unknown
    return ListedVocabulary(stored, *numbers).with_prefix(vocabulary.prompt, vocabulary.lead)


def _restricted(stored: bytes, vocabulary: Vocabulary) -> bytes:
    model = proto.ModelProto.FromString(stored)
    for piece in model.pieces:
        if piece.type == _Piece.NORMAL and piece.piece not in vocabulary.ids:
            piece.type = _Piece.UNUSED
    return model.SerializeToString()


def _from_tokenizer(tokenizer: dict[str, Any]) -> bytes | None:
    unigram, model = tokenizer["model"], proto.ModelProto()
    if unigram["type"] != "Unigram" or unigram["unk_id"] is None:
        return None
    special = {token["id"] for token in tokenizer["added_tokens"] if token["special"]}
    for number, (text, score) in enumerate(unigram["vocab"]):
        kind = _Piece.CONTROL if number in special else _Piece.NORMAL
        model.pieces.add(piece=text, score=score, type=kind)
    model.pieces[unigram["unk_id"]].type = _Piece.UNKNOWN
    normaliser = tokenizer["normalizer"] or {}
    for step in normaliser.get("normalizers", [normaliser]):
        if table := step.get("precompiled_charsmap"):
            model.normalizer_spec.precompiled_charsmap = base64.b64decode(table)
    return model.SerializeToString()
