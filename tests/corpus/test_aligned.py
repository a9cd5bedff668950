import gzip

import pytest

from manyways import InputError, read_corpus
from tests.support import PAIRS, SHARED_DATA, needs_real_data

SPANISH, ENGLISH = (list(side) for side in zip(*PAIRS[:200], strict=True))


def read(corpus, source="es", target="en"):
    return list(read_corpus(corpus, source_language=source, target_language=target))


@pytest.fixture
def prefix(tmp_path):
    def write(spanish=SPANISH, english=ENGLISH):
        for ending, lines in (("es", spanish), ("en", english)):
            (tmp_path / f"train.{ending}").write_bytes("\n".join([*lines, ""]).encode())
        return tmp_path / "train"

    return write


def test_files_are_found_by_prefix_or_by_name(prefix, tmp_path):
    assert read(prefix(), "Spanish", "EN") == PAIRS[:200]
    assert read([tmp_path / "train.en", tmp_path / "train.es"]) == PAIRS[:200]
    (tmp_path / "train.eng.gz").write_bytes(gzip.compress((tmp_path / "train.en").read_bytes()))
    (tmp_path / "train.en").unlink()
    assert read(tmp_path / "train") == PAIRS[:200]


def test_blank_lines_at_the_end_are_ignored(prefix):
    assert read(prefix(spanish=[*SPANISH, "", " "])) == PAIRS[:200]


def test_different_line_counts_name_both_files_and_the_place(prefix):
    with pytest.raises(InputError, match=r"train.es has 200 .*train.en has 199.* near line 81"):
        read(prefix(english=ENGLISH[:80] + ENGLISH[81:]))


def test_a_blank_last_line_does_not_hide_a_missing_one(prefix):
    with pytest.raises(InputError, match=r"has 200 .* has 199"):
        read(prefix(english=[*ENGLISH[:80], *ENGLISH[81:], ""]))


def test_equally_long_files_that_are_out_of_step_get_a_warning(prefix, capsys):
    read(prefix(english=[*ENGLISH[:80], *ENGLISH[81:], "One more."]))
    assert "out of step near line 81" in capsys.readouterr().err


def test_a_bad_side_drops_its_pair_and_nothing_else(prefix, capsys):
    spanish, english = list(SPANISH), list(ENGLISH)
    spanish[2], english[199], english[9] = "", " ", "word " * 500
    assert read(prefix(spanish, english)) == PAIRS[:2] + PAIRS[3:9] + PAIRS[10:199]
    report = capsys.readouterr().err
    assert "2 dropped, one side is empty: lines 3, 200" in report
    assert "too long (over 1,000 characters): line 10" in report


def test_duplicates_and_untranslated_pairs_are_kept_and_reported(prefix, capsys):
    assert len(read(prefix([*SPANISH, SPANISH[0], "Taxi"], [*ENGLISH, ENGLISH[0], "Taxi"]))) == 202
    report = capsys.readouterr().err
    assert "1 duplicate, kept for training only: line 201" in report
    assert "1 untranslated, kept for training only: line 202" in report


@pytest.mark.parametrize(
    ("name", "languages", "message"),
    [
        ("train", ("fr", "en"), "no file for 'fr'. It has: en, es"),
        ("train", ("en", "English"), "same language"),
        ("trian", ("es", "en"), "There is no file .*trian"),
        ("train", ("../es", "en"), "is not a language"),
    ],
)
def test_a_wrong_prefix_is_explained(prefix, name, languages, message):
    with pytest.raises(InputError, match=message):
        read(prefix().with_name(name), *languages)


@needs_real_data
@pytest.mark.parametrize(("language", "pairs"), [("ar", 8056), ("bn", 3203), ("cs", 12205)])
def test_real_corpora_are_read_whole_and_without_alarm(language, pairs, capsys):
    assert len(read(SHARED_DATA / f"bitext/tatoeba-{language}-en/train", language)) == pairs
    assert "out of step" not in capsys.readouterr().err
