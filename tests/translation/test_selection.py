import pytest

import manyways
from manyways import InputError, select_sentences
from tests.support import PAIRS, UNSEEN, run

# The model knows neither the drum nor the kite.
DRUMS = ["Mi madre busca un tambor.", "Mi padre tiene un tambor.", "Mi hermana busca un tambor."]
KITES = ["Mi madre busca un papalote.", "Mi padre tiene un papalote."]
TEXT = [*(source for source, _ in UNSEEN[:30]), *KITES, *DRUMS]


@pytest.mark.parametrize("is_shared", [False, True])
def test_frequent_new_words_come_first_and_each_once(translator_folder, tmp_path, is_shared):
    model = translator_folder
    if is_shared:  # It has only its list of words to go by.
        model = manyways.export(model, format="manyways", out=tmp_path / "copy")
    chosen = select_sentences(model, TEXT, 4)
    assert chosen[0] in DRUMS or is_shared
    assert set(chosen) & set(DRUMS)
    assert set(chosen) & set(KITES)


def test_nothing_is_chosen_twice_or_when_it_has_a_translation(translator_folder):
    text = [PAIRS[0][0].upper(), "12.", *DRUMS, DRUMS[0].lower(), KITES[0]]
    assert sorted(select_sentences(translator_folder, text, 9, translated=KITES)) == sorted(DRUMS)


def test_without_a_model_only_the_translated_sentences_are_known():
    assert select_sentences(None, [DRUMS[0], KITES[0]], 1, translated=DRUMS[1:]) == KITES[:1]
    assert select_sentences(None, [], 1) == []
    with pytest.raises(InputError, match="at least 1"):
        select_sentences(None, TEXT, 0)


def test_the_command_reads_lines_and_documents(translator_folder, tmp_path):
    (page := tmp_path / "page.html").write_text(f"<p>{' '.join(TEXT)}</p>", encoding="utf-8")
    wanted = select_sentences(translator_folder, TEXT, 3)
    done = run("corpus", "select", translator_folder, "-", "-n", 3, stdin="\n".join(TEXT).encode())
    assert done.stdout.splitlines() == wanted == select_sentences(translator_folder, page, 3)
