from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from manyways import InputError, Translator
from manyways.models.folder import ModelFolder
from manyways.text.spans import Code, with_codes
from manyways.translation.prefix_search import Prefix, PrefixSearch
from manyways.translation.runtime import load_runtime
from manyways.translation.splicing import rest_after
from tests.decoders import UNTAUGHT
from tests.support import UNSEEN, write_pairs

SPANISH, ENGLISH = "Mi madre busca un mapa.", "My mother is looking for a map."


@pytest.fixture(scope="module")
def translator(translator_folder):
    return Translator(translator_folder, threads=1)


def codes(text):
    return Counter(part.content for part in with_codes(text) if isinstance(part, Code))


@pytest.mark.parametrize(
    "source",
    [
        SPANISH,
        UNSEEN[0][0],
        f"{SPANISH} Mi padre está en el puerto.",
        f"- {SPANISH}\nMi padre está en el puerto.",
        "Mi madre busca <b>un mapa</b>.",
        "Mi madre busca {thing}.",
        f"“{SPANISH}”",
        SPANISH.upper(),
    ],
)
def test_each_start_of_the_models_own_translation_leads_to_it(translator, source):
    whole = translator.translate(source)
    assert {translator.complete(source, whole[:n]) for n in range(len(whole) + 1)} == {whole}


@pytest.mark.parametrize("prefix", ["My fat", "My father", "My father ", "My\xa0father is  loo"])
def test_the_model_goes_on_from_the_users_words(translator, prefix):
    completed = translator.complete(SPANISH, prefix)
    assert completed.startswith(prefix)
    assert completed.split() == ENGLISH.replace("mother", "father").split()


def test_the_users_apostrophe_is_read_as_the_models(translator):
    source = "Mi madre no tiene un mapa."
    straight, curly = (translator.complete(source, f"My mother doesn{mark}") for mark in "'’")
    assert curly == straight.replace("'", "’")
    assert curly.endswith("a map.")


@pytest.mark.parametrize("first", ["Mum wants some chart or other. ", "A heading\n"])
def test_a_later_sentence_is_completed_whatever_the_first_became(translator, first):
    assert translator.complete(f"{UNSEEN[0][0]} {SPANISH}", first + "My mo") == first + ENGLISH


@pytest.mark.parametrize("prefix", ["My mother ", "My mother is looking for a c"])
def test_a_glossary_term_comes_once(translator_folder, prefix):
    translator = Translator(translator_folder, glossary={"mapa": "chart"})
    assert translator.complete(SPANISH, prefix).count("chart") == 1


def test_a_memory_leads_until_the_user_departs_from_it(translator_folder, tmp_path):
    memory = write_pairs(tmp_path / "memory.tsv", [(SPANISH, "Mum needs a map.")])
    translator = Translator(translator_folder, memory=memory)
    assert translator.complete(SPANISH, "Mum n") == "Mum needs a map."
    assert translator.complete(SPANISH, "My m") == ENGLISH


@pytest.fixture(scope="module")
def untaught():
    return Translator(UNTAUGHT, threads=1)


@given(st.lists(st.sampled_from(["My", "mo", " ", ". ", "é", "7", "{name}", "%s", "出", "“"])))
def test_any_prefix_is_kept_and_each_field_comes_once(translator, untaught, parts):
    source = "{name} busca <b>un mapa</b> en %s. Mi padre tiene 12."
    prefix = "".join(dict.fromkeys(parts))
    for each in (translator, untaught):
        completed = each.complete(source, prefix)
        assert completed.startswith(prefix)
        assert codes(completed) == codes(source)


@given(st.text(max_size=30), st.sampled_from(["", "...", SPANISH, "{n, plural, other {# mapas}}"]))
def test_any_text_is_a_prefix(translator, prefix, source):
    assert translator.complete(source, prefix).startswith(prefix)


def test_a_prefix_must_be_text(translator):
    with pytest.raises(InputError, match="not a string"):
        translator.complete(SPANISH, None)


@pytest.mark.parametrize(
    ("prefix", "translation", "rest"),
    [
        ('He said, "', "He said, “Go.”", "Go.”"),
        ("H", "“Hello.”", "ello.”"),
        ("cafe\u0301 n", "café noir", "oir"),
        ("It has seven ca", "It has seven 1250 cars.", "rs."),
        ("<b>My mother i", "<b>My</b> mother is here.", "s</b> here."),
        ("{a} is wi", "is with {a} now", "th now"),
    ],
)
def test_a_translation_is_joined_onto_the_users_typing(prefix, translation, rest):
    assert rest_after(prefix, translation) == rest


def test_the_search_finds_the_models_own_way_to_cut_an_unfinished_word(translator_folder):
    folder = ModelFolder(translator_folder)
    side, runtime = folder.vocabularies.target, load_runtime(folder, "cpu", 1)
    source = [side.pieces[number] for number in side.encode([SPANISH])[0]]
    pieces = PrefixSearch(runtime, side).best(source, Prefix((), b" My fat", ()))
    assert list(pieces) == side.encode(["My father"])[0][: len(pieces)]
    assert side.spell(pieces).startswith(b" My fat")
