import shutil
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from manyways import InputError, Translator
from manyways.models import text_profile
from manyways.models.folder import ModelFolder
from manyways.models.text_profile import profile_of, write_profile
from manyways.text.languages import LanguagePair
from manyways.text.profile import TextProfile
from manyways.text.typography import PLAIN, clean
from tests.decoders import UNTAUGHT
from tests.support import PAIRS, UNSEEN

HAWAIIAN = [("I see the chief.", "ʻIke au i ke aliʻi."), ("I see the fish.", "ʻIke au i ka iʻa.")]
FRENCH = [('He said: "It\'s late..."', "Il a dit\xa0: «\xa0C’est tard…\xa0»")]


def learnt(pairs, earlier=None):
    return TextProfile.learn(pairs, earlier).target.typography


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("I can’t, canʼt, can´t or can`t.", "I can't, can't, can't or can't."),
        ("“So” „so“ «so» « so » ‘so’", '"So" "so" "so" "so" \'so\''),
        ("My\xa0gov\xadern\u200bment\u202fis\u200e ﬁne…", "My government is fine..."),
        ("a – b — c -- d e\u2011f", "a - b - c - d e-f"),
        ("तुम कहाँ हो |", "तुम कहाँ हो।"),
        ("Ես տանն եմ:", "Ես տանն եմ։"),
        *((text, text) for text in ("می\u200cروم", "ශ්\u200dරී", "ta¹ta³ kʷa² m²", "他说“好”了")),
    ],
)
def test_ways_to_type_a_mark_are_one_and_what_a_script_needs_stays(typed, plain):
    assert PLAIN.normalise(typed) == plain


@given(st.text("a .'’‘ʻ\"“”«»…\xa0\xad:!-–", max_size=12).map(clean))
def test_normalising_twice_changes_nothing(text):
    for typography in (PLAIN, learnt(HAWAIIAN), learnt(FRENCH)):
        once = typography.normalise(text)
        assert typography.normalise(once).replace(" ", "") == once.replace(" ", "")


def test_three_ways_to_type_a_glottal_stop_are_one():
    pairs = [
        ("All of them.", "Ngaavi'."),
        ("They all came.", "Nokoikot ngaavi’."),
        ("We are all here.", "Doiti tokou ngaaviʼ."),
    ]
    assert {target[-3:] for _, target in TextProfile.learn(pairs).normalised(pairs)} == {"i'."}


def test_a_letter_stays_a_letter_however_it_is_typed():
    typography = learnt(HAWAIIAN)
    assert {typography.normalise(f"{mark}Ike ali{mark}i") for mark in "'‘’ʻʼ"} == {"ʻIke aliʻi"}
    assert typography.normalise("ka ‘iʻa’ nui") == "ka 'iʻa' nui"


@pytest.mark.parametrize(
    "words",
    [
        {"fire": "kʼa", "water": "k'a"},
        {"son": "oʻgʻil", "road": "yoʻl", "meaning": "maʼno", "poem": "sheʼr"},
    ],
)
def test_marks_that_a_corpus_tells_apart_stay_apart(words):
    frames = [("I see {}.", "{} bor."), ("No {} here.", "bu {} emas."), ("Good {}!", "zor {}!")]
    pairs = [(a.format(word), b.format(words[word])) for (a, b), word in product(frames, words)]
    assert list(TextProfile.learn(pairs).normalised(pairs)) == pairs


def test_two_typists_do_not_make_two_marks():
    pairs = [
        (source, f"I don{'’' if n % 3 else chr(39)}t {target}")
        for n, (source, target) in enumerate(PAIRS[:90])
    ]
    assert learnt(pairs).normalise("don’t don't") == "don't don't"


def test_output_follows_the_targets_habit_also_after_a_few_corrections():
    plain = 'Il a dit : "C\'est tard..."'
    first = TextProfile.learn(FRENCH)
    for typography in (first.target.typography, learnt([("It is.", "C'est.")], first)):
        assert typography.normalise(FRENCH[0][1]) == plain
        assert typography.restore(plain) == FRENCH[0][1]


@pytest.fixture(params=["trained now", "with only its pairs", "with only its vocabulary"])
def english_model(request, reverse_folder, tmp_path):
    copy = shutil.copytree(reverse_folder, tmp_path / "model")
    if request.param != "trained now":
        ModelFolder(copy).profile_file.unlink()
    if request.param == "with only its vocabulary":
        shutil.rmtree(copy / "pairs")
    return copy


def test_typography_changes_no_translation(english_model):
    translator = Translator(english_model, threads=1)
    plain = [target.replace(" is ", " isn't ") for _, target in UNSEEN[:20]] + ["I can't swim..."]
    expected = translator.translate(plain)
    for old, new in (("'", "’"), (" ", "\xa0"), ("e", "e\xad"), ("...", "…"), (" ", " \u200b")):
        assert translator.translate([line.replace(old, new) for line in plain]) == expected
    typed = "My\xa0sis\xadter isn’t here. Go."
    assert translator.review(typed).sentences[0].source == typed.removesuffix(" Go.")


def test_a_model_writes_its_targets_habit(translator_folder, tmp_path):
    folder = ModelFolder(shutil.copytree(translator_folder, tmp_path / "model"))
    write_profile(folder, TextProfile.learn([('"Sí"', "“Yes”")]))
    source, target = PAIRS[1]
    assert Translator(folder.path).translate(f'"{source}"') == f"“{target}”"


def test_a_stored_profile_reads_back_and_holds_no_words(tmp_path, monkeypatch):
    folder = ModelFolder(shutil.copytree(UNTAUGHT, tmp_path / "model"))
    pairs = [*PAIRS[:300], *HAWAIIAN, ("Zuriñe tiene diabetes.", "Zuriñe has diabetes.")]
    profile = TextProfile.learn(pairs).with_words(pairs, LanguagePair("es", "en"))
    write_profile(folder, profile)
    stored = profile_of(folder).reversed()
    assert stored.source.typography == profile.target.typography
    assert [stored.source.lexicon.knows(word) for word in ("Diabetes", "tiene")] == [True, False]
    assert b"diabetes" not in folder.profile_file.read_bytes()
    monkeypatch.setattr(text_profile, "FORMAT_VERSION", 0)
    with pytest.raises(InputError, match="Upgrade manyways"):
        profile_of(folder)
    folder.profile_file.write_bytes(b"half")
    with pytest.raises(InputError, match="damaged"):
        profile_of(folder)
