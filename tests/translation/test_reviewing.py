import json

import pytest

from manyways import InputError, Translator
from tests.support import UNSEEN, run

KNOWN, STRANGE = UNSEEN[0][0], "Xilófono quirúrgico whisky fjord."


@pytest.fixture(scope="module")
def translator(reverse_folder):
    return Translator(reverse_folder)


def test_alternatives_differ_from_the_best_and_keep_their_fields(translator):
    result = translator.review(f"{UNSEEN[0][1]} <b>{UNSEEN[1][1]}</b> {{0}}", alternatives=5)
    wordings = {result.translation, *result.alternatives}
    assert len(wordings) == 6
    assert all(text.count("<b>") == text.count("{0}") == 1 for text in wordings)
    assert result.sentences[0].source == UNSEEN[0][1]


def test_the_doubtful_sentence_has_the_lowest_confidence(translator_folder):
    result = Translator(translator_folder).review(f"{KNOWN} {STRANGE}")
    sure, doubtful = (sentence.confidence for sentence in result.sentences)
    assert 0 < result.confidence == doubtful < sure <= 1
    assert result.translation == Translator(translator_folder).translate(f"{KNOWN} {STRANGE}")


def test_the_command_writes_a_json_line_for_each_line(translator_folder):
    done = run("translate", translator_folder, "--alternatives", 2, stdin=f"{KNOWN}\n\n".encode())
    first, blank = map(json.loads, done.stdout.splitlines())
    assert (first["source"], len(first["alternatives"])) == (KNOWN, 2)
    assert (blank["translation"], blank["alternatives"], blank["sentences"]) == ("", [], [])


def test_a_long_file_keeps_its_order_on_several_threads(translator_folder, tmp_path):
    lines = [f"{UNSEEN[n % 100][0]} <x{n}/>" if n % 50 == 0 else str(n) for n in range(7000)]
    (tmp_path / "in").write_text("\n".join(lines), encoding="utf-8")
    Translator(translator_folder, threads=2, beam=1).translate_file(
        tmp_path / "in", tmp_path / "out"
    )
    written = (tmp_path / "out").read_text(encoding="utf-8").splitlines()
    assert [line.split()[-1] for line in written] == [line.split()[-1] for line in lines]


def test_a_document_has_no_place_for_alternatives(translator, tmp_path):
    (tmp_path / "a.html").write_text("<p>Hello")
    with pytest.raises(InputError, match="Leave out --json"):
        translator.translate_file(tmp_path / "a.html", tmp_path / "b.html", alternatives=1)
