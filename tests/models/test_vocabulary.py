import pytest
from hypothesis import given
from hypothesis import strategies as st

from manyways.formats.lines import clean
from manyways.models.extension import extended
from manyways.models.vocabulary import RESERVED_PIECES, learn_vocabulary
from tests.support import PAIRS


@pytest.fixture(scope="module")
def vocabulary():
    return learn_vocabulary([english for _, english in PAIRS[:100]], 8000)


@given(st.text(st.characters(exclude_characters="▁\ufffd", codec="utf-8")).map(clean))
def test_any_text_survives_a_round_trip(vocabulary, text):
    (pieces,) = vocabulary.encode([text])
    assert vocabulary.unknown not in pieces
    assert vocabulary.decode(pieces) == text


@given(st.lists(st.integers(0, 320)))
def test_any_pieces_decode_to_one_clean_line(vocabulary, pieces):
    text = vocabulary.decode(pieces)
    assert len(text.splitlines()) <= 1
    assert "\ufffd" not in text
    assert "<unk>" not in text


def test_text_is_never_mistaken_for_a_reserved_piece(vocabulary):
    reserved = {vocabulary.ids[piece] for piece in RESERVED_PIECES}
    (pieces,) = vocabulary.encode([" ".join([*RESERVED_PIECES, "</s>"])])
    assert not reserved & set(pieces)
    assert pieces.count(vocabulary.end) == 1


def test_the_size_adapts_to_a_tiny_corpus_and_to_a_large_alphabet():
    assert len(learn_vocabulary(["a b", "b c"], 8000)) < 400
    alphabet = [chr(0x4E00 + number) * 2 for number in range(900)]
    assert len(learn_vocabulary(alphabet, 400)) > 900


@pytest.mark.parametrize("word", ["Hawaiʻi", "ʻōlelo", "maʼlum", "ta¹ta³", "می\u200cخواهم"])
def test_letters_of_no_script_join_the_pieces_of_their_words(word):
    texts = [f"{target} {word}" for _, target in PAIRS[:300]]
    vocabulary = learn_vocabulary(texts, 600)
    assert [vocabulary.pieces[n] for n in vocabulary.encode([word])[0][:-1]] == [f"▁{word}"]


def test_a_vocabulary_is_not_extended_for_the_text_that_it_was_learnt_from():
    texts = [" ".join(english for _, english in PAIRS[n : n + 10]) for n in range(0, 1000, 10)]
    texts[:5] = [f"{text} {letter}" for text, letter in zip(texts, "αβγδε", strict=False)]
    vocabulary = learn_vocabulary(texts, 600)
    assert "ε" not in vocabulary.ids
    assert extended(vocabulary, texts) is vocabulary
    assert "ε" in extended(vocabulary, [text.replace("e", "ε") for text in texts]).ids
