import pytest

from manyways import Translator
from tests.support import PAIRS, write_pairs

LONG = "Una frase muy larga, " * 30 + "y fin."
MEMORY = [
    ("Hola.", "old"),
    ("Hola.", "HI there"),
    ("Uno. Dos.", "Both"),
    ("<b>Sí</b> %s", "%s <i>Yes</i>"),
    (LONG, "Long"),
]


@pytest.fixture(scope="module")
def translator(translator_folder, tmp_path_factory):
    memory = write_pairs(tmp_path_factory.mktemp("memory") / "memory.tsv", MEMORY)
    return Translator(translator_folder, memory=memory, glossary={"Hola": "Hey"}, threads=1)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        *MEMORY[1:],
        ("Uno.  Dos.\n\nHola.", "Both\n\nHI there"),
        (f"Hola.\n{LONG}", "HI there\nLong"),
    ],
)
def test_an_exact_match_comes_back_as_it_is_and_is_marked(translator, source, expected):
    review = translator.review(source, alternatives=2)
    assert (review.translation, review.from_memory, review.alternatives) == (expected, True, ())


def test_only_the_matching_sentence_of_a_line_is_marked(translator):
    review = translator.review(f"Hola. {PAIRS[0][0]}")
    assert review.translation == f"HI there {PAIRS[0][1]}"
    assert [each.from_memory for each in (review, *review.sentences)] == [False, True, False]
    assert not translator.review("hola.").from_memory
