import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import manyways
from manyways.corpus.splitting import hold_out
from manyways.training.mixture import Weighted
from tests.answers.phrase_sets import SETS, write_sets
from tests.support import train_micro, write_pairs

LANGUAGES = {"source_language": "es", "target_language": "en"}


def read(path, text):
    path.write_text(text, encoding="utf-8")
    return manyways.read_corpus(path, **LANGUAGES)


def test_sets_are_pairs_with_weights(tmp_path):
    corpus = read(tmp_path / "gold", "a|Hola.\nHi.|30\nHello.|10\n\nb|Sí.\nYes.\n")
    assert list(corpus) == [("Hola.", "Hi."), ("Hola.", "Hello."), ("Sí.", "Yes.")]
    assert corpus.weights.tolist() == [1.5, 0.5, 1]


@pytest.mark.parametrize(
    "text", ["MP3|MP3\nhola|hello\n", "uno|one\n\ndos|two\n", "1|one\n2|two\n"]
)
def test_a_table_with_bars_is_not_taken_for_sets(tmp_path, text):
    assert len(read(tmp_path / "pairs", text)) == 2


def test_sets_are_held_out_whole(tmp_path):
    corpus = manyways.read_corpus(write_sets(tmp_path / "gold", SETS[:60]), **LANGUAGES)
    training, held_out = hold_out(corpus, [20], seed=1)
    assert not set(training.sources) & set(held_out.sources)
    assert len(training) + len(held_out) == len(corpus)


class Numbers:
    def __init__(self, count):
        self.lengths = np.arange(count) % 3

    def batch(self, indices, random):
        return indices


@given(st.lists(st.integers(0, 4), min_size=1).filter(any))
def test_an_epoch_meets_whole_weights_exactly(weights):
    examples = Weighted(Numbers(len(weights)), np.array(weights, float))
    drawn = examples.batch(np.arange(len(examples.lengths)), np.random.default_rng(0))
    assert np.bincount(drawn, minlength=len(weights)).tolist() == weights


def test_a_model_prefers_the_heavier_answer_even_if_it_comes_last(tmp_path):
    blocks = [
        f"p{n}|{prompt}\n{answers[0]}|0.05\n{answers[1]}|0.95\n"
        for n, (prompt, answers) in enumerate(SETS[:200])
    ]
    (tmp_path / "gold").write_text("\n".join(blocks), encoding="utf-8")
    model = train_micro(tmp_path / "gold", tmp_path / "model", epochs=20).model
    outputs = manyways.Translator(model).translate([prompt for prompt, _ in SETS[:200]])
    light, heavy = (
        sum(output == answers[rank] for output, (_, answers) in zip(outputs, SETS, strict=False))
        for rank in (0, 1)
    )
    assert heavy > 2 * light


def test_a_corpus_can_be_given_a_weight(tmp_path):
    names = [str(write_pairs(tmp_path / name, [(name, "x")])) for name in "abc"]
    corpus = manyways.read_corpus(names, **LANGUAGES, weights={names[1]: 2.5})
    assert (list(corpus.sources), corpus.weights.tolist()) == (["a", "b", "c"], [1, 2.5, 1])
    for weights, problem in (({"d": 2}, "not among"), ({names[0]: 0}, "above 0")):
        with pytest.raises(manyways.InputError, match=problem):
            manyways.read_corpus(names, **LANGUAGES, weights=weights)
