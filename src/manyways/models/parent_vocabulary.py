"""A parent's vocabulary made into one of ours: with pieces for a new language, less those unneeded.

Both sides share it, so that a name is cut the same way in each and can be copied piece by piece.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
import regex
from sentencepiece import sentencepiece_model_pb2 as proto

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
_WORDS_FOR_A_PIECE = 20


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
    pairs: Pairs,
    new_sides: Sequence[int],
    new_pieces: int,
    size: int,
    ranked: Callable[[set[str]], Iterable[str]],
) -> SentencePieceVocabulary:
    """Add about `new_pieces` for the `new_sides` of the pairs, and keep about `size` in all.

    `ranked` orders the parent's pieces by how well they go with those that the pairs use. Those
    that are the parent's alone come first, up to the unknown piece.
    """
    texts = [text for pair in pairs for text in pair]
    own_words = [_uncopied(pair[side], pair[1 - side]) for side in new_sides for pair in pairs]
    count = min(new_pieces, sum(len(text.split()) for text in own_words) // _WORDS_FOR_A_PIECE)
    letters = set("".join(texts)) - {" "}
    # It also gives the special pieces and the settings.
    learnt = learn_vocabulary([*own_words, *sorted(letters)], SMALLEST_VOCABULARY + count)
    template = proto.ModelProto.FromString(learnt.stored)
    new = _scores(template) if own_words else {}
    lowest = min(parent.values())
    new |= {
        letter: lowest for letter in sorted(letters) if letter not in parent and letter not in new
    }
    scores = parent | {
        piece: float(np.logaddexp(score, parent.get(piece, -np.inf)))
        for piece, score in new.items()
    }
    whole = _vocabulary(template, scores, list(parent), [p for p in new if p not in parent])
    used = {whole.pieces[piece] for row in whole.encode(texts) for piece in row} & parent.keys()
    kept = (used | {piece for piece in parent if len(piece) == 1}) - new.keys()
    room = size - len(kept) - len(new) - (len(whole) - len(scores))
    spare = (piece for piece in ranked(used - new.keys()) if piece not in kept and piece not in new)
    kept.update(piece for _, piece in zip(range(room), spare, strict=False))
    inherited = [piece for piece in parent if piece in kept]
    return _vocabulary(template, scores, inherited, list(new))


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
