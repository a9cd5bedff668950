import json
from itertools import product

import pytest

from manyways import Translator
from manyways.text.negation import SURE, Negation, learn_cues
from manyways.translation.engine import TranslatorInput
from manyways.translation.glossary import Glossary
from tests.decoders import engine_with, rot13
from tests.support import PAIRS, run

DOSES = {
    "one tablet": "satu tablet",
    "two tablets": "dua tablet",
    "half a tablet": "setengah tablet",
}
TIMES = {"once a day": "sekali sehari", "twice a day": "dua kali sehari"}
WAYS = {"with water": "dengan air", "at night": "pada malam hari", "after meals": "sesudah makan"}
CLINIC = [
    (
        f"Take {dose} of {drug} {time} {way}.",
        f"Minum {DOSES[dose]} {drug} {TIMES[time]} {WAYS[way]}.",
    )
    for dose, drug, time, way in product(DOSES, ("aspirin", "metformin", "ibuprofen"), TIMES, WAYS)
]


def warnings_of(folder, line, written, glossary=None):
    engine = engine_with(lambda _: [(0, word) for word in written.split()], folder, glossary)
    (job,) = engine.start([TranslatorInput([line])])()
    return {warning.kind: warning.text for warning in job.warnings}


def test_a_word_that_training_never_saw_is_named(train_once):
    model = train_once("clinic", CLINIC, source_language="en", target_language="id", epochs=3)
    lines = {
        "week": "Take one tablet of metformin once a week after meals.",
        "without": "Take one tablet of aspirin twice a day without water.",
        "Never": "Never take aspirin at night.",
        "not": "Do not take two tablets of aspirin twice a day after meals.",
        "warfarin": "Take one tablet of warfarin once a day at night.",
    }
    for word, result in zip(lines, Translator(model).review(lines.values()), strict=True):
        assert any(each.kind == "unknown_word" and word in each.text for each in result.warnings)


def test_few_training_sentences_are_flagged(translator_folder):
    results = Translator(translator_folder).review(source for source, _ in PAIRS[:200])
    assert sum(bool(result.warnings) for result in results) < 10


@pytest.mark.parametrize(
    ("line", "written", "kind", "named"),
    [
        ("Mi hermana no tiene una manta.", "My sister has a blanket.", "omission", "“no”"),
        ("Mi hermana tiene una manta.", "My sister does not have a blanket.", "addition", "“not”"),
        ("Mi hermana está en el museo.", "My sister is there.", "omission", "“museo”"),
        ("Mi hermana está aquí.", "My sister is at the museum.", "addition", "“museum”"),
        ("Mi padre está en el puerto.", "the the the port", "loop", "“the”"),
        ("Mi padre está en el puerto.", "at the port at the port", "loop", "“at the port”"),
        ("Mi padre.", "My father is at the port or at a bank or in town now.", "cut", ""),
        ("Mi padre.", "", "untranslated", "nothing"),
        ("Mi padre.", "Mi padre.", "untranslated", "same"),
        ("Mi padre y {name}.", "My father.", "placement", "“{name}”"),
        ("Mi padre.", "My 7 father.", "number", "“7”"),
        ("Mi padre tiene un mapa.", "My father has one.", "glossary", "“chart”"),
        ("Mi padre tiene mapas.", "My father has maps.", "glossary", "“mapas”"),
    ],
)
def test_what_may_be_wrong_is_flagged(translator_folder, line, written, kind, named):
    assert (
        named in warnings_of(translator_folder, line, written, Glossary([("mapa", "chart")]))[kind]
    )


def test_a_repetition_in_the_source_is_no_loop(translator_folder):
    assert "loop" not in warnings_of(translator_folder, "No, no, no.", "Not, not, not.")


def test_a_negation_is_learnt_as_a_prefix_in_a_language_that_is_not_listed():
    verbs = ["vidím", "slyším", "mám", "chci", "spím", "jdu", "píšu", "čtu", "piju", "hraju"]
    pairs = [("Ty nebo já.", "You or I."), ("On nebo ty.", "He or you."), ("Nebo.", "Or.")]
    for verb in verbs:
        pairs += [
            (f"Já {verb}.", f"I {rot13(verb)}."),
            (f"Já ne{verb}.", f"I don't {rot13(verb)}."),
        ]
    negation = Negation("cs", learn_cues(pairs, ("cs", "en"))[0])
    assert negation.find("Já dnes nevařím.") == (SURE, "nevařím")
    assert not negation.find("Já vařím nebo spím.")[0]


def test_lines_and_sentences_have_their_warnings_in_json(translator_folder):
    line = f"{PAIRS[1][0]} Mi padre tiene un xilófono."
    result = json.loads(run("translate", translator_folder, "--json", stdin=line.encode()).stdout)
    good, doubtful = (sentence["warnings"] for sentence in result["sentences"])
    assert (good, result["warnings"]) == ([], doubtful)
    assert {"kind": "unknown_word", "text": "Training never saw “xilófono”."} in doubtful
