"""The vocabulary bridge, which lets any teacher teach any student.

A path is spelt out and cut into the student's pieces. Where a student piece starts at the same
byte as a teacher piece, it gets the teacher's distribution: the sampled piece's mass goes to the
student's actual piece, and each other candidate's to the first student piece of its text.
Elsewhere the target is the actual piece.
"""

import copy
from collections import Counter

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from manyways.models.vocabulary import Vocabulary
from manyways.paraphrasing.paths import Paths
from manyways.ragged import Integers, Ragged
from manyways.training.objective import Targets

NO_PIECE = -1
# Enough to see how a text is cut and spelt.
REFERENCES_TO_SHOW = 2000
# A private-use character joins no piece, so what follows it is cut as if in mid-sentence.
_NEUTRAL_CONTEXT = "\ue000"


class Bridge:
    def __init__(self, teacher: Vocabulary, student: Vocabulary, references: list[str]) -> None:
        """Bridge two vocabularies. `references` are a sample, to see how each cuts the text."""
        self.teacher, self.student = with_quotes_of(references, teacher), student
        self.is_identity = teacher.fingerprint == student.fingerprint
        if not self.is_identity:
            self._teacher_bytes, self._student_bytes = (
                np.array([len(spelling) for spelling in side.spellings])
                for side in (self.teacher, student)
            )
            self._first_pieces = torch.from_numpy(self._find_first_pieces(references))

    def cross(self, paths: Paths) -> tuple[Ragged, Targets]:
        """The paths in the student's pieces, and the target for each piece."""
        if self.is_identity:
            return paths.tokens, paths.distributions
        tokens, places, aligned = self._align(paths.tokens)
        device = paths.distributions.mass.device
        actual, sampled, rows, soft = (
            torch.from_numpy(values).to(device)
            for values in (tokens.tokens, paths.tokens.tokens[places], places, aligned)
        )
        taken, first_pieces = paths.distributions.take(rows), self._first_pieces.to(device)
        candidates, mass = taken.pieces, taken.mass
        if candidates is None:
            return tokens, self._dense_targets(mass, first_pieces, sampled, actual, soft)
        pieces = torch.where(
            candidates == sampled[:, None], actual[:, None], first_pieces[candidates]
        )
        mass *= (pieces != NO_PIECE) & soft[:, None]
        hard = mass.sum(1) == 0
        pieces[hard, 0], mass[hard, 0] = actual[hard], 1
        return tokens, Targets(pieces.clamp(min=0), mass / mass.sum(1, keepdim=True))

    def _dense_targets(
        self, mass: Tensor, first_pieces: Tensor, sampled: Tensor, actual: Tensor, soft: Tensor
    ) -> Targets:
        rows = torch.arange(len(mass), device=mass.device)
        sampled_mass = mass[rows, sampled]
        mass[rows, sampled] = 0
        # Column 0 collects the candidates that the student has no piece for.
        moved = mass.new_zeros(len(mass), len(self.student) + 1)
        moved = (
            moved.scatter_add_(1, (first_pieces + 1).expand_as(mass), mass)[:, 1:] * soft[:, None]
        )
        moved[rows, actual] += torch.where(soft, sampled_mass, 1)
        return Targets(None, moved / moved.sum(1, keepdim=True))

    def _align(self, paths: Ragged) -> tuple[Ragged, Integers, NDArray[np.bool_]]:
        """Student pieces; for each, a teacher position, and whether the two start together."""
        lists = paths.lists()
        encoded = self.student.encode([self.teacher.decode(path) for path in lists])
        same_text = np.array(
            [
                self.teacher.spell(path).lstrip() == self.student.spell(pieces).lstrip()
                for path, pieces in zip(lists, encoded, strict=True)
            ]
        )
        # A path that was cut off must not teach the student to stop there.
        tokens = Ragged.of(
            [
                pieces if path[-1] == self.teacher.end else pieces[:-1] or pieces
                for path, pieces in zip(lists, encoded, strict=True)
            ]
        )
        teacher_starts = _starts(paths, self._teacher_bytes)
        student_starts = _starts(tokens, self._student_bytes)
        places = (np.searchsorted(teacher_starts, student_starts, side="right") - 1).clip(0)
        is_text = (self._student_bytes[tokens.tokens] > 0) | (tokens.tokens == self.student.end)
        together = teacher_starts[places] == student_starts
        return tokens, places, together & is_text & same_text[tokens.rows]

    def _find_first_pieces(self, references: list[str]) -> Integers:
        by_spelling = {spelling: piece for piece, spelling in enumerate(self.student.spellings)}
        by_spelling[b""] = NO_PIECE
        first_pieces = np.array(
            [
                by_spelling[spelling] if spelling in by_spelling else self._first_piece(spelling)
                for spelling in self.teacher.spellings
            ]
        )
        first_pieces[self.teacher.end] = self.student.end
        # A bare space says nothing of the word that it starts (T5 writes "a" as a space and an
        # "a"), so it goes to the student piece that most often stands in its place.
        paths = Ragged.of(self.teacher.encode(references))
        tokens, places, aligned = self._align(paths)
        for space in (piece for piece, text in enumerate(self.teacher.spellings) if text == b" "):
            stand_ins = Counter(tokens.tokens[aligned & (paths.tokens[places] == space)].tolist())
            if stand_ins:
                first_pieces[space] = stand_ins.most_common(1)[0][0]
        return first_pieces

    def _first_piece(self, spelling: bytes) -> int:
        (pieces,) = self.student.encode([_NEUTRAL_CONTEXT + spelling.decode(errors="ignore")])
        tail = b""
        for piece in reversed(pieces):
            tail = self.student.spellings[piece] + tail
            if tail == spelling:
                return piece
        return NO_PIECE


def with_quotes_of(references: list[str], teacher: Vocabulary) -> Vocabulary:
    """The teacher, spelling quotes as the references nearly always do: style is not paraphrase."""
    counts, restyled = Counter("".join(references)), copy.copy(teacher)
    for odd, usual in ("’'", "‘'", '“"', '”"', "'’"):
        if counts[odd] * 20 < counts[usual]:
            old, new = odd.encode(), usual.encode()
            restyled.spellings = [text.replace(old, new) for text in restyled.spellings]
    return restyled


def _starts(sequences: Ragged, piece_bytes: Integers) -> Integers:
    """A sortable key for where each piece starts.

    It is counted back from the sentence's end, since only some vocabularies put a space in front.
    """
    lengths = piece_bytes[sequences.tokens]
    ends = np.cumsum(lengths)
    sentence_ends = ends[sequences.starts + sequences.lengths - 1]
    return (sequences.rows << 32) - (sentence_ends[sequences.rows] - ends + lengths)
