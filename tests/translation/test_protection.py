import re
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from manyways import Translator, score
from manyways.text.spans import Code, masked_pair, with_codes
from manyways.translation.glossary import Glossary
from tests.decoders import UNTAUGHT, backwards, careless, cipher, echo, engine_with
from tests.support import UNSEEN, write_pairs

FIELDS = [
    *("https://example.org/a_(b)?c=d#e", "www.example.org/x", "ana.p+x@example.co.uk"),
    *("{name}", "{0}", "{}", "{total:>8.2f}", "{{user}}", "${HOME}", "%{count}"),
    *("%s", "%1$s", "%(name)s", "%-8.2f", "%lld", "%@", "%Y", "%'d", "%qs", "%L1", "[X14X]"),
    *("$file", "$USER$", "$1", "josé@example.org", "o'brien@example.org", "Ctrl+O", "`ls -l`"),
    *("~/.config/garden/settings", "/etc/fstab", "config.ini", "src/main.py", "--no-backup"),
    *(r"C:\Users\Public\report.txt", r"C:\Program Files\App\app.exe", "MAX_RETRY_COUNT"),
    *("🙂", "👩🏽‍🔬", "🇮🇩", "1️⃣", "<br/>", '<img src="a.png"/>'),
]
WORDS = st.sampled_from([*" ".join(source for source, _ in UNSEEN[:9]).split(), "HOLA", "猫", "12"])
LINES = st.recursive(
    WORDS | st.sampled_from(FIELDS),
    lambda inner: (
        st.lists(inner, min_size=2, max_size=5).map(" ".join)
        | st.builds("<{0}>{1}</{0}>".format, st.sampled_from(["b", "i", "g1"]), inner)
    ),
    max_leaves=14,
)


def codes(text):
    return [part.content for part in with_codes(text) if isinstance(part, Code)]


@pytest.fixture(scope="module")
def translator(translator_folder):
    return Translator(translator_folder, threads=1)


@pytest.fixture(scope="module", params=["real", "real, untaught", "careless", "careless, untaught"])
def translate(request, translator_folder):
    folder = UNTAUGHT if "untaught" in request.param else translator_folder
    if "real" in request.param:
        return Translator(folder, threads=1).translate
    return engine_with(careless, folder).texts


@pytest.mark.parametrize("field", [*FIELDS, "%<PRIu64>", "%<name>s", "{n, plural, one {# cat}}"])
def test_a_field_is_found_whole_and_without_the_punctuation_after_it(field):
    assert codes(f"Mira ({field}), y {field}.") == [field, field]


@pytest.mark.parametrize(
    "text",
    [
        "20% of them",
        "100%iger",
        "a < b > c",
        "AT&T",
        "@ana",
        "e.g. x",
        "and/or",
        "1/2 km/h",
        "US$5",
        "$500",
        "a -- b",
        "x-ray",
        "rumah -nya",
        "Hi.Go",
    ],
)
def test_ordinary_text_has_no_fields(text):
    assert codes(text) == []


@settings(max_examples=250)
@given(LINES)
def test_every_span_comes_out_once_and_tags_stay_nested(translate, line):
    (output,) = translate([line])
    assert Counter(codes(output)) == Counter(codes(line))
    pages = [etree.fromstring(f"<p>{text.replace('&', '')}</p>") for text in (line, output)]
    paths = [sorted([a.tag for a in (e, *e.iterancestors())] for e in p.iter()) for p in pages]
    assert paths[0] == paths[1]
    unnumbered = [[c for c in codes(t) if c in ("%s", "%lld", "{}")] for t in (line, output)]
    assert unnumbered[0] == unnumbered[1]


@given(st.text("<>/b {}%s\n\ufdd0é.🙂\xa0\u0301", max_size=30))
def test_any_mess_keeps_its_lines_and_emoji(translate, text):
    (output,) = translate([text])
    assert (output.count("\n"), output.count("🙂")) == (text.count("\n"), text.count("🙂"))


@pytest.mark.parametrize(
    ("rewrite", "line", "expected"),
    [
        (backwards, "one <b>two <i>six</i></b> ten", "gra <b><i>fvk</i> gjb</b> bar"),
        (backwards, "{a} one {b}", "{b} bar {a}"),
        (backwards, "%s one %d", "%s bar %d"),
        (cipher, "<b>O</b>ne two<br>six 🙂 ten", "<b>Bar</b> gjb<br>fvk 🙂 gra"),
        (cipher, "<li>one</li><li>two</li>", "<li>bar</li><li>gjb</li>"),
        (cipher, "One <i>two. Six</i> ten.", "Bar <i>gjb. Fvk</i> gra."),
        (echo, "box 1 {a}, 2 x 1, X12", "box 1 {a}, 2 x 1, X12"),
        (cipher, "one (%s), file%s two", "bar (%s), svyr%s gjb"),
        (cipher, "one, [X14X]! six[X3X] [X0X][X1X]", "bar, [X14X]! fvk[X3X] [X0X][X1X]"),
        (
            backwards,
            "pure H<sub>2</sub>O in 5 m<sup>2</sup>",
            "m<sup>2</sup> 5 va H<sub>2</sub>O cher",
        ),
        (cipher, "- one\n• two\n2) six\n  a) ten", "- bar\n• gjb\n2) fvk\n  a) gra"),
        (cipher, "one\n    two\n\tsix\tten", "bar\n    gjb\n\tfvk\tgra"),
        (
            cipher,
            "{n, plural, one {# cat} other {# cats}}",
            "{n, plural, one {# png} other {# pngf}}",
        ),
    ],
)
def test_codes_go_with_their_words(rewrite, line, expected):
    assert engine_with(rewrite).texts([line]) == [expected]


def test_a_model_is_taught_to_put_a_placeholder_where_its_word_would_be(translator):
    cases = [(s, t) for s, t in UNSEEN if "un mapa" in s or "Mi madre" in s or "mi madre" in s]
    sources = [re.sub(r"mapa|madre", "{x}", source) for source, _ in cases]
    references = [re.sub(r"map|mother", "{x}", target) for _, target in cases]
    assert len(cases) > 5
    assert score(references, translator.translate(sources)).systems[0].chrf > 80


def test_tags_cost_a_real_model_nothing_and_land_on_the_right_word(translator):
    sources = [source for source, _ in UNSEEN if "madre" in source]
    tagged = translator.translate([source.replace("madre", "<b>madre</b>") for source in sources])
    assert [re.sub("</?b>", "", line) for line in tagged] == translator.translate(sources)
    assert all(re.search(r"<b>(\w+ )?(mother|mum|mom)</b>", line) for line in tagged)


def test_text_in_capitals_means_the_same(translator):
    sources = [source for source, _ in UNSEEN]
    shouted = translator.translate([source.upper() for source in sources])
    normal = translator.translate(sources)
    assert sum(a == b.upper() for a, b in zip(shouted, normal, strict=True)) >= 90
    assert "{name}" in translator.translate("MI MADRE BUSCA {name}.")


def test_a_copied_sentence_keeps_its_run_of_capitals():
    lines = ["It comes WITHOUT ANY WARRANTY at all.", "See <b>NO WARRANTY AT ALL</b> in {0}."]
    assert engine_with(echo).texts(lines) == lines


def test_training_sees_a_pair_as_translating_shows_it():
    pair = "Hola <b>%s</b>, mira {0} 🙂", "See {0}, <b>%s</b> 🙂 {1}"
    assert masked_pair(*pair) == ("Hola \ufdd0, mira \ufdd1", "See \ufdd1, \ufdd0 {1}")


def test_a_glossary_file_is_obeyed_and_leaves_other_sentences_alone(translator_folder, tmp_path):
    terms = write_pairs(tmp_path / "terms.tsv", [("en", "es"), ("sea chart", "mapa")])
    translator = Translator(translator_folder, glossary=terms)
    assert (
        translator.translate("Mi madre busca un mapa.") == "My mother is looking for a sea chart."
    )
    others = [source for source, _ in UNSEEN if "mapa" not in source]
    assert translator.translate(others) == Translator(translator_folder).translate(others)


@given(
    st.lists(st.sampled_from(["el", "Gato", "gato negro", "gatos", "US", "us", "{0}"]), max_size=9)
)
def test_required_terms_appear_whatever_the_model_writes(words):
    glossary = Glossary([("gato", "feline"), ("gato negro", "panther"), ("US", "U.S.A")])
    (output,) = engine_with(careless, glossary=glossary).texts([" ".join(["ver", *words])])
    counts = [output.lower().count(term) for term in ("feline", "panther", "u.s.a", "{0}")]
    assert counts == [words.count(word) for word in ("Gato", "gato negro", "US", "{0}")]


def test_no_space_is_put_between_a_full_stop_and_a_bracket():
    assert engine_with(cipher).texts(["pip install '.[serve]' now"]) == [
        "cvc vafgnyy '.[freir]' abj"
    ]


def test_list_marks_and_indentation_are_never_shown_to_the_model(translator):
    source, plain = UNSEEN[0][0], translator.translate(UNSEEN[0][0])
    marks = ["- ", "• ", "2) ", "10. ", "iv) ", "* [x] ", "    ", "\t", "\t1.2. "]
    assert translator.translate([mark + source for mark in marks]) == [m + plain for m in marks]


def test_a_subscript_of_a_document_stays_in_its_word(translator_folder):
    opener, closer = Code("open", object(), "r1"), Code("close", object(), "r1")
    (output,) = engine_with(backwards, translator_folder).segments(
        [["de H", opener, "2", closer, "O la"]]
    )
    assert output == ["yn H", opener, "2", closer, "O qr"]


@pytest.mark.parametrize(
    "line", ["Siobhan's map", "Siobhan’s map", "d’Siobhan", "Sio\xadbhan", "the O’Neil map"]
)
def test_a_term_is_found_however_it_is_typed(line):
    glossary = Glossary([("Siobhan", "Chevonne"), ("O'Neil", "Chevonne")])
    assert "Chevonne" in engine_with(cipher, glossary=glossary).texts([line])[0]
