"""Putting what a sentence's placeholders stand for into its translation."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from manyways.text.spans import PLACEHOLDERS, Code
from manyways.text.token_alignment import alignment, by_row, cut_scores, overlaps
from manyways.translation.drafts import Sentence
from manyways.translation.model import Model
from manyways.translation.runtime import Hypothesis
from manyways.translation.spacing import Token, spaced_around_fields


class Slot(NamedTuple):
    """The tokens of a sentence from `first` up to `end`, which the model sees as a placeholder."""

    first: int
    end: int
    code: Code
    placeholder: str


def aligned_by_attention(
    model: Model,
    source: list[str],
    pieces: list[int],
    tokens: list[Token],
    hypothesis: Hypothesis,
    stand_ins: Mapping[str, str],
) -> np.ndarray:
    """`[tokens, source tokens]` for a hypothesis, which the model wrote on reading `pieces`."""
    target = [str(token.content) for token in tokens]
    read, attention = pieces[model.prompt_pieces : -1], None
    if hypothesis.attention is not None and target and read:

        def overlap(pieces: list[int], spellings: list[bytes], tokens: list[str]) -> np.ndarray:
            return overlaps(
                [len(spellings[piece].replace(b" ", b"")) for piece in pieces],
                [len(stand_ins.get(token, token).encode()) for token in tokens],
            )

        attention = (
            overlap(hypothesis.pieces, model.target.spellings, target).T
            @ hypothesis.attention[:, model.prompt_pieces :][:, : len(read)]
            @ by_row(overlap(read, model.source.spellings, source))
        )
    return alignment(source, target, attention) if target else np.zeros((0, len(source)))


def with_slots_filled(
    sentence: Sentence, slots: list[Slot], written: list[Token], aligned: np.ndarray
) -> tuple[list[Token], np.ndarray, list[Code]]:
    """Each slot once: in the model's place for it, or else where the alignment says.

    The codes of those that the model lost come last.
    """
    waiting, tokens, rows, spaced = list(slots), [], [], False

    def row_of(slot: Slot) -> np.ndarray:
        row = np.zeros(aligned.shape[1])
        row[slot.first : slot.end] = 1 / (slot.end - slot.first)
        return row

    for token, row in zip(written, aligned, strict=True):
        slot = next((slot for slot in waiting if slot.placeholder == token.content), None)
        if slot:
            waiting.remove(slot)
        elif str(token.content) in PLACEHOLDERS:
            spaced = spaced or token.spaced
            continue
        tokens.append(Token(slot.code if slot else token.content, token.spaced or spaced))
        rows.append(row_of(slot) if slot else row)
        spaced = False
    for slot in waiting:
        cut = int(cut_scores(np.array([row[: slot.first].sum() for row in rows])).argmax())
        tokens.insert(cut, Token(slot.code, True))
        rows.insert(cut, row_of(slot))
    text, spans = sentence.text, sentence.spans
    surroundings = {
        slot.code: (text[: spans[slot.first][0]], text[spans[slot.end - 1][1] :]) for slot in slots
    }
    return (
        spaced_around_fields(tokens, surroundings),
        np.array(rows),
        [slot.code for slot in waiting],
    )
