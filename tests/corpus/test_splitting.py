from itertools import combinations

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from manyways import InputError, read_corpus, split_corpus
from manyways.corpus.pairs import Corpus
from manyways.corpus.splitting import hold_out, without_leaks
from tests.support import PAIRS, write_pairs

LANGUAGES = {"source_language": "es", "target_language": "en"}
SENTENCE = st.builds(str.format, st.sampled_from(["word {}", "Word  {}!"]), st.integers(0, 150))


def plain(sentence):
    return "".join(filter(str.isalnum, sentence.lower()))


@given(st.lists(st.tuples(SENTENCE, SENTENCE), min_size=25, max_size=60), st.integers(0, 9))
def test_parts_share_no_sentence_and_lose_no_pair(pairs, seed):
    try:
        parts = hold_out(Corpus.of(pairs), [4, 4], seed)
    except InputError:
        assume(False)
    parts = [[(plain(source), plain(target)) for source, target in part] for part in parts]
    for one, other in combinations(parts, 2):
        assert not {text for pair in one for text in pair} & {
            text for pair in other for text in pair
        }
    for held_out in parts[1:]:
        assert 0 < len(held_out) == len(set(held_out)) <= 4
        assert all(source != target for source, target in held_out)
    assert set().union(*parts) == {(plain(source), plain(target)) for source, target in pairs}


def test_duplicates_stay_in_training_while_other_pairs_can_be_held_out():
    training, validation = hold_out(Corpus.of(PAIRS[:50] + PAIRS[:40]), [10], seed=1)
    assert sorted(validation) == sorted(PAIRS[40:50])
    assert len(training) == 80


def test_a_given_validation_set_loses_its_leaks(capsys):
    shouted = (PAIRS[0][0].upper(), PAIRS[0][1])
    given_pairs = [shouted, PAIRS[60], PAIRS[60], ("Taxi", "Taxi"), PAIRS[61]]
    assert list(without_leaks(Corpus.of(given_pairs), Corpus.of(PAIRS[:50]))) == PAIRS[60:62]
    assert "1 pair, also in the training data" in capsys.readouterr().err


@pytest.mark.parametrize("source_language", ["es", "en"])
def test_a_split_reads_back_as_the_corpus(tmp_path, source_language):
    languages = LANGUAGES | {"source_language": source_language}
    corpus = write_pairs(tmp_path / "all.tsv", PAIRS[:300])
    names = split_corpus(corpus, **languages, out=tmp_path / "split", valid=20, test=30)
    parts = {part: list(read_corpus(name, **languages)) for part, name in names.items()}
    assert {part: len(pairs) for part, pairs in parts.items()} == {
        "train": 250,
        "valid": 20,
        "test": 30,
    }
    assert sorted(parts["train"] + parts["valid"] + parts["test"]) == sorted(PAIRS[:300])


def test_a_split_overwrites_nothing_unasked(tmp_path, small_corpus):
    (tmp_path / "test.en").write_text("mine")
    with pytest.raises(InputError, match="--overwrite"):
        split_corpus(small_corpus, **LANGUAGES, out=tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    with pytest.raises(InputError, match="leave some for training"):
        split_corpus(small_corpus, **LANGUAGES, out=tmp_path / "new", valid=100, test=100)


def test_copies_of_a_few_pairs_cannot_all_be_held_out():
    with pytest.raises(InputError, match="leaves none to train on"):
        hold_out(Corpus.of([("a", "b"), ("c", "d")] * 50), [10], seed=1)
