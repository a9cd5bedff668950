"""A trained network's vocabulary with further pieces: for letters, placeholders and languages."""

import json
import math
import unicodedata
from collections.abc import Sequence

from sentencepiece import sentencepiece_model_pb2 as proto

from manyways.corpus.pairs import Corpus
from manyways.models.foreign_vocabularies import TokenizerVocabulary
from manyways.models.sentencepiece_form import as_sentencepiece, cut_by
from manyways.models.vocabulary import (
    SentencePieceVocabulary,
    Vocabularies,
    Vocabulary,
    learn_vocabulary,
)

MOST_NEW_PIECES = 4000
# Below this share of sentences, foreign letters are a stray name or symbol, not the language's.
LEAST_SHARE = 0.02
# A vocabulary with byte pieces leaves the rarest letters of its own text to them.
_LEFT_TO_BYTES = 0.002
WORDS_FOR_A_PIECE = 20


def extended_vocabularies(
    old: Vocabularies, shared: bool, corpus: Corpus, specials: Sequence[str]
) -> Vocabularies:
    """Extend both sides for this corpus. Sides with `shared` embeddings gain the same pieces."""
    sources, targets = [old.source.prompt + text for text in corpus.sources], list(corpus.targets)
    if not shared:
        return Vocabularies(
            extended(old.source, sources, specials), extended(old.target, targets, specials)
        )
    source = extended(old.source, sources + targets, specials)
    if old.joint:
        return Vocabularies(source, source)
    if old.source.stored == old.target.stored:
        return Vocabularies(source, source.with_prefix(old.target.prompt, old.target.lead))
    return Vocabularies(source, extended(old.target, sources + targets, specials))


def extended(
    vocabulary: Vocabulary, texts: Sequence[str], specials: Sequence[str] = ()
) -> Vocabulary:
    """Add the `specials`, and pieces with letters that it lacks. Other text is cut as before."""
    missing = {letter for letter in set("".join(texts)) - {" "} if letter not in vocabulary.ids}
    specials = [piece for piece in specials if piece not in vocabulary.ids]
    stored = as_sentencepiece(vocabulary)
    if stored is None:
        return _extended_tokenizer(vocabulary, missing, specials)
    model = proto.ModelProto.FromString(stored)
    scores = _new_pieces(missing, texts, model.trainer_spec.byte_fallback, len(vocabulary))
    if not (scores or specials):
        return vocabulary
    if _would_be_folded(missing):
        model.normalizer_spec.precompiled_charsmap = b""
    known = {each.piece: each for each in model.pieces}
    for piece, score in scores.items():
        entry = known.get(piece) or model.pieces.add(piece=piece)
        entry.score, entry.type = score, entry.NORMAL
    if isinstance(vocabulary, SentencePieceVocabulary):
        own = SentencePieceVocabulary(model.SerializeToString())
        return own.with_prefix(vocabulary.prompt, vocabulary.lead)
    new = [piece for piece in scores if piece not in vocabulary.ids]
    return cut_by(model.SerializeToString(), vocabulary, new, specials)


def _would_be_folded(letters: set[str]) -> bool:
    """Whether a pretrained tokenizer's NFKC would change one, such as a tone mark or a joiner."""
    return any(
        unicodedata.normalize("NFKC", letter) != letter or unicodedata.category(letter) == "Cf"
        for letter in letters
    )


def _new_pieces(
    missing: set[str], texts: Sequence[str], has_bytes: bool, old_size: int
) -> dict[str, float]:
    """Return the score of each missing letter, and of longer pieces with those that are common."""
    lacking = [text for text in texts if not missing.isdisjoint(text)]
    are_stray = len(lacking) <= LEAST_SHARE * len(texts)
    uses = sum(letter in missing for text in lacking for letter in text)
    if has_bytes and (are_stray or uses <= _LEFT_TO_BYTES * sum(map(len, texts))):
        return {}
    scores = {}
    if not are_stray:
        size = sum(len(text.split()) for text in lacking) // WORDS_FOR_A_PIECE
        learnt = learn_vocabulary(lacking, 400 + min(size, MOST_NEW_PIECES))
        scores = {
            each.piece: each.score
            for each in proto.ModelProto.FromString(learnt.stored).pieces
            if each.type == each.NORMAL and not missing.isdisjoint(each.piece)
        }
    return (
        dict.fromkeys(sorted(missing), min(scores.values(), default=-math.log(old_size))) | scores
    )


def _extended_tokenizer(
    vocabulary: Vocabulary, missing: set[str], specials: list[str]
) -> Vocabulary:
    """Add single letters to a Hugging Face BPE tokenizer, such as NLLB's."""
    if not isinstance(vocabulary, TokenizerVocabulary):
        return vocabulary
    content = json.loads(vocabulary.stored)
    if content["model"].get("byte_fallback") or "ByteLevel" in json.dumps(content["pre_tokenizer"]):
        missing = set()
    if not (missing or specials):
        return vocabulary
    if _would_be_folded(missing):
        content["normalizer"] = None
    ids = {piece: n for n, piece in enumerate([*vocabulary.pieces, *sorted(missing), *specials])}
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    content["model"]["vocab"] = ids
    content["added_tokens"] += [
        {"id": ids[piece], "content": piece, "special": True, **flags} for piece in specials
    ]
    numbers = len(ids), vocabulary.start, vocabulary.end, vocabulary.unknown
    larger = TokenizerVocabulary(json.dumps(content).encode(), *numbers)
    return larger.with_prefix(vocabulary.prompt, vocabulary.lead)
