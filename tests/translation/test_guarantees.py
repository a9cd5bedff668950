import re
import shutil
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from manyways import Translator, import_model
from manyways.models.folder import ModelFolder
from manyways.models.text_profile import write_profile
from manyways.text.profile import TextProfile
from manyways.translation.engine import Engine
from manyways.translation.runtime import Hypothesis
from tests.decoders import UNTAUGHT, careless, engine_with
from tests.support import PAIRS, UNSEEN

NUMBER = re.compile(r"(?:(?<!\S)-)?\d+(?:[.,:/-]\d+)*")
NUMBERS = st.one_of(
    st.integers(-50, 10**7).map(str),
    st.builds("{}{}{:02}".format, st.integers(0, 999), st.sampled_from(".,:"), st.integers(0, 59)),
    st.sampled_from(["12/03/2024", "0812-3456-7890", "1,250", "007"]),
)
SIGNED = st.builds(str.format, st.sampled_from(["{}", "{}", "₹{}", "{}%", "≥ {}", "{} €"]), NUMBERS)


@pytest.fixture(scope="module")
def translator(translator_folder):
    return Translator(translator_folder, threads=1)


def counting(words):
    """Garbles numbers, and makes some up."""
    return [*careless([word.replace("1", "41") for word in words]), (0, "1949"), (0, "uno")]


@pytest.fixture(scope="module", params=["real", "real, untaught", "counting", "counting, untaught"])
def translate(request, translator_folder):
    folder = UNTAUGHT if "untaught" in request.param else translator_folder
    if "real" in request.param:
        return Translator(folder, threads=1).translate
    return engine_with(counting, folder).texts


@settings(max_examples=100)
@given(st.sampled_from(UNSEEN), st.lists(st.tuples(st.integers(1, 6), SIGNED), max_size=6))
def test_every_number_survives_and_none_is_made_up(translate, pair, numbers):
    words = pair[0].split()
    for place, number in numbers:
        words.insert(place, f"{number} y")
    (output,) = translate([line := " ".join(words)])
    assert Counter(NUMBER.findall(output)) == Counter(NUMBER.findall(line))
    assert [output.count(sign) for sign in "₹%≥€"] == [line.count(sign) for sign in "₹%≥€"]


@pytest.mark.parametrize(
    "name",
    [
        "Ouagadougou",
        "Siobhan Okonkwo",
        "Łukasz Dvořák",
        "出口",
        "B12",
        "!Xun",
        "Jl. Puertollano",
        "2.5 mg",
        "5 °C",
    ],
)
def test_what_training_never_saw_is_copied_into_a_whole_sentence(translator, name):
    output = translator.translate(f"Mi padre está en {name}.")
    assert output.startswith("My father is")
    assert output.count(name) == 1


def test_an_imported_model_carries_what_it_cannot_spell(hugging_face_folder, tmp_path):
    languages = {"source_language": "es", "target_language": "en"}
    model = import_model(hugging_face_folder, out=tmp_path / "model", **languages)
    output = Translator(model, threads=1, beam=2).translate("Mi padre paga ₹500 por ≥ 5 m².")
    assert [output.count(part) for part in ("₹500", "≥ 5", "²")] == [1, 1, 1]
    assert sorted(re.findall("[0-9]+", output)) == ["5", "500"]


def scripted(folder, *beams):
    """An engine whose decoder gives these beams in turn, and the sources that it was shown."""
    model, shown, answers = ModelFolder.open(folder), [], iter(beams)
    side = model.vocabularies.source

    def decode(requests):
        shown.extend(side.decode(request.source) for request in requests)
        return lambda: [list(map(Hypothesis, side.encode(next(answers)))) for _ in requests]

    return Engine(model, decode), shown


@pytest.mark.parametrize(
    ("beams", "expected"),
    [
        ([["He has 150.", "He has 1250.", "1250!"]], "He has 1250."),
        ([["He has 150.", "He has."]], "He has 1250."),
        ([["He has."], ["He has \ufdd0."]], "He has 1250."),
    ],
    ids=["a later hypothesis", "mended", "a placeholder"],
)
def test_a_placeholder_is_the_last_resort(train_once, beams, expected):
    model = train_once("numbers", [(f"Tiene {n}.", f"He has {n}.") for n in range(0, 2100, 7)])
    engine, shown = scripted(model, *beams)
    assert engine.texts(["Tiene 1250."]) == [expected]
    assert shown == ["Tiene 1250.", "Tiene \ufdd0."][: len(beams)]


@pytest.mark.parametrize(
    "written",
    [
        "My father is with Siobhan Okonkwo.",
        "My father is with Sioban Okonokwo.",
        "My father is with Okonkwo.",
    ],
)
def test_a_garbled_name_is_mended_in_its_place(translator_folder, written):
    engine, _ = scripted(translator_folder, [written])
    assert engine.texts(["Mi padre está con Siobhan Okonkwo."]) == [
        "My father is with Siobhan Okonkwo."
    ]


def test_thousands_are_parted_as_the_targets_part_them(translator_folder, tmp_path):
    folder = ModelFolder(shutil.copytree(translator_folder, tmp_path / "model"))
    write_profile(folder, TextProfile.learn([(f"Son {n}.000", f"It is {n},000") for n in "123"]))
    output = Translator(folder.path).translate("Mi padre tiene 1.250,5 y 2,5.")
    assert sorted(NUMBER.findall(output)) == ["1,250.5", "2,5"]


def test_digits_that_a_language_spells_with_are_no_numbers(translator_folder, tmp_path):
    folder = ModelFolder(shutil.copytree(translator_folder, tmp_path / "model"))
    write_profile(folder, TextProfile.learn([("Mi padre.", "Ta1ta3 yu4.")]))
    assert scripted(folder.path, ["Ta1ta3 yu4."])[0].texts(["Mi padre."]) == ["Ta1ta3 yu4."]


@pytest.mark.parametrize("marks", ['""', "“”", "«»", "()", "[]", "''"])
def test_sentences_inside_marks_are_each_translated_and_the_marks_stay_paired(translator, marks):
    (a, b, c), translations = zip(*PAIRS[3:6], strict=True)
    opener, closer = marks if marks[0] in "(['" else '""'
    output = translator.translate(f"{marks[0]}{a} {b} {c}{marks[1]}")
    assert output == opener + " ".join(translations) + closer


@pytest.mark.parametrize(
    ("line", "written", "expected"),
    [
        ('Mi padre: "la casa".', 'My father: "the house.', 'My father: "the house".'),
        (
            "Mi padre (el médico) come.",
            "My father the doctor eats.",
            "My father (the doctor) eats.",
        ),
        ('Mi padre: "la casa.', 'My father: "the house."', 'My father: "the house.'),
        ("Mi padre come.", 'My "father eats.', "My father eats."),
        ("Mi padre come.", 'My "father" eats.', 'My "father" eats.'),
    ],
)
def test_marks_are_paired_as_in_the_source(translator_folder, line, written, expected):
    assert scripted(translator_folder, [written])[0].texts([line]) == [expected]


@pytest.mark.parametrize(
    ("line", "written", "wanted"),
    [
        ("Mi mapa", "My map.", "My map"),
        ("Mapa de {name}", "Map of X1 .", "Map of {name}"),
        ("Mi mapa.", "My map.", "My map."),
        ("Los Estados Unidos", "The U.S.", "The U.S."),
        ("Abrir", "Open...", "Open..."),
    ],
)
def test_a_heading_gains_no_full_stop(line, written, wanted):
    assert engine_with(lambda _: [(0, word) for word in written.split()]).texts([line]) == [wanted]


def test_a_model_without_placeholders_keeps_its_beam_for_a_second_translation(monkeypatch):
    monkeypatch.setattr("manyways.translation.engine._LONG_PIECES", 0)
    folder, searches = ModelFolder.open(UNTAUGHT), []
    answer = [Hypothesis(folder.vocabularies.target.encode(["house 417"])[0][:-1])]

    def decoder(requests):
        searches.extend(request.search for request in requests)
        return lambda: [answer] * len(requests)

    Engine(folder, decoder).texts(["La casa de la calle."])
    assert [search.greedy for search in searches] == [False, False]
