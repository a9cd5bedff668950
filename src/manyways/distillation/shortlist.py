"""A lexical shortlist: the few target pieces that a batch of sentences can need.

Decoding then skips most of the output layer, which is the largest matrix of a small model.
"""

import numpy as np

from manyways.corpus.pairs import Corpus
from manyways.models.folder import ModelFolder
from manyways.models.vocabulary import Vocabularies
from manyways.text.alignment import Aligner
from manyways.translation.runtime import allows_shortlist
from manyways.translation.shortlist import write_shortlist
from manyways.workflows.preparation import references_of

ALWAYS_ALLOWED = 1000
FOR_EACH_PIECE = 30
LEAST_PROBABILITY = 0.002
MOST_LINKS = 30_000_000
# Below this, the whole output layer costs less than choosing from it.
LEAST_VOCABULARY = 3 * ALWAYS_ALLOWED


def shortlist_by_alignment(folder: ModelFolder, pairs: Corpus) -> None:
    """Give a student the shortlist that the pairs which it learnt from suggest."""
    vocabularies = folder.vocabularies
    if len(vocabularies.target) >= LEAST_VOCABULARY and allows_shortlist(vocabularies.target):
        aligner = references_of(pairs, vocabularies, folder.recipe).aligner(MOST_LINKS)
        write_shortlist(folder, *_allowed(aligner, vocabularies))


def _allowed(aligner: Aligner, vocabularies: Vocabularies) -> tuple[set[int], list[list[int]]]:
    """Return the pieces that are always allowed, and those that each source piece adds."""
    source, target = vocabularies.source, vocabularies.target
    common = np.argsort(-aligner.frequencies, kind="stable")[:ALWAYS_ALLOWED].tolist()
    always = {*common, *target.lead, *target.placeholders, target.end}
    # A name is copied piece by piece.
    allowed = [[target.ids[piece]] if piece in target.ids else [] for piece in source.pieces]
    likely = np.flatnonzero(aligner.probabilities >= LEAST_PROBABILITY)
    for key in aligner.keys[likely[np.argsort(-aligner.probabilities[likely])]].tolist():
        piece, own = divmod(key, len(source))
        if piece not in always and len(allowed[own]) < FOR_EACH_PIECE:
            allowed[own].append(piece)
    return always, allowed
