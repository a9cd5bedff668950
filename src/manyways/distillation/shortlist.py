"""A lexical shortlist: the few target pieces that a batch of sentences can need.

Decoding then skips most of the output layer, which is the largest matrix of a small model.
"""

import numpy as np

from manyways.corpus.pairs import Corpus
from manyways.models.folder import ModelFolder
from manyways.models.vocabulary import Vocabularies
from manyways.storage import write_file
from manyways.text.alignment import Aligner
from manyways.workflows.preparation import references_of

ALWAYS_ALLOWED = 1000
FOR_EACH_PIECE = 30
LEAST_PROBABILITY = 0.002
MOST_LINKS = 30_000_000
# Below this, the whole output layer costs less than choosing from it.
LEAST_VOCABULARY = 3 * ALWAYS_ALLOWED


def write_shortlist(folder: ModelFolder, pairs: Corpus) -> None:
    vocabularies = folder.vocabularies
    if len(vocabularies.target) >= LEAST_VOCABULARY:
        aligner = references_of(pairs, vocabularies, folder.recipe).aligner(MOST_LINKS)
        write_file(folder.shortlist_file, "".join(_lines(aligner, vocabularies)))


def _lines(aligner: Aligner, vocabularies: Vocabularies) -> list[str]:
    """List the allowed pieces for CTranslate2. The line with no source piece is for all batches."""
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
    lines = []
    for key, numbers in [("", sorted(always)), *zip(source.pieces, allowed, strict=True)]:
        pieces = [target.pieces[number] for number in dict.fromkeys(numbers)]
        written = " ".join(piece for piece in pieces if piece.split() == [piece])
        if written and key.split() in ([], [key]) and not key.isspace():
            lines.append(f"{key}\t{written}\n")
    return lines
