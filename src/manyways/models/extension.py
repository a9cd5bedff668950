"""A vocabulary with further pieces, for letters that it lacks."""

import math
from collections.abc import Sequence

import sentencepiece
from sentencepiece import sentencepiece_model_pb2 as proto

from manyways.corpus.pairs import Corpus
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
_WORDS_FOR_A_PIECE = 20


def extended_vocabularies(old: Vocabularies, shared: bool, corpus: Corpus) -> Vocabularies:
    """Extend both sides for this corpus. Sides with `shared` embeddings gain the same pieces."""
    sources, targets = list(corpus.sources), list(corpus.targets)
    if not shared:
        return Vocabularies(extended(old.source, sources), extended(old.target, targets))
    source = extended(old.source, sources + targets)
    if old.joint:
        return Vocabularies(source, source)
    if old.source.stored == old.target.stored:
        return Vocabularies(source, source.with_prefix(old.target.prompt, old.target.lead))
    return Vocabularies(source, extended(old.target, sources + targets))


def extended(vocabulary: Vocabulary, texts: Sequence[str]) -> Vocabulary:
    """Only pieces with a missing letter are added, so all other text is cut as before."""
    stored = as_sentencepiece(vocabulary)
    if stored is None:
        return vocabulary
    cutter, model = (
        sentencepiece.SentencePieceProcessor(model_proto=stored),
        proto.ModelProto.FromString(stored),
    )
    texts = [text.replace("▁", " ").strip() for text in cutter.normalize(list(texts))]
    missing = {letter for letter in set("".join(texts)) - {" "} if letter not in vocabulary.ids}
    lacking = [text for text in texts if not missing.isdisjoint(text)]
    if len(lacking) <= LEAST_SHARE * len(texts):
        return vocabulary
    uses = sum(letter in missing for text in lacking for letter in text)
    if model.trainer_spec.byte_fallback and uses <= _LEFT_TO_BYTES * sum(map(len, texts)):
        return vocabulary
    size = min(sum(len(text.split()) for text in lacking) // _WORDS_FOR_A_PIECE, MOST_NEW_PIECES)
    learnt = proto.ModelProto.FromString(learn_vocabulary(lacking, 400 + size).stored).pieces
    scores = {
        each.piece: each.score
        for each in learnt
        if each.type == each.NORMAL and not missing.isdisjoint(each.piece)
    }
    lowest = min(scores.values(), default=-math.log(len(vocabulary)))
    scores = dict.fromkeys(sorted(missing), lowest) | scores
    new = [piece for piece in scores if piece not in vocabulary.ids]
    known = {each.piece: each for each in model.pieces}
    for piece in new:
        entry = known.get(piece) or model.pieces.add(piece=piece)
        entry.score, entry.type = scores[piece], entry.NORMAL
    if isinstance(vocabulary, SentencePieceVocabulary):
        own = SentencePieceVocabulary(model.SerializeToString())
        return own.with_prefix(vocabulary.prompt, vocabulary.lead)
    return cut_by(model.SerializeToString(), vocabulary, new)
