"""Dictionaries and transcribed texts: LIFT, Toolbox and ELAN."""

import pympi
import pytest

from manyways import InputError, read_corpus
from manyways.corpus.reading import read_terms
from manyways.text.languages import LanguagePair
from tests.support import SHARED_DATA, needs_real_data


def form(language, text, name="form"):
    return f'<{name} lang="{language}"><text>{text}</text></{name}>'


LIFT = f"""<lift version="0.13"><header><field>{form("en", "About")}</field></header>
<entry><lexical-unit>{form("dtp-Zxxx-x-audio", "1.wav")}{form("dtp-fonipa", "walaj")}
  {form("dtp", "walai")}</lexical-unit>
  <sense>{form("en", "house; home (poetic)", "gloss")}{form("ms", "rumah", "gloss")}
    <definition>{form("en", "where people live")}</definition>
    <example>{form("dtp", 'Agayo <span class="b">walai</span> ku.')}
      <translation type="Literal translation">{form("en", "Big house my.")}</translation>
      <translation>{form("en", "My house is big.")}</translation>
      <note>{form("en", "Overheard")}</note></example>
    <example>{form("dtp", "Okoro walai.")}</example>
    <subsense><definition>{form("en", "a family")}</definition></subsense></sense></entry>
<entry><lexical-unit>{form("dtp", "akan")}</lexical-unit><citation>{form("dtp", "makan")}</citation>
  <sense>{form("en", "eat.rice", "gloss")}</sense></entry>
<entry><lexical-unit>{form("dtp", "on")}</lexical-unit><trait name="morph-type" value="suffix"/>
  <sense>{form("en", "object", "gloss")}</sense></entry>
<entry><lexical-unit>{form("dtp", "ku")}</lexical-unit>
  <sense>{form("en", "1SG", "gloss")}</sense></entry>
<entry dateDeleted="2020-01-01"><lexical-unit>{form("dtp", "tasu")}</lexical-unit>
  <sense>{form("en", "cat", "gloss")}</sense></entry></lift>"""
MDF = r"""\_sh v3.0  400  MDF 4.0

\lx walai
\ps n
\ge house ; home (poetic)
\gn rumah
\de where people live
\xv Okoro walai.
\xv Agayo |fv{walai} ku.
\xe My house
is big.
\xn Rumah saya besar.
\se walai
\de a family

\lx akan
\lc makan
\ge eat_rice
\xv Makan tokou.
\xe We ???.

\lx -on
\ge object

\lx ku
\ge 1SG
"""
ENTRIES = [
    ("walai", "house"),
    ("walai", "home (poetic)"),
    ("Agayo walai ku.", "My house is big."),
    ("walai", "a family"),
    ("makan", "eat rice"),
]
STORY = r"""\id The house
\ref 1
\tx Agayo    walai
\mb a-  gayo walai
\ge ADJ big  house

\tx ku.
\ge my
\ft My house is big.
\nt Overheard
\ref 2
\tx Okoro.
\ref 3
\ft We eat.
\tx Makan tokou.
"""
SENTENCES = [("Agayo walai ku.", "My house is big."), ("Makan tokou.", "We eat.")]


@pytest.fixture
def read(tmp_path):
    def read(content, source="dtp", target="en", **options):
        if content is not None:
            (tmp_path / "data").write_text(content, encoding="utf-8")
        name = tmp_path / "data"
        return list(read_corpus(name, source_language=source, target_language=target, **options))

    return read


@pytest.mark.parametrize("content", [LIFT, MDF], ids=["lift", "mdf"])
def test_a_dictionary_gives_words_and_examples_in_either_direction(content, read, tmp_path):
    assert read(content) == ENTRIES
    assert read(content, "English", "dtp") == [entry[::-1] for entry in ENTRIES]
    assert read(content, "ms", "dtp")[0] == ("rumah", "walai")
    terms = read_terms(tmp_path / "data", LanguagePair("en", "dtp"), None)
    assert terms == [("house", "walai"), ("home", "walai"), ("eat rice", "makan")]


def test_a_lift_dictionary_is_read_in_the_languages_that_it_states(read):
    assert read(LIFT, "ms", "en") == [("rumah", "house"), ("rumah", "home (poetic)")]
    assert read(LIFT, columns="dtp-fonipa,ms") == [("walaj", "rumah")]
    assert read(LIFT.replace('"dtp"', '"qaa-x-bun"'), "Bunduu") == ENTRIES
    with pytest.raises(InputError, match=r"no pairs of 'sw' and 'en'. It has: en, dtp"):
        read(LIFT, "sw")


def test_toolbox_markers_can_be_named_and_must_be_when_in_doubt(read):
    with pytest.raises(InputError, match=r"which markers hold 'ms' and 'en'.*--columns"):
        read(MDF, "ms")
    with pytest.raises(InputError, match="which markers"):
        read(MDF.replace("MDF 4.0", "Rotokas Dictionary"))
    with pytest.raises(InputError, match="which markers"):
        read(MDF + "\\gr bolai\n", target="ms")
    expected = [("rumah", "walai"), ("Rumah saya besar.", "Agayo walai ku.")]
    assert read(MDF, "ms", "dtp", columns="gn+xn,lx+xv") == expected
    assert read(MDF.replace(r"\gn", r"\g_fr"), target="fr")[0] == ("walai", "rumah")


def test_an_interlinear_text_gives_whole_sentences(read):
    assert read(STORY) == read(STORY.replace("\\ref", "  \\nr")) == SENTENCES
    assert read(STORY.replace("The house", "Tom and me"), "en", "dtp")[0] == SENTENCES[0][::-1]


def test_sentences_whose_translations_are_unclear_are_left_out(read, capsys):
    assert read("\\lx a\n\\ge b\n\\xv C.\n\\xv D.\n\\xe See.\n\\xe Dee.\n") == [("a", "b")]
    assert "not clear which translation" in capsys.readouterr().err


def with_reference_tier(eaf):
    """As Toolbox's texts are imported: words and a translation below a reference."""
    for speaker, start, (text, translation) in zip("BA", (0, 5000), SENTENCES, strict=True):
        eaf.add_tier(f"ref@{speaker}", part=speaker)
        eaf.add_annotation(f"ref@{speaker}", start, start + 2000, "story.001")
        tiers = {"nt": ["That is the note."], "tx": text.split(), "ft": [translation]}
        for name, values in tiers.items():
            eaf.add_tier(f"{name}@{speaker}", "below", f"ref@{speaker}")
            for value in values:
                eaf.add_ref_annotation(f"{name}@{speaker}", f"ref@{speaker}", start + 1, value)


def with_tiers(*names, **languages):
    def build(eaf):
        eaf.add_tier(names[0])
        for name in names[1:]:
            language = languages.get(name)
            eaf.add_language(language or "und")
            eaf.add_tier(name, "below", names[0], language=language)
        for start, (text, translation) in zip((0, 5000), SENTENCES, strict=True):
            eaf.add_annotation(names[0], start, start + 2000, text)
            for name in names[1:]:
                value = translation if name == names[-1] else "Lain."
                eaf.add_ref_annotation(name, names[0], start + 1, value)

    return build


def with_times_alone(eaf):
    spans = {
        "Anna": [
            (0, 900, "Agayo walai"),
            (1000, 2000, "ku."),
            (3000, 3500, "Oo."),
            (5000, 7000, "Makan tokou."),
        ],
        "English": [
            (50, 2100, "My house is big."),
            (3000, 4900, "Well then."),
            (5000, 7000, "We eat."),
        ],
    }
    for name, own in spans.items():
        eaf.add_tier(name)
        for span in own:
            eaf.add_annotation(name, *span)


@pytest.fixture
def write_eaf(tmp_path):
    def write(build):
        eaf = pympi.Eaf()
        eaf.add_linguistic_type("below", "Symbolic_Subdivision", timealignable=False)
        build(eaf)
        eaf.to_file(str(tmp_path / "data"))

    return write


@pytest.mark.parametrize(
    "build",
    [
        with_reference_tier,
        with_times_alone,
        with_tiers("Transcription", "Comments", "Free Translation"),
        with_tiers("A_phrase-txt-dtp", "A_phrase-lit-en", "A_phrase-gls-id", "A_phrase-gls-en"),
        with_tiers("orth@ES", "ft-fr@ES", "ft-eng@ES"),
        with_tiers("Anna", "one", "two", one="msa", two="eng"),
    ],
)
def test_elan_pairs_each_transcription_with_its_translation(build, write_eaf, read):
    write_eaf(build)
    assert read(None) == SENTENCES
    assert read(None, "en", "dtp") == [pair[::-1] for pair in SENTENCES]


def test_elan_tiers_can_be_named_and_must_be_when_in_doubt(write_eaf, read):
    write_eaf(with_tiers("tx@A", "ft1@A", "ft2@A"))
    with pytest.raises(InputError, match=r"It has: tx@A, ft1@A, ft2@A. Name two with --columns"):
        read(None)
    assert read(None, columns="tx,ft2") == SENTENCES
    write_eaf(with_tiers("A_phrase-txt-dtp", "A_phrase-gls-en"))
    with pytest.raises(InputError, match="which tiers hold 'sw' and 'en'"):
        read(None, "sw")


@needs_real_data
def test_real_field_data_gives_what_its_own_library_reads():
    path = SHARED_DATA / "formats/elan/turkish.eaf"
    theirs = pympi.Eaf(str(path), suppress_version_warning=True)
    expected = [(text, own) for _, _, own, text in theirs.get_annotation_data_for_tier("P-Trans")]
    ours = read_corpus(path, source_language="tr", target_language="en")
    assert list(ours) == [tuple(" ".join(side.split()) for side in pair) for pair in expected]
    with pytest.raises(InputError, match=r"P-Spch \(tr\)"):
        read_corpus(path, source_language="id", target_language="en")


def test_a_person_in_a_gloss_is_grammar_and_a_quantity_is_not(tmp_path):
    glosses = ["1", "1+2", "1.mother", "2.5.metres", "100", "house"]
    (tmp_path / "a.db").write_text("".join(f"\\lx walai\n\\ge {gloss}\n" for gloss in glosses))
    pairs = read_corpus(tmp_path / "a.db", source_language="dtp", target_language="en")
    assert [gloss for _, gloss in pairs] == ["2.5.metres", "100", "house"]


def test_translations_in_another_language_are_not_taken_for_english(tmp_path):
    spanish = [f"La casa de mi abuela tiene {n} ventanas que dan al río." for n in (2, 3, 4)]
    path = tmp_path / "story.txt"
    path.write_text("".join(f"\\ref 1\n\\tx Agayo walai.\n\\ft {text}\n" for text in spanish))
    assert list(read_corpus(path, source_language="dtp", target_language="es").targets) == spanish
    with pytest.raises(InputError, match="does not show which markers"):
        read_corpus(path, source_language="dtp", target_language="en")
