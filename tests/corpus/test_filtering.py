import random
from collections import Counter

import pytest

from manyways import inspect_corpus, read_corpus
from manyways.corpus.filtering import training_pairs
from manyways.models.folder import ModelFolder
from manyways.models.kept_pairs import read_pairs
from manyways.text.languages import LanguagePair
from tests.support import (
    PAIRS,
    PHRASES,
    SHARED_DATA,
    needs_real_data,
    run,
    train_micro,
    write_pairs,
)

LANGUAGES = {"source_language": "es", "target_language": "en"}
ES_EN = LanguagePair("es", "en")
GERMAN = "Wir haben gestern lange darüber gesprochen, ob sich die weite Reise wirklich noch lohnt."


def shuffled(pairs, share=0.1):
    chosen, mixed = random.Random(0).sample(range(len(pairs)), int(share * len(pairs))), list(pairs)
    for place, other in zip(chosen, chosen[1:] + chosen[:1], strict=True):
        mixed[place] = pairs[place][0], pairs[other][1]
    return mixed, set(chosen)


def doubted(pairs, **languages):
    report = inspect_corpus(pairs, **languages or LANGUAGES)
    return {pair.line - 1: pair.reason for pair in report.doubtful}


@pytest.mark.parametrize("sample", [10_000, 400])
def test_shuffled_pairs_are_found_also_outside_the_sample(sample, monkeypatch):
    monkeypatch.setattr("manyways.corpus.misalignment._SAMPLE", sample)
    pairs, wrong = shuffled(PAIRS[:1000])
    found = doubted(pairs)
    assert set(found.values()) == {"probably misaligned"}
    assert len(found.keys() & wrong) >= 85
    assert len(found.keys() - wrong) <= 5
    assert doubted(pairs) == found


@pytest.mark.parametrize("size", [5, 60, 250, len(PAIRS)])
def test_a_clean_corpus_loses_nothing(size):
    assert doubted(PAIRS[:size]) == {}


def test_other_wordings_and_rare_words_stay_in_a_noisy_corpus():
    rare = [
        ("Mi abuela teje bufandas azules.", "My grandmother knits blue scarves."),
        ("museo", "a building where old things are shown"),
        ("Taxi", "Taxi"),
    ]
    wordings = [(phrase.spanish, phrase.english[-1]) for phrase in PHRASES[1000:1200]]
    assert max(doubted(shuffled(PAIRS[:1000])[0] + rare + wordings)) < 1000


@needs_real_data
def test_idioms_stay_in_a_clean_file_beside_a_noisy_one(tmp_path):
    languages = {"source_language": "id", "target_language": "en"}
    pairs = list(read_corpus(SHARED_DATA / "bitext/tatoeba-id-en/train", **languages))
    write_pairs(tmp_path / "clean.tsv", pairs[:3000])
    write_pairs(tmp_path / "noisy.tsv", shuffled(pairs[3000:6000], share=0.2)[0])
    files = Counter(pair.file for pair in inspect_corpus(tmp_path, **languages).doubtful)
    assert files[str(tmp_path / "clean.tsv")] <= 1
    assert files[str(tmp_path / "noisy.tsv")] > 400


def test_nothing_is_left_out_where_right_and_wrong_cannot_be_told_apart(capsys):
    assert doubted(shuffled(PAIRS[:400], share=1)[0]) == {}
    assert "Check that the two sides are in step" in capsys.readouterr().err


def test_sides_in_the_other_language_or_a_third_are_found():
    pairs = list(PAIRS[:500])
    long = [number for number, pair in enumerate(pairs) if min(s.count(" ") for s in pair) > 6]
    swapped, copied, third = long[:3]
    pairs[swapped], pairs[copied] = pairs[swapped][::-1], (pairs[copied][0],) * 2
    pairs[third] = pairs[third][0], GERMAN
    assert doubted(pairs) == dict.fromkeys(long[:3], "in the wrong language")


def test_show_reports_what_training_leaves_out_and_reading_keeps_it(tmp_path, capsys):
    pairs, _ = shuffled(PAIRS[:500])
    path = write_pairs(tmp_path / "pairs.tsv", pairs)
    corpus = read_corpus(path, **LANGUAGES)
    assert list(corpus) == pairs
    kept = list(training_pairs(corpus, ES_EN))
    assert f"Left out {500 - len(kept)} of 500 pairs" in capsys.readouterr().err
    shown = run("corpus", "show", path, "--from", "es", "--to", "en")
    assert shown.stdout.splitlines() == ["\t".join(pair) for pair in kept]
    assert f"{500 - len(kept)} left out, probably misaligned: lines" in shown.stderr
    rows = run("corpus", "show", path, "--from", "es", "--to", "en", "--doubtful").stdout
    rows = [row.split("\t") for row in rows.splitlines()]
    assert len(rows) == 500 - len(kept) > 0
    assert all(pairs[int(row[4]) - 1] == tuple(row[:2]) for row in rows)


def test_train_leaves_out_doubtful_pairs_says_so_and_keeps_the_validation_set(tmp_path, capsys):
    pairs, wrong = shuffled(PAIRS[:330])
    model = train_micro(pairs[:300], tmp_path / "model", valid=pairs[300:], parent="none").model
    assert "probably misaligned: lines" in capsys.readouterr().err
    kept = [set(read_pairs(ModelFolder(model), part)) for part in ("training", "validation")]
    assert 260 < len(kept[0]) < 285
    assert kept[1] == set(pairs[300:])
    assert max(wrong) >= 300


def test_a_run_goes_on_with_the_pairs_that_it_began_on():
    corpus = read_corpus(shuffled(PAIRS[:500])[0], **LANGUAGES)
    for began in (corpus, training_pairs(corpus, ES_EN)):
        assert list(training_pairs(corpus, ES_EN, begun_on=began.fingerprint())) == list(began)
    assert len(training_pairs(corpus, ES_EN, keep_doubtful=True)) == 500


@needs_real_data
def test_real_news_loses_its_shuffled_pairs_and_few_others():
    languages = {"source_language": "lug", "target_language": "en"}
    pairs, wrong = shuffled(list(read_corpus(SHARED_DATA / "mafand/lug-en/train", **languages)))
    found = doubted(pairs, **languages).keys()
    assert len(found & wrong) >= 0.8 * len(wrong)
    assert len(found - wrong) < 0.02 * (len(pairs) - len(wrong))
