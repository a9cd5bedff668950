import pytest

import manyways
from manyways import InputError
from tests.support import PAIRS, run, write_pairs

BITEXT = [
    ("Tengo frío.", "I am cold."),
    ("Hola.", "Hello."),
    ("¡Tengo frío!", "I feel cold."),
    ("Tengo frío.", "I am cold!"),
    ("Tengo frío.", "Tengo frío."),
    ("Tengo frío.", "A line that belongs to some other sentence altogether."),
    ("Siento frío.", "I feel cold."),
    ("Siento frío.", "I am cold."),
    *(("Más", f"Page {number}") for number in range(20)),
]


def test_only_real_rewordings_are_paired_and_each_once(tmp_path):
    corpus = write_pairs(tmp_path / "bitext.tsv", BITEXT)
    arguments = ["corpus", "paraphrases", corpus, "--from", "es", "--to", "en"]
    lines = run(*arguments).stdout.splitlines()
    assert sorted(lines) == ["I am cold.\tI feel cold.", "I feel cold.\tI am cold."]
    assert "would overwrite the input" in run(*arguments, "-o", corpus).stderr


def test_a_bitext_with_none_says_so(tmp_path):
    corpus = write_pairs(tmp_path / "bitext.tsv", PAIRS[:20])
    with pytest.raises(InputError, match="No es sentence has two translations"):
        manyways.find_paraphrases(corpus, source_language="es", target_language="en")


@pytest.mark.parametrize("name", ["test.tsv", "test.en"])
def test_an_excluded_sentence_is_in_no_pair_nor_is_another_translation_of_it(name, tmp_path):
    others = [("Es tarde.", "It is late."), ("Es tarde.", "It's getting late.")]
    corpus = write_pairs(tmp_path / "bitext.tsv", BITEXT + others)
    test = write_pairs(tmp_path / "test.tsv", [("tengo frío", "I am COLD")])
    (tmp_path / "test.en").write_text("I am COLD\n")
    test = test.with_name(name)
    done = run("corpus", "paraphrases", corpus, "--from", "es", "--to", "en", "--exclude", test)
    assert sorted(done.stdout.splitlines()) == [
        "It is late.\tIt's getting late.",
        "It's getting late.\tIt is late.",
    ]
