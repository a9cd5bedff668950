"""A shortlist without the words of other languages, which a pretrained vocabulary is full of.

Only pieces that start a word are left out, so every word can still be spelt. Each comes back for a
sentence that has it, so that names are copied.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

import numpy as np

from manyways.machine import thread_count
from manyways.models.folder import ModelFolder
from manyways.models.vocabulary import WORD_START, Vocabularies, Vocabulary
from manyways.storage import write_file
from manyways.translation.runtime import allows_shortlist, load_runtime

# With a smaller vocabulary there is too little to gain.
LEAST_VOCABULARY = 10_000
# Where a vocabulary is mostly of the target language, its rarest words look foreign. They are few.
LEAST_SHARE_LEFT_OUT = 0.3
# How far from the target language a word must lie, in standard deviations of that language's.
LEAST_DISTANCE = 3.25
# Of the words that the model wrote by itself. More show that the languages were not told apart.
MOST_SHARE_MISSED = 0.003
PROBES = 192
_WORDS_IN_A_PROBE, _PIECES_WRITTEN, _PROBES_AT_ONCE = 12, 20, 32
_FIRST_GUESS_SHARE, _ROUNDS = 1 / 6, 3
_SHORTEST_WORD = 3


def write_shortlist(
    folder: ModelFolder, always: Collection[int], for_each_source_piece: Sequence[Iterable[int]]
) -> None:
    """Store the allowed target pieces as CTranslate2 reads them."""
    source, target = folder.vocabularies.source, folder.vocabularies.target
    lines, keyed = [], zip(source.pieces, for_each_source_piece, strict=True)
    for key, numbers in [("", sorted(always)), *keyed]:
        pieces = [target.pieces[n] for n in dict.fromkeys(numbers) if not (key and n in always)]
        written = " ".join(piece for piece in pieces if piece.split() == [piece])
        if written and key.split() in ([], [key]) and not key.isspace():
            lines.append(f"{key}\t{written}\n")
    write_file(folder.shortlist_file, "".join(lines))


def shortlist_by_probing(folder: ModelFolder, output_rows: np.ndarray) -> None:
    """Give an imported model a shortlist, if its translations of random words show a safe one."""
    sides, size = folder.vocabularies, len(folder.vocabularies.target)
    words = _words(sides.target)
    has_words = len(words) >= LEAST_SHARE_LEFT_OUT * size and len(_words(sides.source)) > 0
    if size < LEAST_VOCABULARY or not has_words or not allows_shortlist(sides.target):
        return
    liking, written = _probe(folder, sides.source.encode(_random_words(sides.source)))
    foreign = words[_far_from_the_liked(output_rows[words], liking[words])]
    are_apart = np.isin(written, foreign).sum() < MOST_SHARE_MISSED * np.isin(written, words).sum()
    left_out = np.setdiff1d(foreign, written).tolist()
    if are_apart and len(left_out) >= LEAST_SHARE_LEFT_OUT * size:
        write_shortlist(folder, set(range(size)).difference(left_out), _spelt_alike(sides))


def _words(vocabulary: Vocabulary) -> np.ndarray:
    """Return the pieces that start a word. Without them, every word can still be spelt."""
    return np.flatnonzero(
        [
            piece.startswith(WORD_START) and len(piece) > _SHORTEST_WORD and piece[1:].isalpha()
            for piece in vocabulary.pieces
        ]
    )


def _spelt_alike(sides: Vocabularies) -> list[list[int]]:
    """For each source piece, list the words that spell it or its beginning, in any case."""
    by_letters = defaultdict(list)
    for number in _words(sides.target).tolist():
        by_letters[sides.target.pieces[number][1:].lower()].append(number)
    spellings = (piece.removeprefix(WORD_START).lower() for piece in sides.source.pieces)
    return [
        [word for end in range(len(letters)) for word in by_letters.get(letters[: end + 1], ())]
        for letters in spellings
    ]


def _random_words(source: Vocabulary) -> list[str]:
    """Draw words by Zipf's law, since a vocabulary lists the common ones first."""
    words = _words(source)
    chances = 1 / (np.arange(len(words)) + 5)
    shape = PROBES, _WORDS_IN_A_PROBE
    rows = np.random.default_rng(0).choice(words, shape, p=chances / chances.sum())
    return [source.decode(row) + "." for row in rows.tolist()]


def _probe(folder: ModelFolder, probes: list[list[int]]) -> tuple[np.ndarray, list[int]]:
    """Return how likely the model finds each piece, and those that it wrote, copies aside."""
    source, target = folder.vocabularies.source, folder.vocabularies.target
    runtime = load_runtime(folder, "cpu", workers=1, threads_each=thread_count(None))
    lead, alike = [target.pieces[n] for n in target.lead], _spelt_alike(folder.vocabularies)
    liking, written = np.zeros(len(target)), []
    for start in range(0, len(probes), _PROBES_AT_ONCE):
        batch = probes[start : start + _PROBES_AT_ONCE]
        results = runtime.translate_batch(
            [[source.pieces[number] for number in probe] for probe in batch],
            [lead] * len(batch) if lead else None,
            beam_size=1,
            max_decoding_length=_PIECES_WRITTEN,
            return_logits_vocab=True,
        )
        for probe, result in zip(batch, results, strict=True):
            copies = list({word for piece in probe for word in alike[piece]})
            pieces = map(target.ids.__getitem__, result.hypotheses[0])
            written += [piece for piece in pieces if piece not in copies]
            logits = np.array(list(map(np.array, result.logits[0]))).reshape(-1, len(target))
            # Square roots of probabilities let the runners-up count too.
            roots = np.exp((logits - logits.max(1, keepdims=True)) / 2).sum(0)
            roots[copies] = 0
            liking += roots
    return liking, written


def _far_from_the_liked(rows: np.ndarray, liking: np.ndarray) -> np.ndarray:
    """Flag the rows that lie far from the target language's.

    Languages lie apart in the output layer. The most liked rows are roughly the target's, and a
    linear discriminant extends them to its rare words.
    """
    rows = rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-6)
    rows -= rows.mean(0)
    whitening = np.linalg.inv(rows.T @ rows + np.eye(rows.shape[1], dtype=rows.dtype))
    is_own = liking >= np.quantile(liking, 1 - _FIRST_GUESS_SHARE)
    for _ in range(_ROUNDS):
        if is_own.all() or not is_own.any():
            return np.zeros_like(is_own)
        places = rows @ (whitening @ rows[is_own].mean(0))
        is_own = places > (places[is_own].mean() + places[~is_own].mean()) / 2
    return places < places[is_own].mean() - LEAST_DISTANCE * places[is_own].std()
