import polib
import pytest

from manyways import InputError, Translator
from manyways.formats.table import open_document
from manyways.text.languages import LanguagePair
from manyways.translation.memory import TranslationMemory, memory_pairs
from tests.decoders import cipher, engine_with
from tests.formats.support import INPUTS, in_memory, translating
from tests.support import PAIRS, write_pairs

INDONESIAN = LanguagePair("id", "en")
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


def remembering(*names):
    """An engine with these memories of Indonesian and English, before a decoder of the tests."""
    engine = engine_with(cipher)
    engine.memory.update(memory_pairs([INPUTS / name for name in names], INDONESIAN, None))
    return engine


def translated(engine, content, name):
    document = open_document(in_memory(content, name), INDONESIAN)
    return document.translated(translating(engine)).decode()


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        ("memorytags.tmx", "Klik <b>Simpan</b> sekarang.", "Click <b>Save</b> now."),
        ("memorytags.tmx", "Klik <a href=x>Simpan</a> sekarang.", "Click <a href=x>Save</a> now."),
        ("memorytags.tmx", "Klik Simpan sekarang.", "Click Save now."),
        ("memorylines.po", "Baris satu.\nBaris dua.", "Line one.\nLine two."),
        ("memorylines.po", "Baris satu. Baris dua.", "Line one. Line two."),
        ("memorylines.po", "Baris dua.", "Line two."),
        ("memorydate.tmx", "Masuk", "Sign in"),
        ("hiddensheet.xlsx", "kopi", "coffee"),
    ],
)
def test_what_a_memory_answers(name, source, expected):
    assert remembering(name).texts([source]) == [expected]


def test_a_match_takes_a_documents_own_codes_and_line_breaks():
    engine = remembering("memorytags.tmx", "memorylines.po")
    page = translated(engine, "<p> Klik <em class=a>Simpan</em> sekarang.</p>", "a.html")
    assert page == "<p> Click <em class=a>Save</em> now.</p>"
    unit = '<trans-unit id="1"><source>Klik <g id="7">Simpan</g> sekarang.</source></trans-unit>'
    assert '>Click <g id="7">Save</g> now.<' in translated(engine, f"<xliff>{unit}</xliff>", "a")
    catalogue = translated(engine, 'msgid "Baris satu.\\nBaris dua.\\n"\nmsgstr ""\n', "a.po")
    assert polib.pofile(catalogue)[0].msgstr == "Line one.\nLine two.\n"


def test_a_match_with_other_fields_is_not_used(capsys):
    engine = remembering("memoryfields.tmx")
    assert "1 pair whose sides differ in their format fields" in capsys.readouterr().err
    assert engine.texts(["Halo %s, ada %d pesan."]) == ["Unyb %s, nqn %d crfna."]


@pytest.mark.parametrize(
    ("source", "target", "is_used"),
    [
        ("%s of %d", "%d de %s", False),
        ("%s of %d", "%2$d de %1$s", True),
        ("Hi {name}", "Hola {nombre}", False),
        ("{a} of {b}", "{b} de {a}", True),
        ("It costs $5", "Cuesta cinco", True),
    ],
)
def test_which_fields_are_the_same(source, target, is_used):
    memory = TranslationMemory()
    memory.update([(source, target)])
    assert (source in memory) == is_used


def test_a_match_does_not_depend_on_typing_or_on_accelerators():
    engine = engine_with(cipher)
    engine.memory.update([("It’s late", "Es tarde"), ("Save _As", "Guardar _como")])
    assert engine.texts(["It's\xa0late"]) == ["Es tarde"]
    catalogue = translated(engine, 'msgid "Save _As"\nmsgstr ""\n', "a.po")
    assert polib.pofile(catalogue)[0].msgstr == "Gu_ardar como"


def test_a_table_for_two_directions_needs_a_header(tmp_path):
    with pytest.raises(InputError, match="Add a header row"):
        memory_pairs([INPUTS / "memory-noheader.tsv"], INDONESIAN, None, needs_header=True)
    headed = write_pairs(tmp_path / "a.tsv", [("en", "id"), ("paint", "cat")])
    assert memory_pairs([headed], INDONESIAN, None, needs_header=True) == [("cat", "paint")]
