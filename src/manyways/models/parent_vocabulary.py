"""A parent's vocabulary made into one of ours: with pieces for a new language, less those unneeded.

Both sides share it, so that a name is cut the same way in each and can be copied piece by piece.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import regex
from sentencepiece import sentencepiece_model_pb2 as proto

from manyways.models.extension import WORDS_FOR_A_PIECE
from manyways.models.sentencepiece_form import as_sentencepiece
from manyways.models.vocabulary import (
    SMALLEST_VOCABULARY,
    SentencePieceVocabulary,
    Vocabularies,
    Vocabulary,
    learn_vocabulary,
)

Scores = dict[str, float]
Pairs = Sequence[tuple[str, str]]

_WORD = regex.compile(r"[\p{L}\p{M}]+")
_WORD_OR_NUMBER = regex.compile(r"[\p{L}\p{M}]+|\d+")
# A language is known if the parent has whole words for this share of its letters. flan-t5-small
# has about 0.8 of English and 0.5 of French, and under 0.2 of languages that it has not seen.
_LEAST_KNOWN_SHARE = 0.33
# In nats. The main corpus's words are cut by its own pieces where they can be.
_RELATED_PENALTY = 1.0


class Material(NamedTuple):
    """The main pairs, those of related corpora, and a word list, which is among the main pairs."""

    pairs: Pairs
    related: Pairs = ()
    words: Pairs = ()


def unigram_scores(parent: Vocabularies) -> Scores | None:
    """Return the log-probability of each piece, or None unless both sides are unigram models."""
    scores: Scores = {}
    for side in (parent.source, parent.target):
        model = proto.ModelProto.FromString(as_sentencepiece(side) or b"")
        if not model.pieces or model.trainer_spec.model_type != model.trainer_spec.UNIGRAM:
            return None
        scores |= {piece: score for piece, score in _scores(model).items() if piece in side.ids}
    return scores


def knows(parent: Vocabulary, texts: Iterable[str]) -> bool:
    """Whether the parent was trained on the language of these texts, as its pieces show."""
    words = [word for text in texts for word in _WORD.findall(text) if not word[0].isupper()]
    whole = sum(len(word) for word in words if f"▁{word}" in parent.ids)
    return whole > _LEAST_KNOWN_SHARE * sum(map(len, words))


def child_vocabulary(
    parent: Scores,
    material: Material,
    new_sides: Sequence[int],
    new_pieces: int,
    size: int,
    ranked: Callable[[set[str]], Iterable[str]],
) -> SentencePieceVocabulary:
    """Add about `new_pieces` for the `new_sides` of the pairs, and keep about `size` in all.

    `ranked` orders the parent's pieces by how well they go with those that the pairs use. Those
    that are the parent's alone come first, up to the unknown piece.
    """
    texts = [text for pair in (*material.pairs, *material.related) for text in pair]
    template, new = _learnt(material.pairs, new_sides, new_pieces)
    if material.related:
        borrowed = _learnt(material.related, new_sides, new_pieces)[1]
        new = _summed(new, {piece: score - _RELATED_PENALTY for piece, score in borrowed.items()})
    new = new | _headwords(material, new_sides, new_pieces, new)
    lowest, letters = min(parent.values()), sorted(set("".join(texts)) - {" "})
    new |= {letter: lowest for letter in letters if letter not in parent and letter not in new}
    scores = _summed(parent, new)
    whole = _vocabulary(template, scores, list(parent), [p for p in new if p not in parent])
    used = {whole.pieces[piece] for row in whole.encode(texts) for piece in row} & parent.keys()
    kept = (used | {piece for piece in parent if len(piece) == 1}) - new.keys()
    room = size - len(kept) - len(new) - (len(whole) - len(scores))
    spare = (piece for piece in ranked(used - new.keys()) if piece not in kept and piece not in new)
    kept.update(piece for _, piece in zip(range(room), spare, strict=False))
    inherited = [piece for piece in parent if piece in kept]
    return _vocabulary(template, scores, inherited, list(new))


def _learnt(pairs: Pairs, sides: Sequence[int], most: int) -> tuple[proto.ModelProto, Scores]:
    """Learn up to `most` pieces. Their model also gives the special pieces and the settings."""
    own_words = [_uncopied(pair[side], pair[1 - side]) for side in sides for pair in pairs]
    count = min(most, sum(len(text.split()) for text in own_words) // WORDS_FOR_A_PIECE)
    letters = {letter for pair in pairs for text in pair for letter in text} - {" "}
    learnt = learn_vocabulary([*own_words, *sorted(letters)], SMALLEST_VOCABULARY + count)
    model = proto.ModelProto.FromString(learnt.stored)
    return model, _scores(model) if own_words else {}


def _headwords(material: Material, sides: Sequence[int], most: int, learnt: Scores) -> Scores:
    """Give the shortest headwords pieces of their own, whose rows can start at their meanings."""
    words = {pair[side] for side in sides for pair in material.words if _WORD.fullmatch(pair[side])}
    pieces = sorted({f"▁{word}" for word in words} - learnt.keys(), key=lambda p: (len(p), p))
    rare = float(np.quantile(list(learnt.values()) or [0], 0.25))
    return dict.fromkeys(pieces[:most], rare)


def _summed(first: Scores, second: Scores) -> Scores:
    """Join two sets of pieces. One that is in both gets the sum of its probabilities."""
    return first | {
        piece: float(np.logaddexp(score, first.get(piece, -np.inf)))
        for piece, score in second.items()
    }


def _uncopied(text: str, translation: str) -> str:
    """Remove the names and numbers that the translation copies, which keep the parent's pieces."""
    copied = {word for word in _WORD.findall(translation) if not word.islower()}
    return _WORD_OR_NUMBER.sub(
        lambda word: " " if word[0].isdigit() or word[0] in copied else word[0], text
    )


def _scores(model: proto.ModelProto) -> Scores:
    return {each.piece: each.score for each in model.pieces if each.type == each.NORMAL}


def _vocabulary(
    template: proto.ModelProto, scores: Mapping[str, float], first: list[str], last: list[str]
) -> SentencePieceVocabulary:
    """Put the template's special and byte pieces between two lists of pieces."""
    model = proto.ModelProto(
        trainer_spec=template.trainer_spec, normalizer_spec=template.normalizer_spec
    )
    specials = [each for each in template.pieces if each.type != each.NORMAL]
    for pieces, following in ((first, specials), (last, [])):
        for piece in pieces:
            model.pieces.add(piece=piece, score=scores[piece])
        model.pieces.extend(following)
    return SentencePieceVocabulary(model.SerializeToString())
