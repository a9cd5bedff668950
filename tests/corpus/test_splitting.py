import errno
import os
import shutil
from itertools import combinations, count

import openpyxl
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from manyways import InputError, read_corpus, split_corpus
from manyways.corpus import writing
from manyways.corpus.pairs import Corpus
from manyways.corpus.splitting import hold_out, without_leaks
from manyways.formats.lines import clean
from manyways.text.languages import LanguagePair
from tests.formats.support import INPUTS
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


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}


def test_a_new_split_leaves_no_stale_part(tmp_path, small_corpus):
    split_corpus(small_corpus, **LANGUAGES, out=tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    split_corpus(small_corpus, **LANGUAGES, out=tmp_path, test=0, overwrite=True)
    names = sorted(path.name for path in tmp_path.iterdir())
    assert names == ["notes.txt", "train.en", "train.es", "valid.en", "valid.es"]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it kills a forked process")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("is_killed", [True, False], ids=["killed", "full disk"])
def test_a_split_that_stops_at_any_step_is_all_old_or_all_new(tmp_path, small_corpus, is_killed):
    def split(name, **options):
        split_corpus(small_corpus, **LANGUAGES, out=tmp_path / name, overwrite=True, **options)
        return contents(tmp_path / name)

    def stopping_at(step):
        calls = count()

        def stopping(original):
            def call(*arguments, **options):
                if (number := next(calls)) == step and is_killed:
                    os._exit(1)
                if number >= step and original.__name__ == "fsync":
                    raise OSError(errno.ENOSPC, "No space left on device")
                return original(*arguments, **options)

            return call

        for name in ("fsync", "replace", "rename", "unlink", "rmdir"):
            setattr(os, name, stopping(getattr(os, name)))

    old, new, seen = split("old"), split("new", seed=2, test=0), []
    for step in count():
        shutil.copytree(tmp_path / "old", tmp_path / str(step))
        if (child := os.fork()) == 0:
            try:
                stopping_at(step)
                split(str(step), seed=2, test=0)
                os._exit(0)
            finally:
                os._exit(1)
        has_failed = os.waitpid(child, 0)[1]
        read_corpus(tmp_path / str(step) / "train", **LANGUAGES)
        seen.append([old, new].index(contents(tmp_path / str(step))))
        if not has_failed:
            break
    assert (seen[0], seen[-1], sorted(seen)) == (0, 1, seen)


@pytest.mark.skipif(os.name != "posix", reason="it looks at POSIX permissions")
@pytest.mark.parametrize("form", ["lines", "tsv", "xlsx"])
def test_a_split_is_as_private_as_its_corpus(tmp_path, form):
    corpus = write_pairs(tmp_path / "all.tsv", PAIRS[:50])
    for mode in (0o644, 0o600):
        corpus.chmod(mode)
        split_corpus(corpus, **LANGUAGES, out=tmp_path / "split", format=form, overwrite=True)
    assert {path.stat().st_mode & 0o777 for path in (tmp_path / "split").iterdir()} == {0o600}


@pytest.mark.parametrize("form", ["lines", "tsv", "xlsx"])
@pytest.mark.parametrize("name", ["formulas.tsv", "splitquotes.jsonl"])
def test_formulas_and_quotations_read_back_from_a_split(tmp_path, name, form):
    languages = {"source_language": "en", "target_language": "en"}
    parts = split_corpus(INPUTS / name, **languages, out=tmp_path, format=form)
    pairs = [pair for part in parts.values() for pair in read_corpus(part, **languages)]
    assert sorted(pairs) == list(read_corpus(INPUTS / name, **languages))
    for row in openpyxl.load_workbook(parts["train"]).active if form == "xlsx" else ():
        assert {(cell.data_type, cell.number_format) for cell in row} == {("s", "@")}


CELL = st.lists(
    st.sampled_from([*'"", ;=a', "en", "Spanish", "input", "output", "_x0041_", "msgid ", "<tmx>"]),
    min_size=1,
    max_size=3,
).map(lambda parts: clean("".join(parts)) or "b")


@pytest.mark.parametrize("name", ["a.tsv", "a.tsv.gz", "a.xlsx"])
@given(pairs=st.lists(st.tuples(CELL, CELL), min_size=1, max_size=4))
def test_any_pairs_that_are_written_read_back(tmp_path, name, pairs):
    writing.write_pairs(str(tmp_path / name), Corpus.of(pairs), LanguagePair("es", "en"))
    assert list(read_corpus(tmp_path / name, **LANGUAGES)) == pairs
