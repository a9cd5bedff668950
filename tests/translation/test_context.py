"""A made-up pair in which a pronoun's gender depends on the sentence before."""

import json
import random

import pytest

import manyways
from manyways import InputError, Translator
from manyways.models.folder import ModelFolder
from manyways.translation import files
from tests.support import interrupt_call, run, train_micro, write_pairs

NOUNS = {"lamp": "die Lampe", "door": "die Tür", "table": "der Tisch", "chair": "der Stuhl"}
NOUNS |= {"book": "das Buch", "bed": "das Bett"}
PRONOUNS = {"die": "sie", "der": "er", "das": "es"}
PLACES = {"here": "hier", "there": "dort", "outside": "draußen", "upstairs": "oben"}
QUALITIES = {"red": "rot", "old": "alt", "new": "neu", "small": "klein", "cheap": "billig"}
LANGUAGES = {"source_language": "en", "target_language": "de"}
PLAIN = dict.fromkeys(("word_swapping", "name_swapping", "placeholders", "dropout"), 0.0)


def documents(count, seed):
    chance = random.Random(seed)
    for _ in range(count):
        noun, place, quality = (chance.choice(list(each)) for each in (NOUNS, PLACES, QUALITIES))
        other, more = chance.choice(list(QUALITIES)), chance.choice(list(PLACES))
        german = f"{NOUNS[noun]} ist {QUALITIES[other]}, {PLACES[place]} oder {PLACES[more]}."
        yield [
            (f"the {noun} is {other}, {place} or {more}.", german),
            (f"it is {quality}.", f"{PRONOUNS[NOUNS[noun][:3]]} ist {QUALITIES[quality]}."),
        ]


def with_blanks(documents):
    return [pair for document in documents for pair in (*document, ("", ""))]


NEW = list(documents(60, seed=1))
LINES = [source for source, _ in with_blanks(NEW)]


@pytest.fixture(scope="module", params=["joined", "hierarchical"])
def model(request, train_once):
    options = {"context": 1, "context_method": request.param, "epochs": 12, "recipe": PLAIN}
    return train_once(request.param, with_blanks(documents(900, seed=0)), **LANGUAGES, **options)


def share_right(lines, sentence):
    """A share, since each kind of CPU trains a slightly different model, with slips of its own."""
    expected = [document[sentence][1] for document in NEW]
    return sum(line == right for line, right in zip(lines, expected, strict=True)) / len(NEW)


@pytest.mark.parametrize(("context", "least", "most"), [(None, 0.9, 1), (0, 0, 0.6)])
def test_the_pronoun_follows_the_sentence_before(model, context, least, most):
    lines = Translator(model, context=context, threads=1).translate("\n".join(LINES)).split("\n")
    assert share_right(lines[::3], 0) > 0.9
    assert least <= share_right(lines[1::3], 1) <= most


def test_a_beam_does_not_end_before_the_sentence_that_the_model_is_sure_of(model):
    sources = [document[0][0] for document in NEW]
    greedy = Translator(model, beam=1, context=0, threads=1).translate(sources)
    searched = Translator(model, context=0, threads=1).translate(sources)
    assert share_right(searched, 0) >= share_right(greedy, 0) - 0.02


def test_context_crosses_windows_and_ids_mark_documents(model, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "WINDOW_LINES", 15)
    (tmp_path / "in").write_text("\n".join(filter(None, LINES)))
    (tmp_path / "ids").write_text("".join(f"{n // 2}\n" for n in range(2 * len(NEW))))
    translator, paths = Translator(model, threads=1), (tmp_path / "in", tmp_path / "out")
    translator.translate_file(*paths, document_ids=tmp_path / "ids")
    assert share_right((tmp_path / "out").read_text("utf-8").splitlines()[1::2], 1) > 0.9
    for count in (5, 500):
        (tmp_path / "ids").write_text("a\n" * count)
        with pytest.raises(InputError, match="a document id for each line"):
            translator.translate_file(*paths, document_ids=tmp_path / "ids")


def test_a_blank_line_ends_the_context(model):
    translator = Translator(model, threads=1)
    alone = translator.translate("it is old.")
    apart = translator.translate([f"the {noun} is here.\n\nit is old." for noun in NOUNS])
    assert {text.split("\n")[2] for text in apart} == {alone}


def test_sgml_keeps_its_tags_and_has_alternatives_in_reach(model, tmp_path):
    form = (
        '<srcset>\n<doc docid="a">\n<seg id="1">{}</seg>\n<seg id="2">{}</seg>\n</doc></srcset>\n'
    )
    translator = Translator(model, threads=1)
    lamp = "the lamp is new, here or there.", "it is old."
    (tmp_path / "a.sgm").write_text(form.format(*lamp))
    done = run("translate", model, tmp_path / "a.sgm", "--threads", "1")
    first = translator.translate(lamp[0])
    assert done.stdout == form.format(first, "sie ist alt.")
    bed = "the bed is old, here or there.\nit is red."
    review = translator.review(bed, alternatives=2)
    assert (review.translation, len(review.alternatives)) == (translator.translate(bed), 2)
    assert review.translation.endswith("\nes ist rot.")


def test_more_context_than_a_model_knows_is_refused(translator_folder):
    with pytest.raises(InputError, match="at most 0 earlier sentences"):
        Translator(translator_folder, context=1)


def test_context_needs_documents(small_corpus, tmp_path):
    with pytest.raises(InputError, match="marks none"):
        train_micro(small_corpus, tmp_path / "model", context=1)


def test_a_run_that_stops_between_its_stages_goes_on(tmp_path, monkeypatch, capsys):
    corpus, out = write_pairs(tmp_path / "a.tsv", with_blanks(documents(60, 0))), tmp_path / "model"
    with monkeypatch.context() as patch:
        interrupt_call(patch, "manyways.workflows.runner.context_request", 1)
        with pytest.raises(KeyboardInterrupt):
            train_micro(corpus, out, **LANGUAGES, context=2)
    capsys.readouterr()
    train_micro(corpus, out, **LANGUAGES, context=2)
    assert "already finished" in capsys.readouterr().err
    assert ModelFolder(out).recipe.context == 2
    assert not ModelFolder(out).start_folder.exists()


GAME = {"summary_en": list("a.b."), "summary_de": list("AA.B.")}
FORMS = {
    "blank lines": {"t.en": "a\nb\n\nc\n", "t.de": "A\nB\n\nC\n"},
    "ids": {"t.en": "a\nb\nc\n", "t.de": "A\nB\nC\n", "t.docids": "x\nx\ny\n"},
    "a table": {"t": "en,de\na,A\nb,B\n,\nc,C\n"},
    "games, after a long box score": {
        "t": json.dumps(
            [
                {"box_score": {"MIN": dict.fromkeys(range(20_000), "N/A")}}
                | GAME
                | {"sentence_end_index_en": [2.0, 4.0], "sentence_end_index_de": ["3", "5"]},
                GAME | {"sentence_end_index_en": [4], "sentence_end_index_de": [5]},
            ]
        )
    },
    "games": {
        "t": json.dumps(
            [
                GAME | {"sentence_end_index_en": [1, 3], "sentence_end_index_de": [2, 4]},
                GAME | {"sentence_end_index_en": [4], "sentence_end_index_de": [5]},
            ]
        )
    },
}


@pytest.mark.parametrize("form", FORMS)
def test_each_way_to_mark_documents(tmp_path, form):
    for name, text in FORMS[form].items():
        (tmp_path / name).write_text(text)
    corpus = manyways.read_corpus(tmp_path / "t", **LANGUAGES)
    assert corpus.follows().tolist() == [False, True, False]
    assert corpus.context([1], 3) == [list(corpus)[:1]]
    assert next(iter(corpus)) in [("a", "A"), ("a .", "A A .")]
