import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from manyways.models.foreign_vocabularies import TokenizerVocabulary
from manyways.models.vocabulary import learn_vocabulary
from manyways.paraphrasing.bridge import Bridge
from manyways.paraphrasing.paths import Paths
from manyways.ragged import Ragged
from manyways.training.objective import Targets
from tests.hugging_face import bart_tokenizer, t5_tokenizer
from tests.support import PAIRS, dense

TEXTS = [english for _, english in PAIRS[:300]]


def vocabulary_of(kind):
    if kind == "ours":
        return learn_vocabulary([*TEXTS, *(spanish for spanish, _ in PAIRS[:300])], 450)
    if kind == "ours, larger":
        return learn_vocabulary(TEXTS, 2000)
    tokenizer, end = (t5_tokenizer(), 1) if kind == "t5" else (bart_tokenizer(), 2)
    size = tokenizer.get_vocab_size()
    vocabulary = TokenizerVocabulary(tokenizer.to_str().encode(), size, 0, end, end + 1)
    return vocabulary.with_prefix(lead=[0] if kind == "bart" else [])


@pytest.fixture(
    scope="module",
    params=[("ours, larger", "ours"), ("t5", "ours, larger"), ("bart", "ours"), ("ours", "bart")],
    ids=" to ".join,
)
def bridge(request):
    return Bridge(*map(vocabulary_of, request.param), TEXTS)


def paths_with(tokens, rival):
    """The sampled piece has 0.7 everywhere, and one rival has the rest."""
    pieces = torch.from_numpy(np.stack([tokens.tokens, np.full_like(tokens.tokens, rival)], 1))
    return Paths(tokens, Targets(pieces, torch.tensor([0.7, 0.3]).repeat(len(pieces), 1)))


def piece_for(vocabulary, word):
    return vocabulary.spellings.index(word.encode())


def starts(vocabulary, pieces):
    """Where each piece starts, as the text that is still to come."""
    return [vocabulary.spell(pieces[place:]) for place in range(len(pieces))]


@given(st.lists(st.sampled_from(TEXTS), min_size=1, max_size=4))
def test_targets_are_soft_exactly_where_pieces_start_together(bridge, texts):
    teacher, student = bridge.teacher, bridge.student
    paths = Ragged.of(teacher.encode(texts))
    tokens, targets = bridge.cross(paths_with(paths, piece_for(teacher, " to")))
    assert tokens.lists() == student.encode(texts)

    expected = np.zeros((len(tokens.tokens), len(student)))
    rows = iter(expected)
    for path, pieces in zip(paths.lists(), tokens.lists(), strict=True):
        for piece, start in zip(pieces, starts(student, pieces), strict=True):
            is_text = student.spellings[piece] or piece == student.end
            soft, row = bool(is_text) and start in starts(teacher, path), next(rows)
            if soft and start.startswith(b" to"):  # The rival may be the sampled piece itself.
                soft = teacher.spellings[path[starts(teacher, path).index(start)]] != b" to"
            row[piece] += 0.7 if soft else 1
            row[piece_for(student, " to")] += 0.3 if soft else 0
    np.testing.assert_allclose(dense(targets, len(student)), expected, atol=1e-6)


def test_a_candidate_goes_to_the_first_student_piece_of_its_text():
    teacher, student = vocabulary_of("ours, larger"), vocabulary_of("t5")
    bridge, path = Bridge(teacher, student, TEXTS), Ragged.of(teacher.encode(TEXTS[:1]))
    words = [text for text in teacher.spellings if text.startswith(b" ") and text[1:].isalpha()]
    cut_up = [word.decode() for word in words if word not in student.spellings]
    assert cut_up
    for word in cut_up:
        _, targets = bridge.cross(paths_with(path, piece_for(teacher, word)))
        assert targets.pieces[-1, 1] == student.encode([word.strip()])[0][0]


def test_whole_distributions_cross_like_sparse_ones(bridge):
    torch.manual_seed(0)
    tokens, size = Ragged.of(bridge.teacher.encode(TEXTS[:5])), len(bridge.teacher)
    mass = torch.randn(len(tokens.tokens), size).softmax(1)
    _, whole = bridge.cross(Paths(tokens, Targets(None, mass)))
    _, listed = bridge.cross(Paths(tokens, Targets(torch.arange(size).expand_as(mass), mass)))
    np.testing.assert_allclose(whole.mass, dense(listed, len(bridge.student)), atol=1e-6)
    np.testing.assert_allclose(whole.mass.sum(1), 1, atol=1e-5)


def test_a_path_that_was_cut_off_does_not_teach_an_ending(bridge):
    (path,) = bridge.teacher.encode(TEXTS[:1])
    tokens, _ = bridge.cross(paths_with(Ragged.of([path[:-1]]), path[1]))
    assert bridge.student.end not in tokens.tokens


@given(st.lists(st.lists(st.integers(0, 150), min_size=1, max_size=9), min_size=1, max_size=4))
def test_any_paths_give_proper_distributions(bridge, paths):
    tokens, targets = bridge.cross(paths_with(Ragged.of(paths), 3))
    assert tokens.lengths.min() > 0
    np.testing.assert_allclose(dense(targets, len(bridge.student)).sum(1), 1, atol=1e-6)


def test_with_equal_vocabularies_nothing_changes():
    vocabulary = vocabulary_of("ours")
    paths = paths_with(Ragged.of([[300, 301, 302]]), 303)
    tokens, targets = Bridge(vocabulary, vocabulary_of("ours"), TEXTS).cross(paths)
    assert tokens is paths.tokens
    assert targets is paths.distributions


def test_the_teachers_apostrophes_take_the_style_of_the_references():
    teacher = learn_vocabulary([text.replace("'", "’") for text in TEXTS], 2000)
    student = vocabulary_of("ours")
    path = Ragged.of(teacher.encode(["I can’t wait today."]))
    tokens, _ = Bridge(teacher, student, TEXTS).cross(paths_with(path, 300))
    assert student.decode(tokens.tokens) == "I can't wait today."
