import io
import logging
import zipfile

import openpyxl
import pytest

import manyways
from manyways import InputError
from manyways.formats import po
from tests.support import SHARED_DATA, needs_real_data

PAIRS = [("Save & close", "Guardar y cerrar"), ("Good day", "Buen día")]
TMX = """<?xml version="1.0" encoding="{}"?><!DOCTYPE tmx SYSTEM "tmx14.dtd">
<tmx version="1.4"><header/><body>
<tu><tuv xml:lang="fr"><seg>Fermer</seg></tuv><tuv xml:lang="ES-mx"><note>n</note><seg>Guardar y
 cerrar</seg></tuv><tuv lang="en-US"><seg><bpt i="1">&lt;b></bpt>Save<ept i="1">&lt;/b></ept> &amp;
 <hi>close</hi><ph>&lt;img alt="<sub>Disk</sub>"></ph></seg></tuv></tu>
<tu><tuv xml:lang="en-US"><seg>Alone</seg></tuv></tu>
<tu><tuv xml:lang="en-US"><seg>Good<ph>&lt;br></ph>day&#x1F;</seg></tuv>
<tuv xml:lang="ES-mx"><seg>Buen<!-- c --> día</seg></tuv></tu></body></tmx>"""
XLIFF_1 = """<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2" xmlns:mq="MQXliff">
<file source-language="en" target-language="es"><body><group>
<trans-unit id="1"><source>Save &amp; close Good day</source>
<seg-source><g id="g"><mrk mtype="seg" mid="1">Save &amp; close</mrk></g>
<mrk mtype="seg" mid="2">Good day</mrk></seg-source>
<target><mrk mtype="seg" mid="2">Buen <mrk mtype="x-sdl-deleted">año</mrk>día</mrk><mrk mtype="seg"
 mid="1">Guardar <mrk mtype="x-mq-tc" mq:tctype="del">o</mrk>y cerrar<x id="1"/></mrk></target>
<alt-trans><source>Other</source><target>Otro</target></alt-trans></trans-unit></group>
<group translate="no"><trans-unit id="2"><source>ID</source><target>X</target></trans-unit></group>
<trans-unit id="3"><source>New</source><target state="needs-translation">New</target></trans-unit>
</body></file></xliff>"""
XLIFF_2 = """<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0"
srcLang="es" trgLang="en">
<file id="f"><unit id="1"><originalData><data id="d">&lt;b></data></originalData>
<segment><source><pc id="1">Guardar</pc> y cerrar</source>
<target>Save &amp; close</target></segment>
<ignorable><source> </source></ignorable><segment><source>Nuevo</source></segment>
<segment><source>Buen día</source><target><sc id="2"/>Good day<ec startRef="2"/></target></segment>
</unit></file></xliff>"""
PO = r"""# A comment
msgid ""
msgstr ""
"Language: es\n"
"Content-Type: text/plain; charset=ISO-8859-1\n"

msgctxt "menu"
msgid "Save "
"& close"
msgstr "Guardar y cerrar"

#, fuzzy
msgid "Guess"
msgstr "Quizá"

msgid "Good day"
msgstr "Buen día"

#~ msgid "Old"
#~ msgstr "Viejo"
"""
WMT = """<dataset><collection><doc id="d"><src lang="en"><p><seg id="1">Save &amp; close</seg>
<seg id="2">Good day</seg></p></src><hyp lang="es"><p><seg id="1">Mal</seg></p></hyp>
<ref lang="es"><p><seg id="2">Buen día</seg><seg id="1">Guardar y cerrar</seg></p></ref>
</doc></collection></dataset>"""


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def workbook(**sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def read(*paths, source="en", target="es"):
    return list(manyways.read_corpus(paths, source_language=source, target_language=target))


@pytest.fixture
def file(tmp_path):
    def write(content, name="file.dat"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


SAMPLES = {
    "tmx": TMX.format("UTF-8"),
    "tmx in UTF-16": TMX.format("UTF-16").encode("utf-16"),
    "tmx saved again as UTF-8": "\n" + TMX.format("UTF-16"),
    "tmx in Latin-1": TMX.format("ISO-8859-1").encode("latin-1"),
    "zipped": zipped({"README": "Hi", "__MACOSX/._a.tmx": "\0", "a.tmx": TMX.format("UTF-8")}),
    "xliff 1.2": XLIFF_1,
    "xliff 2.0": XLIFF_2,
    "po": PO.encode("latin-1"),
    "po saved again": PO.replace("\n", "\r\n").encode("utf-8-sig"),
    "po from an old Mac": PO.replace("\n", "\r").encode("latin-1"),
    "wmt": WMT,
    "xlsx": workbook(
        Notes=[["Made by", "Somebody"]],
        First=[
            ["Our phrases"],
            [],
            [None, "Spanish", "No.", "English"],
            [None, PAIRS[0][1], 1, PAIRS[0][0], "!"],
        ],
        Second=[["en", "es"], PAIRS[1], ["Broken", "#N/A"]],
    ),
    "xlsx without a header": workbook(Only=PAIRS),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_each_format_is_known_by_its_content(file, name):
    assert read(file(SAMPLES[name])) == PAIRS


@pytest.mark.parametrize("name", ["tmx", "xliff 1.2", "xliff 2.0", "po", "wmt"])
def test_the_direction_is_the_users_and_other_languages_are_refused(file, name):
    assert read(file(SAMPLES[name]), source="Spanish", target="eng") == [p[::-1] for p in PAIRS]
    with pytest.raises(InputError, match=r"(?i)It has: .*es"):
        read(file(SAMPLES[name]), target="cy")


def test_what_is_left_out_is_reported_with_its_line(file, capsys):
    logging.getLogger("manyways").setLevel(logging.INFO)
    read(file(SAMPLES["tmx"], "a"), file(SAMPLES["po"], "b"), file(XLIFF_1, "c"))
    said = capsys.readouterr().err
    assert "lacks one of the two languages: line 6" in said
    assert "marked fuzzy: line 12" in said
    assert "not translated yet: line 10" in said


def test_a_language_that_a_file_does_not_state_is_questioned(file, capsys):
    catalogue = file('msgid "Yes"\nmsgstr "Oui"\n')
    assert read(catalogue, source="es", target="en") == [("Oui", "Yes")]
    assert "does not state its translations' language. Is it 'es'?" in capsys.readouterr().err


def test_an_arrow_in_a_table_does_not_make_it_subtitles(file):
    assert read(file("en\tes\nFile --> Save\tGuardar\n")) == [("File --> Save", "Guardar")]


def test_one_variety_does_not_stand_in_for_another(file):
    unit = '<tu><tuv lang="en"><seg>Bus</seg></tuv><tuv lang="{}"><seg>{}</seg></tuv></tu>'
    units = [unit.format("pt-BR", "Ônibus"), unit.format("pt-PT", "Autocarro")]
    for own in (units, units[::-1]):
        memory = file(f"<tmx><body>{''.join(own)}</body></tmx>")
        assert read(memory, target="pt-BR") == [("Bus", "Ônibus")]
    assert read(file(f"<tmx>{units[1]}</tmx>"), target="pt-BR") == [("Bus", "Autocarro")]


def test_plurals_pair_with_the_right_forms_however_the_file_is_cut(file, monkeypatch):
    monkeypatch.setattr(po, "_LINES_AT_ONCE", 2)
    header = 'msgid ""\nmsgstr "Plural-Forms: nplurals=3; plural=n==0 ? 0 : n==1 ? 1 : 2;\\n"\n'
    entry = (
        'msgid "cat"\nmsgid_plural "cats"\nmsgstr[0] "no"\nmsgstr[1] "gato"\nmsgstr[2] "gatos"\n'
    )
    assert read(file(header + entry * 2)) == [("cat", "gato"), ("cats", "gatos")] * 2


def test_sgml_pairs_by_document_and_segment(file):
    def sgml(root, documents):
        parts = (
            f'<DOC docid="{name}">\n<seg id=1>{text}</seg>\n</DOC>' for name, text in documents
        )
        return f'<{root} srclang="any">\n{"".join(parts)}</{root}>'

    source = file(sgml("srcset", [("a", "Save & close"), ("b", "Good\nday")]), "t-src.en.sgm")
    texts = [("b", "Buen d&#237;a"), ("a", "Guardar y cerrar")]
    reference = file(sgml("refset", texts), "t-ref.es.sgm")
    assert sorted(read(source)) == sorted(read(reference, source)) == sorted(PAIRS)
    file(sgml("refset", texts[:1]), "t-ref.es.sgm")
    with pytest.raises(InputError, match="line 3: segment 1 of document 'a' is not in"):
        read(source)


def test_an_entity_is_never_read_from_outside_the_file(file):
    secret = file("private", "secret")
    body = (
        '<tmx><tu><tuv lang="en"><seg>&e;</seg></tuv><tuv lang="es"><seg>Sí</seg></tuv></tu></tmx>'
    )
    assert read(file(f'<!DOCTYPE tmx [<!ENTITY e "Yes">]>{body}')) == [("Yes", "Sí")]
    with pytest.raises(InputError, match="line 1"):
        read(file(f'<!DOCTYPE tmx [<!ENTITY e SYSTEM "{secret.as_uri()}">]>{body}'))


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TMX.format("UTF-8")[:-30], "line 8: this is not well-formed XML"),
        (TMX.format("UTF-8").encode("latin-1"), "line 8: .*--encoding"),
        ("<tmx>" + "<a>" * 5000, "nested deeper than the limit"),
        (f'<!DOCTYPE tmx [<!ENTITY e0 "ha">{LAUGHS}]><tmx>&e10;</tmx>', "not well-formed"),
        (zipped({"a.tmx": " " * (60 << 20)}), "unpacks to more than the limit"),
        (SAMPLES["xlsx"][:-99], "damaged zip"),
        (zipped({"[Content_Types].xml": "", "xl/a": ""}), "damaged workbook"),
        (
            zipped({"[Content_Types].xml": "", "word/document.xml": ""}),
            "is Word, which gives no",
        ),
        (PO.replace('msgstr "Buen', 'msgst "Buen'), "line 17: this is not gettext's"),
        ("1\n00:00:01,000 --> 00:00:02,000\nYes, sir\n", "subtitles, which gives no pairs"),
        (b"\xd0\xcf\x11\xe0\0\0", "old Office file"),
    ],
    ids=lambda value: value[:20] if len(value) < 50 else "",
)
def test_a_bad_file_is_refused_with_its_cause(file, content, message):
    with pytest.raises(InputError, match=message):
        read(file(content))


@needs_real_data
@pytest.mark.parametrize(
    ("name", "target", "least"),
    [
        ("tmx/tico19-all.en-sw.tmx.zip", "sw", 3000),
        ("tmx/opus-GlobalVoices-en-id.first300.tmx", "id", 300),
        ("tmx/lisa-ImportTest2A.tmx", "fr", 5),
        ("tmx/omegat-test-match-stat-en-ca11.tmx", "ca", 100),
        ("xliff/Language_Support.doc.sdlxliff", "fr", 3),
        ("xliff/oasis-everything-core.xlf", "fr", 2),
        ("po/polib-test_utf8.po", "es", 600),
        ("wmt/newstest2019-ende-src.en.sgm", "de", 75),
        ("wmt/sample-src-ref.xml", "ha", 900),
    ],
)
def test_files_from_real_tools(name, target, least):
    assert len(read(SHARED_DATA / "formats" / name, target=target)) >= least
